import { destination, pino } from "pino";
import { CountersignError } from "./errors.ts";

/** The operator's log, on standard error. Callers' actions are recorded in the run log instead. */
export const logger = pino({ base: null }, destination({ fd: 2, sync: true }));

/**
 * Returns an error that is safe to show a caller. An unexpected error is logged for the operator and becomes
 * `internal`.
 */
export function publicError(error: unknown): CountersignError {
  if (error instanceof CountersignError) return error;
  logger.error({ err: error }, "A request failed unexpectedly");
  return new CountersignError("internal", "Countersign could not complete this. Its server log has the cause.");
}
