// Saves one environment of a connection. A credential is sent only to the origin for which it was entered: after a
// change of origin, proxy or TLS trust, it must be entered again. The one exception is an origin that the sign-in
// server itself named for its tokens.

import { type Endpoint, type EndpointSettings, type Environment, saveEndpoint } from "../catalog/endpoints.ts";
import { NOT_SIGNED_IN, UNCHECKED } from "../catalog/health.ts";
import { changesForNewLogin, decryptLogin, updateLogin } from "../catalog/logins.ts";
import { type Principal, requirePerson } from "../identity/principal.ts";
import type { Connector } from "../kinds/connector.ts";
import { needsBrowserSignIn, slotOf } from "../kinds/credential.ts";
import { invalidField } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { readTokens, resetTokens, type SignInDetail } from "../upstream/index.ts";
import { type EndpointEdit, mergeEndpoint, withEffectiveMode } from "./endpoint-merge.ts";
import { isNamedBySignIn } from "./sign-in-offers.ts";

const differ = (a: unknown, b: unknown) => digestOf(a) !== digestOf(b);
const originOf = (address: string) => /^[^/]*\/\/[^/]*/.exec(address)?.[0];

const SECRET_PARTS = ["token", "password", "value", "headers", "clientSecret"];

const tokenUrlOf = ({ credential }: EndpointSettings) => credential && slotOf(credential).tokenUrl;

/** The TLS and proxy settings in effect. Sending back a default mode that the API showed is therefore no change. */
const transportOf = (connector: Connector, each: EndpointSettings) => [
  withEffectiveMode(connector, each.tls),
  each.proxy,
];

/** Refuses a change that needs a person, or that would send a stored secret to a new place. */
function checkEdit(
  { principal, connector }: Editing,
  before: EndpointSettings,
  { after, credentialEntered, keptParts }: ReturnType<typeof mergeEndpoint>,
  fields: EndpointEdit,
  details: SignInDetail[],
) {
  const rerouted = differ(transportOf(connector, after), transportOf(connector, before));
  if (after.address !== before.address) requirePerson(principal, "Changing an address");
  if (rerouted) requirePerson(principal, "Changing the proxy or TLS settings");
  if (differ(after.fixedParameters, before.fixedParameters)) requirePerson(principal, "Changing fixed parameters");
  if (differ(after.settings, before.settings)) requirePerson(principal, "Changing a built-in's settings");
  // Otherwise a token could add a header or parameter of its choice to every approved request, and no approver would
  // see it.
  if (differ(after.credential && slotOf(after.credential), before.credential && slotOf(before.credential))) {
    requirePerson(principal, "Changing where a credential goes");
  }
  const moved = originOf(after.address) !== originOf(before.address);
  const cause = moved ? "the new address has another origin" : "the proxy or TLS settings changed";
  // An API may take its key as the user name. A database's user name is no secret.
  const secretParts = connector.signsInAsRole ? SECRET_PARTS : [...SECRET_PARTS, "username"];
  const keepsSecret = keptParts.some((part) => secretParts.includes(part));
  const isStrangeOrigin = moved && !isNamedBySignIn(connector, details, after.address);
  if ((isStrangeOrigin || rerouted) && before.credential && (!credentialEntered || keepsSecret)) {
    throw invalidField("credential", `must be entered again, because ${cause}`);
  }
  if (keepsSecret && tokenUrlOf(after) !== tokenUrlOf(before))
    throw invalidField("credential.clientSecret", "must be entered again, because the token address changed");
  if (moved && after.tls?.key && !fields.tls?.key)
    throw invalidField("tls", `must be entered again with its client certificate, because ${cause}`);
}

interface Editing {
  tx: Db;
  secrets: Secrets;
  principal: Principal;
  connectionId: string;
  connector: Connector;
}

/** Creates or changes one environment. Returns whether anything changed. */
export async function editEndpoint(
  editing: Editing,
  environment: Environment,
  endpoint: Endpoint | null,
  fields: EndpointEdit,
): Promise<boolean> {
  const { tx, secrets, connectionId, connector } = editing;
  const { address = "", fixedParameters = [], settings = {}, login } = endpoint ?? {};
  const before = login && { ...decryptLogin(secrets, login), address, fixedParameters, settings };
  const merged = mergeEndpoint(connector, before, fields);
  const { after, credentialEntered } = merged;
  const signedIn = login && (await readTokens(tx, secrets, login))?.signedIn;
  if (before) checkEdit(editing, before, merged, fields, signedIn?.details ?? []);
  const effectOf = (each: EndpointSettings) => ({ ...each, tls: transportOf(connector, each) });
  if (before && !credentialEntered && !differ(effectOf(before), effectOf(after))) return false;

  const saved = await saveEndpoint(tx, secrets, { id: endpoint?.id, connectionId, environment }, after);
  const signsIn = needsBrowserSignIn(after.credential?.type);
  // Waiting writes contain the old fixed parameters and settings, so they are cancelled whatever the account check finds.
  const changesRequests = differ([after.fixedParameters, after.settings], [fixedParameters, settings]);
  if (credentialEntered) await resetTokens(tx, secrets, saved.id, null);
  await updateLogin(tx, saved.login, {
    ...(login && changesForNewLogin(login)),
    ...(login && changesRequests && { accountVersion: login.accountVersion + 1 }),
    // Tokens that were rejected at the old address may work at the new one.
    ...(signsIn && (credentialEntered || !signedIn) ? NOT_SIGNED_IN : UNCHECKED),
  });
  return true;
}
