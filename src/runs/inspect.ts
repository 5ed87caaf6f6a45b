// Looking up and cancelling a run on behalf of a caller. `scope` limits both to the runs that the caller may see.

import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { WriteScope } from "../writes/index.ts";
import { failOverdueRun, findRun, isOverdue, type Run, tryEndRun } from "./record.ts";
import type { RunServices } from "./services.ts";

/** Loads a run. An overdue run is ended first, so that whoever is watching it need not wait for the background job. */
export async function getVisibleRun(services: RunServices, scope: WriteScope, runId: string): Promise<Run> {
  const run = await findRun(services.store.db, scope, runId);
  if (!run) throw new CountersignError("not_found", `There is no run ${runId} that you may see. Check the id.`);
  if (!isOverdue(run)) return run;
  await failOverdueRun(services, run);
  return getVisibleRun(services, scope, runId);
}

/** Cancels a hosted agent's run, and logs who did it. The run's waiting writes are not cancelled. */
export async function cancelHostedRun(services: RunServices, actor: Actor, scope: WriteScope, runId: string) {
  const { orgId, kind, name } = await getVisibleRun(services, scope, runId);
  if (kind !== "agent") throw new CountersignError("invalid_state", "Only a hosted agent's run can be cancelled.");
  if (!(await tryEndRun(services, runId, "cancelled", "cancelled")))
    throw new CountersignError("invalid_state", "This run has ended already. Reload to see how.");
  await services.log({
    orgId,
    kind: "run",
    action: "cancel",
    actor,
    subject: `agents.${name}`,
    runId,
    outcome: "done",
  });
}
