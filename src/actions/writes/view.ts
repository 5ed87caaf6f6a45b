import { z } from "zod";
import type { Person } from "../../identity/principal.ts";
import { id, text } from "../../platform/input.ts";
import { getWrite, viewOfWrite, writesVisibleTo } from "../../writes/index.ts";
import { personOrgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inOrg } from "../schemas.ts";

export const inWrite = inOrg.extend({ writeId: id });

export const reasonSchema = text(2000)
  .trim()
  .transform((reason) => reason || undefined)
  .optional()
  .describe("The agent or person who asked for the write can read this");

export const stoppedSchema = z.object({
  stopped: z
    .array(z.string())
    .describe("The other writes were not approved, are being sent, or are not yours to decide on"),
});

/** Builds a POST action under `/writes` for a signed-in person who may decide on writes. */
export const deciderAction = (path: `/${string}`, summary: string) =>
  personOrgAction("POST", `/writes${path}`, summary, { ability: "decide" });

export const scopeOf = ({ org, principal }: OrgContext) => writesVisibleTo(principal, org.id);

export const deciderOf = ({ org, principal }: OrgContext & { principal: Person }) => ({
  orgId: org.id,
  person: principal,
});

/** Loads a write that the caller may see, as the API shows it. */
export async function viewWrite(context: OrgContext, writeId: string, options?: { whole: boolean }) {
  const { services, org, principal } = context;
  const write = await getWrite(services.store.db, scopeOf(context), writeId);
  return viewOfWrite(services, await services.snapshots.current(org.id), principal, write, options);
}
