// The triggers of an agent's version: as their author writes them, and as they are stored. src/triggers fires them.

import { z } from "zod";
import { jsonObject, text } from "../platform/input.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import { type Grant, referenceSchema } from "./grants.ts";

const MAX_TRIGGERS = 20;
const MAX_MATCH_VALUES = 50;
const MAX_POLL_MINUTES = 7 * 24 * 60;

export const triggerName = z
  .string()
  .max(100)
  .regex(/^\w[\w-]*$/, "must be letters, digits, underscores and hyphens, such as everyMorning");

export const cronSchema = text(200).trim().describe("Five fields of cron, such as 0 8 * * 1-5");
export const timeZoneSchema = text(100).describe("The schedule's time zone, such as Europe/Berlin");

const pollSchema = z.strictObject({
  call: referenceSchema.describe("A read that is among the agent's own resources"),
  input: jsonObject.default({}),
  items: text(500).default("").describe("The path of the list in the read's output. Empty if the output is the list."),
  key: text(500).describe("The path, in one item, of the string or number that identifies it"),
  minutes: z.int().min(1).max(MAX_POLL_MINUTES).describe("The time between looks"),
});

const matchValue = z.union([text(500), z.number(), z.boolean()]);

const webhookSchema = z.strictObject(
  {
    match: z
      .record(
        text(500),
        z.union(
          [matchValue, z.array(matchValue).min(1).max(MAX_MATCH_VALUES)],
          "must be a string, a number of up to 15 digits, true or false, or a list of those",
        ),
      )
      .optional()
      .describe(
        'Only deliveries that match start a run, as in {"action": "opened"}. Each key is a path in the body, and a list allows any of its values.',
      ),
  },
  "must be {}, or have only match. A webhook gets its secret once it is live",
);
export type Webhook = z.infer<typeof webhookSchema>;

/** A trigger as its author writes it. It has one of `schedule`, `webhook` and `poll`. */
export const writtenTriggerSchema = z.strictObject({
  name: triggerName,
  schedule: cronSchema.optional(),
  timeZone: timeZoneSchema.optional(),
  input: jsonObject.optional().describe("The input of a schedule's runs"),
  webhook: webhookSchema.optional(),
  poll: pollSchema.optional(),
});
export type WrittenTrigger = z.infer<typeof writtenTriggerSchema>;

export const writtenTriggersSchema = z.array(writtenTriggerSchema).max(MAX_TRIGGERS);

export const triggerKindSchema = z.enum(["schedule", "webhook", "poll"]);

export interface Schedule {
  schedule: string;
  timeZone: string;
}

export type Poll = Omit<z.infer<typeof pollSchema>, "call"> & { call: Grant };

export type Trigger = { name: string } & (
  | ({ kind: "schedule"; input?: JsonObject | undefined } & Schedule)
  | ({ kind: "webhook" } & Webhook)
  | { kind: "poll"; poll: Poll }
);

/** Returns an agent's triggers. A version that an earlier release stored has none. */
export const triggersOf = (body: { triggers?: Trigger[] } | undefined): Trigger[] => body?.triggers ?? [];

/** Pairs the triggers of two versions by name, and leaves out those that are the same in both. */
export function differingTriggers<Each extends { name: string }>(live: Each[], next: Each[]) {
  const named = (triggers: Each[], name: string) => triggers.find((trigger) => trigger.name === name);
  return [...new Set([...next, ...live].map(({ name }) => name))]
    .map((name) => ({ name, before: named(live, name), after: named(next, name) }))
    .filter(({ before = null, after = null }) => digestOf(before) !== digestOf(after));
}
