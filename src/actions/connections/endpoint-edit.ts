// A credential goes only where it was entered for. Changing the origin, the proxy or the TLS trust needs it entered again.
import type { Connection } from "../../catalog/connections.ts";
import { type Endpoint, type EndpointSettings, type Environment, saveEndpoint } from "../../catalog/endpoints.ts";
import { NOT_SIGNED_IN, UNCHECKED } from "../../catalog/health.ts";
import { changesForNewLogin, decryptLogin, updateLogin } from "../../catalog/logins.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import { isOAuth, slotOf } from "../../kinds/credential.ts";
import { effectiveTlsMode } from "../../kinds/postgres/tls-mode.ts";
import type { Kind } from "../../kinds/registry.ts";
import { digestOf } from "../../platform/json.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Db } from "../../platform/store/store.ts";
import { resetTokens } from "../../upstream/stored-tokens.ts";
import { type EndpointEdit, mergeEndpoint, refuse } from "./endpoint-merge.ts";

const differ = (a: unknown, b: unknown) => digestOf(a) !== digestOf(b);
const originOf = (address: string) => /^[^/]*\/\/[^/]*/.exec(address)?.[0];

const SECRET_PARTS = ["token", "password", "value", "headers", "clientSecret"];

const tokenUrlOf = ({ credential }: EndpointSettings) => credential && slotOf(credential).tokenUrl;

/** A database's connection shows its TLS mode even if none is stored, and giving that mode back changes nothing. */
const routeOf = (kind: Kind, { tls, proxy }: EndpointSettings) => [
  kind === "postgres" ? { ...tls, mode: effectiveTlsMode(tls) } : tls,
  proxy,
];

function checkEdit(
  { principal, connection: { kind } }: Editing,
  before: EndpointSettings,
  { after, credentialEntered, keptParts }: ReturnType<typeof mergeEndpoint>,
  fields: EndpointEdit,
) {
  const rerouted = differ(routeOf(kind, after), routeOf(kind, before));
  if (after.address !== before.address) requirePerson(principal, "Changing an address");
  if (rerouted) requirePerson(principal, "Changing the proxy or TLS settings");
  if (differ(after.fixedParameters, before.fixedParameters)) requirePerson(principal, "Changing fixed parameters");
  if (differ(after.settings, before.settings)) requirePerson(principal, "Changing a built-in's settings");
  // A header or parameter of a token's choosing would be added to every approved request, unseen.
  if (differ(after.credential && slotOf(after.credential), before.credential && slotOf(before.credential))) {
    requirePerson(principal, "Changing where a credential goes");
  }
  const moved = originOf(after.address) !== originOf(before.address);
  // An API may take its key as the user name. A database's user name is no secret.
  const secretParts = kind === "postgres" ? SECRET_PARTS : [...SECRET_PARTS, "username"];
  const keepsSecret = keptParts.some((part) => secretParts.includes(part));
  if ((moved || rerouted) && before.credential && (!credentialEntered || keepsSecret)) {
    throw refuse(
      "credential",
      `must be entered again, because ${moved ? "the new address has another origin" : "the proxy or TLS settings changed"}`,
    );
  }
  if (keepsSecret && tokenUrlOf(after) !== tokenUrlOf(before))
    throw refuse("credential.clientSecret", "must be entered again, because the token address changed");
  if (moved && after.tls?.key && !fields.tls?.key)
    throw refuse(
      "tls",
      "must be entered again with its client certificate, because the new address has another origin",
    );
}

interface Editing {
  tx: Db;
  secrets: Secrets;
  principal: Principal;
  connection: Pick<Connection, "id" | "kind">;
}

/** Creates or changes one environment. Tells whether anything of it is new. */
export async function editEndpoint(
  editing: Editing,
  environment: Environment,
  endpoint: Endpoint | null,
  fields: EndpointEdit,
): Promise<boolean> {
  const { tx, secrets, connection } = editing;
  const before = endpoint
    ? {
        ...decryptLogin(secrets, endpoint.login),
        address: endpoint.address,
        fixedParameters: endpoint.fixedParameters,
        settings: endpoint.settings,
      }
    : undefined;
  const merged = mergeEndpoint(connection.kind, before, fields);
  const { after, credentialEntered } = merged;
  if (before) checkEdit(editing, before, merged, fields);
  const effectOf = (settings: EndpointSettings) => ({ ...settings, tls: routeOf(connection.kind, settings) });
  if (before && !credentialEntered && !differ(effectOf(before), effectOf(after))) return false;

  const saved = await saveEndpoint(tx, secrets, { id: endpoint?.id, connectionId: connection.id, environment }, after);
  const signsIn = isOAuth(after.credential) && after.credential.type !== "oauth2_client_credentials";
  if (credentialEntered) await resetTokens(tx, secrets, saved.id, null);
  await updateLogin(tx, saved.login, {
    ...(endpoint && changesForNewLogin(endpoint.login)),
    // Fixed parameters and settings are in the requests that wait, so those no longer fit, whatever the account check says.
    ...(endpoint &&
      differ([after.fixedParameters, after.settings], [endpoint.fixedParameters, endpoint.settings]) && {
        accountVersion: endpoint.login.accountVersion + 1,
      }),
    ...(signsIn && (credentialEntered || saved.login.health === "needs_sign_in") ? NOT_SIGNED_IN : UNCHECKED),
  });
  return true;
}
