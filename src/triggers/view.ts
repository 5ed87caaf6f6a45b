// Shows live triggers, with what they will do next and what they did last.

import { z } from "zod";
import type { Snapshot } from "../catalog/snapshot.ts";
import { type Trigger, triggersOf } from "../catalog/triggers.ts";
import { CountersignError } from "../platform/errors.ts";
import { time } from "../platform/time.ts";
import { describedSchema, describeTrigger } from "./describe.ts";
import { firingSchema, RECENT_FIRINGS, recentFirings } from "./history.ts";
import { timesAfter } from "./schedule.ts";
import type { TriggerServices } from "./services.ts";
import { startableAgent } from "./start.ts";
import { statesOfAgent, type TriggerState } from "./state.ts";
import { healthOf, healthSchema } from "./status.ts";
import { webhookUrl } from "./webhook.ts";

export const NEXT_TIMES = 5;

export const triggerSummarySchema = describedSchema.extend({
  agent: z.string(),
  name: z.string(),
  ...healthSchema.shape,
});

export const liveTriggerSchema = triggerSummarySchema.extend({
  paused: z.boolean(),
  nextTimes: z.array(time).describe("A schedule's next times, or a poll's next look. Empty while paused."),
  url: z.string().optional().describe("Where a webhook receives its deliveries"),
  hasSecret: z.boolean().optional(),
  secretVersion: z.number().optional().describe("How many secrets a webhook has been given"),
  lastLook: z
    .object({ at: time, items: z.number(), hasMorePages: z.boolean().describe("Pages past the limit were not read") })
    .optional()
    .describe("A poll's latest look that worked"),
  firings: z.array(firingSchema).describe(`The latest ${RECENT_FIRINGS}, newest first`),
});

async function nextTimesOf({ pausedAt, nextAt }: TriggerState, trigger: Trigger): Promise<number[]> {
  if (pausedAt !== null || nextAt === null) return [];
  return [
    nextAt,
    ...(trigger.kind === "schedule" ? await timesAfter(trigger, Math.max(nextAt, Date.now()), NEXT_TIMES - 1) : []),
  ];
}

async function liveTriggersOf(services: TriggerServices, snapshot: Snapshot, agent: string) {
  const { db } = services.store;
  const triggers = triggersOf(snapshot.agents.get(agent)?.body);
  if (triggers.length === 0) return [];
  const states = await statesOfAgent(db, snapshot.orgId, agent);
  const startable = await startableAgent(db, services.secrets, snapshot, agent);
  const refusal = startable instanceof CountersignError ? startable.message : null;
  const live = triggers.flatMap((trigger) =>
    states.filter(({ name }) => name === trigger.name).map((state) => ({ trigger, state })),
  );
  return Array.fromAsync(live, async ({ trigger, state }) => {
    const described = await describeTrigger(snapshot, trigger);
    const health = await healthOf(services, state, trigger, refusal);
    return { trigger, state, summary: { agent, name: trigger.name, ...described, ...health } };
  });
}

/** Lists the live triggers of all the organization's agents. */
export async function summarizeTriggers(services: TriggerServices, snapshot: Snapshot) {
  const agents = [...snapshot.agents.keys()].toSorted();
  const live = await Array.fromAsync(agents, (agent) => liveTriggersOf(services, snapshot, agent));
  return live.flat().map(({ summary }) => summary);
}

/** `seesContents` says whether the viewer may see the inputs of the agent's runs. */
export async function viewTriggers(
  services: TriggerServices,
  snapshot: Snapshot,
  agent: string,
  seesContents: boolean,
) {
  return Array.fromAsync(
    await liveTriggersOf(services, snapshot, agent),
    async ({ trigger, state, summary }): Promise<z.input<typeof liveTriggerSchema>> => ({
      ...summary,
      paused: state.pausedAt !== null,
      nextTimes: await nextTimesOf(state, trigger),
      ...(trigger.kind === "webhook" && {
        url: webhookUrl(services, state),
        hasSecret: state.sealedSecret !== null,
        secretVersion: state.secretVersion,
      }),
      lastLook: state.lastLook ?? undefined,
      firings: await recentFirings(services, { state, trigger, seesContents }),
    }),
  );
}
