// Shows a trigger's firings, with what became of their runs and of those runs' writes.

import { z } from "zod";
import type { Trigger } from "../catalog/triggers.ts";
import type { JsonObject } from "../platform/json.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import type { Db } from "../platform/store/store.ts";
import { time } from "../platform/time.ts";
import { type RunContents, runStatusSchema } from "../runs/record.ts";
import { countWritesOfRuns, statusSchema } from "../writes/index.ts";
import { causeSchema, outcomeSchema } from "./firings.ts";
import { hintOf } from "./hint.ts";
import type { TriggerServices } from "./services.ts";
import type { TriggerState } from "./state.ts";
import { repeatableOf, unfinishedOf } from "./unfinished.ts";

export const RECENT_FIRINGS = 20;
const LATE_MS = 60_000;

export const firingSchema = z.object({
  id: z.string(),
  at: time,
  cause: causeSchema,
  outcome: outcomeSchema,
  reason: z.string().nullable().describe("Why it started no run"),
  times: z.number().describe("How often the same happened. `at` is the latest time."),
  lateFor: time.optional().describe("The time for which a schedule fired, if it fired over a minute later"),
  runId: z.string().nullable(),
  runStatus: runStatusSchema.nullable(),
  runError: z.string().optional().describe("Why the run failed. Only a signed-in Admin gets it."),
  canRunAgain: z.boolean(),
  canDismiss: z.boolean(),
  writes: z.array(z.object({ status: statusSchema, count: z.number() })).describe("The run's writes, by status"),
  earlierWrites: z.number().describe("If it was run again, how many writes the earlier runs had made"),
  hint: z
    .array(z.object({ path: z.string(), value: z.string() }))
    .optional()
    .describe("A few values of the delivery or item. Only a signed-in Admin gets them."),
});

/** `seesContents` says whether the viewer may see the inputs and errors of the agent's runs. */
export interface Viewed {
  state: TriggerState;
  trigger: Trigger;
  seesContents: boolean;
}

const selectFirings = (db: Db, { state, seesContents }: Viewed) =>
  db
    .selectFrom("triggerFirings")
    .leftJoin("runs", "runs.id", "runId")
    .select([
      "triggerFirings.id",
      "triggerFirings.seq",
      "at",
      "cause",
      "outcome",
      "reason",
      "times",
      "dueAt",
      "earlierWrites",
    ])
    .select(["runId", "status as runStatus"])
    .$if(seesContents, (query) => query.select(["sealedInput", "runs.sealed"]))
    .where("triggerId", "=", state.id);

type Row = Awaited<ReturnType<ReturnType<typeof selectFirings>["execute"]>>[number];

async function describeFirings(
  { store: { db }, secrets }: TriggerServices,
  { state, trigger }: Viewed,
  rows: Row[],
): Promise<z.input<typeof firingSchema>[]> {
  const runIds = rows.flatMap(({ runId }) => runId ?? []);
  const writes = await countWritesOfRuns(db, runIds);
  async function idsAmong(firings: typeof repeatableOf) {
    const ids = rows.map(({ id }) => id);
    const found = firings(db, state.id).select("triggerFirings.id").where("triggerFirings.id", "in", ids);
    return ids.length > 0 ? (await found.execute()).map(({ id }) => id) : [];
  }
  const [repeatable, unfinished] = [await idsAmong(repeatableOf), await idsAmong(unfinishedOf)];
  return rows.map(({ seq: _, dueAt, sealedInput, sealed, ...firing }) => {
    const { id, at, outcome, runId } = firing;
    const contents = sealed && runId ? secrets.open<RunContents>(sealed, runId) : undefined;
    const input = contents?.input ?? (sealedInput && secrets.open<JsonObject>(sealedInput, id));
    return {
      ...firing,
      lateFor: dueAt !== null && at - dueAt > LATE_MS ? dueAt : undefined,
      runError: contents?.error?.message,
      canRunAgain: repeatable.includes(id),
      canDismiss: outcome === "queued" || unfinished.includes(id),
      writes: writes.filter((each) => each.runId === runId),
      hint: input && trigger.kind !== "schedule" ? hintOf(trigger, input) : undefined,
    };
  });
}

/** A firing that counts repeats is as recent as the latest of them. */
export async function recentFirings(services: TriggerServices, viewed: Viewed) {
  const latest = selectFirings(services.store.db, viewed).orderBy("at", "desc").orderBy("triggerFirings.seq", "desc");
  return describeFirings(services, viewed, await latest.limit(RECENT_FIRINGS).execute());
}

export async function pageFirings(
  services: TriggerServices,
  viewed: Viewed,
  { limit, cursor, only }: PageRequest<number> & { only?: "unfinished" | undefined },
) {
  const { db } = services.store;
  let query = selectFirings(db, viewed).orderBy("triggerFirings.seq", "desc");
  if (only)
    query = query.where("triggerFirings.id", "in", unfinishedOf(db, viewed.state.id).select("triggerFirings.id"));
  if (cursor !== undefined) query = query.where("triggerFirings.seq", "<", cursor);
  const { items, nextCursor } = toPage(await query.limit(limit + 1).execute(), limit, ({ seq }) => seq);
  return { items: await describeFirings(services, viewed, items), nextCursor };
}
