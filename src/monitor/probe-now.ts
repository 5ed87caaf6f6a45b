import type { Snapshot } from "../catalog/snapshot.ts";
import type { Actor } from "../identity/principal.ts";
import { createSemaphore } from "../platform/semaphore.ts";
import type { RunServices } from "../runs/services.ts";
import { probe, watchedReads } from "../runs/upkeep.ts";

const PROBES_AT_ONCE = 4;

/** Probes the reads that live resources depend on, without waiting for the schedule. `only` is a connection's id. */
export function probeNow(services: RunServices, actor: Actor, snapshot: Snapshot, only: string | undefined) {
  const turns = createSemaphore(PROBES_AT_ONCE);
  const reads = watchedReads(snapshot).filter(({ connectionId }) => !only || connectionId === only);
  return Promise.all(reads.map((read) => turns.run(() => probe(services, actor, snapshot, read))));
}
