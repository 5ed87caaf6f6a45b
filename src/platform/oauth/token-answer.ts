// Reads the body of a token endpoint's answer, in the forms that real providers give it.
import { z } from "zod";
import type { JsonObject } from "../json.ts";
import { hasMembers } from "../numbers.ts";

const FITS_IN_HEADER = /^[\t\x20-\x7e]+$/;

/** A malformed field counts as absent. `token_type` is ignored, because every token is sent as a bearer token. */
const tokensSchema = z.object({
  access_token: z.string().regex(FITS_IN_HEADER).optional().catch(undefined),
  refresh_token: z.string().min(1).optional().catch(undefined),
  id_token: z.string().optional().catch(undefined),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

/**
 * Returns the tokens of a successful answer. Slack puts a user's tokens under `authed_user`. They are used if the answer
 * has no bot token, and are never mixed with the bot's.
 */
export function tokensIn(answer: JsonObject) {
  const [own, users] = [tokensSchema.parse(answer), tokensSchema.safeParse(answer.authed_user).data];
  return !own.access_token && users?.access_token ? users : own;
}

/** RFC 6749 names the first two. HubSpot uses `status` and `message`, Zoom `reason`, and Strava and Square `errors`. */
const REASON_FIELDS = ["error", "error_description", "error_code", "code", "status", "reason", "message", "errors"];
const MAX_REASONS = 20;

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : hasMembers(value) ? Object.values(value).flatMap(textsIn) : [];

/** Returns the codes and sentences in which an answer says why it has no token. */
export const reasonsIn = (answer: JsonObject): string[] =>
  [...new Set(REASON_FIELDS.flatMap((field) => textsIn(answer[field])))].filter(Boolean).slice(0, MAX_REASONS);
