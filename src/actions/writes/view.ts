import { z } from "zod";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { actorOf } from "../../identity/principal.ts";
import { id, text } from "../../platform/input.ts";
import { getWrite, identicalWrites, type WriteScope } from "../../writes/queries.ts";
import { receiptOf, receiptSchema } from "../../writes/receipt.ts";
import { callerKeyOf, statusSchema, type Write } from "../../writes/write.ts";
import type { OrgContext } from "../change.ts";
import { inOrg } from "../schemas.ts";

export const inWrite = inOrg.extend({ writeId: id });

export const reasonSchema = text(2000)
  .trim()
  .transform((reason) => reason || undefined)
  .optional()
  .describe("The caller can read it");

export const writeSchema = receiptSchema.extend({
  identicalTo: z
    .array(z.object({ writeId: z.string(), status: statusSchema }))
    .optional()
    .describe("Other writes with this very request that are waiting or unknown"),
  paused: z.boolean().describe("It cannot be approved now, because its connection is disabled"),
});

/** An agent or a `use` token sees only its own writes. */
export function scopeOf({ org, principal }: OrgContext): WriteScope {
  const seesAll = principal.kind === "person" || principal.scope === "admin";
  return { orgId: org.id, callerKey: seesAll ? undefined : callerKeyOf(actorOf(principal)) };
}

export async function writeView(
  context: OrgContext,
  snapshot: Snapshot,
  write: Write,
): Promise<z.infer<typeof writeSchema>> {
  const { gate } = context;
  const flagged =
    scopeOf(context).callerKey === undefined && (write.status === "pending" || write.status === "unknown");
  return {
    ...receiptOf(write, snapshot, gate),
    paused: write.status === "pending" && snapshot.connectionsById.get(write.connectionId)?.disabled === true,
    ...(flagged && { identicalTo: await identicalWrites(gate.store.db, write) }),
  };
}

export async function viewWrite(context: OrgContext, writeId: string) {
  const write = await getWrite(context.gate.store.db, scopeOf(context), writeId);
  return writeView(context, await context.gate.snapshots.current(context.org.id), write);
}
