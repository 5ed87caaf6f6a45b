// Tells a refusal that only a person can fix from a failure that may pass. A final refusal erases the tokens, so an
// answer that is not recognized counts as passing.

const FINAL_CODES = new Set([
  // RFC 6749 section 5.2.
  ...["invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope", "access_denied"],
  // OpenID Connect's codes for "ask the person again". Microsoft sends them when a policy now wants a second factor.
  ...["interaction_required", "login_required", "consent_required", "account_selection_required", "mfa_required"],
  // Providers' own codes for a token that has ended. Zoom's is a sentence, and Strava names only the faulty resource.
  ...["invalid_token", "expired_token", "token_expired", "token_revoked", "invalid_code", "bad_verification_code"],
  ...["invalid token!", "refreshtoken"],
  // For an account that is gone or barred.
  ...["account_inactive", "invalid_auth", "inactive_user", "inactive_org", "bad_hub", "admin_policy_enforced"],
  // For a client that is refused.
  ...["invalid_client_id", "invalid_client_secret", "bad_client_id", "bad_client_secret"],
  ...["incorrect_client_credentials", "deleted_client", "disabled_client"],
]);

const NAMES_REFRESH_TOKEN = /refresh.?token/i;
const SAYS_ENDED = /invalid|not.valid|bad|expired|revoked|unknown|no.such|not.found|reused|already.(been.)?used/i;
/** Salesforce sends `invalid_grant` when it is only busy, or when it limits the rate of sign-ins. */
const SAYS_BUSY = /already being processed|too many requests|rate.?(limit|exceeded)/i;

/** Covers codes such as `BAD_REFRESH_TOKEN`, and sentences such as "The refresh token has expired". */
const saysFinal = (reason: string) =>
  FINAL_CODES.has(reason.toLowerCase()) || (NAMES_REFRESH_TOKEN.test(reason) && SAYS_ENDED.test(reason));

/** `reasons` are the codes and sentences of the token endpoint's answer. Some providers refuse under the status 200. */
export function isFinalRefusal(status: number, reasons: string[]): boolean {
  if (status >= 500 || status === 408 || status === 429) return false;
  if (reasons.some((reason) => SAYS_BUSY.test(reason))) return false;
  return status === 401 || reasons.some(saysFinal);
}
