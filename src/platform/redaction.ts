// No secret leaves, even when a system echoes it. Everything that comes back from a system passes through here before
// any other code sees it.
import { isObject } from "./json.ts";
import { isNumber } from "./numbers.ts";

export interface Redactor {
  text(text: string): string;
  /** Gives a clean value back as the same object. With the JSON text that it was parsed from, that needs no walk. */
  value(value: unknown, source?: string): unknown;
}

export const MARK = "[redacted]";
const NAMED_ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

/** False for a secret that could be part of ordinary data by chance: a short one, or a plain word. */
export const isDistinctive = (secret: string): boolean => secret.length >= 8 && !/^[a-z]{1,11}$/i.test(secret);

const hex = (code: number, width: number) => code.toString(16).padStart(width, "0");

/** One character as a URL, a JSON string or an HTML page may spell it. */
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
  // A system that decodes a query twice, or not as a form, swaps these two.
  if (character === " " || character === "+") forms.push("[ +]", "%20");
  return `(?:${forms.join("|")})`;
}

/** The letters and digits at the end of an escape, such as %20 or \n, do not join what follows to a word. */
const WORD_START = "(?:(?<![a-z0-9])(?<!\\d\\.(?=\\d))|(?<=%[0-9a-f]{2}|\\\\[nrt]|\\\\u[0-9a-f]{4}))";
const WORD_END = "(?![a-z0-9])(?!(?<=\\d)\\.\\d)";

/** A secret that is not distinctive is removed only where it stands alone, in its own upper and lower case. */
function patternFor(secret: string): string {
  if (isDistinctive(secret)) return [...secret].map(spellings).join("");
  const exact = [...secret].map((character) =>
    /[a-z]/i.test(character) ? `(?-i:${character})` : spellings(character),
  );
  return WORD_START + exact.join("") + WORD_END;
}

/** Inside a longer text in base64, a secret has one of three spellings, whose ends depend on the bytes around it. */
function encodingsOf(secret: string): string[] {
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

export function createRedactor(secrets: string[]): Redactor {
  const plain = [...new Set(secrets.filter(Boolean))];
  if (plain.length === 0) return { text: (text) => text, value: (value) => value };
  const longestFirst = [
    ...plain.map((secret) => ({ length: secret.length, pattern: patternFor(secret) })),
    ...[...new Set(plain.flatMap(encodingsOf))].map((form) => ({ length: form.length, pattern: encodedPattern(form) })),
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
  // An escape in the source could spell any character, so only a source without one vouches for its value.
  const isClean = (source: string) => !source.includes("\\") && source.search(pattern) === -1;
  return { text, value: (input, source) => (source !== undefined && isClean(source) ? input : value(input)) };
}
