// The reasons why a write that is otherwise allowed could do something a second time. The write then waits for a person.

import { rulesFor } from "../../access/index.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { CountersignError, type Refusal } from "../../platform/errors.ts";
import type { Db } from "../../platform/store/store.ts";
import { currentMarks } from "../policy.ts";
import type { Locked } from "../services.ts";
import type { WriteHead } from "../store/queries.ts";
import { findUnconfirmedRepeat, hasRefusedOrUnknownDuplicate } from "./duplicates.ts";
import { findUnknownAboutRecord } from "./same-record.ts";

/**
 * Refuses a write while another write about the same record has an unknown outcome, since that may still take effect after
 * this write's guard has looked. If the two would add up, as two bookings do, any such write counts. Otherwise only a write
 * that became unknown after this one was approved counts, because the approver could not have known of it.
 */
export async function whyRecordIsUnsettled(db: Db, snapshot: Snapshot, write: WriteHead): Promise<Refusal> {
  const connection = snapshot.connectionsById.get(write.connectionId);
  const addsUp = connection && connectorOf(connection).guards?.addsUp(write.operationName);
  const since = addsUp ? 0 : write.decision && Date.parse(write.decision.at);
  const unknown = since !== null && (await findUnknownAboutRecord(db, write, since));
  if (!unknown) return undefined;
  const relation = rulesFor(write.caller).isProof ? "another proof of this operation" : "about the same record";
  const message = `The outcome of ${unknown.id}, ${relation}, is unknown. Settle that write first.`;
  return new CountersignError("invalid_state", message, { rule: "unsettled", writeId: unknown.id });
}

/** The last check, in the transaction that claims a write for sending. Returns the reason to show, if there is a risk. */
export async function describeRepeatRisk(
  { tx, snapshot, limits }: Locked,
  write: WriteHead,
): Promise<string | undefined> {
  const unsettled = await whyRecordIsUnsettled(tx, snapshot, write);
  if (unsettled) return unsettled.message;
  if (write.decision?.by === "policy" && (await hasRefusedOrUnknownDuplicate(tx, write)))
    return "After the policy approved it, an identical write was refused or revoked, or its outcome became unknown.";
  const repeated = currentMarks(snapshot, write).money ? await findUnconfirmedRepeat(tx, limits, write) : undefined;
  return repeated && `This is money, and it was not approved as a repeat of the identical write ${repeated.writeId}.`;
}
