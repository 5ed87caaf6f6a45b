// Tells what an operation does, from its class, its name, its route and the first word said about it.
import { ownName, readPath, type Searchable } from "./searchable.ts";
import type { Action } from "./verbs.ts";
import { isPlural, isTelling, splitCamelCase, termSet, termsOf } from "./words.ts";

const LISTS = termSet("list search find query all");
const GETS = termSet("get fetch retrieve read show return view check");
/** The verbs that say "read" even of an operation that is classed as a write. "Return" and "check" do not. */
const FETCHES = termSet("get fetch retrieve list search find query");
const CREATES = termSet("create add new insert upsert");
const UPDATES = termSet("update edit modify set patch replace change upsert");
const DELETES = termSet("delete remove destroy erase purge wipe drop truncate");
/** Verbs that destroy something too, and that say more about it than "delete" does. */
const ENDS = termSet("cancel void revoke terminate trash discard clear reset ban kick detach disconnect");

/** The terms of a name that say only what kind of action it is. */
const PLAIN_VERBS = new Set([
  ...termsOf("list get fetch retrieve post put return"),
  ...CREATES,
  ...UPDATES,
  ...DELETES,
]);

/** Whether a term of a name or a path can say what the operation acts on. */
export const isNoun = (term: string): boolean => isTelling(term) && !PLAIN_VERBS.has(term) && !/^\d/.test(term);

/** Returns the kinds of action that an operation performs. `delete` stands for everything that is destructive. */
export function actionsOf({ reference, route, isRead }: Searchable, headline: string): Action[] {
  const { method, segments } = readPath(route);
  const name = termsOf(ownName(reference));
  const opening = termsOf(headline.replace(/^\p{L}+ly /u, "")).slice(0, 1);
  const statement = method
    ? []
    : termsOf(/\b(delete(?=\s+from)|truncate)\b|^\s*(insert|update)\s/i.exec(route)?.[0] ?? "");
  const last = segments.at(-1) ?? splitCamelCase(ownName(reference));
  const isOf =
    (...sets: Set<string>[]) =>
    (term: string) =>
      sets.some((set) => set.has(term));
  const verbs = [statement, name, opening].map((terms) =>
    terms.filter(isOf(LISTS, GETS, CREATES, UPDATES, DELETES, ENDS)),
  );
  const reading = isPlural(last) || verbs.flat().some(isOf(LISTS)) ? "list" : "get";
  if (isRead ?? verbs.flat().slice(0, 1).some(isOf(LISTS, GETS))) return [reading];

  const writing = verbs.map((terms) => terms.filter(isOf(CREATES, UPDATES, DELETES, ENDS)));
  if (method === "DELETE" || writing.some((terms) => terms.slice(0, 1).some(isOf(DELETES, ENDS)))) return ["delete"];
  const stated = writing.find(({ length }) => length > 0) ?? [];
  const actions: Action[] = [];
  if (stated.some(isOf(CREATES))) actions.push("create");
  if (stated.some(isOf(UPDATES))) actions.push("update");
  if (actions.length > 0) return actions;
  if (isRead === undefined) return ["get", "list", "act"];
  // Many systems read by POST. In a name or a path, "list" is as often the thing that is written to.
  const ends = [...name.slice(0, 1), last].filter((term) => term !== "list");
  if ([...opening, ...ends].some(isOf(FETCHES))) return [reading];
  if (method === "PATCH" || last.endsWith("}")) return ["update"];
  return [method === "POST" && isPlural(last) ? "create" : "act"];
}
