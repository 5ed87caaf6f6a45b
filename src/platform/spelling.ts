import { distance } from "fastest-levenshtein";

const SUGGESTIONS = 3;
const LONGEST = 300;

const lastPart = (name: string) => name.slice(name.lastIndexOf(".") + 1);

/** A sentence to append that suggests the names nearest to a mistyped one, or nothing if none is near. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const wanted = typed.slice(0, LONGEST).toLowerCase();
  const allowed = Math.max(1, Math.ceil(lastPart(wanted).length / 3));
  const near = [...new Set(known)]
    .filter((name) => name !== typed)
    .map((name) => {
      const lower = name.toLowerCase();
      // The right operation under the wrong connection is near too, however unlike their names are.
      return { name, away: Math.min(distance(wanted, lower), lastPart(wanted) === lastPart(lower) ? 1 : LONGEST) };
    })
    .filter(({ away }) => away <= allowed)
    .sort((a, b) => a.away - b.away)
    .slice(0, SUGGESTIONS);
  return near.length === 0 ? "" : ` Did you mean ${near.map(({ name }) => name).join(" or ")}?`;
}
