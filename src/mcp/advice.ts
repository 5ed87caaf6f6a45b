// What a model, or the person behind it, is told about a run that has not ended or has left writes behind.
import { MAX_WAIT_SECONDS } from "../platform/limits.ts";
import { countByStatus } from "../runs/answers/write-list.ts";
import { describeWait, type WaitingResult } from "../runs/describe-wait.ts";
import type { RunResult } from "../runs/result.ts";

type Answer = WaitingResult & Pick<RunResult, "status" | "stage" | "error">;

const FOLLOW = `call get_run with this runId and waitSeconds: ${MAX_WAIT_SECONDS}`;

// These are in the answer for 25 writes, which stays under 3 KB.
const ONLY_ENDED = "Only the code succeeded.";
const UNKNOWN = "A person must settle each unknown write. get_write with waitSeconds waits for that.";
const PENDING = "Give your user approvalUrl, and do not repeat pending writes.";

/** The statuses of a write that has had an effect, or may still have one. */
const STANDING = ["pending", "approved", "sending", "sent", "unknown"];

/** A run's error stays as it was, although a person may since have revived the write that caused it. */
function adviceOnFailure({ writes, error }: Answer): string[] {
  const standing = writes
    .filter((write) => write.status !== "prepared")
    .filter(({ status }) => STANDING.includes(status));
  if (standing.length === 0) return [];
  const revived = error?.code === "write_not_sent" && standing.find(({ writeId }) => writeId === error.data.writeId);
  const counts = Object.entries(countByStatus(standing)).map(([status, count]) => `${count} ${status}`);
  return [
    `This work has stopped and will not go on by itself, but that does not undo or withdraw its writes: ${counts.join(", ")}.`,
    ...(standing.some(({ status }) => status === "pending")
      ? ["A pending write still waits, and is sent if a person approves it."]
      : []),
    ...(revived
      ? [
          `Since the error, a person has asked for approval of ${revived.writeId} again, and it is now ${revived.status}. Do not make it a second time.`,
        ]
      : []),
    "Running the code again, corrected or not, makes these writes again unless they have operationIds.",
  ];
}

/** Code in a stage has its script's `runId`, and `get_run` does not wait while that script needs the model. */
const howToWait = (isInStage: boolean) =>
  isInStage ? "get_write with waitSeconds waits for a write." : "get_run with waitSeconds waits for all writes.";

function adviceOnEnd(result: Answer, isInStage: boolean): string | undefined {
  const has = (...statuses: string[]) => result.writes.some(({ status }) => statuses.includes(status));
  const isAllDone = result.writes.every(({ status }) => status === "sent" || status === "prepared");
  const advice = result.status !== "succeeded" ? adviceOnFailure(result) : isAllDone ? [] : [ONLY_ENDED];
  if (has("pending")) advice.push(PENDING);
  if (has("unknown")) advice.push(UNKNOWN);
  else if (has("pending", "approved", "sending")) advice.push(howToWait(isInStage));
  return advice.join(" ") || undefined;
}

function adviceOn(result: Answer, isInStage: boolean): string | undefined {
  if (result.status === "running") return `The run is at work. To wait for its end, ${FOLLOW}.`;
  if (result.status !== "waiting") return result.writes.length > 0 ? adviceOnEnd(result, isInStage) : undefined;
  if (result.stage) return undefined;
  if (!result.waitingFor)
    return "The run is at a stage of a script that you no longer hold, so you cannot go on with it.";
  return `Do not start the run again: it goes on by itself. To wait for its end, ${FOLLOW}. First tell your user: ${describeWait(result)}`;
}

/** Adds `next` to a run's answer, if there is something to do or to avoid. A model's stage has its own `next`. */
export function withAdvice<Result extends Answer>(result: Result, isInStage: boolean) {
  const next = adviceOn(result, isInStage);
  return next ? { ...result, next } : result;
}
