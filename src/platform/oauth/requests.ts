// The OAuth and OpenID Connect requests, made with oauth4webapi. Import this file on first use, to keep the library out
// of the server's start. Answers are read here and not by the library, which refuses many that real servers give.
import * as oauth from "oauth4webapi";
import { createRedactor } from "../redaction.ts";
import { fetchThroughEgress, type Network, readJson, requireJson } from "./http.ts";
import { reasonsIn, tokensIn } from "./token-answer.ts";

/** A client of one authorization server, as its token endpoint needs to know it. */
export interface TokenClient {
  tokenUrl: string;
  clientId: string;
  clientSecret?: string | undefined;
  /** Where the secret is sent: in a Basic header, which is the default, or in the form. */
  clientAuthentication?: "basic" | "body" | undefined;
}

/** Plain http is allowed here, because each caller has its own rule for where https is required. */
const optionsFor = (network: Network) => ({
  [oauth.allowInsecureRequests]: true,
  [oauth.customFetch]: fetchThroughEgress.bind(null, network),
});

/**
 * Sends a grant to the token endpoint. `tokens` is set only for a JSON object under a 2xx status. `reasons` says why
 * the server gave none. `summary` shows the reasons without any secret, and `redact` removes the secrets from other
 * text. Throws only if no complete answer arrived.
 */
export async function exchangeGrant(network: Network, client: TokenClient, grant: Record<string, string>) {
  const { tokenUrl, clientId, clientSecret = "", clientAuthentication = "basic" } = client;
  // RFC 6749 section 2.3.1 has both halves form-encoded. The library's ClientSecretBasic also encodes "-", "_" and ".",
  // which breaks ordinary client ids at servers that do not decode them.
  const basic = btoa([clientId, clientSecret].map(encodeURIComponent).join(":"));
  const inHeader: oauth.ClientAuth = (_server, _client, _form, headers) =>
    headers.set("authorization", `Basic ${basic}`);
  const withSecret = clientAuthentication === "basic" ? () => inHeader : oauth.ClientSecretPost;
  const response = await oauth.genericTokenEndpointRequest(
    { issuer: tokenUrl, token_endpoint: tokenUrl },
    { client_id: clientId },
    clientSecret ? withSecret(clientSecret) : oauth.None(),
    grant.grant_type ?? "",
    grant,
    optionsFor(network),
  );
  const { status } = response;
  const answer = await readJson(response, network.limits);
  const tokens = response.ok && answer ? tokensIn(answer) : undefined;
  const sent = [clientSecret, basic, grant.refresh_token, grant.code, grant.code_verifier];
  const redact = createRedactor([...sent, tokens?.access_token, tokens?.refresh_token].map((secret) => secret ?? ""));
  const reasons = reasonsIn(answer ?? {});
  const summary = redact
    .text([status, ...reasons].join(" "))
    .slice(0, 300)
    .replace(/[\p{Cc}\p{Cs}]/gu, " ");
  return { status, answer, error: answer?.error, reasons, summary, tokens, redact };
}

/** Asks a server to register a client (RFC 7591), and returns its answer unchecked. */
export async function requestRegistration(network: Network, url: string, metadata: Partial<oauth.Client>) {
  const server = { issuer: url, registration_endpoint: url };
  const response = await oauth.dynamicClientRegistrationRequest(server, metadata, optionsFor(network));
  return { status: response.status, answer: (await readJson(response, network.limits)) ?? {} };
}

/** Fetches an OpenID provider's metadata. The caller must check that the metadata names this issuer. */
export async function fetchProviderMetadata(network: Network, issuer: string) {
  const response = await oauth.discoveryRequest(new URL(issuer), optionsFor(network));
  return requireJson(response, network.limits, `The metadata of the provider ${issuer}`);
}

/** Fetches the claims about the person to whom an access token was issued. */
export async function fetchUserInfo(network: Network, url: string, clientId: string, accessToken: string) {
  const server = { issuer: url, userinfo_endpoint: url };
  const response = await oauth.userInfoRequest(server, { client_id: clientId }, accessToken, optionsFor(network));
  return requireJson(response, network.limits, `The person's profile at ${url}`);
}
