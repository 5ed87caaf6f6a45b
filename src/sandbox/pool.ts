// A run has a worker to itself, so one that spins or has to be terminated takes no other run with it. One caller can
// hold only half of the workers, and one organization three quarters.
import { availableParallelism } from "node:os";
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

/** While the processors are what runs wait for, more workers than this only make each of them colder. */
const WARM_WORKERS = availableParallelism() * 2;
/** A run waits this long for one of those to come free, and only while they do keep coming free. */
const PATIENCE_MS = 40;
const STALL_MS = 5;

export function createPool(limits: Limits): Pool {
  const idle: { worker: Worker; since: number }[] = [];
  const waiting: { since: number; take(worker: Worker): void }[] = [];
  const all = createTurns(limits.runWorkers);
  const turnOfOrganization = createTurnsByKey(Math.ceil(limits.runWorkers * 0.75));
  const turnOfCaller = createTurnsByKey(Math.ceil(limits.runWorkers / 2));
  let [leased, lastFreed] = [0, 0];
  let looking: NodeJS.Timeout | undefined;

  function spawn(): Worker {
    const worker = new Worker(workerIn("sandbox"), {
      workerData: limits,
      env: {},
      execArgv: ["--disable-warning=ExperimentalWarning"],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Whoever holds it hears of its end by "exit".
    worker.on("error", () => {});
    worker.on("exit", () => {
      const index = idle.findIndex((rested) => rested.worker === worker);
      if (index >= 0) idle.splice(index, 1);
    });
    return worker;
  }

  function serve() {
    const now = performance.now();
    const isDue = (since: number) =>
      leased < WARM_WORKERS || now - since >= PATIENCE_MS || now - Math.max(since, lastFreed) >= STALL_MS;
    while (waiting[0] && isDue(waiting[0].since)) {
      leased++;
      waiting.shift()?.take(idle.pop()?.worker ?? spawn());
    }
    if (waiting.length === 0 || looking) return;
    looking = setTimeout(() => {
      looking = undefined;
      serve();
    }, STALL_MS);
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
          [leased, lastFreed] = [leased - 1, performance.now()];
          if (sound) idle.push({ worker, since: lastFreed });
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
