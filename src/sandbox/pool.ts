// A run has a worker to itself, so one that spins or has to be terminated takes no other run with it. One caller can
// hold only half of the workers, and one organization three quarters.
import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";
import { Worker } from "node:worker_threads";
import type { Limits } from "../platform/limits.ts";
import { workerIn } from "../platform/package.ts";
import { createTurns, createTurnsByKey } from "../platform/turns.ts";

export interface Lease {
  worker: Worker;
  /** Without `sound`, the worker is terminated. */
  release(sound: boolean): void;
}

export interface Lessee {
  orgId: string;
  callerKey: string;
}

export interface Pool {
  lease(lessee: Lessee): Promise<Lease>;
  close(): Promise<void>;
}

const IDLE_MS = 30_000;

/**
 * While the server is busy, more workers than this only make each of them colder, so further runs wait for one. They get
 * their own as soon as it has time to spare, as when runs wait on a slow system, or after PATIENCE_MS.
 */
const WARM_WORKERS = availableParallelism() * 2;
const PATIENCE_MS = 200;
const LOOK_MS = 10;
const BUSY = 0.5;

/** Tells later whether the server had time to spare. Its own thread is also idle while it waits for busy workers. */
function watchLoad(): () => boolean {
  const [loop, cpu] = [performance.eventLoopUtilization(), process.cpuUsage()];
  return () => {
    const { idle, active, utilization } = performance.eventLoopUtilization(loop);
    const { user, system } = process.cpuUsage(cpu);
    return utilization < BUSY && (user + system) / 1000 / (idle + active) < BUSY;
  };
}

export function createPool(limits: Limits): Pool {
  const idle: { worker: Worker; since: number }[] = [];
  const waiting: { since: number; take(worker: Worker): void }[] = [];
  const all = createTurns(limits.runWorkers);
  const turnOfOrganization = createTurnsByKey(Math.ceil(limits.runWorkers * 0.75));
  const turnOfCaller = createTurnsByKey(Math.ceil(limits.runWorkers / 2));
  let [leased, starting] = [0, 0];
  let looking: NodeJS.Timeout | undefined;

  function spawn(): Worker {
    const worker = new Worker(workerIn("sandbox"), {
      workerData: limits,
      env: {},
      execArgv: ["--disable-warning=ExperimentalWarning"],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Its first message says that it is ready.
    starting++;
    void Promise.race(["message", "exit"].map((event) => new Promise((heard) => worker.once(event, heard)))).then(
      () => starting--,
    );
    // Whoever holds it hears of its end by "exit".
    worker.on("error", () => {});
    worker.on("exit", () => {
      const index = idle.findIndex((rested) => rested.worker === worker);
      if (index >= 0) idle.splice(index, 1);
    });
    return worker;
  }

  function serve(hasTime = false) {
    // Starting many workers at once would make each of them slow to start.
    const isDue = (since: number) =>
      leased < WARM_WORKERS ||
      ((hasTime || performance.now() - since >= PATIENCE_MS) && (idle.length > 0 || starting < availableParallelism()));
    while (waiting[0] && isDue(waiting[0].since)) {
      leased++;
      waiting.shift()?.take(idle.pop()?.worker ?? spawn());
    }
    if (waiting.length === 0 || looking) return;
    const hadTime = watchLoad();
    looking = setTimeout(() => {
      looking = undefined;
      serve(hadTime());
    }, LOOK_MS);
  }

  const retiring = setInterval(() => {
    while (idle.length > 1 && performance.now() - (idle[0]?.since ?? 0) > IDLE_MS)
      void idle.shift()?.worker.terminate();
  }, IDLE_MS / 2).unref();

  return {
    async lease({ orgId, callerKey }) {
      const turns = [await turnOfCaller(`${orgId} ${callerKey}`), await turnOfOrganization(orgId), all.give];
      await all.take();
      const { promise, resolve: take } = Promise.withResolvers<Worker>();
      waiting.push({ since: performance.now(), take });
      serve();
      const worker = await promise;
      return {
        worker,
        release(sound) {
          leased--;
          if (sound) idle.push({ worker, since: performance.now() });
          else void worker.terminate();
          for (const giveBack of turns) giveBack();
          serve();
        },
      };
    },
    async close() {
      clearInterval(retiring);
      await Promise.all(idle.splice(0).map(({ worker }) => worker.terminate()));
    },
  };
}
