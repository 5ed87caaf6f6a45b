// A write keeps every attempt to send it: who approved it, what came back, and how a person settled it. Requeuing or
// settling a write adds to this history and removes nothing.
import type { ErrorBody } from "../../platform/errors.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Attempt, Result, Status, Write } from "../write.ts";

type Attempted = Pick<Write, "status" | "decision" | "attempts">;

/** The fields that a change of status adds to the attempt that it ends, settles or follows. */
export type AttemptUpdate = Pick<Attempt, "reason" | "error" | "rowCount" | "settlement" | "requeuedBy">;

/** The write's attempts once it has moved to the given status. */
export function attemptsAfter(
  { status: from, decision, attempts }: Attempted,
  to: Status,
  update: AttemptUpdate,
): Attempt[] {
  const now = new Date().toISOString();
  const next = { number: attempts.length + 1, decision: decision ?? undefined };
  const changingLast = (changes: Partial<Attempt>) =>
    attempts.map((attempt) => (attempt.number === attempts.length ? { ...attempt, ...changes } : attempt));

  if (to === "sending") return [...attempts, { ...next, status: to, startedAt: now }];
  if (from === "failed") return changingLast({ requeuedBy: update.requeuedBy });
  if (to !== "sent" && to !== "failed" && to !== "unknown") return attempts;
  // The attempt's own status stays `unknown`, because that is all that Countersign saw.
  if (update.settlement) return changingLast({ settlement: update.settlement });
  const ended = { ...update, status: to, endedAt: now };
  // After a restore, a write may have been sent in an attempt that the store never saw.
  return from === "sending" || from === "unknown" ? changingLast(ended) : [...attempts, { ...next, ...ended }];
}

/** The part of an error that is kept permanently. The system's own text is only in the write's result, which expires. */
export const withoutSystemData = ({ code, message, data: { status, cause } }: ErrorBody): ErrorBody => ({
  code,
  message,
  data: { status, cause },
});

export const resultOf = (secrets: Secrets, { id, sealedResult }: Pick<Write, "id" | "sealedResult">): Result =>
  sealedResult ? secrets.open<Result>(sealedResult, id) : {};

/** Encrypts the write's new result. The error that it replaces stays, as the error of the last attempt. */
export function sealResult(secrets: Secrets, write: Write, next: Omit<Result, "earlierErrors">): string {
  const { error, earlierErrors } = resultOf(secrets, write);
  const kept = { ...earlierErrors, ...(error && { [write.attempts.length]: error }) };
  return secrets.seal({ ...next, earlierErrors: kept } satisfies Result, write.id);
}

/** The attempts with their whole errors, for as long as those are kept. */
export const withFullErrors = (attempts: Attempt[], { error, earlierErrors }: Result): Attempt[] =>
  attempts.map((attempt) => ({
    ...attempt,
    error: (attempt.number === attempts.length && error) || earlierErrors?.[attempt.number] || attempt.error,
  }));
