// A worker thread that answers questions, and both ends of the talk with it.

import { parentPort, Worker } from "node:worker_threads";
import { CountersignError, type ErrorBody } from "../../platform/errors.ts";
import { workerIn } from "../../platform/package.ts";

type Reply<Answer> = { id: number; answer: Answer } | { id: number; error: ErrorBody };

export interface Thread<Question, Answer> {
  readonly ended: boolean;
  ask(question: Question): Promise<Answer>;
  /** With buffers, which a thread's own heap limit does not count. */
  memoryUsed(): Promise<number>;
  /** Open questions fail with the reason. */
  end(reason?: Error): void;
}

interface Settings {
  heapMb: number;
  idleSeconds: number;
  outOfMemory: () => Error;
}

export function startThread<Question, Answer>(
  folder: "formats" | "search",
  settings: Settings,
): Thread<Question, Answer> {
  const worker = new Worker(workerIn(`kinds/knowledge/${folder}`), {
    resourceLimits: { maxOldGenerationSizeMb: settings.heapMb },
  });
  const open = new Map<number, PromiseWithResolvers<Answer>>();
  const idle = setTimeout(() => (open.size === 0 ? end() : idle.refresh()), settings.idleSeconds * 1000).unref();
  let lastId = 0;
  let endedBy: Error | undefined;

  function end(reason: Error = new CountersignError("unavailable", "The work was interrupted. Try again.")) {
    endedBy ??= reason;
    clearTimeout(idle);
    for (const { reject } of open.values()) reject(endedBy);
    open.clear();
    void worker.terminate();
  }

  worker.on("message", (reply: Reply<Answer>) => {
    const asked = open.get(reply.id);
    open.delete(reply.id);
    if ("answer" in reply) asked?.resolve(reply.answer);
    else asked?.reject(new CountersignError(reply.error.code, reply.error.message, reply.error.data));
    if (open.size === 0) worker.unref();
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
      const asked = Promise.withResolvers<Answer>();
      open.set(++lastId, asked);
      worker.ref();
      worker.postMessage({ id: lastId, question });
      return asked.promise;
    },
    memoryUsed: () =>
      worker.getHeapStatistics().then(
        (heap) => heap.used_heap_size + heap.external_memory,
        () => 0,
      ),
    end,
  };
}

/** The thread's own end. An unforeseen error ends the thread, and so reaches whoever asked. */
export function answerWith<Question, Answer>(work: (question: Question) => Answer | Promise<Answer>): void {
  parentPort?.on("message", async ({ id, question }: { id: number; question: Question }) => {
    try {
      parentPort?.postMessage({ id, answer: await work(question) });
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      parentPort?.postMessage({ id, error: error.toJSON() });
    }
  });
}
