// The parts that Google's APIs share: the sign-in, the error format, and the limit on parallel requests.

import { CountersignError } from "../../../platform/errors.ts";
import { asArray, asObject, valueAt } from "../../../platform/json.ts";
import { isRefusal } from "../../api/diagnosis.ts";

import type { Answer, Fault } from "../provider.ts";
import { PARALLEL_LOOKS } from "./limits.ts";

export const googleSignIn = (scope: string) => ({
  authorizationUrl: "https://accounts.google.com/o/oauth2/v2/auth",
  tokenUrl: "https://oauth2.googleapis.com/token",
  scope: `https://www.googleapis.com/auth/${scope}`,
  // Without both parameters, a second sign-in returns no refresh token.
  parameters: { access_type: "offline", prompt: "consent" },
});

export const clientHelp = (api: string) =>
  `In Google Cloud, enable the ${api} and create an OAuth client of the type Web application, with the redirect address shown here. Publish its consent screen, or make it internal: in Testing, a sign-in lasts 7 days.`;

/** A pattern for one of Google's error reasons, with the cause and advice that we report for it. */
export type KnownFault = [reason: RegExp, cause: string, advice: string];

const SHARED: KnownFault[] = [
  [
    /LimitExceeded$|^quotaExceeded$|^RESOURCE_(TEMPORARILY_)?EXHAUSTED$/,
    "rate_limited",
    "A quota is used up for now. Wait before calling again.",
  ],
  [/^(accessNotConfigured|SERVICE_DISABLED)$/, "rejected", "Enable this API in the OAuth client's Cloud project."],
  [
    /^(insufficientPermissions|ACCESS_TOKEN_SCOPE_INSUFFICIENT)$/,
    "scope_too_narrow",
    "The sign-in lacks a permission that this call needs. Ask an Admin to sign in again and tick every permission.",
  ],
];

function errorReasons(json: unknown): string[] {
  const { errors, details, status } = asObject(valueAt(json, "error"));
  const listed = [...asArray(errors), ...asArray(details)].map(asObject);
  const adsCodes = listed
    .flatMap((detail) => asArray(detail.errors))
    .flatMap((error) => Object.values(asObject(valueAt(error, "errorCode"))));
  return [...adsCodes, ...listed.map(({ reason }) => reason), status].map(String);
}

/**
 * Builds a `faultOf` from Google's error reasons. The status alone misleads: an exhausted quota can be a 403, and a
 * mistyped account a 401.
 */
export const googleFaults =
  (own: KnownFault[]) =>
  ({ status, json }: Answer): Fault | undefined => {
    if (status < 400) return valueAt(json, "error") ? { certain: false } : undefined;
    const reasons = errorReasons(json);
    const [, cause, advice] = [...own, ...SHARED].find(([reason]) => reasons.some((each) => reason.test(each))) ?? [];
    return { certain: isRefusal(status), cause, advice };
  };

/** Returns a `catch` handler that turns errors with these causes into undefined, and rethrows any other. */
export const ignoring =
  (...causes: string[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof CountersignError && causes.includes(String(error.data.cause)))) throw error;
  };

/**
 * Runs `work` on a few items at a time and yields each batch's results, because Google limits a user's parallel
 * requests.
 */
export async function* inBatches<Item, Result>(items: Item[], work: (item: Item) => Promise<Result | undefined>) {
  for (let at = 0; at < items.length; at += PARALLEL_LOOKS) {
    const results = await Promise.all(items.slice(at, at + PARALLEL_LOOKS).map(work));
    yield results.filter((result) => result !== undefined);
  }
}
