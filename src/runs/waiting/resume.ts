// Goes on with a run that this node has claimed. The node holds a lease on it, so another node takes over if this one dies.
import { FUNCTIONS } from "../../catalog/grants.ts";
import { asObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { findWrite, receiptOf } from "../../writes/index.ts";
import { callReference, FIRST_SITE } from "../calls.ts";
import { callerInStage, evaluateCode } from "../code.ts";
import { execute, Interrupted, type Resumption, type Runner } from "../execution.ts";
import { resumeAgent } from "../hosted/run.ts";
import { renewLease, updateIfHeld } from "../lease.ts";
import { cancelledError, holdLease } from "../models/supervise.ts";
import { decryptRunContents, type Run, type RunContents } from "../record.ts";
import { leaveRun } from "../result.ts";
import { resumeScript } from "../scripts/run.ts";
import type { RunServices } from "../services.ts";
import { whyRunMustEnd } from "./access.ts";
import { appendPart, deleteJournals, loadJournal } from "./journal.ts";

const RESTORED = "Its run was restored from a backup, and may have made this write before.";

async function loadResumption({ services, snapshot }: Runner, run: Run): Promise<Resumption> {
  const { store, secrets } = services;
  const parts = await loadJournal(store.db, secrets, run.id);
  const writes = await Array.fromAsync(
    parts.flatMap((part) => part.writeIds),
    (id) => findWrite(store.db, run, id),
  );
  return {
    parts,
    writes: writes.flatMap((write) => (write ? receiptOf(write, snapshot, services) : [])),
    store: (part) =>
      store.transaction(async (tx) => {
        if (!(await updateIfHeld(tx, run, { updatedAt: Date.now() }))) throw cancelledError();
        await (part ? appendPart(tx, run.id, secrets.seal(part, run.id)) : deleteJournals(tx, [run.id]));
      }),
  };
}

/** Resumes unsaved code or a function. The journal has their source and input. */
async function resumeProgram(
  runner: Runner,
  run: Run,
  contents: RunContents,
  resumption: Resumption,
  signal: AbortSignal,
) {
  const within = contents.resume?.within;
  const getCaller = within ? callerInStage(runner, within) : () => runner.caller;
  const ended = await execute(
    runner,
    within?.runId ?? run.id,
    (execution) =>
      run.kind === "function"
        ? callReference(execution, getCaller, `${FUNCTIONS}.${run.name}`, asObject(contents.input), FIRST_SITE)
        : evaluateCode(execution, getCaller, contents.code ?? "", contents.input),
    { resumption, signal },
  );
  return leaveRun(runner, run, ended, contents);
}

async function goOn(services: RunServices, run: Run): Promise<unknown> {
  const stored = decryptRunContents(services, run);
  const snapshot = await services.snapshots.current(run.orgId);
  const runner = {
    ...{ services, snapshot, principal: stored.resume?.principal, caller: { actor: run.actor, purpose: run.purpose } },
    whyNoPolicy: run.isRestored ? RESTORED : stored.resume?.whyNoPolicy,
  };
  const error = await whyRunMustEnd(services, snapshot, run);
  if (error) return leaveRun(runner, run, { error, writes: [], logs: [] }, stored);

  const resumption = await loadResumption(runner, run);
  // The journal has the lines that the resumed execution has printed.
  const contents = { ...stored, logs: stored.logs?.slice(0, stored.resume?.earlierLogs) };
  if (run.kind === "agent") return resumeAgent(runner, run, contents, resumption);
  return holdLease(
    () => renewLease(services, run),
    ({ signal }) =>
      run.kind === "script"
        ? resumeScript(runner, run, contents, { resumption, signal })
        : resumeProgram(runner, run, contents, resumption, signal),
  );
}

/** Never rejects. After a failure of Countersign's own, the run's lease runs out and it is resumed again. */
export const resumeRun = (services: RunServices, run: Run): Promise<unknown> =>
  services.sending.track(goOn(services, run).catch((error) => error instanceof Interrupted || publicError(error)));
