// Does whatever is due for one trigger: fires its schedule, claims its poll's look, and starts what its queue holds.
// Any node may do this at any time, since it decides under the lock, from what the store holds.

import { setTimeout as sleep } from "node:timers/promises";
import type { Trigger } from "../catalog/triggers.ts";
import { CountersignError } from "../platform/errors.ts";
import { POLL_SECONDS } from "../platform/jobs/jobs.ts";
import type { JsonObject } from "../platform/json.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { createSemaphore } from "../platform/semaphore.ts";
import { newFiring, queuedOf } from "./firings.ts";
import { claimLook, look } from "./poll.ts";
import { nextTime } from "./schedule.ts";
import type { TriggerServices } from "./services.ts";
import { recordSetback } from "./setbacks.ts";
import { isAtHourlyCap, roomFor, type Started, startableAgent, startFiring } from "./start.ts";
import { type Locked, type TriggerRef, updateState, withTrigger } from "./state.ts";

/** How often a queue asks whether its agent can start again, or its hourly cap has been raised. */
const RECHECK_SECONDS = 5;
/** Leaves most of the store's connections to callers when many triggers are due together. */
const TRIGGERS_AT_ONCE = 4;

const agentOf = ({ services, tx, snapshot, state }: Locked) =>
  startableAgent(tx, services.secrets, snapshot, state.agent);

/** The next time is counted from now, so all the times that were missed fire as one. */
async function fireSchedule(locked: Locked, schedule: Trigger & { kind: "schedule" }): Promise<Started[]> {
  const { tx, state } = locked;
  const firing = { ...newFiring(locked, "schedule", "started"), dueAt: state.nextAt };
  await updateState(tx, state, { lastDueAt: state.nextAt, nextAt: await nextTime(schedule, state.nextAt) });
  const agent = await agentOf(locked);
  const { runs, cap } = await roomFor(locked);
  if (agent instanceof CountersignError) await recordSetback(locked, "schedule", "refused", agent);
  else if (runs === 0) await recordSetback(locked, "schedule", "skipped", cap);
  else return [await startFiring(locked, agent, firing, schedule.input ?? {})];
  return [];
}

/** Starts the oldest queued firings. Nothing is dropped: `retryAt` says when to try the rest. */
async function startQueued(locked: Locked): Promise<{ started: Started[]; retryAt?: number }> {
  const { services, tx, state } = locked;
  const queued = await queuedOf(tx, state.id)
    .select(["id", "triggerId", "at", "cause", "times", "sealedInput"])
    .orderBy("seq")
    .limit(services.limits.triggerRunsAtOnce + 1)
    .execute();
  if (!queued[0]) return { started: [] };
  const agent = await agentOf(locked);
  if (agent instanceof CountersignError) {
    await recordSetback(locked, queued[0].cause, "held", agent, { isRecheck: true });
    return { started: [], retryAt: secondsFromNow(RECHECK_SECONDS) };
  }
  const room = await roomFor(locked);
  const { runs, cap, retryAt } = room;
  if (isAtHourlyCap(room)) await recordSetback(locked, queued[0].cause, "held", cap, { isRecheck: true });
  const started = await Array.fromAsync(queued.slice(0, runs), (firing) =>
    startFiring(locked, agent, firing, services.secrets.open<JsonObject>(firing.sealedInput ?? "", firing.id)),
  );
  return queued.length > runs ? { started, retryAt: Math.min(retryAt, secondsFromNow(RECHECK_SECONDS)) } : { started };
}

async function takeDueWork(locked: Locked) {
  const { services, tx, state, trigger } = locked;
  if (services.stopping.signal.aborted || state.workAt === null) return undefined;
  if (state.pausedAt !== null) return void (await updateState(tx, state, { workAt: null }));
  const isDue = state.nextAt !== null && state.nextAt <= Date.now();
  const fired = isDue && trigger.kind === "schedule" ? await fireSchedule(locked, trigger) : [];
  const poll = isDue && trigger.kind === "poll" && (await claimLook(locked, trigger.poll, await agentOf(locked)));
  const { started, retryAt } = await startQueued(locked);
  const times = [state.nextAt ?? [], retryAt ?? []].flat();
  await updateState(tx, state, { workAt: times.length > 0 ? Math.min(...times) : null });
  return { state, poll, started: [...fired, ...started], hasQueue: retryAt !== undefined };
}

/** Lets `work` go on in the background, where a stopping server waits for it. */
export const inBackground = ({ triggered }: TriggerServices, work: Promise<unknown>) =>
  void triggered.track(work.catch(publicError));

/** Returns once the due work is claimed. Its runs and its look go on in the background. */
export async function attend(services: TriggerServices, ref: TriggerRef): Promise<void> {
  const taken = await withTrigger(services, ref, takeDueWork);
  if (!taken) return;
  const { state, poll, started, hasQueue } = taken;
  const again = () => attend(services, ref);
  for (const { carryOut } of started) inBackground(services, hasQueue ? carryOut().then(again) : carryOut());
  if (poll)
    inBackground(
      services,
      look(services, state, poll).then(({ queued }) => (queued > 0 ? again() : undefined)),
    );
}

/** Attends to the triggers that are due, until the server stops. While none is, this costs one indexed query a second. */
export function startTriggers(services: TriggerServices): void {
  const {
    store,
    stopping: { signal },
  } = services;
  const turns = createSemaphore(TRIGGERS_AT_ONCE);
  const inHand = new Set<string>();

  async function attendToDue() {
    const due = await store.db
      .selectFrom("triggers")
      .select(["id", "orgId"])
      .where("workAt", "<=", Date.now())
      .execute();
    for (const ref of due.filter(({ id }) => !inHand.has(id))) {
      inHand.add(ref.id);
      inBackground(
        services,
        turns.run(() => attend(services, ref)).finally(() => inHand.delete(ref.id)),
      );
    }
  }

  async function run() {
    while (await sleep(POLL_SECONDS * 1000, true, { signal }).catch(() => false))
      await attendToDue().catch(publicError);
  }
  inBackground(services, run());
}
