// Finds the firings whose runs or writes failed, and runs them again or dismisses them. Nothing else finishes such a
// job: the sender's retry is a repeat, and a poll has seen the key. A firing is marked in the transaction that queues its
// input, so it is run again at most once.

import type { ExpressionBuilder } from "kysely";
import type { Actor } from "../identity/principal.ts";
import { changeLogger, type LogChange } from "../log/changes.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db, Tables } from "../platform/store/store.ts";
import type { RunContents } from "../runs/record.ts";
import { countWritesOfRuns } from "../writes/index.ts";
import { attend } from "./attend.ts";
import { countQueued, dropQueued, enqueue } from "./firings.ts";
import type { TriggerServices } from "./services.ts";
import { type Locked, notLiveError, type TriggerState, withTrigger } from "./state.ts";

const withRuns = (db: Db, triggerId: string) =>
  db.selectFrom("triggerFirings").innerJoin("runs", "runs.id", "runId").where("triggerId", "=", triggerId);

type Row = ExpressionBuilder<Tables, "triggerFirings" | "runs">;

/** Whether the firing is a delivery or an item whose input is still kept. A schedule has Run now instead. */
const hasInput = (row: Row) =>
  row.and([row("cause", "in", ["delivery", "item", "run_again"]), row("sealed", "is not", null)]);

/** Leaves out a run that failed because its write was not sent, since a person may have refused that write. */
const hasFailed = (row: Row) =>
  row.and([row("status", "=", "failed"), row("errorCode", "!=", "write_not_sent"), hasInput(row)]);

const writesOfRun = (row: Row) => row.selectFrom("writes").select("writes.id").whereRef("writes.runId", "=", "runs.id");

/** The firings that can be run again. */
export const repeatableOf = (db: Db, triggerId: string) =>
  withRuns(db, triggerId)
    .where("outcome", "in", ["started", "dismissed"])
    .where("status", "in", ["failed", "cancelled"])
    .where(hasInput);

/** The firings whose jobs are not done, although no person decided so. */
export const unfinishedOf = (db: Db, triggerId: string) =>
  withRuns(db, triggerId)
    .where("outcome", "=", "started")
    .where((row) =>
      row.or([hasFailed(row), row.exists(writesOfRun(row).where("writes.status", "in", ["failed", "expired"]))]),
    );

/** Those that can be run again together, because no write can be made twice. */
const failedBeforeWriting = (db: Db, triggerId: string) =>
  withRuns(db, triggerId)
    .where((row) => row.and({ outcome: "started", earlierWrites: 0 }))
    .where((row) => row.and([hasFailed(row), row.not(row.exists(writesOfRun(row)))]));

export async function countUnfinished(db: Db, triggerId: string) {
  async function countOf(firings: typeof unfinishedOf) {
    const counting = firings(db, triggerId).select(({ fn }) => fn.countAll().as("count"));
    return Number((await counting.executeTakeFirstOrThrow()).count);
  }
  const unfinished = await countOf(unfinishedOf);
  return { unfinished, failedBeforeWriting: unfinished && (await countOf(failedBeforeWriting)) };
}

/** Returns the ids of the firings to queue, oldest first, or throws the reason why there are none to queue. */
async function chooseFirings({ services, tx, state }: Locked, firingId: string | undefined) {
  const room = services.limits.triggerQueue - (await countQueued(tx, state.id));
  if (room <= 0)
    throw new CountersignError("limit_exceeded", `The queue of ${state.name} is full. Try again once it is shorter.`);
  const wanted = firingId
    ? repeatableOf(tx, state.id).where("triggerFirings.id", "=", firingId)
    : failedBeforeWriting(tx, state.id);
  const chosen = await wanted.select(["triggerFirings.id"]).orderBy("triggerFirings.seq").limit(room).execute();
  if (chosen.length > 0 || !firingId) return chosen;
  const firing = await tx
    .selectFrom("triggerFirings")
    .select("outcome")
    .where((row) => row.and({ triggerId: state.id, id: firingId }))
    .executeTakeFirst();
  if (!firing) throw new CountersignError("not_found", `${state.name} has no firing ${firingId}.`);
  if (firing.outcome === "requeued") return [];
  throw new CountersignError(
    "invalid_state",
    "Only a delivery or an item whose run failed or was cancelled can be run again, and only while its input is kept.",
  );
}

/** Returns the id of the firing's run, or nothing if its input has just expired. */
async function requeue(locked: Locked, firingId: string): Promise<string[]> {
  const { services, tx, state } = locked;
  const run = await repeatableOf(tx, state.id)
    .select(["runs.id", "sealed", "earlierWrites"])
    .where("triggerFirings.id", "=", firingId)
    .executeTakeFirst();
  if (!run?.sealed) return [];
  const { input = {} } = services.secrets.open<RunContents>(run.sealed, run.id);
  const writes = await countWritesOfRuns(tx, [run.id]);
  const earlierWrites = writes.reduce((sum, { count }) => sum + count, run.earlierWrites);
  await enqueue(locked, "run_again", [input], { repeatsId: firingId, earlierWrites });
  await tx.updateTable("triggerFirings").set({ outcome: "requeued" }).where("id", "=", firingId).execute();
  return [run.id];
}

/** Queues one firing again, or else all whose runs failed before they made a write. Returns how many it queued. */
export async function queueAgain(services: TriggerServices, person: Actor, state: TriggerState, firingId?: string) {
  const queued = await withTrigger(services, state, async (locked) => {
    const chosen = await chooseFirings(locked, firingId);
    const runIds = (await Array.fromAsync(chosen, ({ id }) => requeue(locked, id))).flat();
    const log = changeLogger(locked.tx, state.orgId, person);
    if (runIds.length > 0) await log("trigger.run_again", state.agent, { trigger: state.name, runIds });
    return runIds.length;
  });
  if (queued === undefined) throw notLiveError(state);
  await attend(services, state);
  return queued;
}

/** Drops those of the firings that are queued, and marks those that are unfinished. Returns how many it changed. */
export async function dismiss(tx: Db, log: LogChange, state: TriggerState, firingIds: string[]): Promise<number> {
  const dropping = dropQueued(tx, "An Admin dismissed it before it started.").where("triggerId", "=", state.id);
  const dropped = await dropping.where("id", "in", firingIds).returning("repeatsId").execute();
  const marking = tx.updateTable("triggerFirings").set({ outcome: "dismissed" });
  // The firing that a dropped one was to repeat can then be run again once more.
  const repeated = dropped.flatMap(({ repeatsId }) => repeatsId ?? []);
  if (repeated.length > 0) await marking.where("id", "in", repeated).execute();
  const unfinished = unfinishedOf(tx, state.id).select("triggerFirings.id").where("triggerFirings.id", "in", firingIds);
  const failed = await marking.where("id", "in", unfinished).returning("id").execute();
  const detail = { trigger: state.name, queued: dropped.length, failed: failed.length };
  if (detail.queued + detail.failed > 0) await log("trigger.dismiss", state.agent, detail);
  return detail.queued + detail.failed;
}
