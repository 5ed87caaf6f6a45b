// Signs a connection in with OAuth's authorization code flow and PKCE. A flow can be finished only once, and only by
// the person who began it.

import { hash, randomBytes } from "node:crypto";
import { endpointOf, getConnection } from "../catalog/connections.ts";
import type { EndpointName, Environment } from "../catalog/endpoints.ts";
import { changedSinceSeen } from "../catalog/fingerprint.ts";
import { changesForNewLogin, updateLogin } from "../catalog/logins.ts";
import { type ResolvedCaller, resolveFor } from "../catalog/resolve.ts";
import { getStanding } from "../identity/organizations.ts";
import type { Person } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newSecret } from "../platform/ids.ts";
import { secondsFromNow } from "../platform/limits.ts";
import {
  buildAuthorizationUrl,
  discoverClient,
  endLease,
  type OAuthClient,
  openLogin,
  ownCall,
  readTokens,
  requestTokens,
  resetTokens,
  type UpstreamServices,
} from "../upstream/index.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { checkNewLogin, forgetOldLogin } from "./discover.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    oauthFlows: { hash: string; userId: string; sealed: string; expiresAt: number };
  }
}

/** A sign-in in progress. It is stored encrypted, under the hash of its `state` parameter. */
interface Flow {
  orgId: string;
  connection: string;
  environment: Environment;
  endpointId: string;
  loginVersion: number;
  client: OAuthClient;
  verifier: string;
}

const FLOW_SECONDS = 15 * 60;

const redirectUriOf = (publicUrl: string) => `${publicUrl}/oauth/callback`;

/** Returns the OAuth client: the configured one, or one that is discovered and perhaps registered at the system. */
async function findOAuthClient(services: UpstreamServices, { actor, resolved }: ResolvedCaller): Promise<OAuthClient> {
  const { store, secrets, limits, publicUrl } = services;
  const { endpoint, login } = resolved;
  const { credential, egress } = openLogin(services, resolved);
  if (credential?.type === "oauth2_authorization_code") return credential;
  if (credential?.type !== "oauth2_discovered")
    throw new CountersignError(
      "invalid_state",
      "This connection's credential needs no sign-in. Replace the credential instead.",
    );

  const stored = await readTokens(store.db, secrets, login);
  if (!stored) throw changedSinceSeen(resolved.connection.name);
  const wanted = { address: endpoint.address, credential, redirectUri: redirectUriOf(publicUrl), kept: stored.client };
  const client = await ownCall(services, { actor, action: "find_sign_in", resolved }, () =>
    discoverClient(wanted, { egress, limits }),
  );
  // A sign-in that still works stays until the new one is finished.
  if (!stored.signedIn) await endLease(store.db, secrets, login.id, stored.generation, { client });
  return client;
}

/** Returns the authorization code from the callback's query, after checking its issuer exactly (RFC 9207). */
function readCode(answer: URLSearchParams, { issuer, issuerRequired }: OAuthClient): string {
  const failed = (why: string) => new CountersignError("invalid_input", `${why} Start the sign-in again.`);
  const from = answer.get("iss");
  if (from === null ? issuerRequired : issuer !== undefined && from !== issuer)
    throw failed("The answer did not come from the expected sign-in server.");
  const code = answer.get("code");
  if (code) return code;
  const reason = answer.get("error_description") ?? answer.get("error") ?? "no code came back";
  throw failed(`The sign-in was not completed (${reason}).`);
}

/** Stores a new flow, and returns the URL at which the person signs in. */
export async function startSignIn(services: UpstreamServices, principal: Person, orgId: string, at: EndpointName) {
  const { connection: name, environment = "live" } = at;
  const connection = await getConnection(services.store.db, orgId, name);
  const { actor, resolved } = resolveFor(principal, connection, environment);
  const redirectUri = redirectUriOf(services.publicUrl);
  const client = await findOAuthClient(services, { actor, resolved });

  const [state, verifier] = [newSecret("state"), randomBytes(32).toString("base64url")];
  const [endpointId, loginVersion] = [resolved.endpoint.id, resolved.login.version];
  const flow: Flow = { orgId, connection: name, environment, endpointId, loginVersion, client, verifier };
  const row = { hash: hashSecret(state), userId: principal.userId, expiresAt: secondsFromNow(FLOW_SECONDS) };
  await services.store.db.deleteFrom("oauthFlows").where("expiresAt", "<=", Date.now()).execute();
  await services.store.db
    .insertInto("oauthFlows")
    .values({ ...row, sealed: services.secrets.seal(flow, row.hash) })
    .execute();
  const parameters = { state, redirect_uri: redirectUri, code_challenge: hash("sha256", verifier, "base64url") };
  return { url: buildAuthorizationUrl(client, parameters), redirectUri };
}

/** Exchanges the code in the callback's query for tokens, and stores them as the connection's new login. */
export async function completeSignIn(services: WriteServices, principal: Person, query: string) {
  const answer = new URLSearchParams(query);
  const row = await services.store.db
    .deleteFrom("oauthFlows")
    .where((flows) => flows.and({ hash: hashSecret(answer.get("state") ?? ""), userId: principal.userId }))
    .where("expiresAt", ">", Date.now())
    .returningAll()
    .executeTakeFirst();
  if (!row)
    throw new CountersignError(
      "not_found",
      "This sign-in was finished already, has expired, or was begun by someone else. Start it again.",
    );
  const flow = services.secrets.open<Flow>(row.sealed, row.hash);
  const org = await getStanding(services.store.db, principal, flow.orgId);
  if (!may(org.role, "configure"))
    throw new CountersignError("forbidden", `Signing a connection in needs the role admin in ${org.name}.`);

  const connection = await getConnection(services.store.db, org.id, flow.connection);
  const { actor, resolved } = resolveFor(principal, connection, flow.environment);
  const { endpoint, login } = resolved;
  if (endpoint.id !== flow.endpointId || login.version !== flow.loginVersion) throw changedSinceSeen(connection.name);
  const grant = {
    grant_type: "authorization_code",
    code: readCode(answer, flow.client),
    redirect_uri: redirectUriOf(services.publicUrl),
    code_verifier: flow.verifier,
  };
  const tokens = await ownCall(services, { actor, action: "sign_in", resolved }, () =>
    requestTokens(
      flow.client,
      grant,
      openLogin(services, resolved).egress,
      services.limits,
      Object.fromEntries(answer),
    ),
  );

  await changeConfig(services, actor, org.id, async (tx, log) => {
    const now = endpointOf(await getConnection(tx, org.id, flow.connection), flow.environment);
    if (!(await updateLogin(tx, login, changesForNewLogin(now.login)))) throw changedSinceSeen(connection.name);
    await resetTokens(tx, services.secrets, login.id, { ...tokens, client: flow.client });
    if (flow.environment === "live") await forgetOldLogin(tx, connection);
    await log("connection.sign_in", connection.name, { environment: flow.environment });
  });
  const view = await checkNewLogin(services, principal, org.id, connection.name);
  const signInOffers = (flow.environment === "live" ? view : view.test)?.signInOffers ?? [];
  return { org: org.name, connection: connection.name, signInOffers };
}
