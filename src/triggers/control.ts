// What an Admin does with a live trigger: Run now, pausing and unpausing.

import type { Trigger } from "../catalog/triggers.ts";
import type { Actor } from "../identity/principal.ts";
import type { LogChange } from "../log/changes.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { attend, inBackground } from "./attend.ts";
import { newFiring } from "./firings.ts";
import { timesFromNow } from "./go-live.ts";
import { look } from "./poll.ts";
import type { TriggerServices } from "./services.ts";
import { roomFor, startableAgent, startFiring, whyTooLong } from "./start.ts";
import { notLiveError, type TriggerState, updateState, withTrigger } from "./state.ts";

export async function pause(tx: Db, log: LogChange, state: TriggerState): Promise<void> {
  if (state.pausedAt !== null) return;
  await updateState(tx, state, { pausedAt: Date.now(), workAt: null });
  await log("trigger.pause", state.agent, { trigger: state.name });
}

export async function unpause(tx: Db, log: LogChange, state: TriggerState, trigger: Trigger): Promise<void> {
  if (state.pausedAt === null) return;
  await updateState(tx, state, { pausedAt: null, setbackId: null, ...(await timesFromNow(trigger, state.lastDueAt)) });
  await log("trigger.unpause", state.agent, { trigger: state.name });
}

/**
 * Starts a run at once, within the trigger's caps, or throws the reason not to. A poll that is given no input looks
 * instead. The run names the person, who chose its input, so a rule that requires a second person applies to its writes.
 */
export async function runNow(
  services: TriggerServices,
  person: Actor,
  state: TriggerState,
  given: JsonObject | undefined,
) {
  const begun = await withTrigger(services, state, async (locked) => {
    const { tx, snapshot, trigger } = locked;
    const agent = await startableAgent(tx, services.secrets, snapshot, state.agent);
    if (agent instanceof CountersignError) throw agent;
    if (trigger.kind === "poll" && !given) return trigger;
    const input = given ?? (trigger.kind === "schedule" ? trigger.input : undefined) ?? {};
    const { runs, cap } = await roomFor(locked);
    const refusal = whyTooLong(services.limits, input, "The input") ?? (runs === 0 ? cap : undefined);
    if (refusal) throw refusal;
    return startFiring(locked, agent, newFiring(locked, "run_now", "started"), input, {
      ...person,
      trigger: state.name,
    });
  });
  if (!begun) throw notLiveError(state);
  if ("runId" in begun) {
    inBackground(services, begun.carryOut());
    return { runId: begun.runId };
  }
  const { queued, fault } = await look(services, state, begun.poll);
  if (fault && queued === 0) throw fault;
  await attend(services, state);
  return { runId: null, newItems: queued };
}
