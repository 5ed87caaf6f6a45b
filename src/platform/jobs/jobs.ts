import type { Db } from "../store/store.ts";

/** A job may run late, twice, or on two nodes at once, so each finds what is due in the store and is safe to repeat. */
export interface Job {
  name: string;
  /** It also runs this often unasked. A divisor of 60. */
  everyMinutes: number;
  run(): Promise<void>;
}

export interface Jobs {
  /** Books a run inside the caller's transaction, so that it exists exactly when the change that needs it does. */
  book(tx: Db, name: string, runAt: number): Promise<void>;
  start(jobs: Job[]): Promise<void>;
  /** Waits for the runs in progress. */
  stop(): Promise<void>;
}

export const RETRIES = 5;
export const RETRY_DELAY_SECONDS = 5;
export const POLL_SECONDS = 1;
