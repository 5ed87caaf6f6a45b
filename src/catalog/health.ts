// A login's health comes from the results of real calls. It is never `ok` until a call has succeeded.
import { z } from "zod";
import type { CountersignError } from "../platform/errors.ts";

export const healthSchema = z.enum(["unchecked", "ok", "failing", "unreachable", "needs_sign_in"]);

export interface Health {
  health: z.infer<typeof healthSchema>;
  /** Why the health is not `ok`, in whole sentences that quote none of the system's data. Null when it is `ok`. */
  healthReason: string | null;
}

const WORKING: Health = { health: "ok", healthReason: null };

export const UNCHECKED: Health = {
  health: "unchecked",
  healthReason: "No call has been made with this address and credential yet.",
};

export const NOT_SIGNED_IN: Health = {
  health: "needs_sign_in",
  healthReason: "It is not signed in. An Admin can sign in on the connection's Overview.",
};

/**
 * The evidence about health that one call provides.
 * - `answered`: the system is there, but that does not show that calls work. A 404 is such an answer.
 * - `faulted`: a fault that may belong to one record or one moment, such as a 500.
 * - The other kinds are values of health, which a single call is enough to set.
 */
export type HealthSignal =
  { kind: "ok" } | { kind: "answered" | "faulted" | "failing" | "unreachable" | "needs_sign_in"; reason: string };

const SIGNAL_BY_CAUSE = new Map<unknown, Exclude<HealthSignal["kind"], "ok">>([
  ["wrong_credential", "needs_sign_in"],
  ["unreachable", "unreachable"],
  ["timeout", "unreachable"],
  ["web_page", "failing"],
  ["not_mcp", "failing"],
  ["session_lost", "failing"],
  ["unsupported_revision", "failing"],
  // Without a token no call can work, so this is not the fault of one record.
  ["no_token", "failing"],
  ["system_error", "faulted"],
  ["scope_too_narrow", "faulted"],
  ["dropped", "faulted"],
  ["unreadable", "faulted"],
  ["redirect", "faulted"],
]);

/**
 * Returns the evidence in an error, or undefined if the error says nothing about the system, as with an invalid input.
 */
export function signalOfError({ code, message: reason, data }: CountersignError): HealthSignal | undefined {
  const kind = code === "address_refused" ? "unreachable" : SIGNAL_BY_CAUSE.get(data.cause);
  if (kind) return { kind, reason };
  const answered = "status" in data || code === "missing_privilege";
  return answered ? { kind: "answered", reason: `The last call failed. ${reason}` } : undefined;
}

/** A connection that has worked becomes `failing` after this many faults with no working call between them. */
const FAULTS_IN_A_ROW = 3;

/** Returns the health after one more call. `faults` counts the faults since the last success, including this call. */
export function healthAfter(before: Health, signal: HealthSignal, faults: number): Health {
  if (signal.kind === "ok") return WORKING;
  const { kind, reason: healthReason } = signal;
  // Only a call that works shows that a rejected credential is accepted again.
  if (before.health === "needs_sign_in") return before;
  if (kind === "answered")
    return before.health === "ok" || before.health === "failing" ? before : { health: "unchecked", healthReason };
  if (kind === "faulted")
    return before.health === "ok" && faults < FAULTS_IN_A_ROW ? before : { health: "failing", healthReason };
  return { health: kind, healthReason };
}

export const isSameHealth = (a: Health, b: Health): boolean =>
  a.health === b.health && a.healthReason === b.healthReason;
