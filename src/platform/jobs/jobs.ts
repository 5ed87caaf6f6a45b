import type { Db } from "../store/store.ts";

/**
 * A background job. It may run late, twice, or on two nodes at once. So it must look in the store for the work that is
 * due, and be safe to repeat.
 */
export interface Job {
  name: string;
  /** The job runs at this interval even when no run was booked. It must be a divisor of 60. */
  everyMinutes: number;
  run(): Promise<void>;
}

/** The queue that runs background jobs. */
export interface Jobs {
  /**
   * Schedules a run of a job inside the caller's transaction, so that the run is queued only if the change that needs
   * it commits.
   */
  book(tx: Db, name: string, runAt: number): Promise<void>;
  /** Looks for booked runs of this job now, instead of at the next poll. Call it once the booking has committed. */
  hurry(name: string): void;
  start(jobs: Job[]): Promise<void>;
  /** Stops polling, and waits for the runs in progress. Runs can still be booked. */
  stop(): Promise<void>;
  /** Call this last, because other processes tell by the queue whether a server is running. */
  close(): Promise<void>;
}

export const RETRIES = 5;
export const RETRY_DELAY_SECONDS = 5;
export const POLL_SECONDS = 1;
