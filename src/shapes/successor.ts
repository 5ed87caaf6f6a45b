// The field that a vanished one may have become. A wrong suggestion costs more than none, since it ends up in code.
import { distance } from "fastest-levenshtein";
import { isNamed, parentOf, stepsOf } from "./paths.ts";
import type { ShapeRecord } from "./record.ts";

/** Words that say what kind of value a field has, and not which one. */
const GENERIC = new Set("id at on date time name number no code type amount is has of".split(" "));
const RESPELLED = 0.8;
const SUGGESTED = 0.5;
const MOVED = 0.3;

const wordsOf = (path: string) =>
  (stepsOf(path).at(-1) ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

/** 1 for the same name in another style, such as due_date and dueDate. */
function sameness(gone: string[], other: string[]): number {
  const [a, b] = [gone.join(""), other.join("")];
  const score = 1 - distance(a, b) / Math.max(a.length, b.length);
  return score >= RESPELLED ? score : 0;
}

/** For a name that keeps every telling word of the other: due_date and payment_due, but not due_date and paid_date. */
function kinship(gone: string[], other: string[]): number {
  const telling = gone.filter((word) => !GENERIC.has(word));
  const kept = telling.length > 0 ? telling : gone;
  if (kept.length === 0 || !kept.every((word) => other.includes(word))) return 0;
  const shared = gone.filter((word) => other.includes(word)).length;
  return SUGGESTED + ((RESPELLED - SUGGESTED) * shared) / Math.max(gone.length, other.length);
}

/** A field that was ever there beside the vanished one counts only under the same name; a new one also under a like name. */
export function successorOf(gone: string, record: ShapeRecord, seen: ShapeRecord): string | undefined {
  const words = wordsOf(gone);
  const scored = [...seen.keys()]
    .filter((path) => isNamed(path) && path !== gone && (record.get(path)?.lacked ?? !record.has(path)))
    .map((path) => {
      const moved = parentOf(path) !== parentOf(gone);
      const same = sameness(words, wordsOf(path));
      if (record.has(path)) return { path, score: same === 1 && !moved ? 1 : 0 };
      // Nearly every object has an id and a name, so one elsewhere says nothing.
      if (moved && words.every((word) => GENERIC.has(word))) return { path, score: 0 };
      return { path, score: Math.max(same, kinship(words, wordsOf(path))) - (moved ? MOVED : 0) };
    });
  return scored.filter(({ score }) => score >= SUGGESTED).sort((a, b) => b.score - a.score)[0]?.path;
}
