// The reasons why a write that is otherwise allowed could do something a second time. It then waits for a person.
import type { Snapshot } from "../catalog/snapshot.ts";
import { connectors } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { hasRefusedOrUnknownDuplicate, unconfirmedRepeat } from "../writes/duplicates.ts";
import { marksNow } from "../writes/policy.ts";
import type { WriteHead } from "../writes/queries.ts";
import { unknownAboutRecord } from "../writes/same-record.ts";
import type { Locked } from "../writes/states.ts";

/**
 * A write with an unknown outcome may yet take effect, after this write's guard has looked. If the two would add up, as
 * two bookings do, this one waits until that is settled. Any other write waits only if its approver could not have known.
 */
export async function unsettledRefusal(db: Db, snapshot: Snapshot, write: WriteHead) {
  const kind = snapshot.connectionsById.get(write.connectionId)?.kind;
  const addsUp = kind && connectors[kind].addsUp?.(write.operationName);
  const since = addsUp ? 0 : write.decision && Date.parse(write.decision.at);
  const unknown = since !== null && (await unknownAboutRecord(db, write, since));
  if (!unknown) return undefined;
  const other = write.caller.purpose === "proof" ? "another proof of this operation" : "about the same record";
  const message = `The outcome of ${unknown.id}, ${other}, is unknown. Settle that write first.`;
  return new CountersignError("invalid_state", message, { rule: "unsettled", writeId: unknown.id });
}

/** Asked last, in the transaction that claims an approved write for sending. */
export async function riskOfRepeating({ tx, snapshot, limits }: Locked, write: WriteHead): Promise<string | undefined> {
  const unsettled = await unsettledRefusal(tx, snapshot, write);
  if (unsettled) return unsettled.message;
  if (write.decision?.by === "policy" && (await hasRefusedOrUnknownDuplicate(tx, write)))
    return "After the policy approved it, an identical write was refused or revoked, or its outcome became unknown.";
  const repeated = marksNow(snapshot, write).money ? await unconfirmedRepeat(tx, limits, write) : undefined;
  return repeated && `This is money, and it was not approved as a repeat of the identical write ${repeated.writeId}.`;
}
