import { z } from "zod";
import type { Connection } from "../../catalog/connections.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Gate } from "../../gate/gate.ts";
import { pauseOf } from "../../gate/recheck.ts";
import { unsettledRefusal } from "../../gate/twice.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { id, text } from "../../platform/input.ts";
import { barFromApproving, barFromDeciding } from "../../writes/deciders.ts";
import { listDuplicates, repeatedAmong } from "../../writes/duplicates.ts";
import { notSentInRun } from "../../writes/order.ts";
import { getWrite, type WriteScope } from "../../writes/queries.ts";
import { receiptOf, receiptSchema } from "../../writes/receipt.ts";
import { callerKeyOf, type Status, statusSchema, type Write } from "../../writes/write.ts";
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
    .describe("Identical writes that are waiting, under way or unknown, or were sent in the last 7 days"),
  needsRepeat: z.boolean().optional().describe("It is money, and approving it needs `repeat: true`"),
  earlierNotSent: z
    .object({ writeId: z.string(), status: statusSchema })
    .optional()
    .describe("An earlier write of its run that has not been sent"),
  paused: z.string().optional().describe("Why it cannot be approved just now"),
  barred: z
    .object({ code: z.string(), message: z.string(), rule: z.string().optional(), writeId: z.string().optional() })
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

const OPEN: Status[] = ["pending", "approved", "unknown"];

/** Why this person cannot act on the write. */
async function barOn({ store, limits }: Gate, snapshot: Snapshot, person: Person, write: Write) {
  if (write.status !== "pending") return OPEN.includes(write.status) && barFromDeciding(snapshot, person, write);
  return barFromApproving(snapshot, limits, person, write) ?? unsettledRefusal(store.db, snapshot, write);
}

export async function writeView(
  context: OrgContext,
  snapshot: Snapshot,
  write: Write,
  options?: { whole: boolean },
): Promise<z.infer<typeof writeSchema>> {
  const { gate, principal } = context;
  const receipt = receiptOf(write, snapshot, gate, options);
  const isPending = write.status === "pending";
  const bar = principal.kind === "person" && (await barOn(gate, snapshot, principal, write));
  const isFlagged = scopeOf(context).callerKey === undefined && OPEN.includes(write.status);
  const identicalTo = isFlagged ? await listDuplicates(gate.store.db, gate.limits, write) : undefined;
  const earlier = isPending ? await notSentInRun(gate.store.db, write) : undefined;
  return {
    ...receipt,
    paused: isPending ? pauseOf(snapshot, write)?.message : undefined,
    barred: bar ? { ...bar.data, code: bar.code, message: bar.message } : undefined,
    account: accountOf(snapshot.connectionsById.get(write.connectionId), write),
    identicalTo,
    needsRepeat: isPending ? identicalTo && receipt.money && repeatedAmong(identicalTo).length > 0 : undefined,
    earlierNotSent: earlier && { writeId: earlier.id, status: earlier.status },
  };
}

export async function viewWrite(context: OrgContext, writeId: string, options?: { whole: boolean }) {
  const write = await getWrite(context.gate.store.db, scopeOf(context), writeId);
  return writeView(context, await context.gate.snapshots.current(context.org.id), write, options);
}
