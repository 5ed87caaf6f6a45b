// Begins the run of a trigger. Nobody is there to start such a run again, so one that follows a script has a journal from
// its first moment, and any node resumes it after a crash, like a run that has waited.

import type { Version } from "../../catalog/versions.ts";
import { callerKeyOf } from "../../identity/actors.ts";
import type { Actor } from "../../identity/principal.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { openSandbox } from "../../sandbox/sandbox.ts";
import { RESUME_JOB } from "../../writes/index.ts";
import type { Runner } from "../execution.ts";
import { noUsage } from "../models/transcript.ts";
import { insertRun } from "../record.ts";
import { newRun } from "../result.ts";
import { createHistory } from "../waiting/history.ts";
import { appendPart } from "../waiting/journal.ts";
import { resumeRun } from "../waiting/resume.ts";
import { hostedActor } from "./admit.ts";
import { workUnderLease } from "./run.ts";

interface Triggered {
  id: string;
  agent: Version<"agent">;
  /** The agent itself, or the person who pressed Run now. Either names the trigger. */
  starter: Actor;
  input: JsonObject;
  isOutsideInput: boolean;
  whyNoPolicy: string | undefined;
}

/** The journal of an execution that has done nothing yet. */
function emptyJournal({ services, snapshot, caller }: Runner) {
  const sandbox = openSandbox(services.workers, snapshot.orgId, callerKeyOf(caller.actor));
  const part = createHistory(sandbox).save();
  sandbox.close();
  return part;
}

/**
 * Stores the run in the caller's transaction, so that it begins exactly when its firing is used up. Returns the function
 * that carries it out, to be called once that transaction has committed.
 */
export async function beginTriggeredRun(
  { services, snapshot, tx }: Pick<Runner, "services" | "snapshot"> & { tx: Db },
  { id, agent: { name, version, body }, starter, whyNoPolicy, ...begun }: Triggered,
): Promise<() => Promise<unknown>> {
  const caller = { actor: hostedActor(starter, name), purpose: "call" } as const;
  const runner = { services, snapshot, principal: undefined, caller, whyNoPolicy };
  const script = snapshot.scripts.get(body.script ?? "");
  const resume = {
    starter,
    whyNoPolicy,
    ...(script && { script: { name: script.name, version: script.version, from: 0 } }),
  };
  const contents = { ...begun, transcript: [], usage: noUsage(), logs: [], resume };
  const run = await insertRun(
    services,
    tx,
    { ...newRun(runner, { kind: "agent", name, version }, id), resumes: script ? 1 : 0 },
    contents,
  );
  if (!script)
    return () =>
      workUnderLease({ runner, run: { ...run, name }, instructions: body.instructions, contents }, undefined);
  await appendPart(tx, id, services.secrets.seal(emptyJournal(runner), id));
  await services.jobs.book(tx, RESUME_JOB, run.deadline ?? 0);
  return () => resumeRun(services, run);
}
