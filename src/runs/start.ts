// The ways into a run, shared by the HTTP API and MCP.

import { FUNCTIONS } from "../catalog/grants.ts";
import { passGate } from "../gate/call.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { startFunction } from "./code.ts";
import type { Runner } from "./execution.ts";
import type { RunServices } from "./services.ts";

const revisionOf = (principal: Principal) => (principal.kind === "agent" ? principal.revision : undefined);

export const runnerFor = async (services: RunServices, principal: Principal, orgId: string): Promise<Runner> => ({
  services,
  principal,
  caller: { actor: actorOf(principal), purpose: "call" },
  snapshot: await services.snapshots.current(orgId, revisionOf(principal)),
});

/** One call of an operation or a function. A function's failure is thrown, with the writes that it left. */
export async function callOnce(
  services: RunServices,
  principal: Principal,
  orgId: string,
  reference: string,
  input: JsonObject,
) {
  if (!reference.startsWith(`${FUNCTIONS}.`)) {
    const caller = { actor: actorOf(principal), purpose: "call" } as const;
    return passGate(services, { orgId, revision: revisionOf(principal), caller, reference, input });
  }
  const runner = await runnerFor(services, principal, orgId);
  const { error, output, runId, writes, logs } = await startFunction(
    runner,
    reference.slice(FUNCTIONS.length + 1),
    input,
  );
  if (error) throw new CountersignError(error.code, error.message, { ...error.data, runId, writes, logs });
  return { status: "succeeded" as const, output, runId, writes, logs };
}
