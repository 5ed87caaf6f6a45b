import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { client } from "../api.ts";
import { RedirectAddress } from "../connections/login/redirect-address.tsx";
import type { JsonObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { AskForm } from "../ui/dialog.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";
import { Disclosure } from "../ui/values.tsx";
import { toSlug } from "../ui/words.ts";
import { type Integration, rethrowWithTitles, SettingsFields } from "./settings.tsx";

export function ConnectForm({ integration, close }: { integration: Integration; close: () => void }) {
  const { org } = useOrg();
  const navigate = useNavigate();
  const { kind, oauth, credentialHelp } = integration;
  const [settings, setSettings] = useState<JsonObject>({});

  async function connect(field: FormValues) {
    const own = { clientId: field("clientId"), clientSecret: field("secret") };
    const addresses = { authorizationUrl: field("authorizationUrl"), tokenUrl: field("tokenUrl") };
    const { name: connection } = await client.connections.create({
      org,
      kind,
      settings,
      name: toSlug(field("name")),
      address: field("address"),
      credential: oauth
        ? { type: "oauth2_authorization_code", ...oauth, ...addresses, ...own }
        : { type: "bearer", token: field("secret") },
    });
    await navigate({ to: "/orgs/$org/connections/$connection", params: { org, connection } });
    if (oauth) location.assign((await client.connections.beginSignIn({ org, connection })).url);
  }

  const address = (label: string, name: string, value: string) => (
    <TextField label={label} name={name} type="url" required defaultValue={value} />
  );
  return (
    <AskForm
      submit={oauth ? "Connect and sign in" : "Connect"}
      close={close}
      run={(field) => connect(field).catch(rethrowWithTitles(integration.settingsSchema))}
    >
      <p className="text-muted">{credentialHelp}</p>
      <TextField label="Name" name="name" required defaultValue={kind} />
      {oauth && (
        <>
          <RedirectAddress />
          <TextField label="Client ID" name="clientId" required />
        </>
      )}
      <TextField
        label={oauth ? "Client secret" : "API key"}
        name="secret"
        type="password"
        autoComplete="new-password"
        required
        hint="Stored encrypted, and never shown again."
      />
      <SettingsFields kind={kind} value={settings} onChange={setSettings} />
      <Disclosure title="Addresses">
        {address("Address", "address", integration.address)}
        {oauth && address("Authorization address", "authorizationUrl", oauth.authorizationUrl)}
        {oauth && address("Token address", "tokenUrl", oauth.tokenUrl)}
      </Disclosure>
    </AskForm>
  );
}
