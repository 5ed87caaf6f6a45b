// A run has a worker to itself, so one that spins or has to be terminated takes no other run with it. One caller can
// hold only half of them.

import { Worker } from "node:worker_threads";
import type { Limits } from "../platform/limits.ts";
import { workerIn } from "../platform/package.ts";
import { createTurns, type Turns } from "../platform/turns.ts";

export interface Lease {
  worker: Worker;
  /** Without `sound`, the worker is terminated. */
  release(sound: boolean): void;
}

export interface Pool {
  lease(callerKey: string): Promise<Lease>;
  close(): Promise<void>;
}

const IDLE_MS = 30_000;

export function createPool(limits: Limits): Pool {
  const idle: { worker: Worker; timer: NodeJS.Timeout }[] = [];
  const all = createTurns(limits.runWorkers);
  const byCaller = new Map<string, Turns>();
  function spawn(): Worker {
    const worker = new Worker(workerIn("sandbox"), {
      workerData: limits,
      env: {},
      execArgv: ["--disable-warning=ExperimentalWarning"],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Whoever holds it hears of its end by "exit".
    worker.on("error", () => {}).on("exit", () => forget(worker));
    return worker;
  }

  function forget(worker: Worker) {
    const index = idle.findIndex((rested) => rested.worker === worker);
    if (index >= 0) clearTimeout(idle.splice(index, 1)[0]?.timer);
  }

  function rest(worker: Worker) {
    worker.postMessage({ type: "end" });
    const timer = setTimeout(() => {
      if (idle.length === 1) return;
      forget(worker);
      void worker.terminate();
    }, IDLE_MS);
    idle.push({ worker, timer });
  }

  return {
    async lease(callerKey) {
      const own = byCaller.get(callerKey) ?? createTurns(Math.ceil(limits.runWorkers / 2));
      byCaller.set(callerKey, own);
      await own.take();
      await all.take();
      const rested = idle.pop();
      clearTimeout(rested?.timer);
      const worker = rested?.worker ?? spawn();
      return {
        worker,
        release(sound) {
          if (sound) rest(worker);
          else void worker.terminate();
          all.give();
          own.give();
          if (own.isIdle()) byCaller.delete(callerKey);
        },
      };
    },
    async close() {
      await Promise.all(idle.map(({ worker }) => worker.terminate()));
    },
  };
}
