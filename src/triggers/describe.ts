// Shows a trigger to people: as its author wrote it, and in words.

import { z } from "zod";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { type Trigger, triggerKindSchema, type WrittenTrigger, writtenTriggerSchema } from "../catalog/triggers.ts";
import { matchInWords } from "./match.ts";
import { scheduleInWords } from "./schedule.ts";

/** Returns a trigger as its author writes it, with a name in place of a poll's grant. */
export function asWritten(snapshot: Snapshot, trigger: Trigger): WrittenTrigger {
  const { name } = trigger;
  if (trigger.kind === "webhook") return { name, webhook: trigger.match ? { match: trigger.match } : {} };
  if (trigger.kind === "poll")
    return { name, poll: { ...trigger.poll, call: referenceOf(snapshot, trigger.poll.call) } };
  const { schedule, timeZone, input } = trigger;
  return { name, schedule, timeZone, ...(input && { input }) };
}

/** Says when a trigger fires. */
export async function triggerInWords({ schedule, timeZone, webhook = {}, poll }: WrittenTrigger): Promise<string> {
  if (schedule && timeZone) return scheduleInWords({ schedule, timeZone });
  if (!poll) {
    const filter = matchInWords(webhook);
    return `For each signed delivery to its webhook${filter && ` in which ${filter}`}`;
  }
  const { call, key, minutes } = poll;
  const interval = minutes === 1 ? "minute" : `${minutes} minutes`;
  return `For each new ${key || "item"} in ${call}, read every ${interval}`;
}

export const describedSchema = z.object({
  kind: triggerKindSchema,
  definition: writtenTriggerSchema,
  description: z.string().describe("When it fires, in words"),
});

export async function describeTrigger(snapshot: Snapshot, trigger: Trigger) {
  const definition = asWritten(snapshot, trigger);
  return { kind: trigger.kind, definition, description: await triggerInWords(definition) };
}
