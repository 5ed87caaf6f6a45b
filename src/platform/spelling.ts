import { distance } from "fastest-levenshtein";

const SUGGESTIONS = 3;
const MAX_LENGTH = 300;

const lastPart = (name: string) => name.slice(name.lastIndexOf(".") + 1);

/**
 * Returns a sentence, to append to an error, that suggests the names nearest to a mistyped name. Returns "" if none is
 * near.
 */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const wanted = typed.slice(0, MAX_LENGTH).toLowerCase();
  const allowed = Math.max(1, Math.ceil(lastPart(wanted).length / 3));
  const near = [...new Set(known)]
    .filter((name) => name !== typed)
    .map((name) => {
      const lower = name.toLowerCase();
      // The right operation under the wrong connection also counts as near, however different the connections' names
      // are.
      return { name, edits: Math.min(distance(wanted, lower), lastPart(wanted) === lastPart(lower) ? 1 : MAX_LENGTH) };
    })
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, SUGGESTIONS);
  return near.length === 0 ? "" : ` Did you mean ${near.map(({ name }) => name).join(" or ")}?`;
}
