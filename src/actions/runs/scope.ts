import { callerKeyOf } from "../../identity/actors.ts";
import type { Standing } from "../../identity/organizations.ts";
import { actorOf } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { CountersignError } from "../../platform/errors.ts";
import { findRun, giveUp, isOverdue, type Run } from "../../runs/record.ts";
import type { OrgContext } from "../change.ts";

type Context = OrgContext & { org: Standing };

export function scopeOf({ org, principal }: Context) {
  const seesAll = may(org.role, "audit") && (principal.kind === "person" || principal.scope === "admin");
  return { orgId: org.id, callerKey: seesAll ? undefined : callerKeyOf(actorOf(principal)) };
}

export async function getRun(context: Context, runId: string): Promise<Run> {
  const run = await findRun(context.services.store.db, scopeOf(context), runId);
  if (!run) throw new CountersignError("not_found", `There is no run ${runId} that you may see. Check the id.`);
  if (!isOverdue(run)) return run;
  // Whoever is watching need not wait for the job that would do this.
  await giveUp(context.services, run);
  return getRun(context, runId);
}
