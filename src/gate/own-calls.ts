// Uses of a system that are no operation's: Discover, authoring, the Query console and the account check. A disabled
// connection refuses them too, and they are logged.

import type { Actor } from "../identity/principal.ts";
import type { Outcome, Success, Target } from "../kinds/connector.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { callerKeyOf } from "../writes/write.ts";
import type { Gate } from "./gate.ts";
import { connectionIsOn } from "./questions.ts";
import { reach } from "./reach.ts";
import type { Place } from "./target.ts";

interface OwnCall {
  actor: Actor;
  action: string;
  place: Place;
  detail?: JsonObject;
}

export async function logged<Result>(
  gate: Gate,
  { actor, action, place: { connection }, detail }: OwnCall,
  work: () => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const refusal = connectionIsOn(connection);
  const log = (outcome: string, more?: JsonObject) =>
    gate.log({
      orgId: connection.orgId,
      kind: "call",
      action,
      actor,
      subject: connection.name,
      outcome,
      detail: { ...detail, ...more },
      answers: { enabled: refusal ? "no" : "yes", offered: "skipped", approved: refusal ? null : "not_required" },
      durationMs: performance.now() - started,
    });
  try {
    if (refusal) throw refusal;
    const result = await work();
    await log("succeeded");
    return result;
  } catch (error) {
    if (error instanceof CountersignError)
      await log(refusal ? "refused" : "failed", { code: error.code, message: error.message });
    throw error;
  }
}

export const ownRead = (gate: Gate, call: OwnCall, work: (target: Target) => Promise<Outcome>): Promise<Success> =>
  logged(gate, call, async () => {
    const outcome = await reach(gate, call.place, callerKeyOf(call.actor), work);
    if (outcome.status !== "succeeded") throw outcome.error;
    return outcome;
  });
