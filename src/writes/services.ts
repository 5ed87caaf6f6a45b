import type { Snapshot, Snapshots } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import type { Jobs } from "../platform/jobs/jobs.ts";
import type { Db, Store } from "../platform/store/store.ts";
import type { UnderWay } from "../platform/under-way.ts";
import type { Watch } from "../shapes/watch/watch.ts";
import type { UpstreamServices } from "../upstream/index.ts";
import { type Records, withRecords } from "./records.ts";
import { RESUME_JOB } from "./waits.ts";

/** The services needed to hold and send writes, and so to make any call. */
export interface WriteServices extends UpstreamServices {
  snapshots: Snapshots;
  jobs: Jobs;
  watch: Watch;
  /** The work on this node that no request waits for: sends and resumed runs. */
  sending: UnderWay;
  /** Aborted when this node begins to stop. It then starts no more sends, so that a stop need outlast only one. */
  stopping: AbortController;
}

/** A transaction that holds its organization's lock, with the configuration as it is under that lock. */
export interface Locked extends Pick<WriteServices, "jobs" | "limits" | "secrets" | "publicUrl"> {
  tx: Db;
  snapshot: Snapshot;
  records: Records;
  /** Whether each token is active, for the tokens that this transaction has looked up. */
  tokens: Map<string | undefined, boolean>;
}

/** Runs `work` in a transaction that already holds the organization's lock. */
export function asLocked<Result>(
  { jobs, limits, secrets, publicUrl }: WriteServices,
  tx: Db,
  snapshot: Snapshot,
  work: (locked: Locked) => Promise<Result>,
): Promise<Result> {
  return withRecords(tx, jobs, (records) =>
    work({ jobs, limits, secrets, publicUrl, tx, snapshot, records, tokens: new Map() }),
  );
}

/** Runs a transaction during which the organization's configuration cannot change. */
export async function underLock<Result>(
  services: WriteServices,
  orgId: string,
  work: (locked: Locked) => Promise<Result>,
): Promise<Result> {
  const { result, records } = await whileLocked(services.store, orgId, { raiseRevision: false }, async (tx, revision) =>
    asLocked(services, tx, await services.snapshots.within(tx, orgId, revision), async (locked) => ({
      result: await work(locked),
      records: locked.records,
    })),
  );
  if (records.hasWokenRun) services.jobs.hurry(RESUME_JOB);
  return result;
}

const SLICE_MS = 10;

/**
 * Returns a test of whether a transaction that can be split should commit now. On the embedded store every other call waits
 * for a transaction. On PostgreSQL no read does, so there it is never split.
 */
export function sliceTimer({ engine }: Store): () => boolean {
  const endsAt = performance.now() + SLICE_MS;
  return () => engine === "sqlite" && performance.now() > endsAt;
}
