import { z } from "zod";
import { getResource } from "../../catalog/resources.ts";
import { cronSchema, timeZoneSchema, triggerName } from "../../catalog/triggers.ts";
import { actorOf } from "../../identity/principal.ts";
import type { LogChange } from "../../log/changes.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id, jsonObject, text } from "../../platform/input.ts";
import { requireUnchanged, seenField } from "../../platform/seen.ts";
import { time } from "../../platform/time.ts";
import * as control from "../../triggers/control.ts";
import { firingSchema, pageFirings, RECENT_FIRINGS } from "../../triggers/history.ts";
import { checkSchedule, scheduleInWords, timesAfter } from "../../triggers/schedule.ts";
import { getLiveTrigger, getState, type Locked } from "../../triggers/state.ts";
import * as unfinished from "../../triggers/unfinished.ts";
import {
  liveTriggerSchema,
  NEXT_TIMES,
  summarizeTriggers,
  triggerSummarySchema,
  viewTriggers,
} from "../../triggers/view.ts";
import { replaceSecret } from "../../triggers/webhook.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { seesAllContents } from "../runs/scope.ts";
import { inOrg, inResource, listOf, pagingByNumber, wholeNumber } from "../schemas.ts";

const MIN_SECRET_LENGTH = 16;
/** Each firing's input is decrypted for its hint. */
const MAX_FIRINGS_PAGE = 100;
const MAX_DISMISSED = 1000;
const PATH = "/agents/{name}/triggers/{trigger}";

const inTrigger = inResource.extend({ trigger: triggerName });
const pausedSchema = z.object({ paused: z.boolean() });

const changeTrigger = <Result>(
  context: OrgContext,
  input: z.infer<typeof inTrigger>,
  work: (live: Pick<Locked, "tx" | "state" | "trigger">, log: LogChange) => Promise<Result>,
) =>
  change(context, async (tx, log, current) =>
    work({ tx, ...(await getLiveTrigger(tx, await current(), input.name, input.trigger)) }, log),
  );

export const list = orgAction(
  "GET",
  "/agents/{name}/triggers",
  "List an agent's live triggers, with their recent firings",
  { ability: "inspect", tokens: ["admin"] },
)
  .input(inResource)
  .output(listOf(liveTriggerSchema))
  .handler(async ({ context, input }) => {
    const { services, org } = context;
    const { name } = await getResource(services.store.db, org.id, "agent", input.name);
    const snapshot = await services.snapshots.current(org.id);
    return { items: await viewTriggers(services, snapshot, name, seesAllContents(context)), nextCursor: null };
  });

export const firings = orgAction("GET", `${PATH}/firings`, "List a trigger's firings, newest first", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(
    inTrigger.extend({
      ...pagingByNumber,
      limit: wholeNumber.max(MAX_FIRINGS_PAGE).default(RECENT_FIRINGS),
      only: z.literal("unfinished").optional(),
    }),
  )
  .output(listOf(firingSchema))
  .handler(async ({ context, input }) => {
    const { services, org } = context;
    const snapshot = await services.snapshots.current(org.id);
    const live = await getLiveTrigger(services.store.db, snapshot, input.name, input.trigger);
    return pageFirings(services, { ...live, seesContents: seesAllContents(context) }, input);
  });

export const listAll = orgAction("GET", "/triggers", "List every agent's live triggers, with their status", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg)
  .output(listOf(triggerSummarySchema))
  .handler(async ({ context: { services, org } }) => ({
    items: await summarizeTriggers(services, await services.snapshots.current(org.id)),
    nextCursor: null,
  }));

export const previewSchedule = orgAction("GET", "/schedule-preview", "Show a schedule in words, with its next times", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ schedule: cronSchema, timeZone: timeZoneSchema }))
  .output(z.object({ description: z.string(), nextTimes: z.array(time) }))
  .handler(async ({ input }) => {
    await checkSchedule(input);
    return { description: await scheduleInWords(input), nextTimes: await timesAfter(input, Date.now(), NEXT_TIMES) };
  });

export const secret = personOrgAction(
  "POST",
  `${PATH}/secret`,
  "Give a webhook a new secret, which ends its old one",
  ADMINS,
)
  .input(
    inTrigger.extend({
      secret: text(500).trim().min(MIN_SECRET_LENGTH).optional().describe("The sender's own secret, such as Stripe's"),
      ...seenField,
    }),
  )
  .output(z.object({ url: z.string(), secret: z.string().describe("Shown only this once"), secretVersion: z.number() }))
  .handler(({ context, input }) =>
    changeTrigger(context, input, ({ tx, state, trigger }, log) => {
      if (trigger.kind !== "webhook")
        throw new CountersignError(
          "invalid_state",
          `${trigger.name} is a ${trigger.kind}, and only a webhook has a secret.`,
        );
      requireUnchanged(`the webhook ${trigger.name}`, input.seen, { secretVersion: state.secretVersion });
      return replaceSecret(context.services, tx, log, state, input.secret);
    }),
  );

export const run = personOrgAction("POST", `${PATH}/run`, "Run a trigger now", ADMINS)
  .input(
    inTrigger.extend({
      input: jsonObject
        .optional()
        .describe("The run's input. Without it, a schedule uses its own, and a poll looks for new items."),
    }),
  )
  .output(
    z.object({
      runId: z.string().nullable().describe("Null if a poll looked"),
      newItems: z.number().optional().describe("The new items that the look found. Each starts a run."),
    }),
  )
  .handler(async ({ context: { services, principal, org }, input: { name, trigger, input } }) =>
    control.runNow(services, actorOf(principal), await getState(services.store.db, org.id, name, trigger), input),
  );

export const runAgain = personOrgAction("POST", `${PATH}/run-again`, "Run failed deliveries or items again", ADMINS)
  .input(
    inTrigger.extend({
      firingId: id.optional().describe("Without it, every firing whose run failed before it made a write"),
    }),
  )
  .output(z.object({ queued: z.number().describe("A firing that has been run again already is not counted") }))
  .handler(async ({ context: { services, principal, org }, input: { name, trigger, firingId } }) => {
    const state = await getState(services.store.db, org.id, name, trigger);
    return { queued: await unfinished.queueAgain(services, actorOf(principal), state, firingId) };
  });

export const dismiss = personOrgAction("POST", `${PATH}/dismiss`, "Dismiss queued or unfinished firings", ADMINS)
  .input(inTrigger.extend({ firingIds: z.array(id).min(1).max(MAX_DISMISSED) }))
  .output(
    z.object({ dismissed: z.number().describe("A firing that is neither queued nor unfinished is left as it is") }),
  )
  .handler(async ({ context, input }) => ({
    dismissed: await changeTrigger(context, input, ({ tx, state }, log) =>
      unfinished.dismiss(tx, log, state, input.firingIds),
    ),
  }));

export const pause = orgAction("POST", `${PATH}/pause`, "Pause a trigger", ADMINS_AND_TOKENS)
  .input(inTrigger)
  .output(pausedSchema)
  .handler(async ({ context, input }) => {
    await changeTrigger(context, input, ({ tx, state }, log) => control.pause(tx, log, state));
    return { paused: true };
  });

export const unpause = personOrgAction("POST", `${PATH}/unpause`, "Unpause a trigger", ADMINS)
  .input(inTrigger)
  .output(pausedSchema)
  .handler(async ({ context, input }) => {
    await changeTrigger(context, input, ({ tx, state, trigger }, log) => control.unpause(tx, log, state, trigger));
    return { paused: false };
  });
