// A restored store has lost the revocations and the idempotency keys (operation ids) recorded since its backup. So an
// organization refuses every token until a person resumes it.
import { CountersignError } from "../platform/errors.ts";

/**
 * Returns the error with which a paused organization refuses this principal or actor, or undefined if it does not
 * refuse.
 */
export function pauseRefusal(
  { kind }: { kind: string },
  { name, paused }: { name: string; paused: boolean },
): CountersignError | undefined {
  if (!paused || (kind !== "agent" && kind !== "member_token")) return undefined;
  const message = `${name} was restored from a backup, and refuses every token until one of its Admins resumes it in the console.`;
  return new CountersignError("organization_paused", message);
}

export function requireUnpaused(...args: Parameters<typeof pauseRefusal>): void {
  const refusal = pauseRefusal(...args);
  if (refusal) throw refusal;
}
