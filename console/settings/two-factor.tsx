import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { renderSVG } from "uqr";
import { auth } from "../api.ts";
import { asArray } from "../json.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Form, type FormValues, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";

const CurrentPassword = () => (
  <TextField label="Current password" name="password" type="password" autoComplete="current-password" required />
);

function Enrolment({ uri, cancel }: { uri: string; cancel: () => void }) {
  const confirm = useMutation({ mutationFn: (code: string) => auth("two-factor/confirm", { code }) });
  return (
    <div className="flex flex-wrap gap-4">
      <img
        src={`data:image/svg+xml,${encodeURIComponent(renderSVG(uri, { border: 4 }))}`}
        alt="QR code for your authenticator app"
        className="size-52 rounded-md border border-line"
      />
      <div className="min-w-0 flex-1 basis-56 space-y-3">
        <p>Scan this with an authenticator app, or enter the key there.</p>
        <Copyable label="The key" text={new URL(uri).searchParams.get("secret") ?? ""} />
        <Form
          submit="Turn on"
          state={confirm}
          onSubmit={(field) => confirm.mutate(field("code"))}
          beside={<Button onClick={cancel}>Cancel</Button>}
        >
          <TextField
            label="Code"
            name="code"
            inputMode="numeric"
            autoComplete="one-time-code"
            required
            hint="The six digits that the app shows now."
          />
        </Form>
      </div>
    </div>
  );
}

export function TwoFactor({ on }: { on: boolean }) {
  const [shown, setShown] = useState<Record<string, unknown>>({});
  const { totpURI, backupCodes } = shown;
  const send = (route: string) => async (field: FormValues) =>
    setShown(await auth(`two-factor/${route}`, { password: field("password") }));
  const enrolling = !on && typeof totpURI === "string";

  const setUp = (
    <Ask label="Set up" title="Set up two-factor codes" submit="Continue" run={send("enable")}>
      <CurrentPassword />
    </Ask>
  );
  const manage = (
    <>
      <Ask label="New backup codes" title="Make new backup codes?" submit="Make codes" run={send("backup-codes")}>
        <p>Your current backup codes will stop working.</p>
        <CurrentPassword />
      </Ask>
      <Ask label="Turn off" title="Turn two-factor codes off?" submit="Turn off" look="danger" run={send("disable")}>
        <p>Your password alone will sign you in.</p>
        <CurrentPassword />
      </Ask>
    </>
  );
  return (
    <Section
      title="Two-factor codes"
      about={
        <>
          <Badge tone={on ? "good" : "plain"}>{on ? "On" : "Off"}</Badge> After your password, you type a code from an
          app on your phone.
        </>
      }
      actions={on ? manage : !enrolling && setUp}
    >
      {enrolling && <Enrolment uri={totpURI} cancel={() => setShown({})} />}
      {on && backupCodes !== undefined && (
        <>
          <p>
            Store these backup codes somewhere other than your phone. Each code works once. You will not be able to see
            them again.
          </p>
          <Copyable label="Backup codes" text={asArray(backupCodes).join("\n")} />
        </>
      )}
    </Section>
  );
}
