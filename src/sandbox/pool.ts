// The sandbox's worker threads, and the runs that wait for one. placement.ts has the rules.

import { availableParallelism } from "node:os";
import type { Budget } from "../platform/budget.ts";
import { createKeyedSemaphore, createSemaphore } from "../platform/semaphore.ts";
import { chooseThread, sharesOf } from "./placement.ts";
import type { WorkerSettings } from "./protocol.ts";
import { type RunOwner, startThread, type Thread, type ThreadEvents } from "./threads.ts";

/** A run that needs a thread. */
export interface Applicant {
  owner: RunOwner;
  /** Whether the run needs a thread to itself. It ends that thread when it is done. */
  needsPrivate(): boolean;
  sitDown(thread: Thread): void;
}

export type Pool = ReturnType<typeof createPool>;

const WATCH_MS = 10;
const IDLE_MS = 30_000;
/** How long a caller is kept apart from others, and how long a thread stays reserved, after each kind of trouble. */
const APART_MS = { stalled: 2000, ended: 60_000 };

export function createPool(settings: WorkerSettings, budget: Budget) {
  const { runWorkers, runsAtOnce } = settings.limits;
  const bounds = { maxThreads: runWorkers, cores: availableParallelism() };
  const threads = new Map<Thread, { owner?: RunOwner; until: number; isPrivate: boolean }>();
  const apartUntil = new Map<string, number>();
  /** The applicants that found no thread, by caller, in the order of their arrival. */
  const queues = new Map<string, Set<Applicant>>();
  const allRuns = createSemaphore(runsAtOnce);
  const takeOrgTurn = createKeyedSemaphore(sharesOf(runsAtOnce).org);
  const takeCallerTurn = createKeyedSemaphore(sharesOf(runsAtOnce).caller);
  let watchTimer: NodeJS.Timeout | undefined;

  const events: ThreadEvents = {
    onTrouble(thread, owner, trouble) {
      apartUntil.set(owner.key, Math.max(apartUntil.get(owner.key) ?? 0, Date.now() + APART_MS[trouble]));
      reserve(thread, owner, false);
    },
    onFree(thread) {
      if (thread.hasEnded) threads.delete(thread);
      serveQueues();
    },
  };

  function reserve(thread: Thread, owner: RunOwner, isPrivate: boolean) {
    const state = threads.get(thread);
    if (state && !state.isPrivate) Object.assign(state, { owner, until: Date.now() + APART_MS.stalled, isPrivate });
  }

  function addThread(): Thread {
    const thread = startThread(settings, events);
    threads.set(thread, { until: 0, isPrivate: false });
    return thread;
  }

  function tryToSeat(applicant: Applicant): boolean {
    const [{ owner }, needsPrivate, now] = [applicant, applicant.needsPrivate(), Date.now()];
    const candidates = [...threads]
      .filter(([thread]) => !thread.hasEnded)
      .map(([thread, { owner, until, isPrivate }]) => ({
        thread,
        steps: thread.steps,
        backlogMs: thread.steps * thread.stepMs,
        isStalled: thread.isStalled(),
        reservedFor: isPrivate || until > now ? owner : undefined,
        isPrivate,
      }));
    const isKeptApart = (apartUntil.get(owner.key) ?? 0) > now;
    const choice = chooseThread(candidates, { owner, isKeptApart, needsPrivate }, bounds);
    if (!choice) return false;
    const thread = choice.thread === "new" ? addThread() : choice.thread.thread;
    if (choice.reserve) reserve(thread, owner, needsPrivate);
    if (needsPrivate) thread.unseatAll();
    withdraw(applicant);
    applicant.sitDown(thread);
    return true;
  }

  function withdraw(applicant: Applicant) {
    const queue = queues.get(applicant.owner.key);
    if (queue?.delete(applicant) && queue.size === 0) queues.delete(applicant.owner.key);
  }

  function serveQueues() {
    for (const queue of queues.values()) for (const applicant of queue) if (!tryToSeat(applicant)) break;
  }

  /** Call this after giving a thread anything to do. The timer stops by itself when all are idle. */
  function keepWatch() {
    watchTimer ??= setInterval(() => {
      serveQueues();
      const active = [...threads.keys()].filter((thread) => thread.isActive());
      for (const thread of active) void thread.watch();
      if (active.length > 0 || queues.size > 0) return;
      clearInterval(watchTimer);
      watchTimer = undefined;
    }, WATCH_MS).unref();
  }

  const idleTimer = setInterval(() => {
    for (const [key, until] of apartUntil) if (until < Date.now()) apartUntil.delete(key);
    for (const thread of [...threads.keys()].reverse())
      if (threads.size > 1 && Date.now() - (thread.emptySince ?? Date.now()) > IDLE_MS) thread.end();
  }, IDLE_MS / 2).unref();

  return {
    settings,
    budget,
    keepWatch,
    withdraw,
    /** Waits until the owner may have one more run in the sandbox, and returns the function to call when that run ends. */
    async admit({ orgId, key }: RunOwner): Promise<() => void> {
      const releases = [await takeCallerTurn(key), await takeOrgTurn(orgId), allRuns.release];
      await allRuns.acquire();
      return () => {
        for (const release of releases) release();
      };
    },
    /** Finds the applicant a thread, at once or as soon as it may have one. */
    apply(applicant: Applicant) {
      const { key } = applicant.owner;
      if (queues.has(key) || !tryToSeat(applicant))
        queues.set(key, (queues.get(key) ?? new Set<Applicant>()).add(applicant));
    },
    close() {
      clearInterval(idleTimer);
      queues.clear();
      for (const thread of [...threads.keys()]) thread.end();
    },
  };
}
