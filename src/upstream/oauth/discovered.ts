// Chooses or registers the OAuth client for an MCP server's sign-in. A client belongs to one issuer, and is sent to no
// other.
import { z } from "zod";
import type { Credential } from "../../kinds/credential.ts";
import type { Network } from "../../platform/oauth/http.ts";
import { isSameIssuer } from "../../platform/oauth/issuers.ts";
import type { OAuthClient } from "./client.ts";
import { cannotSignIn, discoverSignIn, type ServerMetadata } from "./metadata.ts";

type ClientIdentity = Pick<OAuthClient, "clientId" | "clientSecret" | "clientAuthentication" | "registration">;

const registeredSchema = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().nullish(),
  client_secret_expires_at: z.coerce.number().nullish(),
  token_endpoint_auth_method: z.string().nullish(),
});

/** Picks the first authentication method that the server lists. RFC 8414 makes Basic the default. */
const pickMethod = ({ token_endpoint_auth_methods_supported: methods }: ServerMetadata, preferred: string[]) =>
  preferred.find((method) => methods?.includes(method)) ?? "client_secret_basic";
const WITH_SECRET = ["client_secret_basic", "client_secret_post"];
const secretLocation = (method: string) => (method === "client_secret_post" ? "body" : "basic");

/** Registers Countersign as a new client of the sign-in server (RFC 7591). */
async function register(server: ServerMetadata, redirectUri: string, scope: string | undefined, network: Network) {
  const byHand = `Register ${redirectUri} with it, and enter the client ID in the connection's credential.`;
  if (!server.registration_endpoint)
    throw cannotSignIn(`The sign-in server does not register clients itself. ${byHand}`);
  const method = pickMethod(server, ["none", ...WITH_SECRET]);
  const { requestRegistration } = await import("../../platform/oauth/requests.ts");
  const { status, answer } = await requestRegistration(network, server.registration_endpoint, {
    client_name: "Countersign",
    application_type: /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(redirectUri) ? "native" : "web",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: method,
    scope,
  });
  const { data } = registeredSchema.safeParse(answer);
  if (status >= 300 || !data)
    throw cannotSignIn(
      `The sign-in server registered no client (${status}). ${byHand}`,
      answer.error_description ?? answer.error,
    );

  // Supabase gives a secret without naming a method, and then requires that secret.
  const assumed = data.client_secret ? pickMethod(server, [...WITH_SECRET, "none"]) : method;
  const granted = data.token_endpoint_auth_method ?? assumed;
  return {
    clientId: data.client_id,
    clientSecret: (granted !== "none" && data.client_secret) || undefined,
    clientAuthentication: secretLocation(granted),
    registration: {
      redirectUri,
      expiresAt: data.client_secret_expires_at ? data.client_secret_expires_at * 1000 : null,
    },
  } satisfies ClientIdentity;
}

interface ClientRequest {
  address: string;
  credential: Extract<Credential, { type: "oauth2_discovered" }>;
  redirectUri: string;
  /** The client of this credential's last sign-in. */
  kept: OAuthClient | undefined;
}

async function chooseClient(
  { credential, redirectUri, kept }: ClientRequest,
  server: ServerMetadata,
  scope: string | undefined,
  network: Network,
): Promise<ClientIdentity> {
  const { clientId, clientSecret, clientAuthentication = secretLocation(pickMethod(server, WITH_SECRET)) } = credential;
  if (clientId) {
    if (kept && (!isSameIssuer(kept.issuer, server.issuer) || kept.tokenUrl !== server.token_endpoint))
      throw cannotSignIn(
        "The server now names another sign-in server. Enter the credential again, with a client of that one.",
        server.issuer,
      );
    return { clientId, clientSecret, clientAuthentication };
  }
  const { redirectUri: registeredFor, expiresAt } = kept?.registration ?? {};
  const isReusable =
    kept &&
    isSameIssuer(kept.issuer, server.issuer) &&
    registeredFor === redirectUri &&
    (!expiresAt || expiresAt > Date.now());
  return isReusable ? kept : register(server, redirectUri, scope, network);
}

/**
 * Discovers an MCP server's sign-in server, and returns the client to use there: entered, reused or newly registered.
 */
export async function discoverClient(request: ClientRequest, network: Network): Promise<OAuthClient> {
  const { server, resource, scope: serverScope } = await discoverSignIn(request.address, network);
  // Without offline_access an OpenID provider gives no refresh token, and it honours that scope only with consent.
  const offline = server.scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
  const scope =
    request.credential.scope ??
    (serverScope ? [...new Set([...serverScope.split(" "), ...offline])].join(" ") : undefined);
  const consent = scope?.split(" ").includes("offline_access") && { prompt: "consent" };
  return {
    ...(await chooseClient(request, server, scope, network)),
    authorizationUrl: server.authorization_endpoint,
    tokenUrl: server.token_endpoint,
    issuer: server.issuer,
    issuerRequired: server.authorization_response_iss_parameter_supported === true,
    resource,
    scope,
    parameters: { ...consent, ...request.credential.parameters },
  };
}
