// Records the start and end of a run, and builds the result that its caller receives.

import { z } from "zod";
import { callerKeyOf } from "../identity/actors.ts";
import { preparedRequestSchema } from "../kinds/requests.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { CountersignError, ErrorBody } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import { errorSchema, pageWrites, receiptOf, receiptSchema } from "../writes/index.ts";
import { type Execution, type ExecutionResult, executeAndRecord, type Runner } from "./execution.ts";
import { usageSchema } from "./models/transcript.ts";
import { type NewRun, type Run, type RunContents, runStatusSchema, saveRun, storeRun } from "./record.ts";

const object = z.record(z.string(), z.unknown());

const preparedWriteSchema = z.object({
  status: z.literal("prepared"),
  operation: z.string(),
  input: object,
  request: preparedRequestSchema,
});

export const waitingForSchema = z
  .object({ writes: z.array(z.string()) })
  .describe("The ids of the writes whose outcomes a waiting run needs");

export const runResultSchema = z.object({
  runId: z.string(),
  status: runStatusSchema,
  output: z.unknown(),
  error: errorSchema.optional(),
  writes: z
    .array(z.union([receiptSchema, preparedWriteSchema]))
    .describe("The run's writes, listed even if it failed. A test only prepares them."),
  logs: z.array(z.string()).describe("What console.log printed"),
  usage: usageSchema.optional().describe("Steps and tokens used by a hosted agent's model"),
  waitingFor: waitingForSchema.optional(),
  stage: z
    .object({
      name: z.string(),
      number: z.number(),
      of: z.number(),
      instructions: z.string(),
      resources: z.array(z.string()),
      signatures: z.string(),
      next: z.string(),
    })
    .optional()
    .describe("The model's stage at which a script waits"),
});
export type RunResult = Omit<z.infer<typeof runResultSchema>, "error"> & { error?: ErrorBody };

/** The fields that identify a run in the log. */
export type RunRef = Pick<Run, "id" | "kind" | "name">;

type RunResource = Pick<Run, "kind" | "name" | "version">;

const newRun = ({ caller: { actor, purpose }, snapshot }: Runner, resource: RunResource, id: string): NewRun => ({
  ...resource,
  id,
  orgId: snapshot.orgId,
  actor,
  callerKey: callerKeyOf(actor),
  purpose: purpose === "test" ? purpose : "call",
  createdAt: Date.now(),
});

/** Inserts a run's row, with the status `running`. */
export async function beginRun(runner: Runner, resource: RunResource): Promise<RunRef> {
  const run = newRun(runner, resource, newRunId());
  await storeRun(runner.services, run);
  return run;
}

export const runLogEntry = (
  { caller, snapshot }: Runner,
  { id, kind, name }: RunRef,
  action: string,
  outcome: string,
  detail: JsonObject,
): Entry => ({
  orgId: snapshot.orgId,
  kind: "run",
  action,
  actor: caller.actor,
  subject: name === null ? kind : `${kind}s.${name}`,
  runId: id,
  outcome,
  detail,
});

export function finalStatus(error: ExecutionResult["error"]): RunResult["status"] {
  if (!error) return "succeeded";
  return error.code === "cancelled" ? "cancelled" : "failed";
}

export const resultOf = (runId: string, { output = null, error, writes, logs }: ExecutionResult): RunResult => ({
  runId,
  status: finalStatus(error),
  output,
  ...(error && { error: error.toJSON() }),
  writes,
  logs,
});

/**
 * Stores and logs the end of a run. Pass `whole` if the run may have no row yet. The log gets only the error's code,
 * because code can put a system's data into the message.
 */
export async function endRun(
  runner: Runner,
  run: RunRef,
  ended: ExecutionResult,
  contents: RunContents,
  whole?: NewRun,
): Promise<RunResult> {
  const result = resultOf(run.id, ended);
  const { status, output, error } = result;
  const logs = [...(contents.logs ?? []), ...ended.logs];
  const finalContents = { ...contents, output, error: ended.error?.toJSON(), logs };
  const action = runner.caller.purpose === "test" ? "test" : "run";
  await Promise.all([
    whole
      ? storeRun(runner.services, whole, status, finalContents)
      : saveRun(runner.services, run.id, status, null, finalContents),
    runner.services.log(runLogEntry(runner, run, action, status, { code: error?.code, ...contents.usage })),
  ]);
  return result;
}

/** Carries out a run that begins and ends in one request. A short run's row is written only once, at its end. */
export function runInOneRequest(
  runner: Runner,
  resource: RunResource,
  contents: RunContents,
  work: (execution: Execution) => Promise<unknown>,
  id = newRunId(),
): Promise<RunResult> {
  const run = newRun(runner, resource, id);
  return executeAndRecord(runner, id, work, {
    begin: () => storeRun(runner.services, run),
    end: (ended) => endRun(runner, run, ended, contents, run),
  });
}

/** Logs that a script or agent was not allowed to start or go on, and throws the refusal. */
export async function refuseRun(runner: Runner, run: Omit<RunRef, "id">, refusal: CountersignError): Promise<never> {
  const detail = { code: refusal.code, message: refusal.message };
  await runner.services.log({ ...runLogEntry(runner, { ...run, id: "" }, "run", "refused", detail), runId: null });
  throw refusal;
}

/** Reads the receipts of a run's writes from the store, oldest first. They include writes from earlier executions. */
export async function listRunReceipts({ services, snapshot }: Runner, runId: string) {
  const { items } = await pageWrites(services.store.db, snapshot, { limit: services.limits.waitingWrites, runId });
  return items.map((write) => receiptOf(write, snapshot, services)).reverse();
}
