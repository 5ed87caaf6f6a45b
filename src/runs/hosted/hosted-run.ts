// The state of a hosted run on the node that works on it, and its executions: one for each stretch of a script's stages,
// and one for each tool call of the model.
import type { JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import {
  type ExecutionResult,
  execute,
  Interrupted,
  isOwnFault,
  type Resumption,
  type Runner,
  type Work,
} from "../execution.ts";
import type { Supervision } from "../models/supervise.ts";
import type { HostedEntry, Usage } from "../models/transcript.ts";
import type { RunContents, RunRef } from "../record.ts";
import type { ResumeState } from "../waiting/state.ts";

export interface HostedRun extends Supervision {
  runner: Runner;
  run: RunRef & { name: string };
  instructions: string;
  contents: RunContents & {
    input: JsonObject;
    transcript: HostedEntry[];
    usage: Usage;
    logs: string[];
    resume: ResumeState;
  };
  /** Set until the execution that was suspended has ended. It is the first that a resumed run begins. */
  resumption?: Resumption | undefined;
}

/** Thrown through the conversation when an execution waits for writes. */
export class Suspended extends Interrupted {
  readonly ended: ExecutionResult;

  constructor(ended: ExecutionResult) {
    super();
    this.ended = ended;
  }
}

async function executeAfterCheck<Output>({ runner, run, signal, resumption, check }: HostedRun, work: Work<Output>) {
  await check();
  const snapshot = await runner.services.snapshots.current(runner.snapshot.orgId);
  return execute({ ...runner, snapshot }, run.id, work, { resumption, signal });
}

/**
 * Runs `work` as one execution, with the current configuration. Cancelling the run stops it. While the
 * run has a journal, a fault of Countersign's own only interrupts it.
 */
export async function executeCancellable<Output>(hosted: HostedRun, work: Work<Output>) {
  const { contents, resumption } = hosted;
  const ended = await executeAfterCheck(hosted, work).catch((thrown) => {
    if (!resumption || thrown instanceof Interrupted) throw thrown;
    throw isOwnFault(publicError(thrown)) ? new Interrupted() : thrown;
  });
  if (ended.suspension) throw new Suspended(ended);
  contents.logs.push(...ended.logs);
  return ended;
}

/** Call this before the model goes on. What a model does cannot be replayed, so a crash then fails the run. */
export async function dropJournal(hosted: HostedRun): Promise<void> {
  const { resumption } = hosted;
  hosted.resumption = undefined;
  await resumption?.store(undefined);
}
