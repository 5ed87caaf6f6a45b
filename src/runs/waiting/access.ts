// A run that waits goes on only while its caller could still start it.
import { findOffers, tokenEndedError, whyCallerIsBarred } from "../../access/index.ts";
import { FUNCTIONS, functionGrant } from "../../catalog/grants.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { hasActiveToken } from "../../identity/actors.ts";
import type { Refusal } from "../../platform/errors.ts";
import { createPause } from "../../platform/pause.ts";
import { endIdleRun } from "../ending.ts";
import { whyAgentCannotGoOn } from "../hosted/admit.ts";
import { cancelledError } from "../models/supervise.ts";
import { decryptRunContents, findRun, type Run, readRunStage } from "../record.ts";
import { heldScriptOrRefusal } from "../scripts/waiting.ts";
import type { RunServices } from "../services.ts";

/** Code that waits inside a script's stage is part of that script's job, so it ends with the script's cancellation. */
async function whyScriptWasCancelled(services: RunServices, run: Run): Promise<Refusal> {
  const within = decryptRunContents(services, run).resume?.within;
  const script = within && (await readRunStage(services.store.db, within.runId));
  return script?.status === "cancelled" ? cancelledError() : undefined;
}

/** Says why the run may not go on: its token was revoked, or its function, script or agent was taken away. */
export async function whyRunMustEnd(services: RunServices, snapshot: Snapshot, run: Run): Promise<Refusal> {
  const { actor, purpose, kind } = run;
  const [caller, name] = [{ actor, purpose }, run.name ?? ""];
  if (!(await hasActiveToken(services.store.db, actor))) return tokenEndedError();
  const barred = whyCallerIsBarred(snapshot, caller);
  if (barred) return barred;
  if (kind === "code") return whyScriptWasCancelled(services, run);
  if (kind === "script") return heldScriptOrRefusal(snapshot, caller, name).refusal;
  if (kind === "agent") return whyAgentCannotGoOn(snapshot, name, decryptRunContents(services, run).resume ?? {});
  return findOffers(snapshot, { caller, tokenIsActive: true }, functionGrant(name), `${FUNCTIONS}.${name}`).refusal;
}

/** Ends the organization's waiting runs that may not go on. Runs of one caller and resource are judged together. */
export async function endRunsThatLostAccess(services: RunServices, orgId: string): Promise<void> {
  const { db } = services.store;
  const snapshot = await services.snapshots.current(orgId);
  const waits = db.selectFrom("writeWaits").select("runId").where("orgId", "=", orgId);
  const waiting = await db
    .selectFrom("runs")
    .select(["id", "actor", "kind", "name"])
    .where("id", "in", waits)
    .execute();
  const pause = createPause();
  for (const alike of Map.groupBy(waiting, ({ actor, kind, name }) => JSON.stringify([actor, kind, name])).values()) {
    for (const { id } of alike) {
      const run = await findRun(db, { orgId }, id);
      if (run?.status !== "waiting") continue;
      const refusal = await whyRunMustEnd(services, snapshot, run);
      if (!refusal) break;
      await endIdleRun(services, run, refusal).then(pause);
    }
  }
}
