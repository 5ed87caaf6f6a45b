// Writes descriptions from outside systems as comments.
import { isHint } from "../../portable/wording.ts";

const FILLER = new Set("a an the of for is this its s optional".split(" "));

const wordsOf = (text: string) =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Whether a description only repeats a name, as "The due date" does for `due_date`. It may also mention the fields beside
 * it, as "owner of the repo" does.
 */
export function onlyRepeats(description: string, name: string, siblings = new Set<string>()): boolean {
  if (description.length > name.length * 2 + 40) return false;
  const own = new Set(wordsOf(name));
  const words = wordsOf(description);
  const namesItself = words.some((word) => own.has(word));
  return words.every((word) => own.has(word) || FILLER.has(word) || (namesItself && siblings.has(word)));
}

/** Formats text as a one-line doc comment. Text from an outside system cannot close the comment early. */
export function comment(text: unknown, length: number): string {
  if (typeof text !== "string") return "";
  const line = text
    .slice(0, length * 2)
    .replace(/\s+/g, " ")
    .replaceAll("*/", "* /")
    .trim();
  return line && `/** ${line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line} */`;
}

/** Matches a string, a note or a doc comment. The groups are a doc comment, and the key of the field that follows it. */
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\* .*?\*\/|(\/\*\* .*?\*\/)(?: (?=([\w$]+|"[^"]*")\??:))?/g;

/**
 * Leaves out a comment that a field of the same name has had before. One that says how to write a value, such as in
 * cents, stays each time.
 */
export function withoutRepeatedComments(signatures: string): string {
  const said = new Set<string>();
  return signatures.replace(STRING_OR_COMMENT, (match, text?: string, key?: string) => {
    if (!text || !key || isHint(text)) return match;
    if (said.has(text + key)) return "";
    said.add(text + key);
    return match;
  });
}
