// Signing a connection in by OAuth's authorization code, with PKCE. A flow is finished once, by the person who began it.

import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { endpointOf, getConnection, updateConnection } from "../../catalog/connections.ts";
import { afterNewLogin, type Environment, environmentSchema, updateEndpoint } from "../../catalog/endpoints.ts";
import { endLease, readTokens, resetTokens } from "../../catalog/oauth-tokens.ts";
import { lapseTests } from "../../catalog/operations.ts";
import { changedSinceSeen } from "../../gate/call.ts";
import type { Gate } from "../../gate/gate.ts";
import { logged } from "../../gate/own-calls.ts";
import { openEndpoint, type Place } from "../../gate/target.ts";
import { standingIn } from "../../identity/organizations.ts";
import { type Actor, actorOf } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { CountersignError } from "../../platform/errors.ts";
import { hashSecret, newSecret } from "../../platform/ids.ts";
import { text } from "../../platform/input.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { authorizationUrlOf, type OAuthClient, requestTokens } from "../../upstream/oauth/client.ts";
import { discoveredClient } from "../../upstream/oauth/discovered.ts";
import { personAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inConnection } from "../schemas.ts";
import { checkIfDue } from "./account.ts";
import { identifyIfDue } from "./discover.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    oauthFlows: { hash: string; userId: string; sealed: string; expiresAt: number };
  }
}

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

async function clientFor(gate: Gate, actor: Actor, place: Place): Promise<OAuthClient> {
  const { store, secrets, limits, publicUrl } = gate;
  const { endpoint } = place;
  const { login, egress } = openEndpoint(gate, endpoint);
  const { credential } = login;
  if (credential?.type === "oauth2_authorization_code") return credential;
  if (credential?.type !== "oauth2_discovered")
    throw new CountersignError(
      "invalid_state",
      "This connection's credential needs no sign-in. Replace the credential instead.",
    );

  const stored = await readTokens(store.db, secrets, endpoint);
  if (!stored) throw changedSinceSeen(place.connection.name);
  const wanted = { address: endpoint.address, credential, redirectUri: redirectUriOf(publicUrl), kept: stored.client };
  const client = await logged(gate, { actor, action: "find_sign_in", place }, () =>
    discoveredClient(wanted, { egress, limits }),
  );
  // A sign-in that still works stays until the new one is finished.
  if (!stored.signedIn) await endLease(store.db, secrets, endpoint.id, stored.generation, { client });
  return client;
}

export const beginSignIn = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/sign-in",
  summary: "Begin an OAuth sign-in",
  ability: "configure",
})
  .input(inConnection.extend({ environment: environmentSchema.default("live") }))
  .output(z.object({ url: z.string().describe("Open it in the browser"), redirectUri: z.string() }))
  .handler(async ({ context: { gate, org, principal }, input: { connection: name, environment } }) => {
    const connection = await getConnection(gate.store.db, org.id, name);
    const endpoint = endpointOf(connection, environment);
    const redirectUri = redirectUriOf(gate.publicUrl);
    const client = await clientFor(gate, actorOf(principal), { connection, endpoint });

    const [state, verifier] = [newSecret("state"), randomBytes(32).toString("base64url")];
    const flow: Flow = {
      orgId: org.id,
      connection: name,
      environment,
      endpointId: endpoint.id,
      loginVersion: endpoint.loginVersion,
      client,
      verifier,
    };
    const row = { hash: hashSecret(state), userId: principal.userId, expiresAt: secondsFromNow(FLOW_SECONDS) };
    await gate.store.db.deleteFrom("oauthFlows").where("expiresAt", "<=", Date.now()).execute();
    await gate.store.db
      .insertInto("oauthFlows")
      .values({ ...row, sealed: gate.secrets.seal(flow, row.hash) })
      .execute();
    return {
      url: authorizationUrlOf(client, {
        state,
        redirect_uri: redirectUri,
        code_challenge: hash("sha256", verifier, "base64url"),
      }),
      redirectUri,
    };
  });

function codeFrom(answer: URLSearchParams, { issuer, issuerRequired }: OAuthClient): string {
  const failed = (why: string) => new CountersignError("invalid_input", `${why} Start the sign-in again.`);
  const from = answer.get("iss");
  if (from === null ? issuerRequired : issuer !== undefined && from !== issuer)
    throw failed("The answer did not come from the expected sign-in server.");
  const code = answer.get("code");
  if (!code)
    throw failed(
      `The sign-in was not completed (${answer.get("error_description") ?? answer.get("error") ?? "no code came back"}).`,
    );
  return code;
}

export const finishSignIn = personAction({
  method: "POST",
  path: "/oauth/callback",
  summary: "Finish an OAuth sign-in",
})
  .input(
    z.strictObject({ query: text(20_000).describe("The query that the sign-in server sent the browser back with") }),
  )
  .output(z.object({ org: z.string(), connection: z.string() }))
  .handler(async ({ context: { gate, principal }, input }) => {
    const answer = new URLSearchParams(input.query);
    const row = await gate.store.db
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
    const flow = gate.secrets.open<Flow>(row.sealed, row.hash);
    const org = await standingIn(gate.store.db, principal, flow.orgId);
    if (!may(org.role, "configure"))
      throw new CountersignError("forbidden", `Signing a connection in needs the role admin in ${org.name}.`);

    const connection = await getConnection(gate.store.db, org.id, flow.connection);
    const endpoint = endpointOf(connection, flow.environment);
    if (endpoint.id !== flow.endpointId || endpoint.loginVersion !== flow.loginVersion)
      throw changedSinceSeen(connection.name);
    const grant = {
      grant_type: "authorization_code",
      code: codeFrom(answer, flow.client),
      redirect_uri: redirectUriOf(gate.publicUrl),
      code_verifier: flow.verifier,
    };
    const tokens = await logged(
      gate,
      { actor: actorOf(principal), action: "sign_in", place: { connection, endpoint } },
      () => requestTokens(flow.client, grant, openEndpoint(gate, endpoint).egress, gate.limits),
    );

    const context = { gate, org, principal };
    await change(context, async (tx, log) => {
      const now = endpointOf(await getConnection(tx, org.id, flow.connection), flow.environment);
      if (!(await updateEndpoint(tx, endpoint, afterNewLogin(now)))) throw changedSinceSeen(connection.name);
      await resetTokens(tx, gate.secrets, endpoint.id, { ...tokens, client: flow.client });
      if (flow.environment === "live") {
        await lapseTests(tx, connection.id);
        await updateConnection(tx, connection.id, {
          discovery: connection.discovery && { ...connection.discovery, account: undefined },
        });
      }
      await log("connection.sign_in", connection.name, { environment: flow.environment });
    });
    await checkIfDue(context, connection.name);
    await identifyIfDue(context, connection.name);
    return { org: org.name, connection: connection.name };
  });
