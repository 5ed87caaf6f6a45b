// Suggests the field that a missing field may have been renamed to. A wrong suggestion is worse than none, because it
// ends up in code.
import { distance } from "fastest-levenshtein";
import { parentPath, splitPath } from "../platform/field-paths.ts";
import { isNamed } from "./paths.ts";
import type { ShapeRecord } from "./record.ts";

/** Words that say what kind of value a field has, but do not identify the field. */
const GENERIC_WORDS = new Set("id at on date time name number no code type amount is has of".split(" "));
const SAME_SPELLING = 0.8;
const MIN_SCORE = 0.5;
const MOVE_PENALTY = 0.3;

const nameWords = (path: string) =>
  (splitPath(path).at(-1) ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

/** Scores how alike two names are spelled. The same name in another style, such as due_date and dueDate, scores 1. */
function spellingScore(missing: string[], other: string[]): number {
  const [a, b] = [missing.join(""), other.join("")];
  const score = 1 - distance(a, b) / Math.max(a.length, b.length);
  return score >= SAME_SPELLING ? score : 0;
}

/**
 * Scores a name that keeps every distinctive word of the missing name. For due_date, payment_due scores and paid_date
 * does not.
 */
function wordScore(missing: string[], other: string[]): number {
  const distinctive = missing.filter((word) => !GENERIC_WORDS.has(word));
  const required = distinctive.length > 0 ? distinctive : missing;
  if (required.length === 0 || !required.every((word) => other.includes(word))) return 0;
  const shared = missing.filter((word) => other.includes(word)).length;
  return MIN_SCORE + ((SAME_SPELLING - MIN_SCORE) * shared) / Math.max(missing.length, other.length);
}

/**
 * Returns the likeliest replacement for a missing field. A new field may have a similar name. A field that the record
 * already has counts only if its name is the same in another style.
 */
export function suggestSuccessor(missing: string, record: ShapeRecord, seen: ShapeRecord): string | undefined {
  const words = nameWords(missing);
  const scored = [...seen.keys()]
    .filter((path) => isNamed(path) && path !== missing && (record.get(path)?.lacked ?? !record.has(path)))
    .map((path) => {
      const moved = parentPath(path) !== parentPath(missing);
      const same = spellingScore(words, nameWords(path));
      if (record.has(path)) return { path, score: same === 1 && !moved ? 1 : 0 };
      // Nearly every object has an id and a name, so finding one in another object means nothing.
      if (moved && words.every((word) => GENERIC_WORDS.has(word))) return { path, score: 0 };
      return { path, score: Math.max(same, wordScore(words, nameWords(path))) - (moved ? MOVE_PENALTY : 0) };
    });
  return scored.filter(({ score }) => score >= MIN_SCORE).sort((a, b) => b.score - a.score)[0]?.path;
}
