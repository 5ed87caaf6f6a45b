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

/** Searches for a model. If nothing matches, or nothing closely, `miss` says what there is and how to go on. */
export async function searchForModel(snapshot: Snapshot, held: Held[], query: string) {
  const { found, isWeak } = await rankHeld(snapshot, held, query, MODEL_RESULTS);
  if (!isWeak) return { found };
  const { whatThereIs } = await import("./available.ts");
  return { found, miss: whatThereIs(held, found.length > 0) };
}
