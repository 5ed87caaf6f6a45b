// Tells a server that we have stopped waiting for a request. Before 2026-07-28, closing the connection does not cancel
// one. The server may ignore the notice or get it too late, so it changes nothing about a write's outcome.
import type { JsonObject } from "../../../platform/json.ts";
import { NotRun } from "./faults.ts";
import { type Call, withDeadline } from "./wire.ts";

/** Waits for the answer to a request. If the call runs out of time first, sends a cancellation without waiting for it. */
export async function cancelOnTimeout<Answer>(
  call: Call,
  requestId: number,
  answer: Promise<Answer>,
  notify: (call: Call, message: JsonObject) => Promise<unknown>,
): Promise<Answer> {
  try {
    return await answer;
  } catch (error) {
    if (call.signal.aborted && !(error instanceof NotRun)) {
      const params = { requestId, reason: "The request timed out." };
      notify(withDeadline(call.target), { method: "notifications/cancelled", params }).catch(() => {});
    }
    throw error;
  }
}
