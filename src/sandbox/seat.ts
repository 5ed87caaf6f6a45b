// Carries one run's inputs to a thread, and keeps its journal. The journal lets the run leave a thread at any moment
// and go on elsewhere. An input enters the journal together with its step's effects, so each effect happens exactly once,
// however often its step had to be started.

import { CountersignError } from "../platform/errors.ts";
import { megabytes } from "../platform/limits.ts";
import { divergedError, exceededError, threadLostError } from "./failures.ts";
import { budgetFor, memoryLimitMb, type RunBudget } from "./memory.ts";
import type { Applicant, Pool } from "./pool.ts";
import {
  type Effect,
  type FromWorker,
  type Input,
  type Journal,
  type Prompt,
  RECALL,
  type StepReport,
} from "./protocol.ts";
import type { RunOwner, Tenant, Thread } from "./threads.ts";

export interface SeatEvents {
  onEffect(effect: Effect): void;
  /** Called after the effects of each step. */
  onStepped(): void;
  onLog(text: string): void;
  onFailure(error: CountersignError): void;
}

/** Steps of a journal, with the time for which the run has computed so far. */
export interface SavedJournal extends Journal {
  cpuMs: number;
}

/** About what a long number's digits and its double take in a journal. */
const STAND_IN_BYTES = 48;

function sizeOf(input: Prompt): number {
  if (input.type === "recall") return 0;
  const standIns = input.standIns ? input.standIns.doubles.length * STAND_IN_BYTES : 0;
  return input.json.length + standIns + (input.type === "start" ? input.program.source.length : 0);
}

const sizeOfLookups = (lookups: string[] = []) => lookups.reduce((sum, answer) => sum + answer.length, 0);

/** `earlier` is the journal so far, which has no steps unless the run is being resumed. */
export function openSeat(pool: Pool, owner: RunOwner, budget: RunBudget, earlier: SavedJournal, events: SeatEvents) {
  const { limits } = pool.settings;
  const { seed } = earlier;
  let { steps, cpuMs } = earlier;
  let savedSteps = steps.length;
  let recalled: PromiseWithResolvers<Effect[]> | undefined;
  /** The inputs whose steps have not finished. The first `sent` of them are with the thread. */
  const pending: Prompt[] = [];
  /** What the unfinished step has printed. If the step is started again, it prints these lines again. */
  let printed: string[] = [];
  let place: ReturnType<Thread["open"]> | undefined;
  let privateThread: Thread | undefined;
  let [sent, sentAt, machineBytes] = [0, 0, 0];
  let journalBytes = steps.reduce((sum, { input, lookups }) => sum + sizeOf(input) + sizeOfLookups(lookups), 0);
  let largestInput = steps.reduce((largest, { input }) => Math.max(largest, input.json.length), 0);
  let [queuedMs, queuedSince]: [number, number | undefined] = [0, undefined];
  let endTurn: (() => void) | undefined;
  let isClosed = false;

  const owed = () => budgetFor(machineBytes + journalBytes, largestInput);
  const exceeded = (limit: Parameters<typeof exceededError>[0], line?: number) =>
    events.onFailure(exceededError(limit, { ...limits, runMemoryMb: memoryLimitMb(limits, largestInput) }, line));

  function leave() {
    place?.leave();
    [place, sent, printed] = [undefined, 0, []];
    pool.keepWatch();
  }

  function flushPrinted() {
    for (const text of printed.splice(0)) events.onLog(text);
  }

  function resume() {
    queuedMs += performance.now() - (queuedSince ?? 0);
    queuedSince = undefined;
    proceed();
  }

  /** Sends the pending inputs, once the run has its turn, its part of the budget and a thread. */
  function proceed(): void {
    if (isClosed || queuedSince !== undefined || sent === pending.length) return;
    if (applicant.needsPrivate() && place) {
      if (sent > 0) return;
      leave();
    }
    if (endTurn && budget.tryToHold(owed()) && place) {
      if (sent === 0) sentAt = performance.now();
      for (const input of pending.slice(sent)) place.send(input);
      sent = pending.length;
    } else {
      queuedSince = performance.now();
      if (!endTurn) void pool.admit(owner).then(onAdmitted);
      else if (!budget.tryToHold(owed())) budget.hold(owed()).then(resume, events.onFailure);
      else pool.apply(applicant);
    }
    pool.keepWatch();
  }

  function onAdmitted(release: () => void) {
    if (isClosed) return release();
    endTurn = release;
    resume();
  }

  function onStepped({ effects, clock, lookups, checksum, ...used }: StepReport) {
    const input = pending.shift();
    [sent, sentAt, cpuMs, machineBytes] = [sent - 1, performance.now(), cpuMs + used.cpuMs, used.machineBytes];
    if (input && privateThread) journalBytes -= sizeOf(input);
    else if (input && input.type !== "recall") {
      steps.push({ input, clock, lookups, checksum });
      journalBytes += sizeOfLookups(lookups);
    }
    flushPrinted();
    if (cpuMs > limits.runCpuSeconds * 1000) return exceeded("cpu");
    // A run whose memory the budget has no room for gives it up, and is replayed once there is room.
    if (!budget.tryToHold(owed()) && !privateThread) leave();
    if (input?.type === "recall") recalled?.resolve(effects);
    else for (const effect of effects) if (!isClosed) events.onEffect(effect);
    proceed();
    events.onStepped();
  }

  const tenant: Tenant = {
    owner,
    receive(message: FromWorker) {
      if (message.type === "stepped") onStepped(message);
      else if (message.type === "log") printed.push(message.text);
      else if (message.type === "exceeded") exceeded(message.limit, message.line);
      else events.onFailure(divergedError());
    },
    isWorthMoving: () => sent > 0 && performance.now() - sentAt > cpuMs,
    unseat() {
      // Without a journal the run cannot go on elsewhere. Had it passed a limit, `fail` would have said so.
      if (privateThread) return events.onFailure(threadLostError());
      leave();
      proceed();
    },
    fail(cause) {
      if (cause !== "start") return exceeded(cause);
      events.onFailure(new CountersignError("unavailable", "The sandbox could not start. Try again."));
    },
  };

  const applicant: Applicant = {
    owner,
    // A run whose journal outgrows the limit gets a thread to itself, and then needs no journal.
    needsPrivate: () => !privateThread && journalBytes > megabytes(limits.runJournalMb),
    sitDown(thread) {
      place = thread.open(tenant, { journal: { seed, steps: [...steps] }, cpuMs });
      if (applicant.needsPrivate())
        [privateThread, steps, journalBytes] = [thread, [], pending.reduce((sum, input) => sum + sizeOf(input), 0)];
      resume();
    },
  };

  return {
    give(input: Input) {
      if (isClosed) return;
      pending.push(input);
      journalBytes += sizeOf(input);
      largestInput = Math.max(largestInput, input.json.length);
      proceed();
    },
    /** Returns the calls of the earlier journal that have no answer, and its programs' ends. Call it before `give`. */
    openEffects(): Promise<Effect[]> {
      if (!recalled) pending.push(RECALL);
      recalled ??= Promise.withResolvers();
      proceed();
      return recalled.promise;
    },
    isIdle: () => !isClosed && pending.length === 0,
    /** Returns the steps since the last call, or undefined if the journal has been dropped. */
    save(): SavedJournal | undefined {
      const added = steps.slice(savedSteps);
      savedSteps = steps.length;
      return privateThread ? undefined : { seed, steps: added, cpuMs: Math.round(cpuMs) };
    },
    /** How long the run has waited for its turn, for memory or for a thread. */
    queuedMs: () => queuedMs + (queuedSince === undefined ? 0 : performance.now() - queuedSince),
    close() {
      if (isClosed) return;
      isClosed = true;
      flushPrinted();
      pool.withdraw(applicant);
      leave();
      privateThread?.end();
      endTurn?.();
    },
  };
}
