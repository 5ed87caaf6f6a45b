// Countersign as an OAuth 2 client of a connection's system: it requests tokens, and builds the sign-in address.
import type { Egress } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import type { TokenClient } from "../../platform/oauth/requests.ts";

/** Everything needed to talk to one authorization server. It is stored together with the tokens issued to it. */
export interface OAuthClient extends TokenClient {
  authorizationUrl?: string | undefined;
  scope?: string | undefined;
  parameters?: Record<string, string> | undefined;
  /** RFC 8707: the system that the tokens are for. */
  resource?: string | undefined;
  /** Set by discovery. The `iss` parameter that comes back from a sign-in must match it (RFC 9207). */
  issuer?: string | undefined;
  issuerRequired?: boolean | undefined;
  /** Set when Countersign registered the client itself, and so can register a replacement. */
  registration?: { redirectUri: string; expiresAt: number | null } | undefined;
}

export interface Tokens {
  accessToken: string;
  refreshToken?: string | undefined;
  /** When to replace the access token, shortly before it expires. Null when the server gave no lifetime. */
  renewAt: number | null;
}

const MAX_MARGIN_SECONDS = 60;
/**
 * The errors of RFC 6749 section 5.2 that only a person can fix. Any other may be temporary, so the tokens are kept.
 */
const FINAL_ERRORS = new Set([
  "invalid_grant",
  "invalid_client",
  "unauthorized_client",
  "invalid_scope",
  "access_denied",
  // GitHub and Slack have their own codes for invalid_grant.
  "bad_refresh_token",
  "invalid_refresh_token",
]);

/**
 * The error for a connection that an Admin must sign in again. `clientRefused` means that the client itself was
 * refused.
 */
export const signInNeeded = (why: string, data: { clientRefused?: boolean } = {}) =>
  new CountersignError("needs_sign_in", `${why} An Admin can reconnect it on the connection's Overview.`, {
    cause: "wrong_credential",
    ...data,
  });

/**
 * Exchanges a grant for tokens. Throws `needs_sign_in` when the server refuses for good, and `upstream_failed` when
 * trying again may work. If the server sends no new refresh token, the old one stays in use.
 */
export async function requestTokens(
  client: OAuthClient,
  grant: Record<string, string>,
  egress: Egress,
  limits: Limits,
): Promise<Tokens> {
  const { exchangeGrant } = await import("../../platform/oauth/requests.ts");
  const parameters = { ...grant, ...(client.resource && { resource: client.resource }) };
  const { status, error, summary, tokens = {} } = await exchangeGrant({ egress, limits }, client, parameters);
  const { access_token: accessToken, refresh_token: refreshToken = grant.refresh_token, expires_in: seconds } = tokens;
  if (accessToken) {
    const renewAt = seconds ? secondsFromNow(seconds - Math.min(MAX_MARGIN_SECONDS, seconds / 10)) : null;
    return { accessToken, refreshToken, renewAt };
  }
  if (status === 401 || (status < 500 && FINAL_ERRORS.has(String(error))))
    throw signInNeeded(`The sign-in server refused (${summary}).`, { clientRefused: error === "invalid_client" });
  throw new CountersignError(
    "upstream_failed",
    `The sign-in server gave no token (${summary}). Try again, or check the token address.`,
    { cause: "no_token" },
  );
}

/** Builds the address at which a person signs in. The client's extra parameters cannot override the protocol's own. */
export function buildAuthorizationUrl(
  client: OAuthClient,
  flow: { state: string; redirect_uri: string; code_challenge: string },
): string {
  const { authorizationUrl = "", clientId, scope, resource, parameters } = client;
  const url = new URL(authorizationUrl);
  const fixed = { response_type: "code", client_id: clientId, code_challenge_method: "S256", scope, resource, ...flow };
  for (const [name, value] of [...Object.entries(parameters ?? {}), ...Object.entries(fixed)])
    if (value) url.searchParams.set(name, value);
  return url.href;
}
