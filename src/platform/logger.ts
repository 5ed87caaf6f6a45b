import { destination, pino } from "pino";
import { CountersignError } from "./errors.ts";
import { StoreUnavailable, storeUnavailableError } from "./store/unavailable.ts";

/** The operator's log, on standard error. Callers' actions are recorded in the run log instead. */
export const logger = pino({ base: null }, destination({ fd: 2, sync: true }));

/** Every request fails while the store is away, so that is logged only this often. */
const OUTAGE_LOG_MS = 1000;
let outageLoggedAt = 0;

/**
 * Returns an error that is safe to show a caller. An unexpected error is logged for the operator and becomes
 * `internal`, or `unavailable` if the store did not answer.
 */
export function publicError(error: unknown): CountersignError {
  if (error instanceof CountersignError) return error;
  // A library that uses the store passes its error on as a cause.
  const outage = [error, error instanceof Error && error.cause].find((each) => each instanceof StoreUnavailable);
  if (outage) {
    if (Date.now() - outageLoggedAt > OUTAGE_LOG_MS) {
      outageLoggedAt = Date.now();
      logger.error(outage.message);
    }
    return storeUnavailableError();
  }
  logger.error({ err: error }, "A request failed unexpectedly");
  return new CountersignError("internal", "Countersign could not complete this. Its server log has the cause.");
}
