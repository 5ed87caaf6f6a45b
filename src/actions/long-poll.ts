// A request may wait for news of a write or a run. Its caller's access is checked before the wait and again after it, so
// a token that is revoked meanwhile learns nothing.
import { z } from "zod";
import { MAX_WAIT_SECONDS } from "../platform/limits.ts";
import type { Services } from "./services.ts";

export const waitSecondsSchema = z
  .number()
  .min(0)
  .max(MAX_WAIT_SECONDS, `must be at most ${MAX_WAIT_SECONDS}. To wait longer, ask again`);

/** The field as a route takes it, from the text of a query. */
export const waitSecondsInQuery = z.coerce
  .number<number>("must be a number of seconds")
  .pipe(waitSecondsSchema)
  .optional()
  .describe(`Waits up to this long for news, at most ${MAX_WAIT_SECONDS}`);

interface Waiting {
  services: Services;
  hasClientLeft?: (() => boolean) | undefined;
}

/** Returns a test of whether a wait is over: its time is up, its client has gone, or this node is stopping. */
export function waitEnd({ services, hasClientLeft }: Waiting, seconds: number): () => boolean {
  const end = performance.now() + seconds * 1000;
  return () => performance.now() >= end || services.stopping.signal.aborted || hasClientLeft?.() === true;
}
