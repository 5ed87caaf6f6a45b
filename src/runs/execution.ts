// One stretch of a run, from a request to its answer. However it ends, every call that it began has ended too, so its
// answer lists every write that it left waiting.

import type { Caller } from "../access/caller.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { PreparedWrite } from "../gate/types.ts";
import { callerKeyOf } from "../identity/actors.ts";
import type { Principal } from "../identity/principal.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import { CountersignError } from "../platform/errors.ts";
import { publicError } from "../platform/logger.ts";
import { createSemaphore, type Semaphore } from "../platform/semaphore.ts";
import { exceededError } from "../sandbox/failures.ts";
import { openSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import type { Receipt } from "../writes/receipt.ts";
import { runLog } from "./run-log.ts";
import type { RunServices } from "./services.ts";

/** Who runs something, and where. */
export interface Runner {
  services: RunServices;
  /** Absent when Countersign runs tests by itself. */
  principal: Principal | undefined;
  caller: Caller;
  /** As it was at the start: good for naming things, and never for allowing them. */
  snapshot: Snapshot;
}

export interface Execution extends Runner {
  runId: string;
  sandbox: Sandbox;
  /** Adds an entry to the log without waiting for its commit: see run-log.ts. */
  log: AppendEntry;
  /** Set while a script's stages are being done. */
  script?: Version<"script">;
  writes: (Receipt | PreparedWrite)[];
  /** The operation of the first write that was refused at its call. */
  refusedWrite?: string;
  /** Runs `work` in its turn, unless the run has failed by then. Writes take theirs one by one, so that they keep their order. */
  inTurn<Result>(queue: "read" | "write" | number, work: () => Promise<Result>): Promise<Result>;
  /** Ends the run with an error that its code cannot catch. */
  stop(error: CountersignError): void;
}

export type Ended<Output = unknown> = { writes: Execution["writes"]; logs: string[] } & (
  | { output: Output; error?: undefined }
  | { output?: undefined; error: CountersignError }
);

const PARALLEL_READS = 16;
/** At each depth. With turns of their own, those that are called cannot be starved by those that wait for them. */
const PARALLEL_FUNCTIONS = 8;

/** How a run is kept, where its record is made only if it lasts. */
interface Keeping<Output, Result> {
  /** Called once, if the run outlasts a moment or makes a write. */
  begin(): Promise<unknown>;
  end(ended: Ended<Output>): Promise<Result>;
}

type Work<Output> = (execution: Execution) => Promise<Output>;

/** For a run that has its record already. */
export const execute = <Output>(runner: Runner, runId: string, work: Work<Output>): Promise<Ended<Output>> =>
  executeAndKeep(runner, runId, work, { begin: async () => {}, end: async (ended) => ended });

export async function executeAndKeep<Output, Result>(
  runner: Runner,
  runId: string,
  work: Work<Output>,
  keeping: Keeping<Output, Result>,
): Promise<Result> {
  const { limits, workers } = runner.services;
  const sandbox = openSandbox(workers, limits, {
    orgId: runner.snapshot.orgId,
    callerKey: callerKeyOf(runner.caller.actor),
  });
  const queues = new Map<string | number, Semaphore>();
  const underWay = new Set<Promise<unknown>>();
  let stopped: CountersignError | undefined;
  let failed: CountersignError | undefined;

  const log = runLog(runner.services, keeping.begin, (error) => execution.stop(publicError(error)));

  const execution: Execution = {
    ...runner,
    log: log.add,
    runId,
    sandbox,
    writes: [],
    inTurn(queue, next) {
      const turns =
        queues.get(queue) ??
        createSemaphore(queue === "write" ? 1 : queue === "read" ? PARALLEL_READS : PARALLEL_FUNCTIONS);
      queues.set(queue, turns);
      const result = turns.run(async () => {
        if (queue === "write") await log.flush();
        return stopped || failed ? Promise.reject(stopped ?? failed) : next();
      });
      const done = () => underWay.delete(result);
      underWay.add(result);
      result.then(done, done);
      return result;
    },
    stop(error) {
      stopped ??= error;
      sandbox.stop(error);
    },
  };

  const timer = setTimeout(() => execution.stop(exceededError("time", limits)), limits.runSeconds * 1000);
  const result = await work(execution).then(
    (output) => ({ output }),
    (thrown) => {
      failed = publicError(thrown);
      return { error: failed };
    },
  );
  while (underWay.size > 0) await Promise.allSettled(underWay);
  clearTimeout(timer);
  sandbox.close();
  const writes = [
    ...new Map(execution.writes.map((write) => ["writeId" in write ? write.writeId : write, write])).values(),
  ];
  return log.end(() => keeping.end({ ...(stopped ? { error: stopped } : result), writes, logs: sandbox.logs }));
}

export function requireSmall(value: unknown, what: string, { limits }: RunServices): void {
  if (Buffer.byteLength(JSON.stringify(value) ?? "") > limits.runOutputMb * 1024 * 1024)
    throw new CountersignError(
      "limit_exceeded",
      `${what} is more than ${limits.runOutputMb} MB. Keep only the fields that you need.`,
    );
}
