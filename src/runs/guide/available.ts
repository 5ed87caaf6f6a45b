// Says what there is, when a search finds nothing or nothing close. It reads only the list that the caller holds, and
// stays short however long that list is.
import type { Held } from "../holdings.ts";
import { isNoun } from "./ranking/action.ts";
import { ownName, readPath } from "./ranking/searchable.ts";
import { splitCamelCase, termsOf } from "./ranking/words.ts";

const MAX_LISTED = 20;
const MAX_NAMESPACES = 12;
const MAX_GROUPS = 60;
const SUMMARY_CHARACTERS = 80;
const LABEL_CHARACTERS = 30;
/** A group with more operations than this is divided by what comes next in their paths or names. */
const LARGE_GROUP = 25;

type Listed = Pick<Held, "name" | "reference" | "summary"> & { operation?: { route: string } | undefined };

/** The things that an operation's path or name mentions, from the general to the particular. */
function thingsOf({ reference, operation }: Listed): string[] {
  const { segments } = readPath(operation?.route ?? "");
  const parts = segments.length > 0 ? segments : splitCamelCase(ownName(reference)).split(/[ _]/);
  return parts
    .flatMap((part) => (part.includes("{") ? [] : part.split(".")))
    .filter((part) => termsOf(part).some(isNoun))
    .map((part) => splitCamelCase(part).replace(/[_-]/g, " ").toLowerCase().slice(0, LABEL_CHARACTERS).toWellFormed());
}

/** Returns the label of each operation's group. */
function labelsOf(things: string[][], depth = 0): string[] {
  return [...Map.groupBy(things, (each) => each[depth]).values()].flatMap((group) => {
    const label = group[0]?.[depth];
    if (label && group.length > LARGE_GROUP) return labelsOf(group, depth + 1);
    return group.map((each) => label ?? each.at(-1) ?? "other");
  });
}

const largestFirst = <Item>(groups: Map<string, Item[]>) => [...groups].sort(([, a], [, b]) => b.length - a.length);

function groupLine(namespace: string, held: Listed[], limit: number): string {
  const groups = largestFirst(Map.groupBy(labelsOf(held.map(thingsOf)), (label) => termsOf(label).join(" ")));
  const shown = groups.slice(0, limit).map(([, labels]) => `${labels[0]} (${labels.length})`);
  const others = groups.slice(limit).flatMap(([, labels]) => labels).length;
  return `${namespace}: ${[...shown, ...(others > 0 ? [`${others} more operations`] : [])].join(", ")}`;
}

function groupLines(held: Listed[]): string[] {
  const namespaces = largestFirst(Map.groupBy(held, ({ name }) => name.slice(0, name.lastIndexOf("."))));
  const shown = namespaces.slice(0, MAX_NAMESPACES);
  const others = namespaces.length - shown.length;
  return [
    ...shown.map(([namespace, own]) => groupLine(namespace, own, Math.floor(MAX_GROUPS / shown.length))),
    ...(others > 0 ? [`${others} more namespaces`] : []),
  ];
}

const groupCache = new WeakMap<Listed[], string[]>();

/** Lists a few operations one by one, and many as groups of things with counts. `next` says how to go on. */
export function whatThereIs(held: Listed[], hasMatches: boolean): { next: string; available: string[] } {
  const outcome = hasMatches ? "These matches are weak." : "Nothing matches.";
  if (held.length === 0) return { next: "Nothing matches, because you hold no operations.", available: [] };
  if (held.length <= MAX_LISTED)
    return {
      next: `${outcome} Everything that was searched is listed here. Search for a name to get its signature.`,
      available: held.map(
        ({ name, summary }) => `${name}: ${summary.replace(/\s+/g, " ").slice(0, SUMMARY_CHARACTERS).toWellFormed()}`,
      ),
    };
  const available = groupCache.get(held) ?? groupLines(held);
  groupCache.set(held, available);
  return {
    next: `${outcome} The ${held.length} operations that were searched are about the things listed here. Search again with a verb and one of those things.`,
    available,
  };
}
