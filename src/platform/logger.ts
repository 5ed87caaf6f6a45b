import { destination, pino } from "pino";
import { CountersignError } from "./errors.ts";

/** The operator's log, on standard error. What callers did is in the run log instead. */
export const logger = pino({ base: null }, destination({ fd: 2, sync: true }));

/** What a caller may be told of a thrown value. Anything unforeseen goes to the operator alone. */
export function publicError(error: unknown): CountersignError {
  if (error instanceof CountersignError) return error;
  logger.error({ err: error }, "A request failed unexpectedly");
  return new CountersignError("internal", "Countersign could not complete this. Its server log has the cause.");
}
