import type { Generated } from "kysely";
import { secondsFromNow } from "../limits.ts";
import { logger } from "../logger.ts";
import type { Store } from "../store/store.ts";
import { type Job, type Jobs, POLL_SECONDS, RETRIES, RETRY_DELAY_SECONDS } from "./jobs.ts";

declare module "../store/store.ts" {
  interface Tables {
    jobs: { id: Generated<number>; name: string; runAt: number; attempts: number };
  }
}

/**
 * Creates the job queue of the embedded store. A queued row is deleted only after its run, so a crash repeats the run.
 */
export function inProcessJobs({ db }: Store): Jobs {
  const running = new Map<string, Promise<void>>();
  const lastStarted = new Map<string, number>();
  /** The jobs that were hurried while they ran, and so must be looked at again as soon as they end. */
  const hurried = new Set<string>();
  let started: Job[] = [];
  let timer: NodeJS.Timeout | undefined;

  async function runIfDue({ name, everyMinutes, run }: Job) {
    const now = Date.now();
    const booked = await db
      .selectFrom("jobs")
      .select("id")
      .where("name", "=", name)
      .where("runAt", "<=", now)
      .limit(1000)
      .execute();
    if (booked.length === 0 && now - (lastStarted.get(name) ?? 0) < everyMinutes * 60_000) return;
    lastStarted.set(name, now);
    const ids = booked.map(({ id }) => id);
    try {
      await run();
      await db.deleteFrom("jobs").where("id", "in", ids).execute();
    } catch (error) {
      await db.deleteFrom("jobs").where("id", "in", ids).where("attempts", ">=", RETRIES).execute();
      await db
        .updateTable("jobs")
        .set((row) => ({ attempts: row("attempts", "+", 1), runAt: secondsFromNow(RETRY_DELAY_SECONDS) }))
        .where("id", "in", ids)
        .execute();
      throw error;
    }
  }

  function poll(jobs: Job[]) {
    for (const job of jobs.filter(({ name }) => !running.has(name))) {
      const run = runIfDue(job)
        .catch((error) => logger.error({ err: error, job: job.name }, "A background job failed"))
        .finally(() => {
          running.delete(job.name);
          if (hurried.delete(job.name)) hurry(job.name);
        });
      running.set(job.name, run);
    }
  }

  function hurry(name: string) {
    if (running.has(name)) hurried.add(name);
    else poll(started.filter((job) => job.name === name));
  }

  return {
    async book(tx, name, runAt) {
      await tx.insertInto("jobs").values({ name, runAt, attempts: 0 }).execute();
    },
    hurry,
    async start(jobs) {
      started = jobs;
      poll(jobs);
      timer = setInterval(poll, POLL_SECONDS * 1000, jobs);
    },
    async stop() {
      started = [];
      clearInterval(timer);
      await Promise.all(running.values());
    },
    async close() {},
  };
}
