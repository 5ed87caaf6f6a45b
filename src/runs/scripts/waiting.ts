import { type Caller, holderOf, notOfferedError, whyCallerIsBarred } from "../../access/index.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Version } from "../../catalog/versions.ts";
import { callerKeyOf } from "../../identity/actors.ts";
import type { CountersignError } from "../../platform/errors.ts";
import type { Runner } from "../execution.ts";
import { findRun, isWaiting } from "../record.ts";

type HeldScript =
  { script: Version<"script">; refusal?: undefined } | { script?: undefined; refusal: CountersignError };

/** Finds the script that the caller's agent has in its live version. If `wanted` is given, it must be that script's name. */
export function heldScriptOrRefusal(snapshot: Snapshot, caller: Caller, wanted: string | undefined): HeldScript {
  const holder = holderOf(caller.actor);
  const name = snapshot.agents.get(holder)?.body.script;
  const script = name && name === (wanted ?? name) ? snapshot.scripts.get(name) : undefined;
  const subject = wanted === undefined ? "No script is" : `The script ${wanted} is not`;
  if (!script)
    return {
      refusal: notOfferedError(`${subject} offered to ${holder}. An Admin can give it one and make the change live.`),
    };
  const refusal = whyCallerIsBarred(snapshot, caller);
  return refusal ? { refusal } : { script };
}

/**
 * Returns the caller's run and the stage at which it waits, or logs and throws a refusal. Another caller's run gets the
 * same refusal as a run that does not exist.
 */
export async function requireWaitingRun({ services, caller: { actor }, snapshot: { orgId } }: Runner, runId: string) {
  const run = await findRun(services.store.db, { orgId, callerKey: callerKeyOf(actor) }, runId);
  if (run && isWaiting(run) && run.name !== null && run.stage !== null)
    return { run, stage: { script: run.name, name: run.stage } };
  const advice =
    run?.status === "running" || (run?.status === "waiting" && run.stage === null)
      ? "It goes on by itself: follow it with get_run."
      : "It has ended. Look at its writes with get_run first, because starting the script again would repeat them.";
  const { code, message } = notOfferedError(
    run
      ? `The run ${runId} is not waiting at a stage, so it holds nothing. ${advice}`
      : `You have no run ${runId}. Use the runId that start_script gave you.`,
  );
  const answers = { enabled: "yes", offered: "no", approved: null } as const;
  const entry = { orgId, kind: "run", action: "stage", actor, subject: runId, outcome: "refused", answers } as const;
  await services.log({ ...entry, detail: { code, message } });
  throw notOfferedError(message);
}
