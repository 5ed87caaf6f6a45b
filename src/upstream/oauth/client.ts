// OAuth 2 as a client: asking for tokens, and building the address at which a person signs in.

import { HEADER_VALUE } from "../../kinds/api/call.ts";
import { basicToken } from "../../kinds/credential.ts";
import type { Egress } from "../../platform/egress/egress.ts";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import { asObject } from "../../platform/json.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import { createRedactor } from "../../platform/redaction.ts";

/** All that is needed to talk to one authorization server. It is stored with the tokens that it got. */
export interface OAuthClient {
  tokenUrl: string;
  authorizationUrl?: string | undefined;
  clientId: string;
  clientSecret?: string | undefined;
  clientAuthentication?: "basic" | "body" | undefined;
  scope?: string | undefined;
  parameters?: Record<string, string> | undefined;
  /** RFC 8707: the system that the tokens are for. */
  resource?: string | undefined;
  /** Known from discovery, and then compared with a returned `iss` (RFC 9207). */
  issuer?: string | undefined;
  issuerRequired?: boolean | undefined;
  /** There when Countersign registered the client itself, and so can register another. */
  registration?: { redirectUri: string; expiresAt: number | null } | undefined;
}

export interface Tokens {
  accessToken: string;
  refreshToken?: string | undefined;
  /** When to replace the access token, a little before it ends. Null when the server did not say. */
  renewAt: number | null;
}

const MAX_MARGIN_SECONDS = 60;
/** The errors of RFC 6749 section 5.2 that only a person can mend. Anything else may pass, and the tokens are kept. */
const FINAL_ERRORS = new Set([
  "invalid_grant",
  "invalid_client",
  "unauthorized_client",
  "invalid_scope",
  "access_denied",
  // GitHub and Slack have words of their own for invalid_grant.
  "bad_refresh_token",
  "invalid_refresh_token",
]);

export const signInNeeded = (why: string, data: { clientRefused?: boolean } = {}) =>
  new CountersignError("needs_sign_in", `${why} An Admin can reconnect it on the connection's Overview.`, {
    cause: "wrong_credential",
    ...data,
  });

export function jsonIn(body: Buffer) {
  try {
    return asObject(JSON.parse(body.toString()));
  } catch {
    return {};
  }
}

export async function requestTokens(
  client: OAuthClient,
  grant: Record<string, string>,
  egress: Egress,
  limits: Limits,
): Promise<Tokens> {
  const { tokenUrl, clientId, clientSecret, clientAuthentication = "basic", resource } = client;
  const inHeader = clientSecret !== undefined && clientAuthentication === "basic";
  const form = new URLSearchParams({ ...grant, ...(resource && { resource }) });
  if (!inHeader) form.set("client_id", clientId);
  if (!inHeader && clientSecret) form.set("client_secret", clientSecret);
  // RFC 6749 section 2.3.1 has both halves form-encoded first.
  const basic = basicToken(encodeURIComponent(clientId), encodeURIComponent(clientSecret ?? ""));
  const headers = {
    accept: "application/json",
    "content-type": "application/x-www-form-urlencoded",
    ...(inHeader && { authorization: `Basic ${basic}` }),
  };

  const result = await egress.exchange({
    method: "POST",
    url: new URL(tokenUrl),
    headers,
    body: form.toString(),
    writes: true,
    limitMb: 1,
    deadline: secondsFromNow(limits.upstreamSeconds),
  });
  if (result.ended !== "answered") throw result.error;
  const { status, body } = result.response;
  const {
    access_token: accessToken,
    refresh_token: refreshToken,
    expires_in: lifetime,
    error,
    error_description: description,
  } = jsonIn(body);

  if (status === 200 && typeof accessToken === "string" && accessToken && HEADER_VALUE.test(accessToken)) {
    const seconds = Number(lifetime);
    const renewAt =
      seconds > 0 ? Math.round(Date.now() + (seconds - Math.min(MAX_MARGIN_SECONDS, seconds / 10)) * 1000) : null;
    return {
      accessToken,
      refreshToken: typeof refreshToken === "string" && refreshToken ? refreshToken : grant.refresh_token,
      renewAt,
    };
  }
  const redact = createRedactor([
    clientSecret ?? "",
    basic,
    grant.refresh_token ?? "",
    grant.code ?? "",
    grant.code_verifier ?? "",
  ]);
  const said = redact
    .text([status, error, description].filter(Boolean).map(messageOf).join(" "))
    .slice(0, 300)
    .replace(/[\p{Cc}\p{Cs}]/gu, " ");
  if (status === 401 || (status < 500 && FINAL_ERRORS.has(String(error))))
    throw signInNeeded(`The sign-in server refused (${said}).`, { clientRefused: error === "invalid_client" });
  throw new CountersignError(
    "upstream_failed",
    `The sign-in server gave no token (${said}). Try again, or check the token address.`,
    { cause: "no_token" },
  );
}

export function authorizationUrlOf(
  client: OAuthClient,
  flow: { state: string; redirect_uri: string; code_challenge: string },
): string {
  const { authorizationUrl = "", clientId, scope, resource, parameters } = client;
  const url = new URL(authorizationUrl);
  const ours = { response_type: "code", client_id: clientId, code_challenge_method: "S256", scope, resource, ...flow };
  for (const [name, value] of [...Object.entries(parameters ?? {}), ...Object.entries(ours)])
    if (value) url.searchParams.set(name, value);
  return url.href;
}
