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

type AdvisedResult = RunResult & { next?: string };

interface CallOptions {
  /** The organization's revision, if this request has already read it. */
  revision?: number;
  budgetAccount: BudgetAccount | undefined;
  /** Adds advice for a model to the result of a function's run. */
  advise?: (result: RunResult) => AdvisedResult;
}

/** Calls one operation or function. If a function fails, the thrown error's data lists the writes that it had made. */
export async function callOnce(
  services: RunServices,
  principal: Principal,
  orgId: string,
  reference: string,
  input: JsonObject,
  { budgetAccount, revision = revisionOf(principal), advise = (result) => result }: CallOptions,
) {
  if (!reference.startsWith(`${FUNCTIONS}.`)) {
    const caller = { actor: actorOf(principal), purpose: "call" } as const;
    return callOrThrow(services, { orgId, revision, caller, reference, input, budgetAccount });
  }
  const runner = await createRunner(services, principal, orgId);
  const name = reference.slice(FUNCTIONS.length + 1);
  return asCallResult(advise(await startFunction(runner, name, input)));
}

/** Gives a function's run the shape of a call's answer, or throws its error. */
export function asCallResult({ error, output, runId, writes, planUrl, logs, waitingFor, next }: AdvisedResult) {
  const run = { runId, writes, ...(planUrl && { planUrl }), logs, ...(next && { next }) };
  if (error) throw new CountersignError(error.code, error.message, { ...error.data, ...run });
  if (waitingFor) return { status: "waiting" as const, waitingFor, ...run };
  return { status: "succeeded" as const, output, ...run };
}
