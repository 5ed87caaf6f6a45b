// Request and response messaging with a worker thread: `startThread` is the caller's side, `serveRequests` the
// worker's.

import { parentPort, Worker } from "node:worker_threads";
import { CountersignError, type ErrorBody } from "../../platform/errors.ts";
import { workerPath } from "../../platform/package.ts";

type Reply<Answer> = { id: number; answer: Answer } | { id: number; error: ErrorBody };

export interface Thread<Question, Answer> {
  readonly ended: boolean;
  ask(question: Question): Promise<Answer>;
  /** Returns the bytes in use, including buffers, which the thread's own heap limit does not count. */
  memoryUsed(): Promise<number>;
  /** Stops the thread. Pending requests fail with `reason`. */
  end(reason?: Error): void;
}

interface Settings {
  heapMb: number;
  idleSeconds: number;
  outOfMemory: () => Error;
}

/** Starts the worker in the given folder. The thread stops by itself after `idleSeconds` without a request. */
export function startThread<Question, Answer>(
  folder: "formats" | "search",
  settings: Settings,
): Thread<Question, Answer> {
  const worker = new Worker(workerPath(`kinds/knowledge/${folder}`), {
    resourceLimits: { maxOldGenerationSizeMb: settings.heapMb },
  });
  const pending = new Map<number, PromiseWithResolvers<Answer>>();
  const idle = setTimeout(() => (pending.size === 0 ? end() : idle.refresh()), settings.idleSeconds * 1000).unref();
  let lastId = 0;
  let endedBy: Error | undefined;

  function end(reason: Error = new CountersignError("unavailable", "The work was interrupted. Try again.")) {
    endedBy ??= reason;
    clearTimeout(idle);
    for (const { reject } of pending.values()) reject(endedBy);
    pending.clear();
    void worker.terminate();
  }

  worker.on("message", (reply: Reply<Answer>) => {
    const request = pending.get(reply.id);
    pending.delete(reply.id);
    if ("answer" in reply) request?.resolve(reply.answer);
    else request?.reject(new CountersignError(reply.error.code, reply.error.message, reply.error.data));
    if (pending.size === 0) worker.unref();
    idle.refresh();
  });
  worker.on("error", (error: NodeJS.ErrnoException) =>
    end(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? settings.outOfMemory() : error),
  );
  worker.on("exit", () => end());

  return {
    get ended() {
      return endedBy !== undefined;
    },
    ask(question) {
      if (endedBy) return Promise.reject(endedBy);
      const request = Promise.withResolvers<Answer>();
      pending.set(++lastId, request);
      worker.ref();
      worker.postMessage({ id: lastId, question });
      return request.promise;
    },
    memoryUsed: () =>
      worker.getHeapStatistics().then(
        (heap) => heap.used_heap_size + heap.external_memory,
        () => 0,
      ),
    end,
  };
}

/**
 * Handles requests inside the worker. An unexpected error ends the thread, which fails the pending requests with it.
 */
export function serveRequests<Question, Answer>(work: (question: Question) => Answer | Promise<Answer>): void {
  parentPort?.on("message", async ({ id, question }: { id: number; question: Question }) => {
    try {
      parentPort?.postMessage({ id, answer: await work(question) });
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      parentPort?.postMessage({ id, error: error.toJSON() });
    }
  });
}
