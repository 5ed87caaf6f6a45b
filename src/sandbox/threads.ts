// The server's side of one worker thread. QuickJS cannot interrupt a slow built-in, so the server watches each step from
// outside. When a step runs long, the other runs that have work to do leave the thread. When it passes the CPU limit, the
// thread is terminated, and the runs that were waiting on it are replayed on another.

import { Worker } from "node:worker_threads";
import { workerPath } from "../platform/package.ts";
import { cpuMsOf, type FromWorker, PROGRESS, type Prompt, type ToWorker, type WorkerSettings } from "./protocol.ts";

/** The organization and the caller whose share of the sandbox a run uses. */
export interface RunOwner {
  orgId: string;
  /** Tells the caller from every other, in any organization. */
  key: string;
}

/** A run, as its thread sees it. */
export interface Tenant {
  owner: RunOwner;
  receive(message: FromWorker): void;
  /** Whether the run has waited behind another's long step for longer than its own replay would take. */
  isWorthMoving(): boolean;
  /** The run has lost its seat, and must find another when it has work to do. */
  unseat(): void;
  /** The run's own step has ended the thread, or the thread could not start. */
  fail(cause: "cpu" | "memory" | "start"): void;
}

export interface ThreadEvents {
  /** The owner's step has run long, or has cost the thread its life. */
  onTrouble(thread: Thread, owner: RunOwner, trouble: "stalled" | "ended"): void;
  /** The thread has finished all its steps, or has ended. */
  onFree(thread: Thread): void;
}

/**
 * A run that leaves empties its seat. V8 links a Map's old tables to its new ones, so an entry that was only deleted would
 * keep the whole run in memory until the next full garbage collection.
 */
interface Seat {
  tenant: Tenant | undefined;
  steps: number;
}

/** A step that has computed for this long is stalling its thread. */
const STALL_MS = 25;

export type Thread = ReturnType<typeof startThread>;

export function startThread(settings: WorkerSettings, events: ThreadEvents) {
  const progress = new Float64Array(new SharedArrayBuffer(Object.keys(PROGRESS).length * 8));
  const worker = new Worker(workerPath("sandbox"), {
    workerData: { ...settings, progress },
    env: {},
    execArgv: ["--disable-warning=ExperimentalWarning"],
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  const seats = new Map<number, Seat>();
  let outbox: ToWorker[] = [];
  let [lastSeat, seenStep, stalledStep] = [0, 0, -1];
  let [hasWorked, isMeasuring, isFlushDue] = [false, false, false];

  const read = (index: number) => progress[index] ?? 0;
  const tenants = () => [...seats.values()].flatMap(({ tenant }) => tenant ?? []);
  const computingFor = () => (read(PROGRESS.step) ? seats.get(read(PROGRESS.seat))?.tenant : undefined);

  function flush() {
    if (outbox.length > 0) worker.postMessage(outbox);
    [outbox, isFlushDue] = [[], false];
  }

  function end() {
    if (thread.hasEnded) return;
    thread.hasEnded = true;
    void worker.terminate();
    thread.unseatAll();
    events.onFree(thread);
  }

  function onStall(step: number, isPastDeadline: boolean) {
    const culprit = computingFor();
    stalledStep = step;
    if (!culprit) return end();
    events.onTrouble(thread, culprit.owner, isPastDeadline ? "ended" : "stalled");
    if (isPastDeadline) {
      culprit.fail("cpu");
      return end();
    }
    for (const tenant of tenants()) if (tenant !== culprit && tenant.isWorthMoving()) tenant.unseat();
  }

  function receive(message: FromWorker) {
    const seat = seats.get(message.seat);
    if (!seat?.tenant) return;
    const { tenant } = seat;
    if (message.type === "exceeded") events.onTrouble(thread, tenant.owner, "ended");
    if (message.type === "stepped") {
      [seat.steps, thread.steps, hasWorked] = [seat.steps - 1, thread.steps - 1, true];
      thread.stepMs += (message.cpuMs - thread.stepMs) / 32;
    }
    tenant.receive(message);
  }

  worker.on("message", (messages: FromWorker[]) => {
    for (const message of messages) receive(message);
    if (thread.steps === 0) events.onFree(thread);
  });
  // The "exit" event follows every error.
  worker.on("error", () => {});
  worker.on("exit", () => {
    if (thread.hasEnded) return;
    if (read(PROGRESS.step)) computingFor()?.fail("memory");
    else if (!hasWorked) for (const tenant of tenants()) tenant.fail("start");
    end();
  });

  const thread = {
    /** How many steps have been sent and not finished, and the recent average of a step's CPU time. */
    steps: 0,
    stepMs: 0,
    hasEnded: false,
    /** When the last run left, if none is here. */
    emptySince: Date.now() as number | undefined,
    isStalled: () => read(PROGRESS.step) === stalledStep,
    /** Whether there is anything for `watch` to do. */
    isActive: () => thread.steps > 0 || outbox.length > 0 || read(PROGRESS.step) > 0,
    end,
    unseatAll() {
      for (const tenant of tenants()) tenant.unseat();
    },

    /** Gives a run a seat, and returns the functions through which it sends an input, and leaves. */
    open(tenant: Tenant, { journal, cpuMs }: Pick<Extract<ToWorker, { type: "open" }>, "journal" | "cpuMs">) {
      const seat = ++lastSeat;
      const entry: Seat = { tenant, steps: 0 };
      seats.set(seat, entry);
      thread.emptySince = undefined;
      outbox.push({ type: "open", seat, ownerKey: tenant.owner.key, journal, cpuMs });
      return {
        send(input: Prompt) {
          outbox.push({ type: "input", seat, input });
          entry.steps++;
          // A busy thread gets the inputs of one turn of the event loop in one message.
          if (thread.steps++ === 0) flush();
          else if (!isFlushDue) isFlushDue = Boolean(setImmediate(flush));
        },
        leave() {
          seats.delete(seat);
          entry.tenant = undefined;
          thread.steps -= entry.steps;
          if (seats.size === 0) thread.emptySince = Date.now();
          // If the thread has no step of this run to skip, the next message can carry the news.
          outbox.push({ type: "close", seat });
          if (entry.steps > 0) flush();
        },
      };
    },

    /** Call this every few milliseconds while the thread is active. */
    async watch() {
      flush();
      const [step, before] = [read(PROGRESS.step), seenStep];
      seenStep = step;
      if (step === 0 || step !== before || isMeasuring) return;
      // CPU time decides, so that a busy computer does not make an honest step look long.
      isMeasuring = true;
      const cpuMs = await worker.cpuUsage().then(cpuMsOf, () => 0);
      isMeasuring = false;
      const [spentMs, isPastDeadline] = [cpuMs - read(PROGRESS.startedAt), cpuMs > read(PROGRESS.deadline)];
      if (!thread.hasEnded && read(PROGRESS.step) === step && spentMs > STALL_MS) onStall(step, isPastDeadline);
    },
  };
  return thread;
}
