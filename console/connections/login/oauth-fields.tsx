import { type ReactNode, useState } from "react";
import type { Connection, Inputs } from "../../api.ts";
import { type FormValues, SelectField, TextField } from "../../ui/fields.tsx";
import { NameAndValue, pairsFrom, Rows } from "../../ui/rows.tsx";
import { Disclosure } from "../../ui/values.tsx";
import { RedirectAddress } from "./redirect-address.tsx";

export function oauthFrom(type: string, field: FormValues): Inputs["connections"]["create"]["credential"] {
  const parameters = pairsFrom(field, "oauth").map(({ name, value }) => [name, value]);
  const client = {
    clientSecret: field("secret") || undefined,
    clientAuthentication: field("clientAuthentication") === "body" ? ("body" as const) : undefined,
    scope: field("scope") || undefined,
    parameters: parameters.length > 0 ? Object.fromEntries(parameters) : undefined,
  };
  const [clientId, tokenUrl, authorizationUrl] = [field("clientId"), field("tokenUrl"), field("authorizationUrl")];
  if (type === "oauth2_discovered") return { type, ...client, clientId: clientId || undefined };
  if (type === "oauth2_client_credentials") return { type, ...client, clientId, tokenUrl };
  return type === "oauth2_authorization_code" ? { type, ...client, clientId, tokenUrl, authorizationUrl } : null;
}

interface Props {
  type: string;
  current: Connection["credential"] | undefined;
  /** The field for the client's secret. */
  children: ReactNode;
}

export function OAuthFields({ type, current, children }: Props) {
  const [place, setPlace] = useState(current?.clientAuthentication ?? "basic");
  const discovered = type === "oauth2_discovered";
  const address = (label: string, name: "authorizationUrl" | "tokenUrl") => (
    <TextField label={label} name={name} type="url" required defaultValue={current?.[name]} />
  );
  return (
    <>
      {type !== "oauth2_client_credentials" && <RedirectAddress />}
      {type === "oauth2_authorization_code" && address("Authorization address", "authorizationUrl")}
      {!discovered && address("Token address", "tokenUrl")}
      <TextField
        label="Client ID"
        name="clientId"
        required={!discovered}
        defaultValue={current?.clientId}
        hint={discovered && "Leave the client ID and secret empty if the server registers clients automatically."}
      />
      {children}
      <TextField
        label="Scope"
        name="scope"
        defaultValue={current?.scope}
        hint="Optional. Separate scopes with spaces. Many systems issue a refresh token only with offline_access."
      />
      <Disclosure title="More OAuth settings">
        <input type="hidden" name="clientAuthentication" value={place} />
        <SelectField
          label="The secret goes in"
          options={{ basic: "The Authorization header", body: "The request's body" }}
          value={place}
          onChange={setPlace}
        />
        <Rows
          legend="Further parameters"
          hint="For example, audience, or Google's access_type=offline."
          add="Add a parameter"
          first={Object.entries(current?.parameters ?? {})}
        >
          {(pair) => <NameAndValue of="oauth" name={pair?.[0]} value={pair?.[1]} />}
        </Rows>
      </Disclosure>
    </>
  );
}
