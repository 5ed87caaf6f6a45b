// The paths of a recorded shape, such as `lines[].amount` or `byId.*.name`. The response itself has the empty path.
import { appendKey, appendStep, keysOfPath, stepToKey } from "../platform/field-paths.ts";

const NAME = /^(?:[\p{L}_$@#+-]|\d(?=[a-z]+_[a-z]{3}))[\p{L}\p{M}\d_$:/ ()%?&-]{0,80}$/u;
/**
 * Matches ids such as INV-17, user_42, a1b2c3, U02AB3 and cus_NffrFeUfNV2Hib, but not names such as line2, sha256,
 * oauth2_token and overdue_30_days.
 */
const ID =
  /\d{4}|[- :/]\d|_\d\d(?!\d?_[a-z]{3})|\d\D+\d\D+\d|^[a-f\d]{12,}$|^(?=.*\d)[A-Z\d]{6,}$|^[a-z]{2,5}_(?=\w*[A-Z]\w*[A-Z])[A-Za-z\d]{12,}$/;
/**
 * Matches annotations such as `@odata.context`, `@search.score` and `owner@odata.bind`. Any other key with a dot may be
 * an address, a file name or a user's name.
 */
const ANNOTATION = /^(?:@[a-z]+|(?:\w+@)?odata)(?:\.[a-z][a-z\d]*)+$/i;

/**
 * Says whether a key is data, such as an id, a date or an address. Data keys collapse to the wildcard `*`, so none is
 * ever stored or expected.
 */
export const isDataKey = (key: string): boolean => !(NAME.test(key) || ANNOTATION.test(key)) || ID.test(key);

export const isAnnotation = (path: string): boolean => ANNOTATION.test(keysOfPath(path).at(-1) ?? "");

/** Says whether a path ends in one of OData's links to more results, which only some pages have. */
export const isPagingLink = (path: string): boolean => /odata\.(?:next|delta)Link"\]$/.test(path);

/** Returns the path of a key under `parent`. A declared key keeps its name even if it looks like data. */
export function childPath(parent: string, key: string, declared?: ReadonlyMap<string, unknown>): string {
  const path = appendKey(parent, key);
  return !isDataKey(key) || declared?.has(path) ? path : appendStep(parent, "*");
}

/** Joins steps into a path, and replaces data keys with the wildcard. */
export const joinPath = (steps: string[]): string =>
  steps.reduce((path, step) => (step === "[]" ? `${path}[]` : childPath(path, stepToKey(step))), "");

/** Says whether a path ends in a field's name, as opposed to the whole response, a list's element or a wildcard. */
export const isNamed = (path: string): boolean => path !== "" && !path.endsWith("[]") && !path.endsWith("*");

/** Says whether `path` is `outer` or lies inside it. */
export const isWithin = (path: string, outer: string): boolean =>
  outer === "" || path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);

/** Returns a path as messages show it. */
export const inWords = (path: string): string => path || "the response";
