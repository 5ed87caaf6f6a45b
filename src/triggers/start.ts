// Starts a firing's run. The run is stored in the transaction that marks its firing as started, so a firing starts
// exactly one run, whichever nodes try and whenever one of them dies.

import type { Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { Actor } from "../identity/principal.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import { findModel, noModelError } from "../platform/models/setting.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { agentOrRefusal, needsModel } from "../runs/hosted/admit.ts";
import { beginTriggeredRun } from "../runs/hosted/triggered.ts";
import { type Firing, logFiring } from "./firings.ts";
import { actorFor, type Locked, updateState } from "./state.ts";

const HOUR_MS = 3600 * 1000;
const RUN_AGAIN = "Its run repeats an earlier one, which may have made this write before.";

function whyOrganizationIsPaused({ paused, name }: Snapshot): Refusal {
  const message = `${name} was restored from a backup, and its triggers start nothing until one of its Admins resumes it.`;
  return paused ? new CountersignError("organization_paused", message) : undefined;
}

/** Returns the agent's live version, or the reason why no trigger can start it now. */
export async function startableAgent(db: Db, secrets: Secrets, snapshot: Snapshot, name: string) {
  const agent = whyOrganizationIsPaused(snapshot) ?? agentOrRefusal(snapshot, name);
  if (agent instanceof CountersignError || !needsModel(snapshot.scripts.get(agent.body.script ?? ""))) return agent;
  return (await findModel(db, secrets, snapshot.orgId)) ? agent : noModelError();
}

export function whyTooLong({ conversationKb }: Limits, input: JsonObject, what: string): Refusal {
  const message = `${what} is longer than ${conversationKb} KB, the limit of a run's input.`;
  return JSON.stringify(input).length > conversationKb * 1024
    ? new CountersignError("limit_exceeded", message)
    : undefined;
}

/** How many more runs the caps on rate and overlap allow now. */
interface Room {
  runs: number;
  /** The cap that is reached once those have started. */
  cap: CountersignError;
  /** When there may be more room. */
  retryAt: number;
}

export const isAtHourlyCap = ({ runs, cap }: Room): boolean => runs === 0 && cap.code === "limit_exceeded";

/** A run that waits for a person is not running, so an open approval holds nothing up. */
export async function roomFor({ services: { limits }, tx, state, trigger }: Omit<Locked, "snapshot">): Promise<Room> {
  const now = Date.now();
  const atOnce = trigger.kind === "schedule" ? 1 : limits.triggerRunsAtOnce;
  const latest = await tx
    .selectFrom("triggerFirings")
    .leftJoin("runs", "runs.id", "runId")
    .select(["startedAt", "status", "deadline"])
    .where("triggerId", "=", state.id)
    .where("startedAt", "is not", null)
    .orderBy("startedAt", "desc")
    .limit(limits.triggerRunsPerHour + atOnce)
    .execute();
  const running = latest.filter(({ status, deadline }) => status === "running" && (deadline ?? 0) > now).length;
  const thisHour = latest.flatMap(({ startedAt }) => (startedAt && startedAt > now - HOUR_MS ? startedAt : []));
  const [byOverlap, byRate] = [atOnce - running, limits.triggerRunsPerHour - thisHour.length];
  if (byOverlap < byRate) {
    const message =
      atOnce === 1
        ? `The previous run of ${state.name} is still running.`
        : `${state.name} has ${atOnce} runs running, which is its limit.`;
    return { runs: Math.max(0, byOverlap), cap: new CountersignError("invalid_state", message), retryAt: now };
  }
  const retryAt = (thisHour.at(-1) ?? now) + HOUR_MS;
  const message = `${state.name} has started ${limits.triggerRunsPerHour} runs within an hour, which is its limit.`;
  const cap = new CountersignError("limit_exceeded", message, { retryAfterSeconds: Math.ceil((retryAt - now) / 1000) });
  return { runs: Math.max(0, byRate), cap, retryAt };
}

/** A stored run, and the function that carries it out once the transaction has committed. */
export interface Started {
  runId: string;
  carryOut(): Promise<unknown>;
}

/** Starts a queued firing or a new one. A person who pressed Run now is the `starter`. */
export async function startFiring(
  locked: Locked,
  agent: Version<"agent">,
  firing: Pick<Firing, "id" | "triggerId" | "at" | "cause" | "times"> & Partial<Pick<Firing, "dueAt">>,
  input: JsonObject,
  starter: Actor = actorFor(locked.state),
): Promise<Started> {
  const { tx, state, trigger } = locked;
  const runId = newRunId();
  const isOutsideInput = trigger.kind !== "schedule";
  const whyNoPolicy = firing.cause === "run_again" ? RUN_AGAIN : undefined;
  const carryOut = await beginTriggeredRun(locked, { id: runId, agent, starter, input, isOutsideInput, whyNoPolicy });
  const started = { outcome: "started", runId, startedAt: Date.now(), sealedInput: null } as const;
  await tx
    .insertInto("triggerFirings")
    .values({ ...firing, ...started })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(started))
    .execute();
  if (state.setbackId) await updateState(tx, state, { setbackId: null });
  await logFiring(locked, "started", { cause: firing.cause }, { runId, actor: starter });
  return { runId, carryOut };
}
