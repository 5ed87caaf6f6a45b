// How a scripted fault says that a promise was broken.
import { setTimeout as sleep } from "node:timers/promises";

export function insist(isSo, complaint) {
  if (!isSo) throw new Error(complaint);
}

export const inSeconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** Gives the result of `work`, which must come within the time. `what` names it in the complaint. */
export function within(seconds, what, work) {
  const late = sleep(seconds * 1000, null, { ref: false }).then(() => insist(false, `${what} took over ${seconds} s.`));
  return Promise.race([work, late]);
}

/** Resolves once `isSo` gives true, which must be within the time. */
export function eventually({ signal }, seconds, what, isSo) {
  async function poll() {
    while (!(await isSo())) await sleep(100, null, { signal });
  }
  return within(seconds, what, poll());
}
