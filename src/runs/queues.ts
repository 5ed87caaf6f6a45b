// Limits how many calls of one execution are made at once.
import { createSemaphore, type Semaphore } from "../platform/semaphore.ts";
import type { Site } from "../sandbox/sandbox.ts";

/**
 * Writes run one at a time, so that they keep their order. So do looks at a receipt, so that the writes which follow a wait
 * keep that order too, and calls of `files`, so that only one file is open at a time. A number names the queue for function calls at that depth.
 */
export type Queue = "read" | "write" | "receipt" | "file" | number;

const PARALLEL_READS = 16;
/**
 * The limit at each call depth. Each depth has its own queue, so functions that wait for an inner call cannot starve
 * that call.
 */
const PARALLEL_FUNCTIONS = 8;

const sizeOf = (queue: Queue) =>
  typeof queue === "number" ? PARALLEL_FUNCTIONS : queue === "read" ? PARALLEL_READS : 1;

export function createQueues() {
  const semaphores = new Map<Queue, Semaphore>();
  /** The semaphore of which each site holds a permit. */
  const permits = new Map<Site, Semaphore>();
  const inFlight = new Set<Promise<unknown>>();

  function release(site: Site) {
    permits.get(site)?.release();
    permits.delete(site);
  }

  return {
    run<Result>(queue: Queue, site: Site, work: () => Promise<Result>): Promise<Result> {
      const semaphore = semaphores.get(queue) ?? createSemaphore(sizeOf(queue));
      semaphores.set(queue, semaphore);
      const result = semaphore.acquire().then(() => {
        permits.set(site, semaphore);
        return work();
      });
      function done() {
        release(site);
        inFlight.delete(result);
      }
      inFlight.add(result);
      result.then(done, done);
      return result;
    },
    /** Gives up the places of the functions that led to a wait, so that those behind them make their writes in the same round. */
    makeRoomAround(site: Site) {
      for (let outer = site.parent; outer; outer = outer.parent) release(outer);
    },
    async emptied() {
      while (inFlight.size > 0) await Promise.allSettled(inFlight);
    },
  };
}
