// Shows a trigger's latest firings, with what became of their runs and of those runs' writes.

import { z } from "zod";
import type { Trigger } from "../catalog/triggers.ts";
import type { JsonObject } from "../platform/json.ts";
import { time } from "../platform/time.ts";
import { type RunContents, runStatusSchema } from "../runs/record.ts";
import { countWritesOfRuns, statusSchema } from "../writes/index.ts";
import { causeSchema, outcomeSchema } from "./firings.ts";
import { hintOf } from "./hint.ts";
import { unfinishedOf } from "./run-again.ts";
import type { TriggerServices } from "./services.ts";
import type { TriggerState } from "./state.ts";

const RECENT_FIRINGS = 20;
const LATE_MS = 60_000;

export const firingsSchema = z
  .array(
    z.object({
      id: z.string(),
      at: time,
      cause: causeSchema,
      outcome: outcomeSchema,
      reason: z.string().nullable().describe("Why it started no run"),
      times: z.number().describe("How often the same happened. `at` is the latest time."),
      lateFor: time.optional().describe("The time for which a schedule fired, if it fired over a minute later"),
      runId: z.string().nullable(),
      runStatus: runStatusSchema.nullable(),
      canRunAgain: z.boolean(),
      writes: z.array(z.object({ status: statusSchema, count: z.number() })).describe("The run's writes, by status"),
      hint: z
        .array(z.object({ path: z.string(), value: z.string() }))
        .optional()
        .describe("A few values of the delivery or item. Only a signed-in Admin gets them."),
    }),
  )
  .describe(`The latest ${RECENT_FIRINGS}, newest first`);

export async function recentFirings(
  { store: { db }, secrets }: TriggerServices,
  state: TriggerState,
  trigger: Trigger,
  seesContents: boolean,
): Promise<z.input<typeof firingsSchema>> {
  const rows = await db
    .selectFrom("triggerFirings")
    .leftJoin("runs", "runs.id", "runId")
    .select(["triggerFirings.id", "at", "cause", "outcome", "reason", "times", "dueAt", "runId", "status as runStatus"])
    .$if(seesContents && trigger.kind !== "schedule", (query) => query.select(["sealedInput", "runs.sealed"]))
    .where("triggerId", "=", state.id)
    .orderBy("at", "desc")
    .orderBy("triggerFirings.seq", "desc")
    .limit(RECENT_FIRINGS)
    .execute();
  const runIds = rows.flatMap(({ runId }) => runId ?? []);
  const writes = await countWritesOfRuns(db, runIds);
  const unfinished =
    runIds.length > 0 ? await unfinishedOf(db, state.id).select("runId").where("runs.id", "in", runIds).execute() : [];
  return rows.map(({ dueAt, sealedInput, sealed, ...firing }) => {
    const { id, at, runId } = firing;
    const input =
      sealed && runId
        ? secrets.open<RunContents>(sealed, runId).input
        : sealedInput && secrets.open<JsonObject>(sealedInput, id);
    return {
      ...firing,
      lateFor: dueAt !== null && at - dueAt > LATE_MS ? dueAt : undefined,
      canRunAgain: unfinished.some((each) => each.runId === runId),
      writes: writes.filter((each) => each.runId === runId),
      hint: input ? hintOf(trigger, input) : undefined,
    };
  });
}
