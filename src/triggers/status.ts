// Derives a live trigger's status from its state and its firings, so that every screen shows the same one.

import { z } from "zod";
import type { Trigger } from "../catalog/triggers.ts";
import type { Db } from "../platform/store/store.ts";
import type { TriggerState } from "./state.ts";

export const healthSchema = z.object({
  status: z.enum(["live", "paused", "needs_secret", "failing"]),
  cannotFire: z.string().nullable().describe("Why it can start no run now, apart from being paused"),
  problem: z.string().nullable().describe("`cannotFire`, or else what went wrong last, until that has worked again"),
});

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
    .select("status")
    .where("startedAt", "is not", null)
    .where("status", "!=", "running")
    .orderBy("startedAt", "desc")
    .limit(1)
    .executeTakeFirst();
  return run?.status === "failed" ? "Its latest run failed." : null;
}

/** `refusal` says why the trigger's agent cannot start, if it cannot. */
export async function healthOf(
  db: Db,
  state: TriggerState,
  trigger: Trigger,
  refusal: string | null,
): Promise<z.infer<typeof healthSchema>> {
  const needsSecret = trigger.kind === "webhook" && state.sealedSecret === null;
  const cannotFire = refusal ?? (needsSecret ? "It has no secret yet, so it takes no delivery." : null);
  const problem = cannotFire ?? (await lastFault(db, state, trigger));
  const status = needsSecret ? "needs_secret" : problem ? "failing" : "live";
  return { status: state.pausedAt === null ? status : "paused", cannotFire, problem };
}
