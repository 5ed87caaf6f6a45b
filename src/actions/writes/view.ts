import { z } from "zod";
import type { Connection } from "../../catalog/connections.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { pauseOf } from "../../gate/recheck.ts";
import { actorOf } from "../../identity/principal.ts";
import { id, text } from "../../platform/input.ts";
import { barFromApproving, barFromDeciding } from "../../writes/deciders.ts";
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
  paused: z.string().optional().describe("Why it cannot be approved just now"),
  barred: z
    .object({ code: z.string(), message: z.string(), rule: z.string().optional() })
    .optional()
    .describe("Why you may not approve it"),
  account: z.string().optional().describe("Which account it reaches, where that is known"),
});

/** An agent or a `use` token sees only its own writes. */
export function scopeOf({ org, principal }: OrgContext): WriteScope {
  const seesAll = principal.kind === "person" || principal.scope === "admin";
  return { orgId: org.id, callerKey: seesAll ? undefined : callerKeyOf(actorOf(principal)) };
}

function accountOf(connection: Connection | undefined, { target }: Write): string | undefined {
  const same = connection?.live.id === target.endpointId && connection.live.accountVersion === target.accountVersion;
  if (!same) return undefined;
  return connection.accountCheck ? String(connection.accountCheck.value) : connection.discovery?.account;
}

export async function writeView(
  context: OrgContext,
  snapshot: Snapshot,
  write: Write,
  options?: { whole: boolean },
): Promise<z.infer<typeof writeSchema>> {
  const { gate, principal } = context;
  const isOpen = ["pending", "approved", "unknown"].includes(write.status);
  const bar =
    principal.kind === "person" &&
    isOpen &&
    (write.status === "pending"
      ? barFromApproving(snapshot, gate.limits, principal, write)
      : barFromDeciding(snapshot, principal, write));
  const flagged =
    scopeOf(context).callerKey === undefined && (write.status === "pending" || write.status === "unknown");
  return {
    ...receiptOf(write, snapshot, gate, options),
    paused: write.status === "pending" ? pauseOf(snapshot, write)?.message : undefined,
    barred: bar ? { ...bar.data, code: bar.code, message: bar.message } : undefined,
    account: accountOf(snapshot.connectionsById.get(write.connectionId), write),
    ...(flagged && { identicalTo: await identicalWrites(gate.store.db, write) }),
  };
}

export async function viewWrite(context: OrgContext, writeId: string, options?: { whole: boolean }) {
  const write = await getWrite(context.gate.store.db, scopeOf(context), writeId);
  return writeView(context, await context.gate.snapshots.current(context.org.id), write, options);
}
