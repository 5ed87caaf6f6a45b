// Processes new log entries in the background. One transaction seals a batch of entries, adds them to the tallies and
// records which grants they used. None of this slows a call, and each entry is processed once, however many nodes try.

import { addCheckpoint, getChain } from "../log/chain.ts";
import { LONGEST_RANGE_MS } from "../log/overview.ts";
import { pruneOldest } from "../log/retention.ts";
import { lastSettledId } from "../log/settled.ts";
import { ENTRIES_PER_BATCH, parseEntry, readStoredEntries } from "../log/stored.ts";
import { ALL_TIME, addTallies, deleteTallies } from "../log/tallies.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { logger } from "../platform/logger.ts";
import { createPause } from "../platform/pause.ts";
import type { Db } from "../platform/store/store.ts";
import type { WriteServices } from "../writes/index.ts";
import { recordGrantUses } from "./grant-uses.ts";

export type MonitorServices = Pick<WriteServices, "store" | "secrets" | "snapshots" | "limits" | "jobs">;

const SEAL_JOB = "seal-log";
export const PRUNE_JOB = "prune-log";

/** The length of one round. A request waits at most one round for fresh figures. A job with work left books another. */
const ROUND_MS = 1000;

export const allOrganizations = (db: Db) => db.selectFrom("organizations").select(["id", "name"]).execute();

/** Processes one batch of an organization's entries. Returns true if there may be more. */
async function followBatch(
  { store, secrets, snapshots }: MonitorServices,
  orgId: string,
  lastId: number,
): Promise<boolean> {
  const chain = await getChain(store.db, secrets, orgId);
  const stored = await readStoredEntries(store.db, orgId, chain.newest.lastId, lastId);
  if (stored.length === 0) return false;
  const entries = stored.map(parseEntry);
  const snapshot = await snapshots.current(orgId);
  return store.transaction(async (tx) => {
    if (!(await addCheckpoint(tx, secrets, chain, stored))) return true;
    // A chain that starts again from the beginning counts every entry again.
    if (chain.newest.seq === 0) await deleteTallies(tx, orgId, ALL_TIME, Number.MAX_SAFE_INTEGER);
    await addTallies(tx, entries, snapshot.connectionsByName);
    await recordGrantUses(tx, snapshot, entries);
    return stored.length === ENTRIES_PER_BATCH;
  });
}

type Progress = "done" | "more" | "stuck";

/** Runs `step` for each organization in rotation, so that one's backlog or broken seal does not delay the others. */
async function roundRobin(orgIds: string[], step: (orgId: string) => Promise<boolean>): Promise<Progress> {
  const endsAt = Date.now() + ROUND_MS;
  const left = new Set(orgIds);
  const pause = createPause();
  let progress: Progress = "done";
  do {
    for (const orgId of left) {
      const more = await step(orgId).catch((error) => {
        logger.error({ err: error, orgId }, "Sealing or pruning the run log failed");
        progress = "stuck";
      });
      if (!more) left.delete(orgId);
      await pause();
    }
  } while (left.size > 0 && Date.now() < endsAt);
  return left.size > 0 ? "more" : progress;
}

/** Processes new log entries for one round, in all organizations or in those listed in `only`. */
export async function followLog(services: MonitorServices, only?: { id: string }[]): Promise<Progress> {
  const lastId = await lastSettledId(services.store);
  if (lastId === undefined) return "more";
  const orgIds = (only ?? (await allOrganizations(services.store.db))).map(({ id }) => id);
  return roundRobin(orgIds, (orgId) => followBatch(services, orgId, lastId));
}

async function prune({ store, secrets }: MonitorServices): Promise<Progress> {
  const orgIds = (await allOrganizations(store.db)).map(({ id }) => id);
  for (const orgId of orgIds) await deleteTallies(store.db, orgId, ALL_TIME + 1, Date.now() - LONGEST_RANGE_MS);
  return roundRobin(orgIds, (orgId) => pruneOldest(store, secrets, orgId));
}

/** Returns the background jobs that seal and prune the log. */
export function logJobs(services: MonitorServices): Job[] {
  const inRounds = (
    name: string,
    everyMinutes: number,
    round: (services: MonitorServices) => Promise<Progress>,
  ): Job => ({
    name,
    everyMinutes,
    async run() {
      if ((await round(services)) === "more") await services.jobs.book(services.store.db, name, Date.now());
    },
  });
  return [inRounds(SEAL_JOB, 1, followLog), inRounds(PRUNE_JOB, 60, prune)];
}
