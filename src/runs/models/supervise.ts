// A model's work outlasts a request, so it holds a lease in the store. Any node can stop it by taking the lease away,
// and the lease runs out if its own node dies.

import { CountersignError } from "../../platform/errors.ts";
import { publicError } from "../../platform/logger.ts";
import type { RunServices } from "../services.ts";

const RENEW_MS = 500;

export interface Supervision {
  signal: AbortSignal;
  /** Renews the lease now, and throws if the work must stop. */
  check(): Promise<void>;
}

const underWay = new WeakMap<RunServices, Map<AbortController, Promise<unknown>>>();

export const cancelled = () =>
  new CountersignError("cancelled", "It was stopped on request. What it had done by then stays done.");

/** `renew` tells whether the lease is still held. */
export function supervise<Result>(
  services: RunServices,
  renew: () => Promise<boolean>,
  work: (supervision: Supervision) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const look = () =>
    renew().then(
      (held) => held || stop.abort(cancelled()),
      (error) => stop.abort(publicError(error)),
    );
  const timer = setInterval(look, RENEW_MS);
  const all = underWay.get(services) ?? new Map();
  const result = work({ signal: stop.signal, check: () => look().then(() => stop.signal.throwIfAborted()) });
  underWay.set(services, all.set(stop, result));
  return result.finally(() => {
    clearInterval(timer);
    all.delete(stop);
  });
}

/** For a node that is stopping. Waits until each piece of work has recorded its end. */
export async function interruptModels(services: RunServices): Promise<void> {
  const all = [...(underWay.get(services) ?? [])];
  const reason = new CountersignError("unavailable", "Countersign was stopped before this ended. Start it again.");
  for (const [stop] of all) stop.abort(reason);
  await Promise.allSettled(all.map(([, result]) => result));
}
