// A model's work or a resumed run can outlast a request, so it holds a lease in the store. Any node can cancel the work by revoking the
// lease, and the lease expires if the working node dies.

import { CountersignError } from "../../platform/errors.ts";
import { publicError } from "../../platform/logger.ts";
import type { Store } from "../../platform/store/store.ts";

const RENEW_MS = 500;

export interface Supervision {
  signal: AbortSignal;
  /** Renews the lease now, and throws if the work must stop. */
  check(): Promise<void>;
}

/** The work in progress on each node, keyed by the node's store. */
const inProgress = new WeakMap<Store, Map<AbortController, Promise<unknown>>>();

export const cancelledError = () =>
  new CountersignError("cancelled", "The work was stopped on request. Its earlier steps are not undone.");

type Supervised<Result> = (supervision: Supervision) => Promise<Result>;

/** Runs `work` while renewing its lease. `renew` returns whether the lease is still held; if not, the signal aborts. */
export function holdLease<Result>(
  renew: () => Promise<boolean>,
  work: Supervised<Result>,
  controller = new AbortController(),
): Promise<Result> {
  const renewOrAbort = () =>
    renew().then(
      (held) => held || controller.abort(cancelledError()),
      (error) => controller.abort(publicError(error)),
    );
  const timer = setInterval(renewOrAbort, RENEW_MS);
  const check = () => renewOrAbort().then(() => controller.signal.throwIfAborted());
  return work({ signal: controller.signal, check }).finally(() => clearInterval(timer));
}

/** Like `holdLease`, for a model's work, which is also aborted when this node stops. */
export function supervise<Result>(
  { store }: { store: Store },
  renew: () => Promise<boolean>,
  work: Supervised<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const all = inProgress.get(store) ?? new Map();
  const result = holdLease(renew, work, controller);
  inProgress.set(store, all.set(controller, result));
  return result.finally(() => all.delete(controller));
}

/** Aborts all model work on a node that is shutting down, and waits until each piece has recorded its end. */
export async function interruptModels({ store }: { store: Store }): Promise<void> {
  const all = [...(inProgress.get(store) ?? [])];
  const reason = new CountersignError(
    "unavailable",
    "Countersign was stopped before this ended. Check what it has done before you start it again.",
  );
  for (const [controller] of all) controller.abort(reason);
  await Promise.allSettled(all.map(([, result]) => result));
}
