// A live webhook's address and secret. A new secret is held only in this component's state, and is gone with it.
import { useState } from "react";
import { client, type LiveTrigger } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { useEdit } from "../../ui/edit.tsx";
import { type FormValues, Radios, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/notice.tsx";

const SOURCES = {
  made: "Make one, to paste into GitHub, Gitea or a sender of Standard Webhooks",
  entered: "Enter the sender's own, as Stripe needs",
};

interface SecretFormProps {
  secretVersion: number;
  save: (entered: string | undefined, seen: { secretVersion: number }) => Promise<unknown>;
  close: () => void;
}

function SecretForm({ secretVersion, save, close }: SecretFormProps) {
  const edit = useEdit(
    { secretVersion },
    { secretVersion: "They set a new secret, which the sender may be using already." },
  );
  const [source, setSource] = useState<keyof typeof SOURCES>("made");
  const run = (field: FormValues) => save(source === "entered" ? field("secret") : undefined, edit.seen);
  return (
    <AskForm submit={source === "made" ? "Make a secret" : "Save the secret"} close={close} run={run}>
      {edit.seen.secretVersion > 0 && (
        <Notice tone="warn">The present secret stops working at once. Deliveries signed with it are refused.</Notice>
      )}
      <Radios label="The secret" options={SOURCES} value={source} onChange={setSource} />
      {source === "entered" && (
        <TextField
          label="Signing secret"
          name="secret"
          type="password"
          autoComplete="new-password"
          required
          placeholder="whsec_…"
          hint="In Stripe, first add this trigger's address as a webhook endpoint. Stripe then shows its signing secret."
        />
      )}
      {edit.notice}
    </AskForm>
  );
}

export function Webhook({ agent, live }: { agent: string; live: LiveTrigger }) {
  const { name, url = "", hasSecret = false, secretVersion = 0 } = live;
  const { org, may } = useOrg();
  // The secret is null if the person entered it.
  const [saved, setSaved] = useState<{ secret: string | null; secretVersion: number }>();
  const isReplaced = saved && saved.secretVersion < secretVersion;
  async function save(entered: string | undefined, seen: { secretVersion: number }) {
    const made = await client.triggers.secret({ org, name: agent, trigger: name, secret: entered, seen });
    setSaved({ ...made, secret: entered === undefined ? made.secret : null });
  }
  return (
    <div className="space-y-2">
      <Copyable label={`The address of ${name}`} text={url} />
      {isReplaced && <Notice tone="warn">The secret that you set has been replaced, and no longer works.</Notice>}
      {saved?.secret && !isReplaced ? (
        <div className="space-y-2 rounded-md border border-accent p-3">
          <p className="font-medium">Copy the secret now. You will not be able to see it again.</p>
          <Copyable label="The new secret" text={saved.secret} />
          <p className="text-muted">
            In GitHub or Gitea, open the repository's Settings → Webhooks and add one. Paste the address as its URL and
            this as its Secret, and choose the content type <code>application/json</code>.
          </p>
          <Button onClick={() => setSaved(undefined)}>I have copied it</Button>
        </div>
      ) : (
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p role="status" className="grow basis-56 text-muted">
            {saved && !isReplaced ? "The secret is saved. " : ""}The sender posts to this address, and signs with the
            secret.
          </p>
          {may("configure") && (
            <DialogButton
              label={hasSecret ? "Replace the secret" : "Set a secret"}
              look={hasSecret ? "plain" : "primary"}
              title={`The secret of ${name}`}
            >
              {(close) => <SecretForm secretVersion={secretVersion} save={save} close={close} />}
            </DialogButton>
          )}
        </div>
      )}
    </div>
  );
}
