// The parts that Google's APIs share: the sign-in and the error format.

import { asArray, asObject, valueAt } from "../../../platform/json.ts";
import { isRefusal } from "../../api/diagnosis.ts";

import type { Answer, Fault } from "../provider.ts";

export const googleSignIn = (scope: string) => ({
  authorizationUrl: "https://accounts.google.com/o/oauth2/v2/auth",
  tokenUrl: "https://oauth2.googleapis.com/token",
  scope: `https://www.googleapis.com/auth/${scope}`,
  // Without both parameters, a second sign-in returns no refresh token.
  parameters: { access_type: "offline", prompt: "consent" },
});

export const clientHelp = (api: string) =>
  `In Google Cloud, enable the ${api} and create an OAuth client of the type Web application, with the redirect address shown here. Publish its consent screen, or make it internal: in Testing, a sign-in lasts 7 days.`;

/**
 * A pattern for one of Google's error reasons, with the cause and advice that we report for it, and the wait to report
 * if Google names none.
 */
export type KnownFault = [reason: RegExp, cause: string, advice: string, seconds?: number];

const SHARED: KnownFault[] = [
  [
    /LimitExceeded$|^quotaExceeded$|^RATE_LIMIT_EXCEEDED$|^RESOURCE_(TEMPORARILY_)?EXHAUSTED$/,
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

/** Returns an error's reasons, and the seconds to wait: from a duration such as "30s", or from its message. */
function readError(json: unknown): { reasons: string[]; wait: number | undefined } {
  const { errors, details, status, message } = asObject(valueAt(json, "error"));
  const listed = [...asArray(errors), ...asArray(details)].map(asObject);
  const adsErrors = listed.flatMap((detail) => asArray(detail.errors));
  const adsCodes = adsErrors.flatMap((error) => Object.values(asObject(valueAt(error, "errorCode"))));
  const delays = [...listed, ...adsErrors.map((error) => valueAt(error, "details.quotaErrorDetails"))].map((detail) =>
    Number.parseFloat(String(valueAt(detail, "retryDelay"))),
  );
  const [, until = ""] = /Retry after (\d{4}-[\d:.T-]+Z)/.exec(String(message)) ?? [];
  const waits = [...delays, (Date.parse(until) - Date.now()) / 1000].filter(Number.isFinite);
  return {
    reasons: [...adsCodes, ...listed.map(({ reason }) => reason), status].map(String),
    wait: waits.length > 0 ? Math.ceil(Math.max(0, ...waits)) : undefined,
  };
}

/**
 * Builds a `faultOf` from Google's error reasons. The status alone misleads: an exhausted quota can be a 403, and a
 * mistyped account a 401.
 */
export const googleFaults =
  (own: KnownFault[]) =>
  ({ status, json }: Answer): Fault | undefined => {
    if (status < 400) return valueAt(json, "error") ? { certain: false } : undefined;
    const { reasons, wait } = readError(json);
    const [, cause, advice, usualWait] =
      [...own, ...SHARED].find(([reason]) => reasons.some((each) => reason.test(each))) ?? [];
    return { certain: isRefusal(status), cause, advice, retryAfterSeconds: wait ?? usualWait };
  };
