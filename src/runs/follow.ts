// Shows a run as it stands, in the shape in which it first answered, and waits for its next news.

import { createRowWatch } from "../platform/store/row-watch.ts";
import type { Db } from "../platform/store/store.ts";
import { findWrite, listUndecidedOfRun, pageWrites, receiptOf, type WriteScope } from "../writes/index.ts";
import type { Runner } from "./execution.ts";
import { getVisibleRun, type RunWithWaits } from "./inspect.ts";
import { cancelledError } from "./models/supervise.ts";
import { linkToPlan } from "./plan-link.ts";
import { decryptRunContents, isOverdue, type RunContents } from "./record.ts";
import type { RunResult } from "./result.ts";
import { currentStage } from "./scripts/run.ts";
import type { RunServices } from "./services.ts";

const LISTED_WRITES = 5000;

const untilChanged = createRowWatch(
  (db, ids) => db.selectFrom("runs").select(["id", "status", "updatedAt", "deadline"]).where("id", "in", ids).execute(),
  (run) => `${run.status} ${run.updatedAt} ${isOverdue(run)}`,
);

/** Loads the run's writes, oldest first, with any of another run that its calls returned or that it waits for. */
export async function listWritesOfRun(db: Db, run: RunWithWaits, { otherWrites = [] }: RunContents) {
  const { items: own } = await pageWrites(db, { orgId: run.orgId }, { runId: run.id, limit: LISTED_WRITES });
  const missing = new Set([...otherWrites, ...(run.waitingFor?.writes ?? [])]).difference(
    new Set(own.map(({ id }) => id)),
  );
  const others = await Array.fromAsync(missing, (id) => findWrite(db, run, id));
  return [...own, ...others.filter((write) => write !== undefined)].sort((a, b) => a.seq - b.seq);
}

/** Adds the status of each write's run. Whoever may see a write may know this much of its run. */
export async function withRunStatus<Each extends { runId: string | null }>(db: Db, writes: Each[]) {
  const ids = [...new Set(writes.flatMap(({ runId }) => runId ?? []))];
  const runs =
    ids.length > 0 ? await db.selectFrom("runs").select(["id", "status"]).where("id", "in", ids).execute() : [];
  const statuses = new Map(runs.map(({ id, status }) => [id, status]));
  return writes.map((write) => ({ ...write, runStatus: statuses.get(write.runId ?? "") }));
}

/** Only for a caller who may see the run's contents. */
export async function currentResult(runner: Runner, run: RunWithWaits): Promise<RunResult> {
  const { services, snapshot } = runner;
  const contents = decryptRunContents(services, run);
  const { output = null, logs = [], usage, provenance } = contents;
  const stored = await listWritesOfRun(services.store.db, run, contents);
  const writes = stored.map((write) => receiptOf(write, snapshot, services));
  // A cancellation may be recorded before the run's node has stored its error, or without one.
  const error = contents.error ?? (run.status === "cancelled" ? cancelledError().toJSON() : undefined);
  const stage = await currentStage(runner, run, contents);
  return {
    runId: run.id,
    status: run.status,
    ...(run.waitingFor && { waitingFor: run.waitingFor }),
    output,
    ...(error && { error }),
    writes,
    ...linkToPlan(run.id, writes),
    logs,
    provenance,
    ...(usage && { usage }),
    ...(stage && { stage }),
  };
}

/**
 * Waits until the run has ended, is at a model's stage, or waits with a pending write that it did not wait with when this was
 * called. It also returns when `isOver` says so.
 */
export async function waitForNews(services: RunServices, scope: WriteScope, runId: string, isOver: () => boolean) {
  const { db } = services.store;
  let run = await getVisibleRun(services, scope, runId);
  const known = new Set(run.status === "waiting" ? await listUndecidedOfRun(db, runId) : []);
  while (!isOver()) {
    if (run.status !== "running" && (run.status !== "waiting" || run.stage !== null)) return;
    await untilChanged(db, run, isOver);
    run = await getVisibleRun(services, scope, runId);
    if (run.status === "waiting" && (await listUndecidedOfRun(db, runId)).some((id) => !known.has(id))) return;
  }
}
