// Reads the authorization request with which a client asks a person for access. Nothing is stored until the person
// allows it, so the request is parsed again at each step.
import { CountersignError } from "../../platform/errors.ts";
import { type ClientDocumentServices, getPublishedClient } from "./client-documents.ts";
import { type Client, getRegisteredClient } from "./clients.ts";
import { isRegisteredRedirect } from "./redirects.ts";
import { oauthRefusal, parseParameters } from "./refusal.ts";
import { parseResource, type Resource } from "./resources.ts";

export interface SignInRequest {
  client: Client;
  redirectUri: string;
  challenge: string;
  resource: Resource;
  /** The organization that `?org=` names in the MCP address that the client was given. */
  org: string | null;
  /** Builds the address that takes the person back to the client with this answer. */
  answerUrl(answer: Record<string, string>): string;
}

function readRequestedAccess(publicUrl: string, parameters: Partial<Record<string, string>>) {
  const { response_type: type, code_challenge: challenge = "", code_challenge_method: method } = parameters;
  if (type !== "code") throw oauthRefusal("unsupported_response_type", "The client must ask for response_type=code.");
  if (method !== "S256" || !/^[\w-]{43}$/.test(challenge))
    throw oauthRefusal("invalid_request", "The client must use PKCE with code_challenge_method=S256.");
  // The resource decides the scope. Clients of the 2025-03-26 revision name no resource, and get the narrower of the
  // scopes that they ask for.
  const scopes = parameters.scope?.split(" ") ?? [];
  const implied = scopes.includes("admin") && !scopes.includes("use") ? "/mcp/admin" : "/mcp";
  return { challenge, ...parseResource(publicUrl, parameters.resource ?? publicUrl + implied) };
}

/**
 * Parses and checks an authorization request. Once the redirect address is trusted, an error carries `returnUrl`, which
 * reports the error to the client.
 */
export async function readSignInRequest(
  deps: ClientDocumentServices & { publicUrl: string },
  query: string,
): Promise<SignInRequest> {
  const parameters = parseParameters(query);
  const { client_id: clientId, state } = parameters;
  if (!clientId) throw oauthRefusal("invalid_request", "This link names no client. Start again from your assistant.");
  const client = await (/^https?:/i.test(clientId)
    ? getPublishedClient(deps, clientId)
    : getRegisteredClient(deps.store.db, clientId));
  const redirectUri = parameters.redirect_uri ?? (client.redirectUris.length === 1 && client.redirectUris[0]);
  if (!redirectUri || !isRegisteredRedirect(client.redirectUris, redirectUri)) {
    const message = "This link would send you to an address that is not the client's. Start again from your assistant.";
    throw oauthRefusal("invalid_request", message);
  }

  function answerUrl(answer: Record<string, string>): string {
    const url = new URL(String(redirectUri));
    // `iss` lets a client with several servers tell which one answered (RFC 9207).
    for (const [name, value] of Object.entries({ ...answer, state, iss: deps.publicUrl }))
      if (value) url.searchParams.set(name, value);
    return url.href;
  }
  try {
    return { client, redirectUri, answerUrl, ...readRequestedAccess(deps.publicUrl, parameters) };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    const returnUrl = answerUrl({ error: String(error.data.error), error_description: error.message });
    throw new CountersignError(error.code, error.message, { ...error.data, returnUrl });
  }
}
