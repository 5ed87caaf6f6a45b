// Records the start and end of a run, and builds the result that its caller receives.

import { z } from "zod";
import { callerKeyOf } from "../identity/actors.ts";
import { preparedRequestSchema } from "../kinds/requests.ts";
import { appendEntries } from "../log/entries.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { CountersignError, ErrorBody } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import { errorSchema, pageWrites, receiptOf, receiptSchema } from "../writes/index.ts";
import { type Execution, type ExecutionResult, executeAndRecord, type Runner } from "./execution.ts";
import { saveCancelled, updateIfHeld } from "./lease.ts";
import { cancelledError } from "./models/supervise.ts";
import { usageSchema } from "./models/transcript.ts";
import { linkToPlan } from "./plan-link.ts";
import {
  finalStatus,
  type NewRun,
  type Run,
  type RunContents,
  type RunRef,
  runStatusSchema,
  type StatusChange,
  statusChange,
  storeRun,
} from "./record.ts";
import { joinProvenance, type Provenance } from "./results/provenance.ts";
import { runLogEntry } from "./run-log.ts";
import type { RunServices } from "./services.ts";
import { deleteJournals } from "./waiting/journal.ts";
import { suspendRun } from "./waiting/suspend.ts";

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
  planUrl: z.string().optional().describe("If several writes are pending, the page that approves them together"),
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

/** The fields that the schema lacks are for building a model's answer, and the HTTP API leaves them out. */
export type RunResult = Omit<z.infer<typeof runResultSchema>, "error"> & {
  error?: ErrorBody;
  provenance?: Provenance | undefined;
  /** The values that bindings have put into the stage's instructions. */
  stage?: { inserted?: unknown[] } | undefined;
};

type RunResource = Pick<Run, "kind" | "name" | "version">;

export const newRun = (
  { caller: { actor, purpose }, snapshot }: Runner,
  resource: RunResource,
  id: string,
): NewRun => ({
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
  return { ...run, resumes: 0 };
}

export function resultOf(
  runId: string,
  { output = null, error, suspension, writes, logs, provenance }: ExecutionResult,
): RunResult {
  const rest = { writes, ...linkToPlan(runId, writes), logs, provenance };
  if (suspension) return { runId, status: "waiting", waitingFor: { writes: suspension.writeIds }, output, ...rest };
  return { runId, status: finalStatus(error), output, ...(error && { error: error.toJSON() }), ...rest };
}

/** The log gets only the error's code, because code can put a system's data into the message. */
function endOf(
  runner: Runner,
  run: Omit<RunRef, "resumes">,
  ended: ExecutionResult,
  { resume: _, ...contents }: RunContents,
) {
  const provenance = joinProvenance(contents.provenance, ended.provenance);
  const result = resultOf(run.id, { ...ended, provenance });
  const { status, output, error } = result;
  const action = runner.caller.purpose === "test" ? "test" : "run";
  return {
    result,
    contents: { ...contents, output, error, provenance, logs: [...(contents.logs ?? []), ...ended.logs] },
    entry: runLogEntry(runner, run, action, status, { code: error?.code, ...contents.usage }),
  };
}

/** Stores the run's change of status, and deletes its journal. Returns false if this node no longer holds the run. */
export const releaseRun = ({ store }: RunServices, run: RunRef, change: StatusChange, entries: Entry[] = []) =>
  store.transaction(async (tx) => {
    if (!(await updateIfHeld(tx, run, change))) return false;
    if (run.resumes > 0) await deleteJournals(tx, [run.id]);
    if (entries.length > 0) await appendEntries(tx, entries);
    return true;
  });

/** Ends the work on a run that was cancelled meanwhile, or that another node has taken over. */
export async function loseRun(runner: Runner, run: RunRef, { writes, logs }: ExecutionResult, contents: RunContents) {
  const end = endOf(runner, run, { error: cancelledError(), writes, logs }, contents);
  if (await saveCancelled(runner.services, run, end.contents)) await runner.services.log(end.entry);
  return end.result;
}

/** Stores and logs that the run has ended, or that it waits for writes. `contents.logs` are from before this execution. */
export async function leaveRun(runner: Runner, run: RunRef, ended: ExecutionResult, earlier: RunContents) {
  const { services, principal } = runner;
  const others = ended.writes.flatMap((write) =>
    write.status !== "prepared" && write.runId !== run.id ? write.writeId : [],
  );
  const contents = others.length > 0 ? { ...earlier, otherWrites: others } : earlier;
  const { logs = [] } = contents;
  if (ended.suspension) {
    const resume = { ...contents.resume, principal, earlierLogs: logs.length, resumes: run.resumes };
    const provenance = joinProvenance(contents.provenance, ended.provenance);
    const waits = await suspendRun(runner, run, ended.suspension, {
      ...contents,
      provenance,
      resume,
      logs: [...logs, ...ended.logs],
    });
    return waits ? resultOf(run.id, { ...ended, provenance }) : loseRun(runner, run, ended, contents);
  }
  const end = endOf(runner, run, ended, contents);
  const change = statusChange(services, run.id, end.result.status, null, end.contents);
  return (await releaseRun(services, run, change, [end.entry])) ? end.result : loseRun(runner, run, ended, contents);
}

/** Carries out a run that ends in its request, unless it waits for writes. A short run's row is written only once, at its end. */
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
    async end(ended) {
      if (ended.suspension) return leaveRun(runner, { ...run, resumes: 0 }, ended, contents);
      const end = endOf(runner, run, ended, contents);
      await Promise.all([
        storeRun(runner.services, run, end.result.status, end.contents),
        runner.services.log(end.entry),
      ]);
      return end.result;
    },
  });
}

/** Logs that a script or agent was not allowed to start or go on, and throws the refusal. */
export async function refuseRun(
  runner: Runner,
  run: Pick<Run, "kind" | "name">,
  refusal: CountersignError,
): Promise<never> {
  const detail = { code: refusal.code, message: refusal.message };
  await runner.services.log({ ...runLogEntry(runner, { ...run, id: "" }, "run", "refused", detail), runId: null });
  throw refusal;
}

/** Reads the receipts of a run's writes from the store, oldest first. They include writes from earlier executions. */
export async function listRunReceipts({ services, snapshot }: Runner, runId: string) {
  const { items } = await pageWrites(services.store.db, snapshot, { limit: services.limits.waitingWrites, runId });
  return items.map((write) => receiptOf(write, snapshot, services)).reverse();
}
