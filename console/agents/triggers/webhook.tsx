// A live webhook's address and secret. A new secret is held only in this component's state, and is gone with it.
import { useState } from "react";
import { client, type LiveTrigger } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { type FormValues, Radios, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/notice.tsx";

const SOURCES = {
  made: "Make one, to paste into GitHub, Gitea or a sender of Standard Webhooks",
  entered: "Enter the sender's own, as Stripe needs",
};

interface SecretFormProps {
  replaces: boolean;
  save: (entered: string | undefined) => Promise<unknown>;
  close: () => void;
}

function SecretForm({ save, close, ...props }: SecretFormProps) {
  const [replaces] = useState(props.replaces);
  const [source, setSource] = useState<keyof typeof SOURCES>("made");
  const run = (field: FormValues) => save(source === "entered" ? field("secret") : undefined);
  return (
    <AskForm submit={source === "made" ? "Make a secret" : "Save the secret"} close={close} run={run}>
      {replaces && (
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
    </AskForm>
  );
}

export function Webhook({ agent, live: { name, url = "", hasSecret = false } }: { agent: string; live: LiveTrigger }) {
  const { org, may } = useOrg();
  // The secret is null if the person entered it.
  const [saved, setSaved] = useState<{ secret: string | null }>();
  async function save(entered: string | undefined) {
    const { secret } = await client.triggers.secret({ org, name: agent, trigger: name, secret: entered });
    setSaved({ secret: entered === undefined ? secret : null });
  }
  return (
    <div className="space-y-2">
      <Copyable label={`The address of ${name}`} text={url} />
      {saved?.secret ? (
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
            {saved ? "The secret is saved. " : ""}The sender posts to this address, and signs with the secret.
          </p>
          {may("configure") && (
            <DialogButton
              label={hasSecret ? "Replace the secret" : "Set a secret"}
              look={hasSecret ? "plain" : "primary"}
              title={`The secret of ${name}`}
            >
              {(close) => <SecretForm replaces={hasSecret} save={save} close={close} />}
            </DialogButton>
          )}
        </div>
      )}
    </div>
  );
}
