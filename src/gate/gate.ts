import type { Snapshots } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import type { Outbound } from "../platform/egress/egress.ts";
import type { SendMail } from "../platform/egress/mail.ts";
import type { Jobs } from "../platform/jobs/jobs.ts";
import type { Limits } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Store } from "../platform/store/store.ts";
import type { Pool } from "../sandbox/pool.ts";
import type { Locked } from "../writes/states.ts";
import type { Watch } from "./watch.ts";

/** What the gate, and everything above it, works with. */
export interface Gate {
  store: Store;
  snapshots: Snapshots;
  secrets: Secrets;
  outbound: Outbound;
  /** There when a mail server is set. */
  sendMail: SendMail | undefined;
  jobs: Jobs;
  workers: Pool;
  watch: Watch;
  log: AppendEntry;
  /** The deliveries under way on this node. One outlasts its request if the caller hangs up. */
  deliveries: Set<Promise<unknown>>;
  limits: Limits;
  publicUrl: string;
}

/** Runs a transaction during which the organization's configuration cannot change. */
export function underLock<Result>(
  gate: Gate,
  orgId: string,
  work: (locked: Locked) => Promise<Result>,
): Promise<Result> {
  return whileLocked(gate.store, orgId, { raiseRevision: false }, async (tx, revision) => {
    return work({
      tx,
      snapshot: await gate.snapshots.within(tx, orgId, revision),
      jobs: gate.jobs,
      limits: gate.limits,
      secrets: gate.secrets,
    });
  });
}
