// Runs a delivery or an item again after its run has failed. Nothing else can: the sender's retry is a repeat, and a poll
// has seen the key. A firing is marked in the transaction that queues its input, so it is run again at most once.

import type { Actor } from "../identity/principal.ts";
import { changeLogger } from "../log/changes.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import type { RunContents } from "../runs/record.ts";
import { attend } from "./attend.ts";
import { countQueued, enqueue } from "./firings.ts";
import type { TriggerServices } from "./services.ts";
import { type Locked, notLiveError, type TriggerState, withTrigger } from "./state.ts";

/** The firings that can be run again. A schedule has Run now instead. */
export const unfinishedOf = (db: Db, triggerId: string) =>
  db
    .selectFrom("triggerFirings")
    .innerJoin("runs", "runs.id", "runId")
    .where((row) => row.and({ triggerId, outcome: "started" }))
    .where("cause", "in", ["delivery", "item", "run_again"])
    .where("status", "in", ["failed", "cancelled"])
    .where("sealed", "is not", null);

/** Those that can be run again together. A run that made a write, or that a person cancelled, needs a look of its own. */
const failedBeforeWriting = (db: Db, triggerId: string) =>
  unfinishedOf(db, triggerId)
    .where("status", "=", "failed")
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("writes").select("writes.id").whereRef("writes.runId", "=", "runs.id"))),
    );

export async function countFailedBeforeWriting(db: Db, triggerId: string): Promise<number> {
  const { count } = await failedBeforeWriting(db, triggerId)
    .select(({ fn }) => fn.countAll().as("count"))
    .executeTakeFirstOrThrow();
  return Number(count);
}

/** Returns the ids of the firings to queue, oldest first, or throws the reason why there are none to queue. */
async function chooseFirings({ services, tx, state }: Locked, firingId: string | undefined) {
  const room = services.limits.triggerQueue - (await countQueued(tx, state.id));
  if (room <= 0)
    throw new CountersignError("limit_exceeded", `The queue of ${state.name} is full. Try again once it is shorter.`);
  const wanted = firingId
    ? unfinishedOf(tx, state.id).where("triggerFirings.id", "=", firingId)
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
  const run = await unfinishedOf(tx, state.id)
    .select(["runs.id", "sealed"])
    .where("triggerFirings.id", "=", firingId)
    .executeTakeFirst();
  if (!run?.sealed) return [];
  const { input = {} } = services.secrets.open<RunContents>(run.sealed, run.id);
  await enqueue(locked, "run_again", [input]);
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
