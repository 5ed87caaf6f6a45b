// The dialogs that change one environment's login: its address, credential, TLS settings, proxy and fixed parameters.

import { useEffect, useState } from "react";
import { type Connection, client, type Inputs } from "../../api.ts";
import type { KindScreens } from "../../kinds/screens.ts";
import { useOrg } from "../../shell/org.ts";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { Edit, pick, useEdit } from "../../ui/edit.tsx";
import type { FormValues } from "../../ui/fields.tsx";
import { NameAndValue, pairsFrom, Rows } from "../../ui/rows.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { oneOf } from "../../ui/words.ts";
import type { Environment } from "../environment.tsx";
import { CredentialFields, credentialEditFrom } from "./credential-fields.tsx";
import { AddressField } from "./login-fields.tsx";
import { TransportFields, transportFrom } from "./transport-fields.tsx";

export interface LoginProps {
  connection: Connection;
  environment: Environment;
  login: NonNullable<Connection["test"]>;
}

type EditProps = LoginProps & { kind: KindScreens };

/** Returns a function that saves changes to this login. Its `seen` argument has the values that the form showed. */
export function useSave({ connection, environment }: LoginProps) {
  const { org } = useOrg();
  return (changes: NonNullable<Inputs["connections"]["update"]["test"]>, seen: object) => {
    const inTest = Object.fromEntries(Object.entries(seen).map(([field, value]) => [`test.${field}`, value]));
    return client.connections.update({
      org,
      connection: connection.name,
      ...(environment === "test" ? { test: changes, seen: inTest } : { ...changes, seen }),
    });
  };
}

/**
 * Picks the fields that must be unchanged when a credential is saved. A key that was typed for one system must not be
 * stored for another system, or overwrite a key that a colleague just saved.
 */
const guardedFields = (login: LoginProps["login"]) =>
  pick(login, ["address", "credential", "tls", "proxy", "loginVersion"]);

const EXPLANATIONS = { loginVersion: "A new address, credential or sign-in was saved. Secrets are never shown." };
const CANCELS_WRITES = "Saving cancels this environment's waiting writes.";

const Consequence = ({ connection, environment }: LoginProps) => (
  <p className="text-muted">
    {environment === "live" && connection.accountCheck
      ? "The account check runs again before any other call."
      : CANCELS_WRITES}{" "}
    {environment === "live" && "Operations count as untested until each is previewed or proved again."}
  </p>
);

const originOf = (address: string) => /^[^/]*\/\/[^/]*/.exec(address)?.[0];

function AddressForm({ close, kind, ...props }: EditProps & { close: () => void }) {
  const edit = useEdit(guardedFields(props.login), EXPLANATIONS);
  const { address, credential } = edit.seen;
  const save = useSave(props);
  const [typed, setTyped] = useState(address);
  const changesOrigin = credential !== null && originOf(typed) !== originOf(address);
  return (
    <AskForm
      submit="Save"
      close={close}
      run={(field) =>
        save({ address: typed, credential: changesOrigin ? credentialEditFrom(field) : undefined }, edit.seen)
      }
    >
      <AddressField kind={kind} defaultValue={edit.opened.address} onChange={setTyped} />
      {changesOrigin && (
        <p>A credential is sent only to the server that it was entered for. Enter it again for the new address.</p>
      )}
      {changesOrigin && <CredentialFields kind={kind} stored={credential} needsSecretsAgain />}
      <Consequence {...props} />
      {edit.notice}
    </AskForm>
  );
}

export function EditTransport({ label, kind, ...props }: EditProps & { label: string }) {
  const save = useSave(props);
  return (
    <Edit
      label={label}
      title="How it is reached"
      current={guardedFields(props.login)}
      explanations={EXPLANATIONS}
      save={(field, { seen }) => save({ ...transportFrom(field), credential: credentialEditFrom(field) }, seen)}
    >
      {(login) => (
        <>
          <TransportFields overHttp={kind.address?.overHttp ?? false} current={login} />
          {login.credential && <p>These settings affect who receives the credential, so you must enter it again.</p>}
          {login.credential && <CredentialFields kind={kind} stored={login.credential} needsSecretsAgain />}
          <Consequence {...props} />
        </>
      )}
    </Edit>
  );
}

const PLACES = ["header", "query", "path"] as const;

const fixedFrom = (field: FormValues) =>
  pairsFrom(field, "fixed").map((pair, index) => ({
    ...pair,
    in: oneOf(PLACES, field.all("fixedIn")[index] ?? "") ?? "header",
  }));

export function LoginEdits({ needsSignIn, ...props }: EditProps & { needsSignIn: boolean }) {
  const { kind, login, environment } = props;
  // The Builder's link asks for the credential's form. It is opened once, and not where a sign-in is what is missing.
  const [edit, setEdit] = useUrlState("edit");
  useEffect(() => {
    if (edit) setEdit("");
  });
  const save = useSave(props);
  return (
    <>
      <DialogButton label="Change address">{(close) => <AddressForm {...props} close={close} />}</DialogButton>
      <Edit
        label={login.credential ? "Replace credential" : "Add credential"}
        title={login.credential ? "Replace the credential" : "Add a credential"}
        startsOpen={edit === "credential" && environment === "live" && !needsSignIn}
        current={guardedFields(login)}
        explanations={EXPLANATIONS}
        save={(field, { seen }) => save({ credential: credentialEditFrom(field) }, seen)}
      >
        {({ address, credential }) => (
          <>
            <p className="wrap-anywhere">
              It is for <code>{address}</code>. Check this address first.
            </p>
            <CredentialFields kind={kind} stored={credential} />
            <Consequence {...props} />
          </>
        )}
      </Edit>
      <EditTransport {...props} label={kind.address?.overHttp ? "TLS and proxy" : "TLS"} />
      {kind.hasFixedParameters && (
        <Edit
          label="Fixed parameters"
          title="Fixed parameters"
          current={pick(login, ["fixedParameters"])}
          save={(field, { seen }) => save({ fixedParameters: fixedFrom(field) }, seen)}
        >
          {({ fixedParameters }) => (
            <>
              <Rows
                legend="Added to every request"
                hint="For example, a tenant header. Agents cannot change these values. Anyone who can see a request can read them."
                add="Add a parameter"
                first={fixedParameters.length > 0 ? fixedParameters : [undefined]}
              >
                {(fixed) => (
                  <>
                    <select className="control w-auto" aria-label="Goes in" name="fixedIn" defaultValue={fixed?.in}>
                      {PLACES.map((place) => (
                        <option key={place}>{place}</option>
                      ))}
                    </select>
                    <NameAndValue of="fixed" name={fixed?.name} value={fixed?.value} />
                  </>
                )}
              </Rows>
              <p className="text-muted">{CANCELS_WRITES}</p>
            </>
          )}
        </Edit>
      )}
    </>
  );
}
