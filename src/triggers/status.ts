// Derives a live trigger's status from its state and its firings, so that every screen shows the same one.

import { z } from "zod";
import type { Trigger } from "../catalog/triggers.ts";
import type { Db } from "../platform/store/store.ts";
import { countQueued } from "./firings.ts";
import type { TriggerServices } from "./services.ts";
import { isAtHourlyCap, roomFor } from "./start.ts";
import type { TriggerState } from "./state.ts";
import { countUnfinished } from "./unfinished.ts";

export const healthSchema = z.object({
  status: z.enum(["live", "paused", "needs_secret", "failing"]),
  cannotFire: z.string().nullable().describe("Why it can start no run now, apart from being paused"),
  problem: z
    .string()
    .nullable()
    .describe("`cannotFire`, or else what went wrong last, and how many firings are unfinished"),
  queued: z.number().describe("The deliveries or items that wait to start"),
  unfinished: z.number().describe("The firings whose runs or writes failed, and that nobody has dealt with"),
  failedBeforeWriting: z.number().describe("Those of them that made no write, and can be run again together"),
});

const RUN_FAILED = "Its latest run failed.";

async function lastFault(db: Db, { id, setbackId }: TriggerState, { kind }: Trigger): Promise<string | null> {
  const firings = db.selectFrom("triggerFirings").where("triggerId", "=", id);
  const latest = (query: typeof firings) => query.select("outcome").limit(1).executeTakeFirst();
  const delivery =
    kind === "webhook"
      ? await latest(firings.where("cause", "=", "delivery").orderBy("at", "desc").orderBy("seq", "desc"))
      : undefined;
  if (delivery?.outcome === "unsigned") return "Its latest delivery had no valid signature.";
  const setback = setbackId === null ? undefined : await latest(firings.where("id", "=", setbackId));
  if (setback?.outcome === "not_accepted" && delivery?.outcome === "not_accepted")
    return "Its latest delivery was not accepted.";
  if (setback?.outcome === "failed") return "Its latest look failed.";
  const run = await firings
    .innerJoin("runs", "runs.id", "runId")
    .select(["status", "outcome"])
    .where("startedAt", "is not", null)
    .where("status", "!=", "running")
    .orderBy("startedAt", "desc")
    .limit(1)
    .executeTakeFirst();
  return run?.status === "failed" && run.outcome === "started" ? RUN_FAILED : null;
}

async function whyQueueIsCapped(services: TriggerServices, state: TriggerState, trigger: Trigger, queued: number) {
  if (queued === 0) return null;
  const room = await roomFor({ services, tx: services.store.db, state, trigger });
  if (!isAtHourlyCap(room)) return null;
  return `${room.cap.message} It may start another within ${Math.ceil((room.retryAt - Date.now()) / 60_000) + 1} minutes.`;
}

const describeUnfinished = (count: number) =>
  count === 1
    ? "1 firing is unfinished, because its run or a write failed."
    : `${count} firings are unfinished, because their runs or writes failed.`;

/** `refusal` says why the trigger's agent cannot start, if it cannot. */
export async function healthOf(
  services: TriggerServices,
  state: TriggerState,
  trigger: Trigger,
  refusal: string | null,
): Promise<z.infer<typeof healthSchema>> {
  const { db } = services.store;
  const counts = { queued: await countQueued(db, state.id), ...(await countUnfinished(db, state.id)) };
  const needsSecret = trigger.kind === "webhook" && state.sealedSecret === null;
  const cannotFire =
    refusal ??
    (needsSecret ? "It has no secret yet, so it takes no delivery." : null) ??
    (await whyQueueIsCapped(services, state, trigger, counts.queued));
  const fault = cannotFire ?? (await lastFault(db, state, trigger));
  const faults =
    counts.unfinished > 0 ? [fault === RUN_FAILED ? null : fault, describeUnfinished(counts.unfinished)] : [fault];
  const problem = faults.filter(Boolean).join(" ") || null;
  const status = needsSecret ? "needs_secret" : problem ? "failing" : "live";
  return { status: state.pausedAt === null ? status : "paused", cannotFire, problem, ...counts };
}
