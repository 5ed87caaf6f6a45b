// No secret leaves, even when a system echoes it. Everything that comes back from a system passes through here before
// any other code sees it.
import { isObject } from "./json.ts";
import { LongNumber } from "./numbers.ts";

export interface Redactor {
  text(text: string): string;
  /** With the JSON text that the value was parsed from, a clean value is recognized without walking it. */
  value(value: unknown, source?: string): unknown;
}

const MARK = "[redacted]";
/** A shorter secret would match inside ordinary words, so it is removed only where it stands alone. */
const MATCH_ANYWHERE_LENGTH = 8;
const NAMED_ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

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

function patternFor(secret: string): string {
  const pattern = [...secret].map(spellings).join("");
  return secret.length < MATCH_ANYWHERE_LENGTH ? `(?<![a-z0-9])${pattern}(?![a-z0-9])` : pattern;
}

export function createRedactor(secrets: string[]): Redactor {
  const plain = secrets.filter(Boolean);
  if (plain.length === 0) return { text: (text) => text, value: (value) => value };
  const encoded = plain
    .filter((secret) => secret.length >= MATCH_ANYWHERE_LENGTH)
    .map((secret) => Buffer.from(secret).toString("base64").replace(/=+$/, ""));
  const longestFirst = [...new Set([...plain, ...encoded])].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(patternFor).join("|"), "gi");
  const numbers = new Set(plain.map(Number));

  const text = (input: string) => input.replace(pattern, MARK);
  const value = (input: unknown): unknown => {
    if (typeof input === "string") return text(input);
    if (typeof input === "number") return numbers.has(input) ? MARK : input;
    if (input instanceof LongNumber) return input.digits.search(pattern) === -1 ? input : text(input.digits);
    if (Array.isArray(input)) return input.map(value);
    if (!isObject(input)) return input;
    return Object.fromEntries(Object.entries(input).map(([key, child]) => [text(key), value(child)]));
  };
  // An escape in the source could spell any character, so only a source without one vouches for its value.
  const isClean = (source: string) => !source.includes("\\") && source.search(pattern) === -1;
  return { text, value: (input, source) => (source !== undefined && isClean(source) ? input : value(input)) };
}
