import { useState } from "react";
import type { Connection, Inputs } from "../api.ts";
import { SelectField, TextField } from "../ui/fields.tsx";

export const CREDENTIAL_TYPES = {
  bearer: "Bearer token",
  basic: "User name and password",
  header: "Key in a header",
  query: "Key in the query",
  none: "No credential",
};

export function credentialFrom(field: (name: string) => string): Inputs["connections"]["create"]["credential"] {
  const type = field("credentialType");
  if (type === "bearer") return { type, token: field("secret") };
  if (type === "basic") return { type, username: field("credentialName"), password: field("secret") };
  return type === "header" || type === "query" ? { type, name: field("credentialName"), value: field("secret") } : null;
}

export function CredentialFields({ current }: { current?: Connection["credential"] }) {
  const [type, setType] = useState<keyof typeof CREDENTIAL_TYPES>(current?.type ?? "bearer");
  const named = { name: "credentialName", required: true, defaultValue: current?.name };
  return (
    <>
      <input type="hidden" name="credentialType" value={type} />
      <SelectField label="Credential" options={CREDENTIAL_TYPES} value={type} onChange={setType} />
      {type === "basic" && <TextField label="User name" {...named} />}
      {type === "header" && <TextField label="Header name" placeholder="X-API-Key" {...named} />}
      {type === "query" && <TextField label="Parameter name" placeholder="api_key" {...named} />}
      {type !== "none" && (
        <TextField
          label={{ bearer: "Token", basic: "Password", header: "Key", query: "Key" }[type]}
          name="secret"
          type="password"
          // Keeps a browser from filling in the person's own Countersign password.
          autoComplete="new-password"
          required={type !== "basic"}
          hint="Stored encrypted, sent only to this address, and never shown again."
        />
      )}
    </>
  );
}

export const AddressField = (props: { defaultValue?: string; onChange?: (address: string) => void }) => (
  <TextField
    label="Address"
    name="address"
    type="url"
    required
    placeholder="https://finance.example.com"
    hint="Without a path, it takes the base path from the API's description."
    defaultValue={props.defaultValue}
    onChange={(event) => props.onChange?.(event.target.value)}
  />
);
