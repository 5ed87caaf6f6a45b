// What every use of a system shares, of any kind and for any purpose: its rate limit, a current token, and its health.
import { type Endpoint, updateEndpoint } from "../catalog/endpoints.ts";
import type { Outcome, Target } from "../connectors/connector.ts";
import { whileLocked } from "../identity/organizations.ts";
import { SYSTEM } from "../identity/principal.ts";
import { appendEntries } from "../log/entries.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Gate } from "./gate.ts";
import { takeTurn } from "./rate-limit.ts";
import { openTarget, type Place } from "./target.ts";

/** Records what a real call has shown of an endpoint, unless it has had a new login since. */
export function noteOnEndpoint(
  gate: Gate,
  { connection, endpoint }: Place,
  action: string,
  changes: Pick<Partial<Endpoint>, "health" | "account">,
  detail: JsonObject,
) {
  return whileLocked(gate.store, connection.orgId, { raiseRevision: true }, async (tx) => {
    if (!(await updateEndpoint(tx, endpoint, changes))) return;
    const about = { environment: endpoint.environment, ...detail };
    await appendEntries(tx, [
      {
        orgId: connection.orgId,
        kind: "change",
        action,
        actor: SYSTEM,
        subject: connection.name,
        outcome: "done",
        detail: about,
      },
    ]);
  });
}

const isRejection = (outcome: Outcome) =>
  outcome.status !== "succeeded" && outcome.error.data.cause === "wrong_credential";

function healthAfter(outcome: Outcome, before: Endpoint["health"]): Endpoint["health"] {
  if (outcome.status === "succeeded") return "ok";
  if (isRejection(outcome)) return "needs_sign_in";
  // Only a success shows that a rejected credential works again.
  if (before === "needs_sign_in") return before;
  const { cause } = outcome.error.data;
  if (cause === "unreachable" || cause === "timeout") return "unreachable";
  return "status" in outcome.error.data ? "ok" : before;
}

export async function noteHealth(gate: Gate, place: Place, outcome: Outcome): Promise<void> {
  const health = healthAfter(outcome, place.endpoint.health);
  if (health !== place.endpoint.health) await noteOnEndpoint(gate, place, "connection.health", { health }, { health });
}

export const asFailure = (error: unknown): { status: "failed"; error: CountersignError } => {
  if (error instanceof CountersignError) return { status: "failed", error };
  throw error;
};

/** A system may end an access token early. Gives a target with a new one, or nothing if that is not the trouble. */
export const renewedAfter = (gate: Gate, place: Place, callerKey: string, target: Target, outcome: Outcome) =>
  isRejection(outcome) && place.endpoint.credential?.type.startsWith("oauth2_")
    ? openTarget(gate, place, callerKey, { rejected: target })
    : undefined;

/** For work that changes nothing, and so can be done again with a renewed token. */
export async function reach(
  gate: Gate,
  place: Place,
  callerKey: string,
  work: (target: Target) => Promise<Outcome>,
): Promise<Outcome> {
  await takeTurn(gate, place, 0);
  async function attempt() {
    const target = await openTarget(gate, place, callerKey);
    const first = await work(target);
    const renewed = await renewedAfter(gate, place, callerKey, target, first);
    return renewed ? work(renewed) : first;
  }
  const outcome = await attempt().catch(asFailure);
  await noteHealth(gate, place, outcome);
  return outcome;
}
