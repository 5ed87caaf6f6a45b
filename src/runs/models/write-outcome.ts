// Says how a model's step ended if it dealt with writes. Such a step succeeded only if every one of them was sent.
import type { Receipt } from "../../writes/index.ts";
import type { StepOutcome } from "./transcript.ts";

export interface StepWrite {
  operation: string;
  status: Receipt["status"] | "prepared";
}

/** The statuses that need attention come first, and the first that occurs gives the step its outcome. */
const ENDINGS: Record<StepWrite["status"], [StepOutcome["outcome"], string]> = {
  unknown: ["unknown", "may or may not have taken effect"],
  failed: ["failed", "failed, and had no effect"],
  refused: ["refused", "refused, and not sent"],
  revoked: ["refused", "revoked, and not sent"],
  cancelled: ["refused", "cancelled, and not sent"],
  expired: ["refused", "expired, and not sent"],
  pending: ["held", "held for approval, and not sent in this step"],
  approved: ["held", "approved, but not yet sent in this step"],
  sending: ["held", "still being sent when this step ended"],
  prepared: ["prepared", "checked and prepared, but neither held nor sent"],
  sent: ["succeeded", "sent"],
};

const NAMED_OPERATIONS = 3;

export function outcomeOfWrites(writes: StepWrite[]): StepOutcome | undefined {
  const groups = Object.entries(ENDINGS).flatMap(([status, [outcome, words]]) => {
    const some = writes.filter((write) => write.status === status);
    if (some.length === 0) return [];
    const names = [...new Set(some.map(({ operation }) => operation))];
    const named = [...names.slice(0, NAMED_OPERATIONS), ...(names.length > NAMED_OPERATIONS ? ["others"] : [])];
    return {
      outcome,
      sentence: `${some.length} ${some.length === 1 ? "write" : "writes"} (${named.join(", ")}) ${words}.`,
    };
  });
  return groups[0] && { outcome: groups[0].outcome, note: groups.map(({ sentence }) => sentence).join(" ") };
}
