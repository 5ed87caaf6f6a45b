// A webhook's filter, which says which of its signed deliveries start a run.

import type { Webhook } from "../catalog/triggers.ts";
import { invalidField } from "../platform/errors.ts";
import { splitPath } from "../platform/field-paths.ts";
import { type JsonObject, valueAt } from "../platform/json.ts";
import { LongNumber } from "../platform/numbers.ts";

const MAX_CONDITIONS = 20;

const conditionsOf = ({ match = {} }: Webhook) =>
  Object.entries(match).map(([path, allowed]) => ({ path, allowed: [allowed].flat() }));

/** Throws `invalid_input` for a path that names no single value, since no delivery would ever match. */
export function checkMatch(webhook: Webhook, field: string): void {
  const conditions = conditionsOf(webhook);
  if (conditions.length > MAX_CONDITIONS) throw invalidField(field, `may have at most ${MAX_CONDITIONS} paths`);
  for (const { path } of conditions) {
    const steps = splitPath(path);
    if (steps.length === 0 || steps.includes("[]") || steps.includes("*"))
      throw invalidField(field, `"${path}" is not the path of one value, such as action or issue.labels[0].name`);
  }
}

/** Returns the first path at which the body has no allowed value. A number too long for a filter is matched as text. */
export const findMismatch = (webhook: Webhook, body: JsonObject): string | undefined =>
  conditionsOf(webhook).find(({ path, allowed }) => {
    const value = valueAt(body, path);
    return !allowed.some((each) => each === (value instanceof LongNumber ? value.digits : value));
  })?.path;

/** Returns words such as `action is "opened" or "reopened"`, which are empty if there is no filter. */
export const matchInWords = (webhook: Webhook): string =>
  conditionsOf(webhook)
    .map(({ path, allowed }) => `${path} is ${allowed.map((each) => JSON.stringify(each)).join(" or ")}`)
    .join(", and ");
