import type { RunResult } from "./result.ts";

export type WaitingResult = Pick<RunResult, "writes" | "waitingFor" | "planUrl">;

/** Says what a waiting run needs of a person, and ends in the link to it. The text holds nothing that a caller wrote. */
export function describeWait({ writes, waitingFor, planUrl }: WaitingResult): string {
  const receipts = writes.filter((write) => write.status !== "prepared");
  const waited = receipts.filter(({ writeId }) => waitingFor?.writes.includes(writeId));
  const pending = receipts.filter(({ status }) => status === "pending");
  const unknown = waited.find(({ status }) => status === "unknown");
  const [first] = pending;
  if (unknown)
    return `The run waits for a person to settle whether ${unknown.operation} took effect: ${unknown.approvalUrl}`;
  if (!first) return "The run waits for writes that need no further decision.";
  const what = pending.length === 1 ? first.operation : `${pending.length} writes`;
  return `The run waits for a person to approve ${what}: ${planUrl ?? first.approvalUrl}`;
}
