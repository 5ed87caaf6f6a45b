// Checks an agent's triggers when its version is saved.

import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { heldBy } from "../catalog/holders.ts";
import type { Poll, Trigger, WrittenTrigger } from "../catalog/triggers.ts";
import { invalidField } from "../platform/errors.ts";
import { checkSchedule } from "../triggers/schedule.ts";
import { getGrant, type Lookup } from "./grants.ts";

/** Checks what needs no organization, so that the command line can run it offline. */
export async function checkTriggers(triggers: WrittenTrigger[]): Promise<void> {
  for (const [index, { name, schedule, timeZone, input, webhook, poll }] of triggers.entries()) {
    const path = `triggers.${index}`;
    if (triggers.findIndex((other) => other.name === name) < index)
      throw invalidField(path, `two triggers are named ${name}`);
    if ([schedule, webhook, poll].filter((given) => given !== undefined).length !== 1)
      throw invalidField(path, `${name} needs exactly one of schedule, webhook and poll`);
    if (schedule === undefined) {
      if (timeZone !== undefined || input !== undefined)
        throw invalidField(path, "only a schedule takes timeZone and input");
    } else if (timeZone === undefined)
      throw invalidField(`${path}.timeZone`, "is required, such as Europe/Berlin or UTC");
    else await checkSchedule({ schedule, timeZone }, `${path}.`);
  }
}

async function buildPoll(
  lookup: Lookup,
  grants: Grant[],
  poll: NonNullable<WrittenTrigger["poll"]>,
  path: string,
): Promise<Poll> {
  const call = await getGrant(lookup, poll.call, `${path}.call`);
  const refuse = (fault: string) => invalidField(`${path}.call`, `${poll.call} ${fault}`);
  if (isFunction(call)) throw refuse("is a function, and a poll calls a read of a connection");
  if ((lookup.snapshot.enabled.get(grantKey(call))?.class ?? "read") !== "read")
    throw refuse("is a write, and a poll only reads");
  if (!heldBy({ grants }).has(grantKey(call))) throw refuse("is not among the agent's own resources. Add it there");
  return { ...poll, call };
}

/** Builds the triggers of an agent that holds `grants` from its author's input. */
export async function buildTriggers(lookup: Lookup, grants: Grant[], written: WrittenTrigger[]): Promise<Trigger[]> {
  await checkTriggers(written);
  return Array.fromAsync(written, async ({ name, schedule, timeZone, input, poll }, index): Promise<Trigger> => {
    if (schedule && timeZone) return { kind: "schedule", name, schedule, timeZone, ...(input && { input }) };
    if (!poll) return { kind: "webhook", name };
    return { kind: "poll", name, poll: await buildPoll(lookup, grants, poll, `triggers.${index}.poll`) };
  });
}
