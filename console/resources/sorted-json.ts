import { isObject } from "../json.ts";

/** The same text for equal values, whatever the order of their keys. */
export const sortedJson = (value: unknown): string =>
  JSON.stringify(
    value,
    (_key, inner: unknown) =>
      isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
    2,
  ) ?? "";
