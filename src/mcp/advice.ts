// What a model, or the person behind it, is told about a run that has not ended.
import { MAX_WAIT_SECONDS } from "../platform/limits.ts";
import { describeWait, type WaitingResult } from "../runs/describe-wait.ts";
import type { RunResult } from "../runs/result.ts";

type Answer = WaitingResult & Pick<RunResult, "status" | "stage">;

const FOLLOW = `call get_run with this runId and waitSeconds: ${MAX_WAIT_SECONDS}`;

function adviceOn(result: Answer): string | undefined {
  if (result.status === "running") return `The run is at work. To wait for its end, ${FOLLOW}.`;
  if (result.status !== "waiting" || result.stage) return undefined;
  if (!result.waitingFor)
    return "The run is at a stage of a script that you no longer hold, so you cannot go on with it.";
  return `Do not start the run again: it goes on by itself. To wait for its end, ${FOLLOW}. First tell your user: ${describeWait(result)}`;
}

/** Adds `next` to the answer of a run that is at work or waits for writes. A model's stage has its own `next`. */
export function withAdvice<Result extends Answer>(result: Result) {
  const next = adviceOn(result);
  return next ? { ...result, next } : result;
}
