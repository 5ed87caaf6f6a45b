// The credential goes straight from this form to the connection. The model is told only that it was entered.
import { useMutation, useQuery } from "@tanstack/react-query";
import { api, type Connection, client } from "../api.ts";
import { ConnectionLink } from "../connections/connection-link.tsx";
import { CredentialFields, credentialEditFrom } from "../connections/login/credential-fields.tsx";
import { usesSignIn } from "../connections/login/login-section.tsx";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Form, type FormValues } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { pastedCredentials } from "./use-chat.ts";

interface Props {
  slot: Connection["credential"] | undefined;
  tell(text: string): void;
}

/**
 * Whether nothing shows that the credential is wrong. Saving tests it only for a built-in or a connection with an
 * account check.
 */
const mayWork = ({ status }: Connection) => status === "ok" || status === "unchecked" || status === "disabled";

function Entry({ connection, slot, tell }: Props & { connection: Connection }) {
  const { org } = useOrg();
  const { name, address, health, credential } = connection;
  const [kind, named] = [kinds[connection.kind], { org, connection: name }];
  const origin = URL.parse(address)?.origin ?? "";
  const pasted = pastedCredentials.get(origin);
  const save = useMutation({
    mutationFn: (from: FormValues | string) =>
      typeof from === "string"
        ? client.curl.takeCredential({ ...named, command: from })
        : // `seen` names the displayed address, so that the credential cannot be saved for any other.
          client.connections.update({ ...named, credential: credentialEditFrom(from), seen: { address } }),
    onSuccess(saved) {
      pastedCredentials.delete(origin);
      if (mayWork(saved) && saved.health !== "needs_sign_in") tell(`I have entered the credential for ${name}.`);
    },
  });
  if (save.isSuccess && health === "needs_sign_in" && usesSignIn(connection))
    return (
      <p>
        Now sign in on the page of <ConnectionLink name={name} />, then tell the Builder to go on.
      </p>
    );
  return (
    <>
      {save.isSuccess && !mayWork(connection) && (
        <Notice tone="bad">The credential was saved, but it did not work. {connection.statusReason}</Notice>
      )}
      <p>
        The credential will be sent to <code className="font-semibold">{address}</code>. Check that this is the system
        that issued it. The model never sees it.
      </p>
      {credential && (
        <p className="text-muted">Saving replaces the stored credential, which can cancel waiting writes.</p>
      )}
      {pasted && (
        <Button look="primary" busy={save.isPending} onClick={() => save.mutate(pasted)}>
          Use the one that you pasted
        </Button>
      )}
      <Form submit="Save credential" look={pasted ? "plain" : "primary"} state={save} onSubmit={save.mutate}>
        <CredentialFields
          kind={kind}
          stored={credential}
          current={slot && kind.credentialTypes.includes(slot.type) ? slot : credential}
        />
      </Form>
    </>
  );
}

export function CredentialCard({ name, ...props }: Props & { name: string }) {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api.connections.get.queryOptions({ input: { org, connection: name } }))}>
      {(connection) => <Entry connection={connection} {...props} />}
    </Loaded>
  );
}
