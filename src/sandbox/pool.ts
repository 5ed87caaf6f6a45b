// The pool of sandbox workers. Each run has a worker to itself, so a run that loops for ever or is terminated affects
// no other run. One caller can hold at most half of the workers, and one organization three quarters.

import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";
import { Worker } from "node:worker_threads";
import { workerPath } from "../platform/package.ts";
import { createKeyedSemaphore, createSemaphore } from "../platform/semaphore.ts";
import type { WorkerSettings } from "./protocol.ts";

/** One run's exclusive use of a worker. */
export interface Lease {
  worker: Worker;
  /** Returns the worker to the pool if it is `reusable`, and terminates it otherwise. */
  release(options: { reusable: boolean }): void;
}

/** The organization and the caller whose share of the workers a run uses. */
export interface RunOwner {
  orgId: string;
  callerKey: string;
}

export interface Pool {
  settings: WorkerSettings;
  lease(owner: RunOwner): Promise<Lease>;
  close(): Promise<void>;
}

const IDLE_MS = 30_000;

/**
 * While the server is busy, using more workers than this only makes each one's caches colder, so further runs queue. A
 * queued run gets an extra worker as soon as the server has spare time, as when runs wait on a slow system, or after
 * MAX_QUEUE_MS.
 */
const WARM_WORKERS = availableParallelism() * 2;
const MAX_QUEUE_MS = 200;
const LOAD_SAMPLE_MS = 10;
const BUSY_UTILIZATION = 0.5;

/**
 * Starts measuring load, and returns a function that says whether the server has had spare time since. It checks the
 * process's CPU time too, because the event loop is also idle while it waits for busy workers.
 */
function measureLoad(): () => boolean {
  const [loop, cpu] = [performance.eventLoopUtilization(), process.cpuUsage()];
  return () => {
    const { idle, active, utilization } = performance.eventLoopUtilization(loop);
    const { user, system } = process.cpuUsage(cpu);
    return utilization < BUSY_UTILIZATION && (user + system) / 1000 / (idle + active) < BUSY_UTILIZATION;
  };
}

export function createPool(settings: WorkerSettings): Pool {
  const { limits } = settings;
  const idle: { worker: Worker; since: number }[] = [];
  const queue: { since: number; take(worker: Worker): void }[] = [];
  const allSlots = createSemaphore(limits.runWorkers);
  const takeOrgSlot = createKeyedSemaphore(Math.ceil(limits.runWorkers * 0.75));
  const takeCallerSlot = createKeyedSemaphore(Math.ceil(limits.runWorkers / 2));
  let [leased, starting] = [0, 0];
  let loadTimer: NodeJS.Timeout | undefined;

  function spawn(): Worker {
    const worker = new Worker(workerPath("sandbox"), {
      workerData: settings,
      env: {},
      execArgv: ["--disable-warning=ExperimentalWarning"],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // A worker's first message says that it is ready.
    starting++;
    void Promise.race(["message", "exit"].map((event) => new Promise((resolve) => worker.once(event, resolve)))).then(
      () => starting--,
    );
    // The run that holds the worker learns of a crash from the "exit" event.
    worker.on("error", () => {});
    worker.on("exit", () => {
      const index = idle.findIndex((each) => each.worker === worker);
      if (index >= 0) idle.splice(index, 1);
    });
    return worker;
  }

  function serveQueue(hasSpareTime = false) {
    // Starting many workers at once would make each of them slow to start.
    const canAddWorker = () => idle.length > 0 || starting < availableParallelism();
    const mayStart = (since: number) =>
      leased < WARM_WORKERS || ((hasSpareTime || performance.now() - since >= MAX_QUEUE_MS) && canAddWorker());
    while (queue[0] && mayStart(queue[0].since)) {
      leased++;
      queue.shift()?.take(idle.pop()?.worker ?? spawn());
    }
    if (queue.length === 0 || loadTimer) return;
    const hadSpareTime = measureLoad();
    loadTimer = setTimeout(() => {
      loadTimer = undefined;
      serveQueue(hadSpareTime());
    }, LOAD_SAMPLE_MS);
  }

  const idleTimer = setInterval(() => {
    while (idle.length > 1 && performance.now() - (idle[0]?.since ?? 0) > IDLE_MS)
      void idle.shift()?.worker.terminate();
  }, IDLE_MS / 2).unref();

  return {
    settings,
    async lease({ orgId, callerKey }) {
      const releases = [await takeCallerSlot(`${orgId} ${callerKey}`), await takeOrgSlot(orgId), allSlots.release];
      await allSlots.acquire();
      const { promise, resolve: take } = Promise.withResolvers<Worker>();
      queue.push({ since: performance.now(), take });
      serveQueue();
      const worker = await promise;
      return {
        worker,
        release({ reusable }) {
          leased--;
          if (reusable) idle.push({ worker, since: performance.now() });
          else void worker.terminate();
          for (const releaseSlot of releases) releaseSlot();
          serveQueue();
        },
      };
    },
    async close() {
      clearInterval(idleTimer);
      await Promise.all(idle.splice(0).map(({ worker }) => worker.terminate()));
    },
  };
}
