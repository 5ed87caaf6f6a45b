// A built-in integration has guards, which check a write against the provider and build its exact request (its plan).
// The guard runs before the write is held, and again just before it is sent: see send/send.ts.
import type { Allowed } from "../access/index.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Outcome } from "../kinds/target.ts";
import type { Refusal } from "../platform/errors.ts";
import { asFailure, reach, type UpstreamServices } from "../upstream/index.ts";

export interface Guarded extends Allowed {
  /** The request before the guard planned it. Unlike a plan, this is equal for two writes that ask for the same thing. */
  unplanned: PreparedRequest;
}

/** Replaces the request with the guard's plan, or throws its refusal. Without a guard, the request stays as it is. */
export async function runGuard(
  services: UpstreamServices,
  allowed: Allowed,
  writeId: string,
  authorizeAgain?: () => Promise<Refusal>,
): Promise<Guarded> {
  const guarded = { ...allowed, unplanned: allowed.request };
  const { guards } = connectorOf(allowed.connection);
  if (!guards) return guarded;
  const outcome = await reach(
    services,
    allowed,
    (target) =>
      guards.plan(allowed.request, target, writeId).then((planned): Outcome => {
        guarded.request = planned;
        return { status: "succeeded", output: null };
      }, asFailure),
    authorizeAgain,
  );
  if (outcome.status !== "succeeded") throw outcome.error;
  return guarded;
}
