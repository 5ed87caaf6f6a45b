// Decides which thread a run computes on. Ordinary runs share a few common threads. A caller whose code has lately stalled
// or ended a thread is kept apart, on threads that are reserved for it, so its next runs do not delay other callers.

import type { RunOwner } from "./threads.ts";

/** What placement needs to know of a thread. */
export interface Candidate {
  /** The steps that the thread still has to do, and how long they are likely to take. */
  steps: number;
  backlogMs: number;
  isStalled: boolean;
  reservedFor: RunOwner | undefined;
  /** Whether one run has the thread to itself. */
  isPrivate: boolean;
}

export interface Request {
  owner: RunOwner;
  isKeptApart: boolean;
  needsPrivate: boolean;
}

export interface Bounds {
  maxThreads: number;
  cores: number;
}

/** A thread of the list or a new one, and whether it becomes reserved for the caller. Undefined means "wait". */
export type Choice<Thread> = { thread: Thread | "new"; reserve: boolean } | undefined;

/** A common thread with more work than this gets help from another, if there is a core for it. */
const MAX_BACKLOG_MS = 5;

/** One caller may use half of a limit, and one organization three quarters. */
export const sharesOf = (limit: number) => ({ caller: Math.ceil(limit / 2), org: Math.ceil(limit * 0.75) });

function chooseCommon<Thread extends Candidate>(threads: Thread[], { maxThreads, cores }: Bounds) {
  const working = threads.filter(({ isStalled, isPrivate }) => !isStalled && !isPrivate);
  const common = working.filter(({ reservedFor }) => !reservedFor);
  const quick = common.find(({ backlogMs }) => backlogMs <= MAX_BACKLOG_MS);
  if (quick) return quick;
  if (common.length < cores && threads.length < maxThreads) return "new";
  return (common.length > 0 ? common : working).toSorted((a, b) => a.backlogMs - b.backlogMs)[0];
}

export function chooseThread<Thread extends Candidate>(
  threads: Thread[],
  { owner, isKeptApart, needsPrivate }: Request,
  bounds: Bounds,
): Choice<Thread> {
  const shares = sharesOf(bounds.maxThreads);
  const ofOrg = threads.filter(({ reservedFor }) => reservedFor?.orgId === owner.orgId);
  const ofCaller = ofOrg.filter(({ reservedFor }) => reservedFor?.key === owner.key);
  const isOrgFull = ofOrg.length >= shares.org;
  if (!isKeptApart && !needsPrivate && !isOrgFull) {
    const thread = chooseCommon(threads, bounds);
    return thread && { thread, reserve: false };
  }

  // Any of these steps may run long, so a reserved thread is given one at a time.
  const isIdle = ({ steps, isStalled, isPrivate }: Thread) => steps === 0 && !isStalled && !isPrivate;
  const isCallerFull = ofCaller.length >= shares.caller;
  const reserved = ofCaller.find(isIdle) ?? (isOrgFull && !isCallerFull ? ofOrg.find(isIdle) : undefined);
  if (reserved) return { thread: reserved, reserve: true };
  if (isCallerFull || isOrgFull) return undefined;
  const soonFree = ofCaller.filter(({ isStalled, isPrivate }) => !isStalled && !isPrivate);
  if (soonFree.length >= bounds.cores) return undefined;
  const thread = threads.length < bounds.maxThreads ? "new" : threads.find(isIdle);
  return thread && { thread, reserve: true };
}
