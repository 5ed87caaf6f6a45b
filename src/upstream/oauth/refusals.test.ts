import { expect, test } from "vitest";
import { reasonsIn } from "../../platform/oauth/token-answer.ts";
import { isFinalRefusal } from "./refusals.ts";

test.each([
  ["Microsoft", 400, { error: "interaction_required", error_codes: [50076], suberror: "basic_action" }],
  ["Microsoft", 400, { error: "consent_required" }],
  ["Tesla", 400, { error: "login_required" }],
  ["Auth0", 403, { error: "mfa_required" }],
  ["HubSpot", 400, { status: "BAD_REFRESH_TOKEN", message: "missing or unknown refresh token" }],
  ["HubSpot", 400, { status: "BAD_REFRESH_TOKEN", error: "invalid_request" }],
  ["Zoho", 200, { error: "invalid_code" }],
  ["Zoho", 200, { error: "invalid_client_secret" }],
  ["Zoom", 400, { reason: "Invalid Token!", error: "invalid_request" }],
  ["Slack", 200, { ok: false, error: "token_revoked" }],
  ["Slack", 200, { ok: false, error: "bad_client_secret" }],
  ["Atlassian", 403, { error: "unauthorized_client", error_description: "refresh_token is invalid" }],
  ["Strava", 400, { errors: [{ resource: "RefreshToken", field: "refresh_token", code: "invalid" }] }],
  ["a server that nests its error", 400, { error: { code: "refresh_token_reused" } }],
  ["a server that gives only a sentence", 404, { message: "No such refresh token found" }],
  ["a server that asks to try again", 400, { error: "invalid_grant", error_description: "Sign in and try again" }],
])("%s ends a sign-in with %i %j", (_provider, status, answer) => {
  expect(isFinalRefusal(status, reasonsIn(answer))).toBe(true);
});

test.each([
  ["Salesforce", 400, { error: "invalid_grant", error_description: "token request is already being processed" }],
  ["Salesforce", 400, { error: "invalid_grant", error_description: "login rate exceeded" }],
  ["Zoho", 400, { error: "Access Denied", error_description: "You have made too many requests continuously." }],
  ["Zoom", 400, { reason: "Internal Error", error: "invalid_request" }],
  ["Slack", 200, { ok: false, error: "ratelimited" }],
  ["Slack", 200, { ok: false, error: "internal_error" }],
  ["a rate limit", 429, { error: "access_denied" }],
  ["a firewall", 403, {}],
  ["a broken server", 500, { message: "The refresh token table was not found" }],
])("%s does not end a sign-in with %i %j", (_provider, status, answer) => {
  expect(isFinalRefusal(status, reasonsIn(answer))).toBe(false);
});
