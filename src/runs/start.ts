// Entry points shared by the HTTP API and MCP.

import { FUNCTIONS } from "../catalog/grants.ts";
import { callOrThrow } from "../gate/index.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import type { BudgetAccount } from "../platform/budget.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { startFunction } from "./code.ts";
import type { Runner } from "./execution.ts";
import type { RunResult } from "./result.ts";
import type { RunServices } from "./services.ts";

/** The organization's revision, if it was read together with the caller's token. */
export const revisionOf = (principal: Principal) => (principal.kind === "agent" ? principal.revision : undefined);

/** Builds the `Runner` for a principal's real work (not a test) in one organization. */
export const createRunner = async (services: RunServices, principal: Principal, orgId: string): Promise<Runner> => ({
  services,
  principal,
  caller: { actor: actorOf(principal), purpose: "call" },
  snapshot: await services.snapshots.current(orgId, revisionOf(principal)),
});

/** The function that a reference such as `functions.compare` names, or undefined for an operation's reference. */
export const functionNameOf = (reference: string): string | undefined =>
  reference.startsWith(`${FUNCTIONS}.`) ? reference.slice(FUNCTIONS.length + 1) : undefined;

/** Calls one operation or function. If a function fails, the thrown error's data lists the writes that it had made. */
export async function callOnce(
  services: RunServices,
  principal: Principal,
  orgId: string,
  reference: string,
  input: JsonObject,
  budgetAccount: BudgetAccount | undefined,
) {
  const name = functionNameOf(reference);
  if (name === undefined) {
    const caller = { actor: actorOf(principal), purpose: "call" } as const;
    return callOrThrow(services, { orgId, revision: revisionOf(principal), caller, reference, input, budgetAccount });
  }
  return asCallResult(await startFunction(await createRunner(services, principal, orgId), name, input));
}

/** Gives a function's run the shape of a call's answer, or throws its error. */
function asCallResult({ error, output, runId, writes, planUrl, logs, waitingFor }: RunResult) {
  const run = { runId, writes, ...(planUrl && { planUrl }), logs };
  if (error) throw new CountersignError(error.code, error.message, { ...error.data, ...run });
  if (waitingFor) return { status: "waiting" as const, waitingFor, ...run };
  return { status: "succeeded" as const, output, ...run };
}
