import type { Services } from "../actions/services.ts";
import { getStanding, listStandings } from "../identity/organizations.ts";
import { requireUnpaused } from "../identity/pause.ts";
import type { AgentToken, MemberToken } from "../identity/principal.ts";
import type { BudgetAccount } from "../platform/budget.ts";
import { mayCallIn } from "../runs/directory.ts";

/** The caller of one MCP request. */
export interface Session {
  services: Services;
  principal: AgentToken | MemberToken;
  /** Whether the request came to /mcp/admin. */
  admin: boolean;
  /** The size above which an output is kept instead of shown. */
  maxResultKb: number;
  /** Holds a large answer's bytes until the response has been sent. */
  budgetAccount: BudgetAccount;
  hasClientLeft(): boolean;
}

/** The one item that passes the test, or undefined if none or several do. */
export function onlyMatch<Item>(items: Item[], test: (item: Item) => unknown): Item | undefined {
  const matches = items.filter(test);
  return matches.length === 1 ? matches[0] : undefined;
}

/**
 * Chooses a request's organization: the one that was named, or else the only one in which the caller may call
 * operations, or else the only one that the caller belongs to. Returns undefined if there is no single choice.
 */
export async function chooseOrganization({ services, principal }: Session, requested?: string) {
  if (principal.kind === "agent" && !requested) {
    requireUnpaused(principal, await services.snapshots.current(principal.orgId, principal.revision));
    return { id: principal.orgId, isMember: true, mayCall: true };
  }
  const standings = requested
    ? [await getStanding(services.store.db, principal, requested)]
    : await listStandings(services.store.db, principal);
  const all = standings.map((standing) => ({
    ...standing,
    isMember: principal.kind === "agent" || standing.role !== null,
    mayCall: mayCallIn(principal, standing),
  }));
  if (requested) return all[0];
  const only = onlyMatch(all, ({ mayCall }) => mayCall) ?? onlyMatch(all, ({ isMember }) => isMember);
  if (only) requireUnpaused(principal, only);
  return only;
}
