import type { Services } from "../actions/services.ts";
import { getStanding, listStandings } from "../identity/organizations.ts";
import { requireUnpaused } from "../identity/pause.ts";
import type { AgentToken, MemberToken } from "../identity/principal.ts";
import { mayCallIn } from "../runs/directory.ts";

export interface Session {
  services: Services;
  principal: AgentToken | MemberToken;
  /** On /mcp/admin. */
  admin: boolean;
}

/** The organization that is named, or else the only one to call in, or else the only one that the caller belongs to. */
export async function chosenOrganization({ services, principal }: Session, named?: string) {
  if (principal.kind === "agent" && !named) {
    requireUnpaused(principal, await services.snapshots.current(principal.orgId, principal.revision));
    return { id: principal.orgId, isMember: true, mayCall: true };
  }
  const standings = named
    ? [await getStanding(services.store.db, principal, named)]
    : await listStandings(services.store.db, principal);
  const all = standings.map((standing) => ({
    ...standing,
    isMember: principal.kind === "agent" || standing.role !== null,
    mayCall: mayCallIn(principal, standing),
  }));
  if (named) return all[0];
  const only = [all.filter(({ mayCall }) => mayCall), all.filter(({ isMember }) => isMember)].find(
    ({ length }) => length === 1,
  )?.[0];
  if (only) requireUnpaused(principal, only);
  return only;
}
