// Removes secrets from data, so that none leaks even when a system echoes it. Everything that comes back from a system
// passes through here before any other code sees it.
import { isObject } from "./json.ts";
import { isNumber } from "./numbers.ts";

export interface Redactor {
  text(text: string): string;
  /**
   * Redacts a JSON value. A value without secrets is returned as the same object. Passing the JSON text that the value
   * was parsed from as `source` usually saves walking the value.
   */
  value(value: unknown, source?: string): unknown;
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

/** Creates a redactor that finds these secrets as plain text, escaped, or encoded in base64 or hex. */
export function createRedactor(secrets: string[]): Redactor {
  const plain = [...new Set(secrets.filter(Boolean))];
  if (plain.length === 0) return { text: (text) => text, value: (value) => value };
  const longestFirst = [
    ...plain.map((secret) => ({ length: secret.length, pattern: secretPattern(secret) })),
    ...[...new Set(plain.flatMap(encodings))].map((form) => ({ length: form.length, pattern: encodedPattern(form) })),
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
  // An escape could spell any character, so only a source without escapes proves that its value holds no secret.
  const isClean = (source: string) => !source.includes("\\") && source.search(pattern) === -1;
  return { text, value: (input, source) => (source !== undefined && isClean(source) ? input : value(input)) };
}
