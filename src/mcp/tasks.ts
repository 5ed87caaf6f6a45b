// Presents a run that waits for writes as an MCP task. Nothing is stored for a task: it is read from its run. It lasts
// until the tool would have answered, which for a script may be at the next stage that needs the model.
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { DetailedTask } from "@modelcontextprotocol/server/ext/tasks";
import { scopeOf } from "../actions/runs/scope.ts";
import { actorOf } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { asObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { describeWait } from "../runs/describe-wait.ts";
import { currentResult } from "../runs/follow.ts";
import { cancelRun, type RunWithWaits } from "../runs/inspect.ts";
import { decryptRunContents, type Run } from "../runs/record.ts";
import type { RunResult } from "../runs/result.ts";
import { createRunner } from "../runs/start.ts";
import { answerFunction, answerRun, recipientOf } from "./answers.ts";
import { findOwnRun } from "./follow-tools.ts";
import type { Session } from "./organization.ts";
import { hasEnded } from "./run-wait.ts";
import { type ToolAnswer, toMcpResult, toolAnswer } from "./tool.ts";

const POLL_INTERVAL_MS = 2000;
const TASK_ID = /^(run_\w{1,60})(?:-\d{1,6})?$/;

/**
 * The id of the task that is under way in the run, if there is one. A script has a new task after each of its model's stages, so
 * its id says at which stage the task began.
 */
function openTaskId({ services }: Session, run: Run): string | undefined {
  const { resume } = decryptRunContents(services, run);
  if (!resume || hasEnded(run)) return undefined;
  return resume.script?.from ? `${run.id}-${resume.script.from}` : run.id;
}

async function findTaskRun(session: Session, taskId: string) {
  const [, runId] = TASK_ID.exec(taskId) ?? [];
  const found = runId && (await findOwnRun(session, runId));
  if (found && found.run.kind !== "agent" && found.run.sealed !== null) return found;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, "You have no such task, or its result is no longer kept.");
}

const resultOfRun = async ({ services, principal }: Session, run: RunWithWaits) =>
  currentResult(await createRunner(services, principal, run.orgId), run);

/** What the tool that began the run would have answered. */
const answerOf = (session: Session, run: Run, result: RunResult) =>
  (run.kind === "function" ? answerFunction : answerRun)(recipientOf(session, run.orgId), result, run);

function taskOf(run: Run, taskId: string, statusMessage: string) {
  return {
    taskId,
    statusMessage,
    createdAt: new Date(run.createdAt).toISOString(),
    lastUpdatedAt: new Date(run.updatedAt).toISOString(),
    ttlMs: hasEnded(run) && run.deadline !== null ? run.deadline - run.createdAt : null,
    pollIntervalMs: POLL_INTERVAL_MS,
  };
}

const workingTask = (run: Run, taskId: string, result: RunResult) => ({
  ...taskOf(run, taskId, result.waitingFor ? describeWait(result) : "The run is at work again."),
  status: "working" as const,
});

export async function getTask(session: Session, taskId: string): Promise<DetailedTask> {
  const { run } = await findTaskRun(session, taskId);
  const result = await resultOfRun(session, run);
  if (openTaskId(session, run) === taskId) return workingTask(run, taskId, result);
  if (run.status === "cancelled")
    return { ...taskOf(run, taskId, "The run was cancelled. That does not cancel its writes."), status: "cancelled" };
  const message =
    run.status === "succeeded" || run.status === "failed"
      ? `The run ${run.status}.`
      : "The script has reached a stage for the model.";
  const answer = { ...toMcpResult(await toolAnswer(answerOf(session, run, result))), resultType: "complete" };
  return { ...taskOf(run, taskId, message), status: "completed", result: answer };
}

/** Cancels the task's run. A task that has ended is left as it is, also if its script has gone on. */
export async function cancelTask(session: Session, taskId: string): Promise<void> {
  const { run, context } = await findTaskRun(session, taskId);
  if (openTaskId(session, run) !== taskId) return;
  await cancelRun(session.services, actorOf(session.principal), scopeOf(context), run.id).catch((error) => {
    if (!(error instanceof CountersignError && error.code === "invalid_state")) throw error;
  });
}

/** Returns the task that stands for a tool's answer, if the tool has left a run waiting for writes. */
export async function taskForAnswer(session: Session, tool: string, { value }: ToolAnswer) {
  const { runId, waitingFor } = asObject(value);
  if (!waitingFor || typeof runId !== "string" || tool === "get_run") return undefined;
  try {
    const { run } = await findTaskRun(session, runId);
    // If the run is done waiting already, its own id finds its answer.
    const task = workingTask(run, openTaskId(session, run) ?? run.id, await resultOfRun(session, run));
    return { ...task, resultType: "task", content: [] };
  } catch (error) {
    // The run exists, so its caller must hear of it. An error would invite a second run.
    if (!(error instanceof ProtocolError)) publicError(error);
    return undefined;
  }
}
