export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject => value instanceof Object && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** An integer that a number would round stays a string of its digits, which the server sends on as a number. */
export const exactNumber = (text: string): number | string =>
  /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text);

export const parseTyped = (text: string): unknown =>
  JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source ? exactNumber(context.source) : value,
  );

/** Every leaf of a value under its path. Empty lists and objects count as leaves, so that nothing goes unlisted. */
export function leavesOf(value: unknown, path = ""): [path: string, value: unknown][] {
  const children = value instanceof Object ? Object.entries(value) : [];
  if (children.length === 0) return [[path, value]];
  return children.flatMap(([key, child]) =>
    leavesOf(child, Array.isArray(value) ? `${path}[${key}]` : `${path && `${path}.`}${key}`),
  );
}
