// Countersign as an OAuth 2 client of a connection's system: it requests tokens, and builds the sign-in address.
import { signalOfError } from "../../catalog/health.ts";
import type { Egress } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import type { TokenClient } from "../../platform/oauth/requests.ts";
import { detailsIn, mergeDetails, type SignInDetail } from "./details.ts";
import { isFinalRefusal } from "./refusals.ts";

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
  /** Absent if the sign-in gave none. */
  details?: SignInDetail[] | undefined;
}

const MAX_MARGIN_SECONDS = 60;

/**
 * The error for a connection that an Admin must sign in again. `clientRefused` means that the client itself was
 * refused.
 */
export const signInNeeded = (why: string, data: { clientRefused?: boolean } = {}) =>
  new CountersignError("needs_sign_in", `${why} An Admin can reconnect it on the connection's Overview.`, {
    cause: "wrong_credential",
    ...data,
  });

/** Gives the cause `no_token` to a token request whose answer broke off, was too large or could not be read. */
function withoutAnswer(error: unknown): never {
  if (!(error instanceof CountersignError) || signalOfError(error)?.kind === "unreachable") throw error;
  throw new CountersignError(error.code, error.message, { ...error.data, cause: "no_token" });
}

/**
 * Exchanges a grant for tokens. Throws `needs_sign_in` when the server refuses for good, and `upstream_failed` when
 * trying again may work. If the server sends no new refresh token, the old one stays in use. `callback` is the
 * query with which a person came back from signing in.
 */
export async function requestTokens(
  client: OAuthClient,
  grant: Record<string, string>,
  egress: Egress,
  limits: Limits,
  callback: Record<string, string> = {},
): Promise<Tokens> {
  const { exchangeGrant } = await import("../../platform/oauth/requests.ts");
  const parameters = { ...grant, ...(client.resource && { resource: client.resource }) };
  const exchanged = await exchangeGrant({ egress, limits }, client, parameters).catch(withoutAnswer);
  const { status, answer = {}, error, reasons, summary, tokens = {}, redact } = exchanged;
  const { access_token: accessToken, refresh_token: refreshToken = grant.refresh_token, expires_in: seconds } = tokens;
  if (accessToken) {
    const renewAt = seconds ? secondsFromNow(seconds - Math.min(MAX_MARGIN_SECONDS, seconds / 10)) : null;
    const details = mergeDetails(detailsIn(callback, redact), detailsIn(answer, redact, client.tokenUrl));
    return { accessToken, refreshToken, renewAt, ...(details.length > 0 && { details }) };
  }
  if (isFinalRefusal(status, reasons))
    throw signInNeeded(`The sign-in server refused (${summary}).`, { clientRefused: error === "invalid_client" });
  throw new CountersignError(
    "upstream_failed",
    `The sign-in server gave no token (${summary}). Try again. If that goes on, check the token address, or sign in again.`,
    { cause: "no_token", ...(error === "unsupported_grant_type" && { grantUnsupported: true }) },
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
