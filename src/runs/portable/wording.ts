// Chooses the part of a description that is worth its bytes to a model.

/**
 * How much of a field's description is kept. A hint says how a value must be written, such as that it is base64.
 * "required" keeps only the hints of required fields, and "telling" drops only what the field's name already says.
 */
export type Wording = "required" | "hints" | "telling" | "whole";

const MAX_LENGTH = { required: 80, hints: 120, telling: 240, whole: 1000 };

const HINT =
  /base64|comma|separated|\bids?\b|format|one of|\bvalues\b|\bmust\b|\bcents?\b|\bunits?\b|second|deprecated|required|\bISO\b|YYYY|e\.g\.|such as|not checked/i;

/** Whether a text says how a value must be written. */
export const isHint = (text: string): boolean => HINT.test(text);

const wordsOf = (text: string) =>
  (text.match(/\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\S/gu) ?? [])
    .filter((word) => /[\p{L}\p{N}]/u.test(word))
    .map((word) => word.toLowerCase().replace(/s$/, ""))
    .filter(Boolean);

const FILLER_WORDS = new Set(
  wordsOf(`a about an and are as at be by for from given in indicates is it its new of on one or provides that the this
  to all use used value when whether which will with collection details form list name object option optional parameter
  request add assign create creating delete edit editing get remove retrieve return set update updated updating`),
);

/** Whether a text says anything that the names around it do not. "id of the issue" says nothing beside `getIssue` and `id`. */
export function tellsMore(text: string, names: string): boolean {
  const known = new Set(wordsOf(names));
  // A name often has the first four letters of a word, as `repo` has of "repository".
  const isKnown = (word: string) => known.has(word) || FILLER_WORDS.has(word) || known.has(word.slice(0, 4));
  return !wordsOf(text).every(isKnown);
}

/** Removes the markup that descriptions often have, which only costs a model bytes. */
export const plainText = (text: string): string =>
  text
    .replace(/<\/?(?:p|br|code|em|strong|b|i|ul|ol|li|a)(?: [^<>]*)?\/?>/g, " ")
    .replace(/\[([^[\]]*)\]\([^()\s]*\)/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

const sentencesOf = (text: string) => text.split(/(?<=[^.]{3}[.!?]) (?=\p{Lu})/u);

/** Joins the texts that are not empty, with a full stop after each one that lacks it, apart from the last. */
export const joinSentences = (texts: string[]): string =>
  texts.filter(Boolean).reduce((joined, next) => `${joined}${/[^.!?…]$/.test(joined) ? "." : ""} ${next}`.trim(), "");

/** Cuts a text after its last whole sentence that fits, or else with an ellipsis. */
export function shorten(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const sentences = sentencesOf(text.slice(0, maxLength + 2)).slice(0, -1);
  return (
    sentences.join(" ") ||
    `${text
      .slice(0, maxLength - 1)
      .replace(/ \S{0,20}$/, "")
      .toWellFormed()}…`
  );
}

/** A clause may be this much shorter or longer than was asked for. An earlier comma is often only part of a list. */
const CLAUSE = { shortest: 0.6, longest: 1.4 };
const LOOSE_END = /(?: (?:an?|the|of|in|on|to|for|from|with|by|at|and|or|if|that))+…$/i;

/** As `shorten`, but it prefers the end of a clause to an ellipsis, even if that is a little past `length`. */
export function shortenAtClause(text: string, length: number, maxLength: number): string {
  const cut = shorten(text, Math.min(length, maxLength));
  if (cut === text || !cut.endsWith("…")) return cut;
  const longest = Math.min(length * CLAUSE.longest, maxLength);
  const ends = Array.from(text.slice(0, longest + 3).matchAll(/[,;:] |\. (?=\p{Lu})| \(| - |$/gu), ({ index }) => index)
    .filter((end) => end >= length * CLAUSE.shortest && end <= longest)
    .filter((end) => !/\([^)]*$/.test(text.slice(0, end)));
  return ends.length > 0 ? text.slice(0, ends.at(-1)) : cut.replace(LOOSE_END, "…");
}

interface Described {
  /** The field's key, and the names around it. */
  names: string;
  isRequired: boolean;
  /** The schema gives no type for the value or its items, so only the description says what to send. */
  isUntyped: boolean;
}

/** Returns what is kept of a field's description, and whether that is all that it had to say. */
export function chooseWords(description: string, wording: Wording, { names, isRequired, isUntyped }: Described) {
  const whole = plainText(description);
  if (wording !== "whole" && !tellsMore(whole, names)) return { text: "", isComplete: true };
  if (wording === "required" && !isRequired && !isUntyped) return { text: "", isComplete: false };
  const isOnlyHint = (wording === "required" || wording === "hints") && !isUntyped;
  const maxLength = Math.max(MAX_LENGTH[wording], isUntyped ? MAX_LENGTH.hints : 0);
  const text = shorten(isOnlyHint ? (sentencesOf(whole).find(isHint) ?? "") : whole, maxLength);
  return { text, isComplete: text === whole };
}
