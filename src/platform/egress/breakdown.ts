// Builds the errors for a request that got no complete answer.
import { CountersignError, messageOf } from "../errors.ts";

/** Builds an `upstream_failed` error. `cause` is a stable word that callers can act on. */
export const failure = (cause: string, message: string) => new CountersignError("upstream_failed", message, { cause });

export const timedOut = (host: string) => failure("timeout", `${host} did not answer in time.`);

/** Stops a request before its first byte, because its permit is no longer current. */
export const heldBack = () =>
  failure("held_back", "Countersign was paused just before this request, and did not send it.");

export const isHeldBack = ({ data }: CountersignError) => data.cause === "held_back";

/** Describes a network error for the caller. `started` says whether any of the request may have been sent. */
export function toNetworkError(host: string, error: unknown, started: boolean): CountersignError {
  if (error instanceof CountersignError) return error;
  if (error instanceof Error && error.name === "TimeoutError") return timedOut(host);
  const reason = messageOf(error);
  if (started) return failure("dropped", `The answer from ${host} broke off (${reason}).`);
  return failure("unreachable", `Could not reach ${host} (${reason}). Check the address, and that it is running.`);
}
