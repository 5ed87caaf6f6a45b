// The client with which to sign in where an MCP server says. A client belongs to one issuer, and is shown to no other.
import { z } from "zod";
import type { Credential } from "../../kinds/credential.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { jsonIn, type OAuthClient } from "./client.ts";
import { cannotSignIn, discoverSignIn, type Reach, type ServerMetadata } from "./metadata.ts";

type Identity = Pick<OAuthClient, "clientId" | "clientSecret" | "clientAuthentication" | "registration">;

const registeredSchema = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().nullish(),
  client_secret_expires_at: z.number().nullish(),
  token_endpoint_auth_method: z.string().nullish(),
});

/** RFC 8414 makes Basic the method of a server that lists none. */
const methodOf = ({ token_endpoint_auth_methods_supported: methods }: ServerMetadata, wanted: string[]) =>
  wanted.find((method) => methods?.includes(method)) ?? "client_secret_basic";
const WITH_SECRET = ["client_secret_basic", "client_secret_post"];
const placeOf = (method: string) => (method === "client_secret_post" ? "body" : "basic");

/** RFC 7591. */
async function register(server: ServerMetadata, redirectUri: string, scope: string | undefined, reach: Reach) {
  const byHand = `Register ${redirectUri} with it, and enter the client ID in the connection's credential.`;
  if (!server.registration_endpoint)
    throw cannotSignIn(`The sign-in server does not register clients itself. ${byHand}`);
  const method = methodOf(server, ["none", ...WITH_SECRET]);
  const result = await reach.egress.exchange({
    method: "POST",
    url: new URL(server.registration_endpoint),
    headers: { accept: "application/json", "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "Countersign",
      application_type: /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(redirectUri) ? "native" : "web",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: method,
      scope,
    }),
    writes: true,
    limitMb: 1,
    deadline: secondsFromNow(reach.limits.upstreamSeconds),
  });
  if (result.ended !== "answered") throw result.error;
  const { status, body } = result.response;
  const answer = jsonIn(body);
  const { data } = registeredSchema.safeParse(answer);
  if (status >= 300 || !data)
    throw cannotSignIn(
      `The sign-in server registered no client (${status}). ${byHand}`,
      answer.error_description ?? answer.error,
    );

  const granted = data.token_endpoint_auth_method ?? method;
  return {
    clientId: data.client_id,
    clientSecret: (granted !== "none" && data.client_secret) || undefined,
    clientAuthentication: placeOf(granted),
    registration: {
      redirectUri,
      expiresAt: data.client_secret_expires_at ? data.client_secret_expires_at * 1000 : null,
    },
  } satisfies Identity;
}

interface Wanted {
  address: string;
  credential: Extract<Credential, { type: "oauth2_discovered" }>;
  redirectUri: string;
  /** The client of this credential's last sign-in. */
  kept: OAuthClient | undefined;
}

async function identify(
  { credential, redirectUri, kept }: Wanted,
  server: ServerMetadata,
  scope: string | undefined,
  reach: Reach,
): Promise<Identity> {
  const { clientId, clientSecret, clientAuthentication = placeOf(methodOf(server, WITH_SECRET)) } = credential;
  if (clientId) {
    if (kept && (kept.issuer !== server.issuer || kept.tokenUrl !== server.token_endpoint))
      throw cannotSignIn(
        "The server now names another sign-in server. Enter the credential again, with a client of that one.",
        server.issuer,
      );
    return { clientId, clientSecret, clientAuthentication };
  }
  const { redirectUri: registeredFor, expiresAt } = kept?.registration ?? {};
  const fits =
    kept?.issuer === server.issuer && registeredFor === redirectUri && (!expiresAt || expiresAt > Date.now());
  return fits ? kept : register(server, redirectUri, scope, reach);
}

export async function discoveredClient(wanted: Wanted, reach: Reach): Promise<OAuthClient> {
  const { server, resource, scope: asked } = await discoverSignIn(wanted.address, reach);
  // Without offline_access an OpenID provider gives no refresh token, and it honours that scope only with consent.
  const offline = server.scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
  const scope =
    wanted.credential.scope ?? (asked ? [...new Set([...asked.split(" "), ...offline])].join(" ") : undefined);
  const consent = scope?.split(" ").includes("offline_access") && { prompt: "consent" };
  return {
    ...(await identify(wanted, server, scope, reach)),
    authorizationUrl: server.authorization_endpoint,
    tokenUrl: server.token_endpoint,
    issuer: server.issuer,
    issuerRequired: server.authorization_response_iss_parameter_supported === true,
    resource,
    scope,
    parameters: { ...consent, ...wanted.credential.parameters },
  };
}
