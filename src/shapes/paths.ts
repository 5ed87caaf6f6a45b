// A field's path reads like `lines[].amount` or `byId.*.name`. The response itself has the empty path.

const NAME = /^(?:[\p{L}_$@#+-]|\d(?=[a-z]+_[a-z]{3}))[\p{L}\p{M}\d_$:/ ()%?&-]{0,80}$/u;
/** INV-17 and user_42; a1b2c3; U02AB3; cus_NffrFeUfNV2Hib. But not line2, sha256, oauth2_token or overdue_30_days. */
const ID =
  /\d{4}|[- :/]\d|_\d\d(?!\d?_[a-z]{3})|\d\D+\d\D+\d|^[a-f\d]{12,}$|^(?=.*\d)[A-Z\d]{6,}$|^[a-z]{2,5}_(?=\w*[A-Z]\w*[A-Z])[A-Za-z\d]{12,}$/;

/** Such keys (ids, dates, addresses) collapse to one wildcard, so none of them is ever stored or expected. */
export const isDataKey = (key: string): boolean => !NAME.test(key) || ID.test(key);

const isSpellable = (key: string): boolean => !/^$|[.[\]*]/.test(key);

/** A key that the description declares is a field, however much it looks like data. */
export function childOf(parent: string, key: string, declared?: ReadonlyMap<string, unknown>): string {
  const prefix = parent && `${parent}.`;
  const isField = !isDataKey(key) || (isSpellable(key) && declared?.has(prefix + key));
  return prefix + (isField ? key : "*");
}

export const parentOf = (path: string): string | undefined =>
  path === "" ? undefined : path.replace(/\[\]$|\.?[^.[\]]*$/, "");

/** `lines[].amount` is `lines`, `[]`, `amount`. */
export const stepsOf = (path: string): string[] => path.match(/\[\]|[^.[\]]+/g) ?? [];

export const pathOf = (steps: string[]): string =>
  steps.reduce((path, step) => (step === "[]" ? `${path}[]` : childOf(path, step)), "");

/** Whether it is a field with a name, and not the response, a list's element or a wildcard. */
export const isNamed = (path: string): boolean => path !== "" && !path.endsWith("[]") && !path.endsWith("*");

export const isWithin = (path: string, outer: string): boolean =>
  outer === "" || path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[]`);

export const inWords = (path: string): string => path || "the response";
