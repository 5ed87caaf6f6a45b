// Makes identifiers from the names that a system gives its operations and tables.
import { digestOf } from "../../../platform/json.ts";

const MAX_NAME_LENGTH = 120;

/** The usual spellings of the Latin letters that are more than a plain letter with an accent. */
const SPELLINGS: Record<string, string> = {
  ...{ ß: "ss", æ: "ae", œ: "oe", ø: "o", þ: "th", ð: "d", đ: "d" },
  ...{ ł: "l", ı: "i", ħ: "h", ŧ: "t", ŋ: "ng", ə: "e" },
};

const withoutAccents = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "");

function spellLetter(letter: string): string {
  const spelled = SPELLINGS[letter.toLowerCase()] ?? letter;
  return letter === letter.toLowerCase() ? spelled : spelled.charAt(0).toUpperCase() + spelled.slice(1);
}

function spellWord(word: string): string {
  const spelled = word.replace(/\P{ASCII}/gu, spellLetter);
  // ß is also written among capitals.
  return /(?!ß)\p{Ll}/u.test(word) ? spelled : spelled.toUpperCase();
}

const spell = (text: string) => withoutAccents(text).replace(/[\p{L}\p{N}]+/gu, spellWord);

/** Whether the text has letters or digits of a script that has no Latin spelling here, such as Cyrillic or Chinese. */
const hasOtherScript = (text: string) => /(?!\p{ASCII})[\p{L}\p{N}]/u.test(spell(text));

function camelCase(text: string): string {
  const name = (withoutAccents(text).match(/[A-Za-z0-9]+/g) ?? [])
    .map((word) => (word === word.toUpperCase() ? word.toLowerCase() : word))
    .map((word, index) => (index === 0 ? word.charAt(0).toLowerCase() : word.charAt(0).toUpperCase()) + word.slice(1))
    .join("");
  return name.replace(/^\d/, "_$&").slice(0, MAX_NAME_LENGTH);
}

/** Whether the text keeps at least one letter in an identifier. */
export const hasLatinLetter = (text: string): boolean => /[a-z]/i.test(spell(text));

/** A short code that tells texts apart, and is the same in every listing. */
export const shortCode = (text: string): string => digestOf(text).slice(0, 6);

/** Returns the text in camelCase. If words of another script had to be left out, a code stands for them. */
function identifierFrom(text: string): string {
  const name = camelCase(spell(text));
  if (!hasOtherScript(text)) return name;
  const code = `_${shortCode(text)}`;
  return name.slice(0, MAX_NAME_LENGTH - code.length) + code;
}

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

const routeInWords = (method: string, path: string) => `${method} ${path.replaceAll("{", " by ")}`;

/**
 * Returns the `operationId` if it is an identifier, else its camelCase form, else a name made from the method and path.
 */
export function operationName(operationId: string, method: string, path: string): string {
  if (IDENTIFIER.test(operationId)) return operationId;
  const isUsable = hasLatinLetter(operationId) || !hasOtherScript(operationId);
  return (isUsable && identifierFrom(operationId)) || identifierFrom(routeInWords(method, path));
}

/**
 * Returns the label that tells apart operations which share a method and path. It is part of the stored route by which
 * Discover recognizes an operation, so unlike a name it must never be spelled differently.
 */
export function routeLabel(operationId: string, method: string, path: string): string {
  if (IDENTIFIER.test(operationId)) return operationId;
  return camelCase(operationId) || camelCase(routeInWords(method, path));
}
