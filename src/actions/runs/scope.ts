import { callerKeyOf } from "../../identity/actors.ts";
import type { Standing } from "../../identity/organizations.ts";
import { actorOf } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import type { Run } from "../../runs/record.ts";
import type { OrgContext } from "../change.ts";

/** Returns which runs and files the caller may see: all for an Admin or Auditor, otherwise only their own. */
export function scopeOf({ org, principal }: OrgContext & { org: Standing }) {
  const seesAll = may(org.role, "audit") && (principal.kind === "person" || principal.scope === "admin");
  return { orgId: org.id, callerKey: seesAll ? undefined : callerKeyOf(actorOf(principal)) };
}

/** Whether the caller may see the contents of other callers' runs. */
export const seesAllContents = ({ org, principal }: OrgContext & { org: Standing }): boolean =>
  principal.kind === "person" && may(org.role, "configure");

/** Whether the run is the caller's own, and the caller may still call operations. */
export const isOwnRun = ({ org, principal }: OrgContext & { org: Standing }, run: Run): boolean =>
  run.callerKey === callerKeyOf(actorOf(principal)) && (principal.kind === "agent" || may(org.role, "call"));
