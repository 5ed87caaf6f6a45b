// Merges a Discover listing into a connection's operations. Existing names are kept, and an operation that was enabled,
// revoked, blocked or authored is never redefined. A pinned operation that differs from its proof is suspended.

import { isDeepStrictEqual } from "node:util";
import type { Candidate, Listing } from "../kinds/definition.ts";
import { definitionJson } from "../kinds/definition-text.ts";
import { connectorOf } from "../kinds/registry.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import type { Connection } from "./connections.ts";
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

/** The names of the operations that a merge affected. */
export interface ListingChanges {
  added: string[];
  changed: string[];
  removed: string[];
  suspended: string[];
}

/** Summarizes the changes for the log. */
export function countChanges({ added, changed, removed, suspended }: ListingChanges) {
  return { added: added.length, changed: changed.length, removed: removed.length, suspended };
}

/**
 * Matches candidates to stored operations: by route first, and then by name, which finds an operation whose route
 * changed.
 */
function matchExisting(candidates: Candidate[], existing: Known[]): Map<Candidate, Known> {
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

/** Gives each new candidate a free name, by adding a number to a name that is taken. */
export function assignNames(fresh: Candidate[], existing: Known[]): [string, Candidate][] {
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

const withoutWording = ({ route, definition, unsupported }: Sourced) => ({ route, definition, unsupported });

/** The digest of what is pinned: the request and the labels. Changes in the output are left to the shape record. */
const pinDigest = ({ route, definition, unsupported }: Sourced) =>
  digestOf([route, unsupported, definition?.inputSchema, definition?.call]);

const wordingDigest = ({ summary, description }: Sourced) => digestOf([summary, description]);

/** Whether `revised` differs from the operation in nothing but its summary and description. */
export const isReworded = (operation: Sourced, revised: Sourced): boolean =>
  // Comparing the JSON text settles nearly every case, at a tenth of the cost of a digest.
  (operation.route === revised.route &&
    operation.unsupported === revised.unsupported &&
    definitionJson(operation.definition) === definitionJson(revised.definition)) ||
  digestOf(withoutWording(operation)) === digestOf(withoutWording(revised));

const LOST_PRIVILEGE = {
  code: "lost_privilege",
  message:
    "At the last Discover, the role could no longer read this table. A preview shows the GRANT statements. Discover again once they have been run.",
};

/** Returns a proved operation's findings, with one more for as long as the listing says that it lacks a privilege. */
function withLostPrivilege({ state, review }: Operation, found: Sourced): Operation["review"] {
  const others = review?.filter(({ code }) => code !== LOST_PRIVILEGE.code) ?? null;
  const isLost = state === "enabled" && found.review?.some(({ code }) => code === "missing_privilege");
  return isLost ? [...(others ?? []), LOST_PRIVILEGE] : others;
}

/** Whether the listed schema is the stored one but for `contentEncoding`, which earlier releases left out. */
function addsOnlyEncodings(stored: JsonObject, listed: JsonObject): boolean {
  const isEncoding = (key: string, value: unknown) => key === "contentEncoding" && typeof value === "string";
  const without = JSON.stringify(listed, (key, value) => (isEncoding(key, value) ? undefined : value));
  return without !== JSON.stringify(listed) && digestOf(JSON.parse(without)) === digestOf(stored);
}

/**
 * Saves what the listing declares that changes no request, so that the proof and its writes stand: the response headers,
 * and which inputs are in base64 if the stored schema says that of none.
 */
async function withListedDetails(tx: Db, known: Operation, found: Sourced): Promise<Operation> {
  const isOtherRoute = known.route !== found.route;
  if (known.source === "authored" || isOtherRoute || !known.definition || !found.definition) return known;
  if (definitionJson(known.definition) === definitionJson(found.definition)) return known;
  const { responseHeaders } = found.definition;
  const stored = known.definition.inputSchema;
  const gainsEncodings = addsOnlyEncodings(stored, found.definition.inputSchema);
  if (!gainsEncodings && String(responseHeaders) === String(known.definition.responseHeaders)) return known;
  const definition = {
    ...known.definition,
    responseHeaders,
    inputSchema: gainsEncodings ? found.definition.inputSchema : stored,
  };
  await updateOperation(tx, known.id, { definition });
  return { ...known, definition };
}

/** Updates a stored operation from the listing. Returns whether the listing has a change that was not known before. */
async function refresh(tx: Db, connection: Connection, known: Operation, found: Sourced): Promise<boolean> {
  const pinned = connectorOf(connection).labelsAreHints === true;
  if (known.source === "authored") return false;
  const differs = (from: Sourced) =>
    !isReworded(from, found) || (pinned && wordingDigest(found) !== wordingDigest(from));
  const isNew = differs(known);
  if (known.state !== "candidate") {
    const review = withLostPrivilege(known, found);
    const isUnchanged = known.listed && !isNew && !known.revised && isDeepStrictEqual(review, known.review);
    if (!isUnchanged) await updateOperation(tx, known.id, { listed: true, revised: isNew ? found : null, review });
    return known.revised ? differs(known.revised) : isNew;
  }
  if (isNew) {
    await redefine(tx, connection, known, {
      ...found,
      class: known.marked ? higherOf(found.class, known.class) : found.class,
      marked: known.marked && !pinned,
    });
  } else if (found.source === "served" || known.source !== "served") {
    const { source, summary, description, review } = found;
    const same =
      known.listed &&
      digestOf([source, wordingDigest(found), review ?? null]) ===
        digestOf([known.source, wordingDigest(known), known.review]);
    if (!same) await updateOperation(tx, known.id, { source, summary, description, review, listed: true });
  }
  return isNew;
}

/** How many operations are saved in one batch. */
export const MERGED_AT_ONCE = 100;

interface Merging {
  /**
   * Runs one batch in a transaction. Each batch reloads its operations, so the batches need not share a transaction.
   */
  step<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>;
  onProgress?: ((step: string) => void) | undefined;
}

export async function mergeListing(
  connection: Connection,
  listing: Listing,
  { step, onProgress }: Merging,
): Promise<ListingChanges> {
  const pinned = connectorOf(connection).labelsAreHints;
  const sourced = ({ name: _name, ...rest }: Candidate): Sourced => ({
    ...rest,
    source: listing.served ? "served" : "uploaded",
  });
  const existing = await step((tx) => knownOperations(tx, connection.id));
  const pairs = matchExisting(listing.candidates, existing);
  const fresh = assignNames(
    listing.candidates.filter((found) => !pairs.has(found)),
    existing,
  );
  const paired = new Set(pairs.values());
  const missing = listing.complete ? existing.filter((known) => !paired.has(known)) : [];
  const changes: ListingChanges = { added: [], changed: [], removed: [], suspended: [] };

  let done = 0;
  async function inBatches<Item>(items: Item[], work: (tx: Db, part: Item[]) => Promise<void>) {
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

  await inBatches([...pairs], async (tx, part) => {
    const current = await currentOperations(
      tx,
      part.map(([, known]) => known),
    );
    for (const [candidate, { id }] of part) {
      const [stored, found] = [current.get(id), sourced(candidate)];
      if (!stored) continue;
      const known = await withListedDetails(tx, stored, found);
      if (await refresh(tx, connection, known, found)) changes.changed.push(known.name);
      if (pinned && pinDigest(known) !== pinDigest(found)) await suspend(tx, known);
    }
  });
  await inBatches(fresh, async (tx, part) => {
    const stored = await insertCandidates(
      tx,
      connection.id,
      part.map(([name, found]) => [name, sourced(found)]),
    );
    changes.added.push(...part.map(([name]) => name).filter((name) => stored.has(name)));
  });
  await inBatches(missing, async (tx, part) => {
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
