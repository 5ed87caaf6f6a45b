import { CountersignError } from "../../platform/errors.ts";

/** The error codes of RFC 6749, 7591 and 8707, which OAuth clients act on. */
type OAuthError =
  | "invalid_request"
  | "invalid_client"
  | "invalid_grant"
  | "invalid_target"
  | "invalid_redirect_uri"
  | "invalid_client_metadata"
  | "unsupported_grant_type"
  | "unsupported_response_type";

/** Builds an error that carries an OAuth error code in `data.error`. */
export const oauthRefusal = (error: OAuthError, message: string) =>
  new CountersignError("invalid_input", message, { error });

/**
 * Parses a query or a form. By RFC 6749 section 3.1, a parameter may come only once, and an empty parameter counts as
 * absent.
 */
export function parseParameters(encoded: string): Partial<Record<string, string>> {
  const pairs = [...new URLSearchParams(encoded)].filter(([, value]) => value);
  if (new Set(pairs.map(([name]) => name)).size < pairs.length)
    throw oauthRefusal("invalid_request", "A parameter is given twice. Send each once.");
  if (pairs.some(([, value]) => value.includes("\0")))
    throw oauthRefusal("invalid_request", "A parameter must not contain a NUL character.");
  return Object.fromEntries(pairs);
}
