// Removes secrets from data, so that none leaks even when a system echoes it. Everything that comes back from a system
// passes through here before any other code sees it.
import { isObject, parseJsonWithText } from "./json.ts";
import { rememberJson } from "./json-text.ts";
import { SMALL_ANSWER_BYTES } from "./meter.ts";
import { isNumber } from "./numbers.ts";

export interface Redactor {
  text(text: string): string;
  /** Redacts a JSON value. A value without secrets is returned as the same object. */
  value(value: unknown): unknown;
  /** If this is true, neither the JSON text nor its value holds a secret. It is much faster than walking the value. */
  isClean(json: string): boolean;
}

/** The text that replaces a secret. */
export const MARK = "[redacted]";
const NAMED_ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

/**
 * Whether a secret is unlikely to occur in ordinary data by chance. A short secret or a plain word is not distinctive.
 */
export const isDistinctive = (secret: string): boolean => secret.length >= 8 && !/^[a-z]{1,11}$/i.test(secret);

const hex = (code: number, width: number) => code.toString(16).padStart(width, "0");

/** Returns a pattern for every way in which a URL, a JSON string or an HTML page may spell one character. */
function spellings(character: string): string {
  const literal = RegExp.escape(character);
  if (/[a-z0-9]/i.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const forms = [
    `\\\\{0,3}${literal}`,
    [...Buffer.from(character)].map((byte) => `%(?:25){0,2}${hex(byte, 2)}`).join(""),
    `\\\\{1,2}u${hex(code, 4)}`,
    `&#(?:0{0,2}${code}|x0{0,2}${hex(code, 1)});`,
  ];
  if (character in NAMED_ENTITIES) forms.unshift(`&${NAMED_ENTITIES[character]};`);
  // A system that decodes a query twice, or not as a form, swaps spaces and plus signs.
  if (character === " " || character === "+") forms.push("[ +]", "%20");
  return `(?:${forms.join("|")})`;
}

/**
 * Matches the start of a word. A word also starts after an escape such as %20 or \n, although that ends in a digit or a
 * letter.
 */
const WORD_START = "(?:(?<![a-z0-9])(?<!\\d\\.(?=\\d))|(?<=%[0-9a-f]{2}|\\\\[nrt]|\\\\u[0-9a-f]{4}))";
const WORD_END = "(?![a-z0-9])(?!(?<=\\d)\\.\\d)";

/**
 * Returns the pattern for a secret. A secret that is not distinctive matches only as a whole word, and in its exact
 * case.
 */
function secretPattern(secret: string): string {
  if (isDistinctive(secret)) return [...secret].map(spellings).join("");
  const exact = [...secret].map((character) =>
    /[a-z]/i.test(character) ? `(?-i:${character})` : spellings(character),
  );
  return WORD_START + exact.join("") + WORD_END;
}

/**
 * Returns the secret in base64 and hex. Inside a longer base64 text a secret has one of three spellings, depending on
 * its offset. Their first and last characters depend on the neighbouring bytes, and are cut off.
 */
function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  if (bytes.length < 8) return [];
  const whole = bytes.toString("base64").replace(/=+$/, "");
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [whole, ...inside, bytes.toString("hex")];
}

const encodedPattern = (encoded: string): string =>
  encoded.replace(/[+/]/g, (character) => `(?:${spellings(character)}|${character === "+" ? "-" : "_"})`);

const TRACE_LENGTH = 32;

/**
 * Every spelling of a secret has its letters and digits as they are. So this pattern, its longest run of them, matches
 * wherever the secret does, even among the escapes of a JSON text.
 */
function traceOf(secret: string): RegExp {
  const longest = secret.split(/[^a-z0-9]/i).reduce((best, run) => (run.length > best.length ? run : best));
  return new RegExp(longest.slice(0, TRACE_LENGTH), "i");
}

/** Matches the JSON escape of an ASCII letter or digit, which could hide a trace. */
const ESCAPED_ALPHANUMERIC = /\\u00(?:3[0-9]|[46][1-9a-f]|[57][0-9a])/i;

/** Creates a redactor that finds these secrets as plain text, escaped, or encoded in base64 or hex. */
export function createRedactor(secrets: string[]): Redactor {
  const plain = [...new Set(secrets.filter(Boolean))];
  if (plain.length === 0) return { text: (text) => text, value: (value) => value, isClean: () => true };
  const encoded = [...new Set(plain.flatMap(encodings))];
  const longestFirst = [
    ...plain.map((secret) => ({ length: secret.length, pattern: secretPattern(secret) })),
    ...encoded.map((form) => ({ length: form.length, pattern: encodedPattern(form) })),
  ].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((each) => each.pattern).join("|"), "gi");
  const hasNumeral = plain.some((secret) => /^[\d.-]+$/.test(secret));

  const text = (input: string) => input.replace(pattern, MARK);
  const value = (input: unknown): unknown => {
    if (typeof input === "string") return text(input);
    if (isNumber(input)) return hasNumeral && String(input).search(pattern) !== -1 ? MARK : input;
    if (Array.isArray(input)) {
      const items = input.map(value);
      return items.every((item, index) => item === input[index]) ? input : items;
    }
    if (!isObject(input)) return input;
    let isAltered = false;
    const entries = Object.entries(input).map(([key, child]) => {
      const entry = [text(key), value(child)];
      isAltered ||= entry[0] !== key || entry[1] !== child;
      return entry;
    });
    return isAltered ? Object.fromEntries(entries) : input;
  };
  const traces = [...plain, ...encoded].map(traceOf);
  function isClean(json: string): boolean {
    // A secret that is a number has spellings of its own, such as 1.2e3, which only the parsed value shows.
    if (hasNumeral) return false;
    const hasEscapes = json.includes("\\");
    if (traces.some((trace) => trace.test(json))) return !hasEscapes && json.search(pattern) === -1;
    return !hasEscapes || !ESCAPED_ALPHANUMERIC.test(json);
  }
  return { text, value, isClean };
}

/** Parses and redacts JSON from a system. The text of a large answer without secrets is remembered. */
export function parseRedacted(text: string, maxDepth: number, redact: Redactor) {
  const { value, json } = parseJsonWithText(text, maxDepth);
  if (!redact.isClean(text)) return { original: value, redacted: redact.value(value) };
  if (text.length > SMALL_ANSWER_BYTES) rememberJson(value, json());
  return { original: value, redacted: value };
}
