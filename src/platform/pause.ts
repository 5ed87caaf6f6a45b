import { setImmediate } from "node:timers/promises";

/**
 * Returns a function for a long loop to await at each item. It lets other callers be served once the loop has had the main
 * thread for `sliceMs`. Giving way at every item would make each item wait behind all the other work of a busy node.
 */
export function createPause(sliceMs = 10): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < sliceMs) return;
    await setImmediate();
    since = performance.now();
  };
}
