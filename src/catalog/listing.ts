// Folds what Discover found into a connection's operations. Names stay as they were, and nothing that a person has
// enabled, revoked, blocked or authored is redefined. A pinned operation that is no longer what was proved is suspended.
import type { Candidate, Listing } from "../kinds/connector.ts";
import { textOfDefinition } from "../kinds/definition-text.ts";
import { digestOf } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { currentOperations, type Known, knownOperations } from "./listing-rows.ts";
import {
  deleteOperation,
  higherOf,
  insertCandidates,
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
function pair(candidates: Candidate[], existing: Known[]): Map<Candidate, Known> {
  const pairs = new Map<Candidate, Known>();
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

export function nameAll(fresh: Candidate[], existing: Known[]): [string, Candidate][] {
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

const substance = ({ route, definition, unsupported }: Sourced) => ({ route, definition, unsupported });

/** What is sent, and the labels. A change in what comes back is for the shape record to judge. */
const pinOf = ({ route, definition, unsupported }: Sourced) =>
  digestOf([route, unsupported, definition?.inputSchema, definition?.call]);

const wording = ({ summary, description }: Sourced) => digestOf([summary, description]);

/** Whether `revised` differs from the operation only in the words that agents read. */
export const isReworded = (operation: Sourced, revised: Sourced): boolean =>
  // Equal text settles nearly every case, at a tenth of the cost of a digest.
  (operation.route === revised.route &&
    operation.unsupported === revised.unsupported &&
    textOfDefinition(operation.definition) === textOfDefinition(revised.definition)) ||
  digestOf(substance(operation)) === digestOf(substance(revised));

/** Tells whether the description says something new of this operation. */
async function refresh(tx: Db, known: Operation, found: Sourced, pinned: boolean): Promise<boolean> {
  if (known.source === "authored") return false;
  const differs = (from: Sourced) => !isReworded(from, found) || (pinned && wording(found) !== wording(from));
  const isNew = differs(known);
  if (known.state !== "candidate") {
    await updateOperation(tx, known.id, { listed: true, revised: isNew ? found : null });
    return known.revised ? differs(known.revised) : isNew;
  }
  if (isNew) {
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
  return isNew;
}

export const MERGED_AT_ONCE = 100;

interface Merging {
  pinned: boolean;
  /** Runs one part of the merge in a transaction. Each part looks at its operations afresh, so they need not share one. */
  step<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>;
  onProgress?: ((step: string) => void) | undefined;
}

export async function mergeListing(
  connectionId: string,
  listing: Listing,
  { pinned, step, onProgress }: Merging,
): Promise<ListingChanges> {
  const sourced = ({ name: _name, ...rest }: Candidate): Sourced => ({
    ...rest,
    source: listing.served ? "served" : "uploaded",
  });
  const existing = await step((tx) => knownOperations(tx, connectionId));
  const pairs = pair(listing.candidates, existing);
  const fresh = nameAll(
    listing.candidates.filter((found) => !pairs.has(found)),
    existing,
  );
  const paired = new Set(pairs.values());
  const missing = listing.complete ? existing.filter((known) => !paired.has(known)) : [];
  const changes: ListingChanges = { added: [], changed: [], removed: [], suspended: [] };

  let done = 0;
  async function inParts<Item>(items: Item[], work: (tx: Db, part: Item[]) => Promise<void>) {
    for (let start = 0; start < items.length; start += MERGED_AT_ONCE) {
      const part = items.slice(start, start + MERGED_AT_ONCE);
      await step((tx) => work(tx, part));
      done += part.length;
      onProgress?.(`Saving operations: ${done} of ${listing.candidates.length + missing.length}`);
    }
  }

  async function suspend(tx: Db, { id, name, state, version }: Operation) {
    if (!pinned || state !== "enabled") return;
    await updateOperation(tx, id, { state: "suspended", version: version + 1 });
    changes.suspended.push(name);
  }

  await inParts([...pairs], async (tx, part) => {
    const current = await currentOperations(
      tx,
      part.map(([, known]) => known),
    );
    for (const [candidate, { id }] of part) {
      const [known, found] = [current.get(id), sourced(candidate)];
      if (!known) continue;
      if (await refresh(tx, known, found, pinned)) changes.changed.push(known.name);
      if (pinned && pinOf(known) !== pinOf(found)) await suspend(tx, known);
    }
  });
  await inParts(fresh, async (tx, part) => {
    const stored = await insertCandidates(
      tx,
      connectionId,
      part.map(([name, found]) => [name, sourced(found)]),
    );
    changes.added.push(...part.map(([name]) => name).filter((name) => stored.has(name)));
  });
  await inParts(missing, async (tx, part) => {
    const current = await currentOperations(tx, part);
    for (const gone of part.flatMap(({ id }) => current.get(id) ?? [])) {
      if (!gone.listed || gone.source === "authored") continue;
      // Deleting would also erase a raised class or a money mark, which only a person may do.
      const untouched = gone.state === "candidate" && !gone.marked;
      await (untouched ? deleteOperation(tx, gone.id) : updateOperation(tx, gone.id, { listed: false }));
      changes.removed.push(gone.name);
      await suspend(tx, gone);
    }
  });
  return changes;
}
