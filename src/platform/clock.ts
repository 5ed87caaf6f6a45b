// A clock that can stand still, so that a timeout does not count the time that Countersign itself made a call wait.

/** How soon a deadline is looked at again, at the earliest, while its clock stands still. */
const RECHECK_MS = 20;

export function createStoppableClock() {
  let stops = 0;
  let stoppedAt = 0;
  let stoppedMs = 0;
  return {
    now: () => (stops > 0 ? stoppedAt : Date.now()) - stoppedMs,
    async stopDuring(wait: () => Promise<void>) {
      if (stops++ === 0) stoppedAt = Date.now();
      await wait().finally(() => {
        if (--stops === 0) stoppedMs += Date.now() - stoppedAt;
      });
    },
  };
}

/** Calls `onTime` when the clock reaches the deadline. Returns the function that cancels this. */
export function atDeadline(now: () => number, deadline: number, onTime: () => void): () => void {
  let timer = setTimeout(check, Math.max(1, deadline - now())).unref();
  function check() {
    const left = deadline - now();
    if (left > 0) timer = setTimeout(check, Math.max(left, RECHECK_MS)).unref();
    else onTime();
  }
  return () => clearTimeout(timer);
}
