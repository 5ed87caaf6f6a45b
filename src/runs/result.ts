import { z } from "zod";
import { callerKeyOf } from "../identity/actors.ts";
import { preparedRequestSchema } from "../kinds/requests.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { ErrorBody } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import { receiptSchema } from "../writes/receipt.ts";
import { errorSchema } from "../writes/write.ts";
import { type Ended, type Execution, executeAndKeep, type Runner } from "./execution.ts";
import { usageSchema } from "./models/transcript.ts";
import { type Contents, insertRun, type NewRun, type Run, runStatusSchema, saveRun } from "./record.ts";

const object = z.record(z.string(), z.unknown());

const preparedWriteSchema = z.object({
  status: z.literal("prepared"),
  operation: z.string(),
  input: object,
  request: preparedRequestSchema,
});

export const runResultSchema = z.object({
  runId: z.string(),
  status: runStatusSchema,
  output: z.unknown(),
  error: errorSchema.optional(),
  writes: z
    .array(z.union([receiptSchema, preparedWriteSchema]))
    .describe("Also when it failed. A test only prepares them."),
  logs: z.array(z.string()).describe("What console.log printed"),
  usage: usageSchema.optional().describe("Of a hosted agent's model"),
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

export type Begun = Pick<Run, "id" | "kind" | "name">;

type What = Pick<Run, "kind" | "name" | "version">;

const newRun = ({ caller: { actor, purpose }, snapshot }: Runner, what: What, id: string): NewRun => ({
  ...what,
  id,
  orgId: snapshot.orgId,
  actor,
  callerKey: callerKeyOf(actor),
  purpose: purpose === "test" ? purpose : "call",
  createdAt: Date.now(),
});

export async function beginRun(runner: Runner, what: What): Promise<Begun> {
  const run = newRun(runner, what, newRunId());
  await insertRun(runner.services, run);
  return run;
}

export const runEntry = (
  { caller, snapshot }: Runner,
  { id, kind, name }: Begun,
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

export function statusAfter(error: Ended["error"]): RunResult["status"] {
  if (!error) return "succeeded";
  return error.code === "cancelled" ? "cancelled" : "failed";
}

export const resultOf = (runId: string, { output = null, error, writes, logs }: Ended): RunResult => ({
  runId,
  status: statusAfter(error),
  output,
  ...(error && { error: error.toJSON() }),
  writes,
  logs,
});

/** The log gets only the error's code, because code can put a system's data into its message. */
export async function endRun(
  runner: Runner,
  run: Begun,
  ended: Ended,
  contents: Contents,
  unrecorded?: NewRun,
): Promise<RunResult> {
  const result = resultOf(run.id, ended);
  const { status, output, error } = result;
  const logs = [...(contents.logs ?? []), ...ended.logs];
  const whole = { ...contents, output, error: ended.error?.toJSON(), logs };
  await Promise.all([
    unrecorded
      ? insertRun(runner.services, unrecorded, status, whole)
      : saveRun(runner.services, run.id, status, null, whole),
    runner.services.log(
      runEntry(runner, run, runner.caller.purpose === "test" ? "test" : "run", status, {
        code: error?.code,
        ...contents.usage,
      }),
    ),
  ]);
  return result;
}

/** A run that begins and ends in one request. A short one is recorded once, at its end. */
export function runWhole(
  runner: Runner,
  what: What,
  contents: Contents,
  work: (execution: Execution) => Promise<unknown>,
  id = newRunId(),
): Promise<RunResult> {
  const run = newRun(runner, what, id);
  let isRecorded = false;
  return executeAndKeep(runner, id, work, {
    begin() {
      isRecorded = true;
      return insertRun(runner.services, run);
    },
    end: (ended) => endRun(runner, run, ended, contents, isRecorded ? undefined : run),
  });
}
