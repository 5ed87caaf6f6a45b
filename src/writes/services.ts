import type { Snapshot, Snapshots } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import type { Jobs } from "../platform/jobs/jobs.ts";
import type { Db } from "../platform/store/store.ts";
import type { Watch } from "../shapes/watch/watch.ts";
import type { UpstreamServices } from "../upstream/index.ts";

/** The services needed to hold and send writes, and so to make any call. */
export interface WriteServices extends UpstreamServices {
  snapshots: Snapshots;
  jobs: Jobs;
  watch: Watch;
  /** The sends in progress on this node. A send goes on even if the request that began it is dropped. */
  sending: Set<Promise<unknown>>;
  /** Aborted when this node begins to stop. It then starts no more sends, so that a stop need outlast only one. */
  stopping: AbortController;
}

/** A transaction that holds its organization's lock, with the configuration as it is under that lock. */
export interface Locked extends Pick<WriteServices, "jobs" | "limits" | "secrets" | "publicUrl"> {
  tx: Db;
  snapshot: Snapshot;
}

/** Runs a transaction during which the organization's configuration cannot change. */
export const underLock = <Result>(services: WriteServices, orgId: string, work: (locked: Locked) => Promise<Result>) =>
  whileLocked(services.store, orgId, { raiseRevision: false }, async (tx, revision) =>
    work({ ...services, tx, snapshot: await services.snapshots.within(tx, orgId, revision) }),
  );
