// Field paths, such as `lines[].amount` or `byId.*.name`. The response itself has the empty path.

const NAME = /^(?:[\p{L}_$@#+-]|\d(?=[a-z]+_[a-z]{3}))[\p{L}\p{M}\d_$:/ ()%?&-]{0,80}$/u;
/**
 * Matches ids such as INV-17, user_42, a1b2c3, U02AB3 and cus_NffrFeUfNV2Hib, but not names such as line2, sha256,
 * oauth2_token and overdue_30_days.
 */
const ID =
  /\d{4}|[- :/]\d|_\d\d(?!\d?_[a-z]{3})|\d\D+\d\D+\d|^[a-f\d]{12,}$|^(?=.*\d)[A-Z\d]{6,}$|^[a-z]{2,5}_(?=\w*[A-Z]\w*[A-Z])[A-Za-z\d]{12,}$/;

/**
 * Says whether a key is data, such as an id, a date or an address. Data keys collapse to the wildcard `*`, so none is
 * ever stored or expected.
 */
export const isDataKey = (key: string): boolean => !NAME.test(key) || ID.test(key);

const fitsInPath = (key: string): boolean => !/^$|[.[\]*]/.test(key);

/** Returns the path of a key under `parent`. A declared key keeps its name even if it looks like data. */
export function childPath(parent: string, key: string, declared?: ReadonlyMap<string, unknown>): string {
  const prefix = parent && `${parent}.`;
  const isField = !isDataKey(key) || (fitsInPath(key) && declared?.has(prefix + key));
  return prefix + (isField ? key : "*");
}

export const parentPath = (path: string): string | undefined =>
  path === "" ? undefined : path.replace(/\[\]$|\.?[^.[\]]*$/, "");

/** Splits a path into steps: `lines[].amount` becomes `lines`, `[]` and `amount`. */
export const splitPath = (path: string): string[] => path.match(/\[\]|[^.[\]]+/g) ?? [];

/** Joins steps into a path, and replaces data keys with the wildcard. */
export const joinPath = (steps: string[]): string =>
  steps.reduce((path, step) => (step === "[]" ? `${path}[]` : childPath(path, step)), "");

/** Says whether a path ends in a field's name, as opposed to the whole response, a list's element or a wildcard. */
export const isNamed = (path: string): boolean => path !== "" && !path.endsWith("[]") && !path.endsWith("*");

/** Says whether `path` is `outer` or lies inside it. */
export const isWithin = (path: string, outer: string): boolean =>
  outer === "" || path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[]`);

/** Returns a path as messages show it. */
export const inWords = (path: string): string => path || "the response";
