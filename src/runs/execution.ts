// An execution is the part of a run that shares one sandbox: a whole function, or a script's stages up to the next
// model's stage. However an execution ends, it first waits for every call that it started, so its result lists all its
// writes. One that can only wait for writes is suspended, and is later started again with what it had saved.

import type { Caller } from "../access/index.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { PreparedWrite } from "../gate/index.ts";
import { callerKeyOf } from "../identity/actors.ts";
import type { Principal } from "../identity/principal.ts";
import type { KeptFile } from "../kinds/target.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import { CountersignError } from "../platform/errors.ts";
import { publicError } from "../platform/logger.ts";
import { exceededError, timeError } from "../sandbox/failures.ts";
import { openSandbox, type Sandbox, type Site } from "../sandbox/sandbox.ts";
import type { Receipt } from "../writes/index.ts";
import { createQueues, type Queue } from "./queues.ts";
import type { Provenance } from "./results/provenance.ts";
import { createRunLog } from "./run-log.ts";
import type { RunServices } from "./services.ts";
import { createHistory, type History, type JournalPart } from "./waiting/history.ts";
import { createParking } from "./waiting/parking.ts";

/** Who is running something, in which organization, and with which services. */
export interface Runner {
  services: RunServices;
  /** Undefined for hosted agents, and for tests that Countersign runs by itself. */
  principal: Principal | undefined;
  caller: Caller;
  /** The configuration when the execution began. Use it to look up names, never to authorize a call. */
  snapshot: Snapshot;
  /** Why no policy may approve the run's writes, if that is so from the start. */
  whyNoPolicy?: string | undefined;
}

export interface Execution extends Runner {
  runId: string;
  sandbox: Sandbox;
  /** Adds an entry to the log without waiting for its commit: see run-log.ts. */
  log: AppendEntry;
  /** Set while a script's stages are running. */
  script?: Version<"script">;
  /** Set for a single call whose answer has a download's handle beside its output. */
  onFile?(file: KeptFile): void;
  writes: (Receipt | PreparedWrite)[];
  history: History;
  /** Whether the execution was suspended before. It may then reach a write that it has held already. */
  isResumed: boolean;
  /** Queues `work`, and skips it if the execution has failed or been stopped by then. */
  enqueue<Result>(queue: Queue, site: Site, work: () => Promise<Result>): Promise<Result>;
  /** Waits until one of these writes has ended. It never resolves: the execution is suspended, and resumed later. */
  waitFor(writeIds: string[], site: Site): Promise<never>;
  /** Ends the run with an error that its code cannot catch. */
  stop(error: CountersignError): void;
}

export interface Suspension {
  writeIds: string[];
  /** What the execution has added to its journal since that was last stored. */
  part: JournalPart;
}

export type ExecutionResult<Output = unknown> = {
  writes: Execution["writes"];
  logs: string[];
  provenance?: Provenance | undefined;
} & (
  | { output: Output; error?: undefined; suspension?: undefined }
  | { output?: undefined; error: CountersignError; suspension?: undefined }
  | { output?: undefined; error?: undefined; suspension: Suspension }
);

/** What a suspended execution needs to go on. */
export interface Resumption {
  parts: JournalPart[];
  /** The current receipts of the writes that its calls have returned. */
  writes: Receipt[];
  /** Stores more of the journal, or deletes it if given nothing. Throws if this node no longer holds the run. */
  store(part: JournalPart | undefined): Promise<void>;
}

export interface ExecutionOptions {
  resumption?: Resumption | undefined;
  /** Stops the execution, with the signal's reason as its error. */
  signal?: AbortSignal | undefined;
}

/**
 * Thrown to leave a run without ending it. If a resumed execution cannot go on here for now, its lease runs out, and it is
 * then resumed again.
 */
export class Interrupted extends Error {}

/** Whether Countersign itself failed, as when its store is away or its disk is full. A later try may then work. */
export const isOwnFault = (error: CountersignError | undefined): boolean =>
  error?.code === "unavailable" || error?.code === "internal";

/** Stores a run's row. A short run without writes skips `begin`, which saves one database write. */
interface RunRecorder<Output, Result> {
  /** Called at most once: when the run makes a write, is suspended, or lasts until its log is first flushed. */
  begin(): Promise<unknown>;
  end(ended: ExecutionResult<Output>): Promise<Result>;
}

/** Work that is resumed is called again from its start, and must ask the sandbox for the same programs. */
export type Work<Output = unknown> = (execution: Execution) => Promise<Output>;

/** Runs `work` as one execution of a run whose row already exists. */
export const execute = <Output>(runner: Runner, runId: string, work: Work<Output>, options?: ExecutionOptions) =>
  executeAndRecord(runner, runId, work, { begin: async () => {}, end: async (ended) => ended }, options);

/** Runs `work` with a new sandbox, within the run's time limit, and passes the outcome to `recorder`. */
export async function executeAndRecord<Output, Result>(
  runner: Runner,
  runId: string,
  work: Work<Output>,
  recorder: RunRecorder<Output, Result>,
  { resumption, signal }: ExecutionOptions = {},
): Promise<Result> {
  signal?.throwIfAborted();
  const { limits, workers } = runner.services;
  const sandbox = openSandbox(workers, runner.snapshot.orgId, callerKeyOf(runner.caller.actor), {
    saved: resumption?.parts.map((part) => part.sandbox),
    onIdle: () => parking.onIdle(),
  });
  const parking = createParking(sandbox);
  const queues = createQueues();
  const history = createHistory(sandbox, resumption?.parts);
  const log = createRunLog(runner.services.log, recorder.begin, (error) => execution.stop(publicError(error)));
  let stopError: CountersignError | undefined;
  let workError: CountersignError | undefined;

  async function runQueued<Value>(queue: Queue, next: () => Promise<Value>): Promise<Value> {
    if (queue === "write") await log.flush();
    // The journal leads up to a write before the write is held, so a replay after a crash asks for the very same write.
    if (queue === "write" && !stopError && !workError) await resumption?.store(history.save()).catch(stopAndThrow);
    if (stopError || workError) throw stopError ?? workError;
    return next();
  }

  function stopAndThrow(error: unknown): never {
    execution.stop(publicError(error));
    throw error;
  }

  const execution: Execution = {
    ...runner,
    log: log.add,
    runId,
    sandbox,
    history,
    isResumed: resumption !== undefined,
    writes: [...(resumption?.writes ?? [])],
    enqueue(queue, site, next) {
      const result = queues.run(queue, site, () => runQueued(queue, next));
      // Nobody could start a resumed run again, so it must not take a fault of Countersign's own for its call's answer.
      return resumption
        ? result.catch((error) => (error instanceof CountersignError ? Promise.reject(error) : stopAndThrow(error)))
        : result;
    },
    waitFor(writeIds, site) {
      if (stopError) return Promise.reject(stopError);
      queues.makeRoomAround(site);
      return parking.waitFor(writeIds, site);
    },
    stop(error) {
      stopError ??= error;
      sandbox.stop(error);
    },
  };

  function suspend(writeIds: string[]) {
    const part = history.save();
    return part ? { suspension: { writeIds, part } } : { error: exceededError("journal", limits) };
  }

  const stopOnSignal = () => execution.stop(signal?.reason);
  signal?.addEventListener("abort", stopOnSignal);
  const timer = setTimeout(() => execution.stop(timeError(limits, sandbox.queuedMs())), limits.runSeconds * 1000);
  const finished = work(execution).then(
    (output) => ({ output }),
    (thrown) => {
      workError = publicError(thrown);
      return { error: workError };
    },
  );
  const result = await Promise.race([finished, parking.suspended.then(suspend)]);
  if ("error" in result && result.error && !workError) execution.stop(result.error);
  // All that a suspended execution still has in flight are functions that wait, and those end after it is resumed.
  if (!("suspension" in result)) await queues.emptied();
  clearTimeout(timer);
  signal?.removeEventListener("abort", stopOnSignal);
  sandbox.close();
  if ("suspension" in result) await log.flush();
  if (resumption && isOwnFault(stopError ?? workError)) return log.end(() => Promise.reject(new Interrupted()));
  const writes = [
    ...new Map(execution.writes.map((write) => ["writeId" in write ? write.writeId : write, write])).values(),
  ];
  const left = { writes, logs: sandbox.logs, provenance: history.provenance() };
  return log.end(() => recorder.end({ ...(stopError ? { error: stopError } : result), ...left }));
}

/** Throws `limit_exceeded` if the value's JSON is over the limit on a run's output. `label` names it in the message. */
export function requireSmallOutput(value: unknown, label: string, { limits }: Pick<RunServices, "limits">): void {
  if (Buffer.byteLength(JSON.stringify(value) ?? "") > limits.runOutputMb * 1024 * 1024)
    throw new CountersignError(
      "limit_exceeded",
      `${label} is more than ${limits.runOutputMb} MB. Keep only the fields that you need.`,
    );
}
