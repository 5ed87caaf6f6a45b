// An execution is the part of a run that happens without a pause: a whole function, or a script's stages up to the next
// model's stage. However an execution ends, it first waits for every call that it started, so its result lists all its
// writes.

import type { Caller } from "../access/index.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { PreparedWrite } from "../gate/index.ts";
import { callerKeyOf } from "../identity/actors.ts";
import type { Principal } from "../identity/principal.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import { CountersignError } from "../platform/errors.ts";
import { publicError } from "../platform/logger.ts";
import { createSemaphore, type Semaphore } from "../platform/semaphore.ts";
import { timeError } from "../sandbox/failures.ts";
import { openSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import type { Receipt } from "../writes/index.ts";
import { createRunLog } from "./run-log.ts";
import type { RunServices } from "./services.ts";

/** Who is running something, in which organization, and with which services. */
export interface Runner {
  services: RunServices;
  /** Undefined for hosted agents, and for tests that Countersign runs by itself. */
  principal: Principal | undefined;
  caller: Caller;
  /** The configuration when the execution began. Use it to look up names, never to authorize a call. */
  snapshot: Snapshot;
}

export interface Execution extends Runner {
  runId: string;
  sandbox: Sandbox;
  /** Adds an entry to the log without waiting for its commit: see run-log.ts. */
  log: AppendEntry;
  /** Set while a script's stages are running. */
  script?: Version<"script">;
  writes: (Receipt | PreparedWrite)[];
  /** The reference of the first write that the gate refused in this execution. */
  refusedWrite?: string;
  /**
   * Queues `work`, and skips it if the execution has failed or been stopped by then. Writes run one at a time, so that
   * they keep their order. A number names the queue for function calls at that depth.
   */
  enqueue<Result>(queue: "read" | "write" | number, work: () => Promise<Result>): Promise<Result>;
  /** Ends the run with an error that its code cannot catch. */
  stop(error: CountersignError): void;
}

export type ExecutionResult<Output = unknown> = { writes: Execution["writes"]; logs: string[] } & (
  | { output: Output; error?: undefined }
  | { output?: undefined; error: CountersignError }
);

const PARALLEL_READS = 16;
/**
 * The limit at each call depth. Each depth has its own queue, so functions that wait for an inner call cannot starve
 * that call.
 */
const PARALLEL_FUNCTIONS = 8;

/** Stores a run's row. A short run without writes skips `begin`, which saves one database write. */
interface RunRecorder<Output, Result> {
  /** Called at most once: when the run makes a write, or lasts until its log is first flushed. */
  begin(): Promise<unknown>;
  end(ended: ExecutionResult<Output>): Promise<Result>;
}

type Work<Output> = (execution: Execution) => Promise<Output>;

/** Runs `work` as one execution of a run whose row already exists. */
export const execute = <Output>(runner: Runner, runId: string, work: Work<Output>): Promise<ExecutionResult<Output>> =>
  executeAndRecord(runner, runId, work, { begin: async () => {}, end: async (ended) => ended });

/** Runs `work` with a new sandbox, within the run's time limit, and passes the outcome to `recorder`. */
export async function executeAndRecord<Output, Result>(
  runner: Runner,
  runId: string,
  work: Work<Output>,
  recorder: RunRecorder<Output, Result>,
): Promise<Result> {
  const { limits, workers } = runner.services;
  const sandbox = openSandbox(workers, runner.snapshot.orgId, callerKeyOf(runner.caller.actor));
  const queues = new Map<string | number, Semaphore>();
  const inFlight = new Set<Promise<unknown>>();
  let stopError: CountersignError | undefined;
  let workError: CountersignError | undefined;

  const log = createRunLog(runner.services.log, recorder.begin, (error) => execution.stop(publicError(error)));

  const execution: Execution = {
    ...runner,
    log: log.add,
    runId,
    sandbox,
    writes: [],
    enqueue(queue, next) {
      const concurrency = queue === "write" ? 1 : queue === "read" ? PARALLEL_READS : PARALLEL_FUNCTIONS;
      const semaphore = queues.get(queue) ?? createSemaphore(concurrency);
      queues.set(queue, semaphore);
      const result = semaphore.run(async () => {
        if (queue === "write") await log.flush();
        return stopError || workError ? Promise.reject(stopError ?? workError) : next();
      });
      const done = () => inFlight.delete(result);
      inFlight.add(result);
      result.then(done, done);
      return result;
    },
    stop(error) {
      stopError ??= error;
      sandbox.stop(error);
    },
  };

  const timer = setTimeout(() => execution.stop(timeError(limits, sandbox.queuedMs())), limits.runSeconds * 1000);
  const result = await work(execution).then(
    (output) => ({ output }),
    (thrown) => {
      workError = publicError(thrown);
      return { error: workError };
    },
  );
  while (inFlight.size > 0) await Promise.allSettled(inFlight);
  clearTimeout(timer);
  sandbox.close();
  const writes = [
    ...new Map(execution.writes.map((write) => ["writeId" in write ? write.writeId : write, write])).values(),
  ];
  return log.end(() => recorder.end({ ...(stopError ? { error: stopError } : result), writes, logs: sandbox.logs }));
}

/** Throws `limit_exceeded` if the value's JSON is over the limit on a run's output. `label` names it in the message. */
export function requireSmallOutput(value: unknown, label: string, { limits }: Pick<RunServices, "limits">): void {
  if (Buffer.byteLength(JSON.stringify(value) ?? "") > limits.runOutputMb * 1024 * 1024)
    throw new CountersignError(
      "limit_exceeded",
      `${label} is more than ${limits.runOutputMb} MB. Keep only the fields that you need.`,
    );
}
