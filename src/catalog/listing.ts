// Folds what Discover found into a connection's operations. Names stay as they were, and nothing that a person has
// enabled, revoked, blocked or authored changes.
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

/** Tells whether the description says something new of this operation. */
async function refresh(tx: Db, known: Operation, found: Sourced): Promise<boolean> {
  if (known.source === "authored") return false;
  const differs = substance(found) !== substance(known);
  if (known.state !== "candidate") {
    await updateOperation(tx, known.id, { listed: true, revised: differs ? found : null });
    return substance(found) !== substance(known.revised ?? known);
  }
  if (differs)
    await redefine(tx, known, { ...found, class: known.marked ? higherOf(found.class, known.class) : found.class });
  else if (found.source === "served" || known.source !== "served") {
    const { source, summary, description } = found;
    await updateOperation(tx, known.id, { source, summary, description, listed: true });
  }
  return differs;
}

export async function mergeListing(tx: Db, connectionId: string, listing: Listing): Promise<ListingChanges> {
  const sourced = ({ name: _name, ...rest }: Candidate): Sourced => ({
    ...rest,
    source: listing.served ? "served" : "uploaded",
  });
  const existing = await allOperations(tx, connectionId);
  const pairs = pair(listing.candidates, existing);
  const changes: ListingChanges = { added: [], changed: [], removed: [] };

  for (const [candidate, known] of pairs) {
    if (await refresh(tx, known, sourced(candidate))) changes.changed.push(known.name);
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
  }
  return changes;
}
