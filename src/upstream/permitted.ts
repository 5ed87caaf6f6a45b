// A node that was paused asks again whether it may reach a system: see platform/permit.ts.
import { listConnections } from "../catalog/connections.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { whyDisabled } from "../catalog/status.ts";
import type { Target } from "../kinds/target.ts";
import { permittedEgress } from "../platform/egress/permitted.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { withPermit } from "../platform/permit.ts";
import type { Db } from "../platform/store/store.ts";

export interface Permission {
  resolved: ResolvedConnection;
  /** Authorizes the call again. Without it, only the connection is checked. */
  check?: (() => Promise<Refusal>) | undefined;
}

async function whyUnreachable(db: Db, { connection, endpoint, login }: ResolvedConnection): Promise<Refusal> {
  const [now] = await listConnections(db, connection.orgId, connection.name);
  const current = now?.[endpoint.environment]?.login;
  if (current?.id === login.id && current.version === login.version) return whyDisabled(now);
  return new CountersignError(
    "target_changed",
    "The connection was changed during this call, so the call was stopped.",
  );
}

/** Runs `work` with a copy of the target that sends nothing after a pause, unless the call is still allowed. */
export const whilePermitted = <Result>(
  { resolved, check }: Permission,
  target: Target,
  work: (target: Target) => Promise<Result>,
): Promise<Result> =>
  withPermit(
    async () => (await check?.()) ?? whyUnreachable(target.db, resolved),
    (permit) => work({ ...target, permit, egress: permittedEgress(target.egress, permit) }),
  );
