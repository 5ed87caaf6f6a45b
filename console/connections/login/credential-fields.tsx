import { type ComponentProps, useState } from "react";
import type { Connection, Inputs } from "../../api.ts";
import type { KindScreens } from "../../kinds/screens.ts";
import { type FormValues, SelectField, TextField } from "../../ui/fields.tsx";
import { NameAndValue, pairsFrom, Rows } from "../../ui/rows.tsx";
import { OAuthFields, oauthFrom } from "./oauth-fields.tsx";

export const CREDENTIAL_TYPES = {
  bearer: "Bearer token",
  basic: "User name and password",
  header: "Key in a header",
  headers: "Keys in several headers",
  query: "Key in the query",
  oauth2_authorization_code: "OAuth 2: a person signs in",
  oauth2_client_credentials: "OAuth 2: client credentials",
  oauth2_discovered: "OAuth: sign in as the server asks",
  none: "No credential",
};

/** Undefined where the fields are empty, so that a password in a pasted address counts. */
export function credentialFrom(field: FormValues): Inputs["connections"]["create"]["credential"] {
  const [type, name, secret] = [field("credentialType"), field("credentialName"), field("secret")];
  if (type === "bearer") return { type, token: secret };
  if (type === "basic") return name || secret ? { type, username: name, password: secret } : undefined;
  if (type === "header" || type === "query") return { type, name, value: secret };
  return type === "headers" ? { type, headers: pairsFrom(field, "header") } : oauthFrom(type, field);
}

const Secret = (props: ComponentProps<typeof TextField>) => (
  <TextField
    name="secret"
    type="password"
    // Keeps a browser from filling in the person's own Countersign password.
    autoComplete="new-password"
    hint="Stored encrypted, sent only to this address, and never shown again."
    {...props}
  />
);

export function CredentialFields({ kind, current }: { kind: KindScreens; current?: Connection["credential"] }) {
  const [type, setType] = useState<string>(current?.type ?? kind.credentialTypes[0] ?? "none");
  const options = Object.fromEntries(kind.credentialTypes.map((option) => [option, CREDENTIAL_TYPES[option]]));
  const named = { name: "credentialName", required: true, defaultValue: current?.name };
  return (
    <>
      <input type="hidden" name="credentialType" value={type} />
      {kind.credentialTypes.some((option) => option !== type) && (
        <SelectField label="Credential" options={options} value={type} onChange={setType} />
      )}
      {type === "bearer" && <Secret label="Token" required />}
      {type === "basic" && <TextField label="User name" {...named} required={kind.address?.overHttp} />}
      {type === "basic" && <Secret label="Password" />}
      {type === "header" && <TextField label="Header name" placeholder="X-API-Key" {...named} />}
      {type === "query" && <TextField label="Parameter name" placeholder="api_key" {...named} />}
      {(type === "header" || type === "query") && <Secret label="Key" required />}
      {type === "headers" && (
        <Rows legend="Headers" add="Add a header" first={current?.names ?? [undefined, undefined]}>
          {(name) => <NameAndValue of="header" name={name} secret />}
        </Rows>
      )}
      {type.startsWith("oauth2_") && (
        <OAuthFields type={type} current={current}>
          <Secret
            label="Client secret"
            hint="Stored encrypted, sent only to the token address, and never shown again."
          />
        </OAuthFields>
      )}
    </>
  );
}
