// Countersign's own calls to a system, which belong to no operation: Discover, authoring, the Query console and the
// account check. A disabled connection refuses these too, and each is logged.

import type { ResolvedConnection } from "../catalog/resolve.ts";
import { whyDisabled } from "../catalog/status.ts";
import type { Actor } from "../identity/principal.ts";
import type { Outcome, Target } from "../kinds/target.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { reach } from "./reach.ts";
import type { UpstreamServices } from "./services.ts";

interface OwnCall {
  actor: Actor;
  action: string;
  resolved: ResolvedConnection;
  detail?: JsonObject;
}

/** Runs `work` unless the connection is disabled, and logs how it ended. */
export async function ownCall<Result>(
  services: Pick<UpstreamServices, "log">,
  { actor, action, resolved: { connection }, detail }: OwnCall,
  work: () => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const refusal = whyDisabled(connection);
  const log = (outcome: string, error?: CountersignError) =>
    services.log({
      ...{ orgId: connection.orgId, kind: "call", action, actor, subject: connection.name, outcome },
      detail: { ...detail, code: error?.code, message: error?.message },
      answers: { enabled: refusal ? "no" : "yes", offered: "skipped", approved: refusal ? null : "not_required" },
      durationMs: performance.now() - started,
    });
  try {
    if (refusal) throw refusal;
    const result = await work();
    await log("succeeded");
    return result;
  } catch (error) {
    if (error instanceof CountersignError) await log(refusal ? "refused" : "failed", error);
    throw error;
  }
}

/** An `ownCall` that reads from the system. It throws if the read fails. */
export const ownRead = (services: UpstreamServices, call: OwnCall, work: (target: Target) => Promise<Outcome>) =>
  ownCall(services, call, async () => {
    const outcome = await reach(services, call.resolved, work);
    if (outcome.status !== "succeeded") throw outcome.error;
    return outcome;
  });
