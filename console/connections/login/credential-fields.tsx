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

/**
 * Reads a credential from the form. Returns undefined if the user name and password are both empty, so that the server
 * can take them from a pasted address.
 */
export function credentialFrom(field: FormValues): Inputs["connections"]["create"]["credential"] {
  const [type, name, secret] = [field("credentialType"), field("credentialName"), field("secret")];
  if (type === "bearer") return { type, token: secret };
  if (type === "basic") return name || secret ? { type, username: name, password: secret } : undefined;
  if (type === "header" || type === "query") return { type, name, value: secret };
  return type === "headers" ? { type, headers: pairsFrom(field, "header") } : oauthFrom(type, field);
}

type CredentialEdit = Inputs["connections"]["update"]["credential"];

/**
 * Reads a change to a stored credential from the form. An empty secret keeps the stored secret, and an emptied setting
 * is removed.
 */
export function credentialEditFrom(field: FormValues): CredentialEdit {
  const entered = credentialFrom(field);
  if (!entered || entered.type !== field("storedType")) return entered;
  const erases = field("erasesSecret") !== "";
  switch (entered.type) {
    case "basic":
      return {
        ...entered,
        username: entered.username || undefined,
        password: entered.password || (erases ? "" : undefined),
      };
    case "headers":
      return { ...entered, headers: entered.headers.map(({ name, value }) => ({ name, value: value || undefined })) };
    case "oauth2_authorization_code":
    case "oauth2_client_credentials":
    case "oauth2_discovered": {
      const { clientId = null, scope = null, parameters = null, clientAuthentication = null, clientSecret } = entered;
      const settings = { clientId, scope, parameters, clientAuthentication };
      return { ...entered, ...settings, clientSecret: clientSecret ?? (erases ? null : undefined) };
    }
    default:
      return entered;
  }
}

const EraseSecret = () => (
  <label className="flex items-start gap-2">
    <input type="checkbox" name="erasesSecret" className="mt-0.5 size-4 shrink-0" />
    Erase the stored one, and use none
  </label>
);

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

interface Props {
  kind: KindScreens;
  /** The values that the fields start with. */
  current?: Connection["credential"];
  /** The connection's own credential, if it has one. */
  stored?: Connection["credential"];
  /** The connection's destination is changing, so the stored secrets cannot be reused and must be entered again. */
  needsSecretsAgain?: boolean;
}

export function CredentialFields({ kind, stored, current = stored, needsSecretsAgain = false }: Props) {
  const [type, setType] = useState<string>(current?.type ?? kind.credentialTypes[0] ?? "none");
  const options = Object.fromEntries(kind.credentialTypes.map((option) => [option, CREDENTIAL_TYPES[option]]));
  const named = { name: "credentialName", required: true, defaultValue: current?.name };
  const isStored = stored?.type === type;
  const keepsSecrets = isStored && !needsSecretsAgain;
  const keepsUserName = kind.address?.overHttp ? keepsSecrets : isStored;
  const placeholder = keepsSecrets ? "Unchanged" : undefined;
  return (
    <>
      <input type="hidden" name="credentialType" value={type} />
      <input type="hidden" name="storedType" value={stored?.type ?? ""} />
      {kind.credentialTypes.some((option) => option !== type) && (
        <SelectField label="Credential" options={options} value={type} onChange={setType} />
      )}
      {type === "bearer" && <Secret label="Token" required />}
      {type === "basic" && (
        <TextField
          label="User name"
          {...named}
          required={kind.address?.overHttp && !keepsUserName}
          placeholder={keepsUserName ? "Unchanged" : undefined}
        />
      )}
      {type === "basic" && <Secret label="Password" placeholder={placeholder} />}
      {type === "basic" && isStored && <EraseSecret />}
      {type === "header" && <TextField label="Header name" placeholder="X-API-Key" {...named} />}
      {type === "query" && <TextField label="Parameter name" placeholder="api_key" {...named} />}
      {(type === "header" || type === "query") && <Secret label="Key" required />}
      {type === "headers" && (
        <Rows legend="Headers" add="Add a header" first={current?.names ?? [undefined, undefined]}>
          {(name) => <NameAndValue of="header" name={name} secret stored={keepsSecrets && name !== undefined} />}
        </Rows>
      )}
      {type.startsWith("oauth2_") && (
        <OAuthFields type={type} current={current}>
          <Secret
            label="Client secret"
            placeholder={placeholder}
            hint="Stored encrypted, sent only to the token address, and never shown again."
          />
          {isStored && <EraseSecret />}
        </OAuthFields>
      )}
    </>
  );
}
