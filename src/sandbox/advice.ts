// Says what to write instead, when code has used a global that the sandbox lacks, or has hidden one that it has.
import { didYouMean } from "../platform/spelling.ts";

const NO_OUTSIDE = "There is no network, file system, timer or import here: call operations instead.";

const BASE64 =
  "btoa takes only Latin-1 text, and atob only base64. For UTF-8, use new TextEncoder().encode(text).toBase64() and new TextDecoder().decode(Uint8Array.fromBase64(base64)).";

/** These names stay undefined, so that `typeof fetch` tells the truth. */
const MISSING: [names: RegExp, advice: string][] = [
  [/^(fetch|XMLHttpRequest|WebSocket|Request|Response|Headers|AbortController|AbortSignal|require)$/, NO_OUTSIDE],
  [/^(set|clear)(Timeout|Interval|Immediate)$/, `${NO_OUTSIDE} To wait for a write, await writes.outcome(write).`],
  [/^(process|Deno|Bun)$/, `${NO_OUTSIDE} Read values from input, and end with return or throw.`],
  [
    /^Buffer$/,
    "Use new TextEncoder().encode(text), new TextDecoder().decode(bytes), Uint8Array.fromBase64(text), bytes.toBase64() and bytes.toHex().",
  ],
  [/^Temporal$/, "Use Date, and Intl.DateTimeFormat with a timeZone."],
  [
    /^(Blob|File|FormData)$/,
    "Make a file with files.create({ name, contentType, text }), and give a form's fields as an object.",
  ],
];

/** The methods of the globals whose names code is likely to give to a variable. */
const METHODS = new Map([
  ["files", /\bfiles\??\.(text|base64|create)\(/],
  ["results", /\bresults\??\.get\(/],
  ["writes", /\bwrites\??\.(ref|outcome|get)\(/],
]);

interface Place {
  source: string;
  line: number | undefined;
}

/** A quick test for a variable or a parameter of this name. */
const declares = (source: string, name: string) =>
  new RegExp(`(\\b(const|let|var)\\s+|[({[,]\\s{0,40})${name}\\s*([=,;:)}\\]]|of\\b)|\\b${name}\\s*=>`).test(source);

/** Returns the global that the failing line meant, if a variable of the same name was in its way. */
function findHidden(message: string, { source, line = 0 }: Place, globals: string[]): string | undefined {
  const [, early] = /^ReferenceError: (\S+) is not initialized/.exec(message) ?? [];
  if (early) return globals.find((name) => name === early);
  if (!/^TypeError: (not a function|cannot read property '(text|base64|create|get|ref|outcome)')/.test(message)) return;
  const text = source.split("\n")[line - 1] ?? "";
  return [...METHODS].find(([name, call]) => call.test(text) && declares(source, name))?.[0];
}

/** Returns a sentence to follow the error's message, with a space before it, or nothing. */
export function adviceFor(message: string, place: Place, namespaces: string[]): string {
  if (/could not load module/.test(message)) return ` ${NO_OUTSIDE}`;
  if (/^InvalidCharacterError/.test(message)) return ` ${BASE64}`;
  const globals = [...namespaces, ...METHODS.keys()];
  const hidden = findHidden(message, place, [...globals, "crypto", "URL"]);
  if (hidden)
    return ` The code's own variable ${hidden} hides the global ${hidden}. To use the global, rename the variable.`;
  const [, name] = /^ReferenceError: (\S+) is not defined/.exec(message) ?? [];
  const advice = name && MISSING.find(([names]) => names.test(name))?.[1];
  return advice ? ` ${advice}` : name ? didYouMean(name, globals) : "";
}
