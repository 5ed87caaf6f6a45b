// A restored store has forgotten the revocations and the operation ids since its backup. So until a person resumes an
// organization, no token acts in it.
import { CountersignError } from "../platform/errors.ts";

/** Why an organization refuses this principal or actor, if it does. */
export function pausedFor(
  { kind }: { kind: string },
  { name, paused }: { name: string; paused: boolean },
): CountersignError | undefined {
  if (!paused || (kind !== "agent" && kind !== "member_token")) return undefined;
  const message = `${name} was restored from a backup, and refuses every token until one of its Admins resumes it in the console.`;
  return new CountersignError("organization_paused", message);
}

export function requireUnpaused(...asked: Parameters<typeof pausedFor>): void {
  const refusal = pausedFor(...asked);
  if (refusal) throw refusal;
}
