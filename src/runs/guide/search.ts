// Finds operations from a request in plain words. It keeps one index for each organization, and ranking/ does the rest.
import type { Snapshot } from "../../catalog/snapshot.ts";
import { type Held, listAllCallable } from "../holdings.ts";
import type { Ranking } from "./ranking/rank.ts";
import { type Searchable, searchableOperation } from "./ranking/searchable.ts";
import type { TermIndex } from "./ranking/term-index.ts";

function searchableOf({ reference, summary, description, operation, function: live }: Held): Searchable {
  if (operation) return searchableOperation(reference, operation);
  const { inputSchema } = live.body;
  return { reference, summary, description, route: "", isRead: undefined, inputSchema, outputFields: undefined };
}

/** Each organization's newest index. Most changes of configuration leave its operations as they are. */
const newest = new Map<string, { operations: Searchable[]; index: Promise<TermIndex> }>();

/** Compares schemas by identity, which a snapshot keeps for as long as a definition is unchanged. */
function isSame(a: Searchable, b: Searchable | undefined): boolean {
  const others = Object.values(b ?? {});
  return Object.values(a).every((value, at) => value === others[at]);
}

function indexFor(snapshot: Snapshot): Promise<TermIndex> {
  const operations = listAllCallable(snapshot).map(searchableOf);
  const known = newest.get(snapshot.orgId);
  const isKnown =
    known?.operations.length === operations.length &&
    operations.every((each, at) => isSame(each, known.operations[at]));
  const index = isKnown
    ? known.index
    : import("./ranking/term-index.ts").then(({ buildIndex }) => buildIndex(operations));
  newest.set(snapshot.orgId, { operations, index });
  return index;
}

const indexes = new WeakMap<Snapshot, Promise<TermIndex>>();

async function rankHeld(snapshot: Snapshot, held: Held[], query: string, count: number): Promise<Ranking<Held>> {
  const index = indexes.get(snapshot) ?? indexFor(snapshot);
  indexes.set(snapshot, index);
  const { rank } = await import("./ranking/rank.ts");
  return rank(await index, held, query, count);
}

/** Returns the `count` entries of `held` that best match the query. */
export const search = async (snapshot: Snapshot, held: Held[], query: string, count: number): Promise<Held[]> =>
  (await rankHeld(snapshot, held, query, count)).found;

const MODEL_RESULTS = 8;
/** The right operation is nearly always among this many matches, so these are listed whatever their scores. */
const LIKELY_RESULTS = 3;
/** The share of the best score that a match needs to get a signature, and that a later match needs to be listed. */
const CLOSENESS = { signature: 0.7, listed: 1 / 3 };

export interface Matches {
  /** The best match first. */
  found: Held[];
  /** The first few of them, if they are about as good as the first. */
  best: Held[];
}

/** Searches for a model. If nothing matches, or nothing closely, `miss` says what there is and how to go on. */
export async function searchForModel(snapshot: Snapshot, held: Held[], query: string) {
  const { found: all, closeness, isWeak } = await rankHeld(snapshot, held, query, MODEL_RESULTS);
  const reaches = (at: number, least: number) => (closeness[at] ?? 0) >= least;
  const found = all.filter((_, at) => at < LIKELY_RESULTS || reaches(at, CLOSENESS.listed));
  const best = all.filter((_, at) => at < LIKELY_RESULTS && reaches(at, CLOSENESS.signature));
  if (!isWeak) return { found, best };
  const { whatThereIs } = await import("./available.ts");
  return { found, best, miss: whatThereIs(held, found.length > 0) };
}
