// What a model is told of one write. `get_write` and `writes.get` have the rest of its receipt.
import type { Source } from "../../access/index.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Receipt } from "../../writes/index.ts";
import type { Origin } from "../results/store.ts";
import { whyNotSent } from "../waiting/outcomes.ts";

export const REPEATED = "Its operationId was used before, so this is the earlier write, and no new one was made.";

/** What the system answered, and all that must be known to read it rightly. */
const outcomeOf = ({ output, headers, file, content, notes, redacted, rowCount }: Receipt) => ({
  output,
  headers,
  file,
  content,
  notes,
  redacted,
  rowCount,
});

export const isDelayed = ({ status, decision }: Receipt): boolean =>
  status === "approved" && decision?.by === "policy" && decision.sendAt !== undefined;

/** The receipt's message, if that says more than its status does. */
export function warningOf(receipt: Receipt): string | undefined {
  const { status, message, settlement, rowCount } = receipt;
  return status === "unknown" || isDelayed(receipt) || settlement || rowCount !== undefined ? message : undefined;
}

/** One of many writes that a model has asked about. */
export const receiptInList = (receipt: Receipt): JsonObject => ({
  writeId: receipt.writeId,
  status: receipt.status,
  message: warningOf(receipt),
  reason: whyNotSent(receipt),
  ...outcomeOf(receipt),
});

const withoutUserId = <Signed extends object>(signed: Signed | undefined) => signed && { ...signed, userId: undefined };

export function shortReceipt(receipt: Receipt, isRepeated: boolean): JsonObject {
  const { writeId, operation, status, approvalUrl, message, decision, settlement, reason, error } = receipt;
  return {
    writeId,
    operation,
    status,
    approvalUrl,
    message: isRepeated ? `${REPEATED} ${message}` : message,
    decision: withoutUserId(decision),
    settlement: withoutUserId(settlement),
    reason,
    error,
    erasedAt: receipt.erasedAt,
    ...outcomeOf(receipt),
  };
}

/** What is kept of a write is erased with the write, and expires when the system's answer does. */
export function originOfReceipt({ writeId, attempts, output, error }: Receipt, sources: Source[]): Origin {
  const answeredAt = output !== undefined || error ? attempts?.at(-1)?.endedAt : undefined;
  return { sources, writeId, madeAt: answeredAt ? Date.parse(answeredAt) : undefined };
}
