// The one syntax for naming a field, as in `lines[0].amount`. Any key may be quoted in brackets, as in
// `value[0]["@odata.etag"]`, and one that is empty or holds a dot, a bracket or a star is always written that way.
//
// A path is split into steps. A step is a key as a path writes it, or a wildcard: `[]` for every item of a list, and
// `*` for every key. The console uses this file too, so it imports nothing.

const QUOTED = String.raw`\[(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\]`;
const STEP = new RegExp(String.raw`${QUOTED}|\[\]|[^.[\]]+`, "gs");
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[bfnrt]|(.))/gs;

/** A key is looked for with at most this many unquoted dots in it. */
const MAX_UNQUOTED_DOTS = 8;

/** Returns the pattern of a path inside other text. Outside quotes, the path holds none of the `excluded` characters. */
export const pathPattern = (excluded: string): string => `(?:${QUOTED}|(?!${QUOTED})[^${excluded}])`;

const quote = (key: string) => `[${JSON.stringify(key)}]`;

export const isQuoted = (step: string): boolean => /^\[["']/.test(step);

export const keyToStep = (key: string): string => (/^$|[.[\]*]/.test(key) ? quote(key) : key);

export const stepToKey = (step: string): string =>
  isQuoted(step)
    ? step.slice(2, -2).replace(ESCAPE, (sequence, itself?: string) => itself ?? JSON.parse(`"${sequence}"`))
    : step;

/** Splits a path into steps: `lines[].amount` becomes `lines`, `[]` and `amount`. Needless quotes are dropped. */
export const splitPath = (path: string): string[] =>
  (path.match(STEP) ?? []).map((step) => (isQuoted(step) ? keyToStep(stepToKey(step)) : step));

export const appendStep = (path: string, step: string): string =>
  path === "" || step.startsWith("[") ? path + step : `${path}.${step}`;

export const appendKey = (path: string, key: string): string => appendStep(path, keyToStep(key));

export const pathOfKeys = (keys: string[]): string => keys.reduce(appendKey, "");

/** Returns the keys along a path that names one value. A list's index is a key too. */
export const keysOfPath = (path: string): string[] =>
  splitPath(path).flatMap((step) => (step === "[]" ? [] : stepToKey(step)));

/** Returns the path without its last step, or undefined for the empty path, which names the whole value. */
export function parentPath(path: string): string | undefined {
  if (path === "") return undefined;
  const last = path.endsWith('"]') ? [...path.matchAll(STEP)].at(-1) : undefined;
  return last ? path.slice(0, last.index) : path.replace(/\[\]$|\.?[^.[\]]*$/, "");
}

/** Also quotes the keys that `{{…}}` would misread: those with a brace, a space at either end, or a final `?`. */
export const pathForPlaceholder = (path: string): string =>
  path.replace(new RegExp(String.raw`${QUOTED}|\.?([^.[\]]+)`, "gs"), (whole, key = "") =>
    /[{}]|^\s|[\s?]$/.test(key) ? quote(key) : whole,
  );

/**
 * Reads `@odata.context`, written without quotes, as one key where there is no `@odata` for it to be inside. `exists`
 * says whether there is a field at these steps.
 */
export function joinDottedKeys(steps: string[], exists: (steps: string[]) => boolean): string[] {
  const joined: string[] = [];
  for (let at = 0; at < steps.length; ) {
    const run = steps.slice(at, at + MAX_UNQUOTED_DOTS + 1);
    const readings = run.map((step, dots) => (dots ? keyToStep(run.slice(0, dots + 1).join(".")) : step));
    const found = readings.find((step) => exists([...joined, step]));
    if (found === undefined) return [...joined, ...steps.slice(at)];
    joined.push(found);
    at += readings.indexOf(found) + 1;
  }
  return joined;
}

/** The rest of a path that begins with `output.`, as a script's binding does and a reference does not. */
export const withoutOutputPrefix = (path: string): string | undefined => /^output\.(.+)/s.exec(path)?.[1];
