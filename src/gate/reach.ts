// What every use of a system shares, of any kind and for any purpose: its rate limit, a current token, and its health.
import { type Sign, signOfError } from "../catalog/health.ts";
import { integrationOf } from "../catalog/providers.ts";
import type { Outcome, Target } from "../kinds/connector.ts";
import type { Exchange } from "../platform/egress/exchange.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Gate } from "./gate.ts";
import { noteSign } from "./health.ts";
import { takeTurn } from "./rate-limit.ts";
import { openTarget, type Place } from "./target.ts";

const isRejection = (outcome: Outcome) =>
  outcome.status !== "succeeded" && outcome.error.data.cause === "wrong_credential";

export async function noteHealth(gate: Gate, place: Place, outcome: Outcome): Promise<void> {
  const sign: Sign | undefined = outcome.status === "succeeded" ? { kind: "ok" } : signOfError(outcome.error);
  if (sign) await noteSign(gate, place, sign);
}

/** The same target, which tells `onExchange` how each of its HTTP requests ended. */
export const overheard = (target: Target, onExchange: (url: URL, result: Exchange) => void): Target => ({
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

export const asFailure = (error: unknown): { status: "failed"; error: CountersignError } => {
  if (error instanceof CountersignError) return { status: "failed", error };
  throw error;
};

/** A system may end an access token early. Gives a target with a new one, or nothing if that is not the trouble. */
export const renewedAfter = (gate: Gate, place: Place, callerKey: string, target: Target, outcome: Outcome) =>
  isRejection(outcome) && place.endpoint.credential?.type.startsWith("oauth2_")
    ? openTarget(gate, place, callerKey, { rejected: target })
    : undefined;

/**
 * For work that changes nothing, and so can be done again with a renewed token. A built-in's guard or check may succeed
 * without making any request, which shows nothing of the connection's health.
 */
export async function reach(
  gate: Gate,
  place: Place,
  callerKey: string,
  work: (target: Target) => Promise<Outcome>,
): Promise<Outcome> {
  await takeTurn(gate, place, 0);
  let madeRequest = !integrationOf(place.connection);
  const use = (target: Target) => work(madeRequest ? target : overheard(target, () => (madeRequest = true)));
  async function attempt() {
    const target = await openTarget(gate, place, callerKey);
    const first = await use(target);
    const renewed = await renewedAfter(gate, place, callerKey, target, first);
    return renewed ? use(renewed) : first;
  }
  const outcome = await attempt().catch(asFailure);
  if (madeRequest || outcome.status !== "succeeded") await noteHealth(gate, place, outcome);
  return outcome;
}
