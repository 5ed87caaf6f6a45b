// Shows an agent's live triggers, with what they will do next and what they did last.

import { z } from "zod";
import type { Snapshot } from "../catalog/snapshot.ts";
import { type Trigger, triggersOf } from "../catalog/triggers.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { time } from "../platform/time.ts";
import { runStatusSchema } from "../runs/record.ts";
import { describedSchema, describeTrigger } from "./describe.ts";
import { causeSchema, countQueued, outcomeSchema } from "./firings.ts";
import { timesAfter } from "./schedule.ts";
import type { TriggerServices } from "./services.ts";
import { startableAgent } from "./start.ts";
import { statesOfAgent, type TriggerState } from "./state.ts";
import { webhookUrl } from "./webhook.ts";

export const NEXT_TIMES = 5;
const RECENT_FIRINGS = 20;

const firingSchema = z.object({
  id: z.string(),
  at: time,
  cause: causeSchema,
  outcome: outcomeSchema,
  reason: z.string().nullable().describe("Why it started no run"),
  times: z.number().describe("How often the same happened in a row. `at` is the latest time."),
  runId: z.string().nullable(),
  runStatus: runStatusSchema.nullable(),
});

export const liveTriggerSchema = describedSchema.extend({
  name: z.string(),
  paused: z.boolean(),
  nextTimes: z.array(time).describe("A schedule's next times, or a poll's next look. Empty while paused."),
  url: z.string().optional().describe("Where a webhook receives its deliveries"),
  hasSecret: z.boolean().optional(),
  lastLook: z
    .object({ at: time, items: z.number(), hasMorePages: z.boolean().describe("Pages past the limit were not read") })
    .optional()
    .describe("A poll's latest look that worked"),
  cannotFire: z.string().nullable().describe("Why it can start no run now, apart from being paused"),
  queued: z.number().describe("The deliveries or items that wait to start"),
  firings: z.array(firingSchema).describe(`The latest ${RECENT_FIRINGS}, newest first`),
});

const recentFirings = (db: Db, triggerId: string) =>
  db
    .selectFrom("triggerFirings")
    .leftJoin("runs", "runs.id", "runId")
    .select(["triggerFirings.id", "at", "cause", "outcome", "reason", "times", "runId", "status as runStatus"])
    .where("triggerId", "=", triggerId)
    .orderBy("at", "desc")
    .orderBy("triggerFirings.seq", "desc")
    .limit(RECENT_FIRINGS)
    .execute();

async function nextTimesOf({ pausedAt, nextAt }: TriggerState, trigger: Trigger): Promise<number[]> {
  if (pausedAt !== null || nextAt === null) return [];
  return [
    nextAt,
    ...(trigger.kind === "schedule" ? await timesAfter(trigger, Math.max(nextAt, Date.now()), NEXT_TIMES - 1) : []),
  ];
}

export async function viewTriggers(services: TriggerServices, snapshot: Snapshot, agent: string) {
  const { db } = services.store;
  const states = await statesOfAgent(db, snapshot.orgId, agent);
  const startable = await startableAgent(db, services.secrets, snapshot, agent);
  const refusal = startable instanceof CountersignError ? startable.message : null;
  const live = triggersOf(snapshot.agents.get(agent)?.body).flatMap((trigger) =>
    states.filter(({ name }) => name === trigger.name).map((state) => ({ trigger, state })),
  );
  return Array.fromAsync(live, async ({ trigger, state }): Promise<z.input<typeof liveTriggerSchema>> => {
    const webhook =
      trigger.kind === "webhook"
        ? { url: webhookUrl(services, state), hasSecret: state.sealedSecret !== null }
        : undefined;
    return {
      name: trigger.name,
      ...(await describeTrigger(snapshot, trigger)),
      paused: state.pausedAt !== null,
      nextTimes: await nextTimesOf(state, trigger),
      ...webhook,
      lastLook: state.lastLook ?? undefined,
      cannotFire: refusal ?? (webhook?.hasSecret === false ? "It has no secret yet, so it takes no delivery." : null),
      queued: await countQueued(db, state.id),
      firings: await recentFirings(db, state.id),
    };
  });
}
