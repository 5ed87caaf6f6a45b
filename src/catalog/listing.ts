// Folds what Discover found into a connection's operations. Names stay as they were, and nothing that a person has
// enabled, revoked, blocked or authored is redefined. A pinned operation that is no longer what was proved is suspended.
import type { Candidate, Listing } from "../connectors/connector.ts";
import { digestOf } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import {
  allOperations,
  deleteOperation,
  higherOf,
  insertCandidate,
  type Operation,
  redefine,
  type Sourced,
  updateOperation,
} from "./operations.ts";

export interface ListingChanges {
  added: string[];
  changed: string[];
  removed: string[];
  suspended: string[];
}

/** Pairs by route first, and then by name, which follows an operation that moved. */
function pair(candidates: Candidate[], existing: Operation[]): Map<Candidate, Operation> {
  const pairs = new Map<Candidate, Operation>();
  const free = new Set(existing);
  const byRoute = new Map(
    existing.filter(({ source }) => source !== "authored").map((known) => [(known.revised ?? known).route, known]),
  );
  const byName = new Map(existing.map((known) => [known.name, known]));
  for (const find of [({ route }: Candidate) => byRoute.get(route), ({ name }: Candidate) => byName.get(name)]) {
    for (const candidate of candidates.filter((unpaired) => !pairs.has(unpaired))) {
      const known = find(candidate);
      const isAnother = known?.source === "authored" && known.route !== candidate.route;
      if (known && !isAnother && free.delete(known)) pairs.set(candidate, known);
    }
  }
  return pairs;
}

function nameAll(fresh: Candidate[], existing: Operation[]): [string, Candidate][] {
  const taken = new Set(existing.map(({ name }) => name));
  const wanted = new Set(fresh.map(({ name }) => name));
  const lastSuffix = new Map<string, number>();
  return fresh.map((candidate) => {
    let name = candidate.name;
    while (taken.has(name) || (name !== candidate.name && wanted.has(name))) {
      const suffix = (lastSuffix.get(candidate.name) ?? 1) + 1;
      lastSuffix.set(candidate.name, suffix);
      name = `${candidate.name}${suffix}`;
    }
    taken.add(name);
    return [name, candidate];
  });
}

const substance = ({ route, definition, unsupported }: Sourced) => digestOf({ route, definition, unsupported });

const wording = ({ summary, description }: Sourced) => digestOf([summary, description]);

/** Whether `revised` differs from the operation only in the words that agents read. */
export const isReworded = (operation: Sourced, revised: Sourced): boolean =>
  substance(operation) === substance(revised);

/** Tells whether the description says something new of this operation. */
async function refresh(tx: Db, known: Operation, found: Sourced, pinned: boolean): Promise<boolean> {
  if (known.source === "authored") return false;
  const differs = (from: Sourced) =>
    substance(found) !== substance(from) || (pinned && wording(found) !== wording(from));
  if (known.state !== "candidate") {
    await updateOperation(tx, known.id, { listed: true, revised: differs(known) ? found : null });
    return differs(known.revised ?? known);
  }
  if (differs(known)) {
    await redefine(tx, known, {
      ...found,
      class: known.marked ? higherOf(found.class, known.class) : found.class,
      marked: known.marked && !pinned,
    });
  } else if (found.source === "served" || known.source !== "served") {
    const { source, summary, description, review } = found;
    const same =
      known.listed &&
      digestOf([source, wording(found), review ?? null]) === digestOf([known.source, wording(known), known.review]);
    if (!same) await updateOperation(tx, known.id, { source, summary, description, review, listed: true });
  }
  return differs(known);
}

export async function mergeListing(
  tx: Db,
  connectionId: string,
  listing: Listing,
  { pinned }: { pinned: boolean },
): Promise<ListingChanges> {
  const sourced = ({ name: _name, ...rest }: Candidate): Sourced => ({
    ...rest,
    source: listing.served ? "served" : "uploaded",
  });
  const existing = await allOperations(tx, connectionId);
  const pairs = pair(listing.candidates, existing);
  const changes: ListingChanges = { added: [], changed: [], removed: [], suspended: [] };

  async function suspend({ id, name, state, version }: Operation) {
    if (!pinned || state !== "enabled") return;
    await updateOperation(tx, id, { state: "suspended", version: version + 1 });
    changes.suspended.push(name);
  }

  for (const [candidate, known] of pairs) {
    const found = sourced(candidate);
    if (await refresh(tx, known, found, pinned)) changes.changed.push(known.name);
    if (pinned && !isReworded(known, found)) await suspend(known);
  }
  for (const [name, candidate] of nameAll(
    listing.candidates.filter((found) => !pairs.has(found)),
    existing,
  )) {
    await insertCandidate(tx, connectionId, name, sourced(candidate));
    changes.added.push(name);
  }
  if (!listing.complete) return changes;

  const paired = new Set(pairs.values());
  for (const gone of existing.filter((known) => known.listed && known.source !== "authored" && !paired.has(known))) {
    // Deleting would also erase a raised class or a money mark, which only a person may do.
    const untouched = gone.state === "candidate" && !gone.marked;
    await (untouched ? deleteOperation(tx, gone.id) : updateOperation(tx, gone.id, { listed: false }));
    changes.removed.push(gone.name);
    await suspend(gone);
  }
  return changes;
}
