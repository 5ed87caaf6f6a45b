import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Connection, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Ask, AskForm, DialogButton } from "../ui/dialog.tsx";
import { Section } from "../ui/layout.tsx";
import { Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { AddressField, CREDENTIAL_TYPES, CredentialFields, credentialFrom } from "./credential-fields.tsx";
import { Discover } from "./discover.tsx";

const CONSEQUENCE =
  "Saving cancels this connection's waiting writes, and its operations count as untested until each is previewed or proved again.";

function AddressForm({
  connection: { name, address, credential },
  close,
}: {
  connection: Connection;
  close: () => void;
}) {
  const { org } = useOrg();
  const [typed, setTyped] = useState(address);
  const movesOrigin = credential !== null && URL.canParse(typed) && new URL(typed).origin !== new URL(address).origin;
  return (
    <AskForm
      submit="Save"
      close={close}
      run={(field) =>
        client.connections.update({
          org,
          connection: name,
          address: typed,
          credential: movesOrigin ? credentialFrom(field) : undefined,
        })
      }
    >
      <AddressField defaultValue={address} onChange={setTyped} />
      {movesOrigin && <p>A credential goes only to the origin that it was entered for, so enter it again.</p>}
      {movesOrigin && <CredentialFields current={credential} />}
      <p className="text-muted">{CONSEQUENCE}</p>
    </AskForm>
  );
}

function Switch({ connection: { name, disabled } }: { connection: Connection }) {
  const { org } = useOrg();
  const flip = useMutation({
    mutationFn: () => client.connections[disabled ? "enable" : "disable"]({ org, connection: name }),
  });
  return (
    <Section
      title={disabled ? "This connection refuses every call" : "Stop every call"}
      about={
        disabled
          ? "Enabling it puts everything back as it was."
          : "Disabling refuses every call at once and changes nothing else. Waiting writes go on waiting."
      }
      actions={
        <Button look={disabled ? "primary" : "danger"} busy={flip.isPending} onClick={() => flip.mutate()}>
          {disabled ? "Enable" : "Disable"}
        </Button>
      }
    >
      <Problem error={flip.error} />
    </Section>
  );
}

export function OverviewTab({ connection }: { connection: Connection }) {
  const { org, may } = useOrg();
  const { name, address, credential, discovery } = connection;
  const edits = may("configure") && (
    <>
      <DialogButton label="Change address">
        {(close) => <AddressForm connection={connection} close={close} />}
      </DialogButton>
      <Ask
        label="Replace credential"
        title="Replace the credential"
        submit="Save"
        run={(field) => client.connections.update({ org, connection: name, credential: credentialFrom(field) })}
      >
        <CredentialFields current={credential} />
        <p className="text-muted">{CONSEQUENCE}</p>
      </Ask>
    </>
  );
  return (
    <>
      <Section title="Connection" actions={edits}>
        <Facts>
          <Fact name="Address">
            <code>{address}</code>
            {discovery?.basePath && new URL(address).pathname === "/" && (
              <span className="text-muted">
                , with the base path <code>{discovery.basePath}</code>
              </span>
            )}
          </Fact>
          <Fact name="Credential">
            {CREDENTIAL_TYPES[credential?.type ?? "none"]} {credential?.name && <code>({credential.name})</code>}
          </Fact>
          <Fact name="Operations">
            {connection.enabledCount} of {connection.operationCount} enabled
          </Fact>
          <Fact name="Description">
            {discovery ? (
              <>
                {discovery.title || "Untitled"}, read <Time at={discovery.at} /> from{" "}
                {discovery.url ? <code>{discovery.url}</code> : "a file"}
              </>
            ) : (
              "Not read yet"
            )}
          </Fact>
        </Facts>
      </Section>
      {may("configure") && <Discover connection={connection} />}
      {may("configure") && <Switch connection={connection} />}
    </>
  );
}
