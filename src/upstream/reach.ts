// What every read from a system shares, whatever its kind or purpose: the rate limit, a current token, and health.

import type { ResolvedConnection } from "../catalog/resolve.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { Outcome, Target } from "../kinds/target.ts";
import type { Exchange } from "../platform/egress/exchange.ts";
import { CountersignError } from "../platform/errors.ts";
import { recordHealth } from "./health.ts";
import { type Permission, whilePermitted } from "./permitted.ts";
import { countAgainstRate, rateOf } from "./rate-limit.ts";
import type { UpstreamServices } from "./services.ts";
import { openTarget } from "./target.ts";

/** Turns one of our own errors into a failed outcome. Any other error is a bug, and is thrown on. */
export const asFailure = (error: unknown): { status: "failed"; error: CountersignError } => {
  if (error instanceof CountersignError) return { status: "failed", error };
  throw error;
};

/** Returns a copy of the target that tells `onExchange` how each of its HTTP requests ended. */
export const withExchangeListener = (target: Target, onExchange: (url: URL, result: Exchange) => void): Target => ({
  ...target,
  egress: {
    ...target.egress,
    async exchange(request) {
      const result = await target.egress.exchange(request);
      onExchange(request.url, result);
      return result;
    },
  },
});

/** Whether the system refused an OAuth access token, which a refresh may replace. */
export const wasTokenRejected = ({ endpoint }: ResolvedConnection, outcome: Outcome): boolean =>
  outcome.status !== "succeeded" &&
  outcome.error.data.cause === "wrong_credential" &&
  Boolean(endpoint.credential?.type.startsWith("oauth2_"));

/** A system may end an access token early. If this outcome shows that, returns a target with a new token. */
export function renewIfRejected(
  services: UpstreamServices,
  resolved: ResolvedConnection,
  used: Target,
  outcome: Outcome,
) {
  return wasTokenRejected(resolved, outcome) ? openTarget(services, resolved, { rejected: used }) : undefined;
}

/**
 * Runs `work` against the system, and once more if the access token was rejected. So `work` must change nothing: a write
 * is sent by writes/send instead. Throws only if the connection's rate limit is used up.
 */
export async function reach(
  services: UpstreamServices,
  resolved: ResolvedConnection,
  work: (target: Target) => Promise<Outcome>,
  check?: Permission["check"],
): Promise<Outcome> {
  const rate = rateOf(resolved);
  if (rate) await countAgainstRate(services.store, rate);
  // A guard may succeed without making any request, and that shows nothing about the connection's health.
  let madeRequest = !connectorOf(resolved.connection).guards;
  const watched = (target: Target) => (madeRequest ? target : withExchangeListener(target, () => (madeRequest = true)));
  const run = (target: Target) => whilePermitted({ resolved, check }, watched(target), work);
  async function attempt() {
    const target = await openTarget(services, resolved);
    const first = await run(target);
    const renewed = await renewIfRejected(services, resolved, target, first);
    return renewed ? run(renewed) : first;
  }
  const outcome = await attempt().catch(asFailure);
  if (madeRequest || outcome.status !== "succeeded") await recordHealth(services.store, resolved, outcome);
  return outcome;
}
