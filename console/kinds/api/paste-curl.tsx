import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, client, type Outputs, requireNew } from "../../api.ts";
import { CREDENTIAL_TYPES } from "../../connections/login/credential-fields.tsx";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { Form, type FormValues, NAME_FIELD, TextArea, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/notice.tsx";
import { toSlug } from "../../ui/words.ts";

interface ReviewProps {
  command: string;
  read: Outputs["curl"]["read"];
  close: () => void;
}

function CredentialChoice({ read: { credential, hasSecret, origin, connection } }: Pick<ReviewProps, "read">) {
  if (!credential) return null;
  const names = credential.name ?? credential.names?.join(", ");
  const what = `${CREDENTIAL_TYPES[credential.type]}${names ? ` (${names})` : ""}`;
  if (!hasSecret)
    return (
      <Notice>
        The command has only a placeholder for its credential: {what}. Enter the real one on the connection's Overview.
      </Notice>
    );
  return (
    <fieldset className="card space-y-1 p-3">
      <legend className="px-1 font-medium">Credential</legend>
      <p>{what}, taken from the command. It is not saved in the operation.</p>
      <label className="flex items-start gap-2 py-1">
        <input type="checkbox" name="takesCredential" defaultChecked={!connection} className="mt-0.5 size-4 shrink-0" />
        <span>
          {connection
            ? `Make it the credential of ${connection}, replacing any current one`
            : "Save it as the connection's credential"}
          . It is stored encrypted, and sent only to <code>{origin}</code>.
        </span>
      </label>
    </fieldset>
  );
}

function Review({ command, read, close }: ReviewProps) {
  const { org } = useOrg();
  const navigate = useNavigate();
  // Remembers the new connection, so that it is not created again if a later step fails and the form is resubmitted.
  const [existing, setExisting] = useState(read.connection);
  const { origin, definition, notes } = read;

  async function save(field: FormValues) {
    const connection =
      existing ??
      (await client.connections.create({ org, name: toSlug(field("connection")), kind: "api", address: origin })).name;
    setExisting(connection);
    const named = { org, connection, operation: field("name") };
    await requireNew(client.operations.get(named), `An operation named ${named.operation}`);
    if (field("takesCredential")) await client.curl.takeCredential({ org, connection, command });
    await client.operations.author({ ...named, ...definition, path: field("path"), summary: field("summary") });
    const search = { tab: "operations", operation: named.operation };
    await navigate({ to: "/orgs/$org/connections/$connection", params: { org, connection }, search });
  }

  return (
    <AskForm submit="Save as a candidate" close={close} run={save}>
      {existing ? (
        <p>
          The command becomes an operation of <code>{existing}</code>. Nothing is called until you prove it.
        </p>
      ) : (
        <TextField
          label="Connection"
          name="connection"
          required
          placeholder="finance"
          hint={`The name of a new connection to ${origin}`}
        />
      )}
      <TextField label="Name" name="name" {...NAME_FIELD} defaultValue={read.name} />
      <TextField label="Summary" name="summary" placeholder="Get an invoice" hint="Agents and approvers read this." />
      <TextField
        label="Path"
        name="path"
        required
        pattern="/.*"
        defaultValue={definition.path}
        hint={`Sent with ${definition.method}. Each {name} becomes an input, as do the command's query and body.`}
      />
      <CredentialChoice read={read} />
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
    </AskForm>
  );
}

function Paste({ connection, close }: { connection: string | undefined; close: () => void }) {
  const { org } = useOrg();
  const read = useMutation(api.curl.read.mutationOptions({ gcTime: 0 }));
  if (read.data) return <Review command={read.variables.command} read={read.data} close={close} />;
  return (
    <Form
      submit="Read it"
      state={read}
      beside={<Button onClick={close}>Cancel</Button>}
      onSubmit={(field) => read.mutate({ org, connection, command: field("command") })}
    >
      <TextArea
        label="Command"
        name="command"
        required
        spellCheck={false}
        className="max-h-80 min-h-32 font-mono"
        placeholder="curl https://finance.example.com/invoices/INV-4471 -H 'Authorization: Bearer …'"
        hint="Paste it from documentation, a terminal or a browser, in bash or Windows syntax. Countersign reads the command without running it, and no model sees it."
      />
    </Form>
  );
}

export const PasteCurl = ({ connection }: { connection?: string }) => (
  <DialogButton label="Paste a curl command" title="An operation from a curl command">
    {(close) => <Paste connection={connection} close={close} />}
  </DialogButton>
);
