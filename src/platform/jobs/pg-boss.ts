import { fromKysely, PgBoss } from "pg-boss";
import { logger } from "../logger.ts";
import { SERVER_CONNECTION } from "../store/alone.ts";
import { type Jobs, POLL_SECONDS, RETRIES, RETRY_DELAY_SECONDS } from "./jobs.ts";

/** Creates the job queue of a PostgreSQL store. Whichever node is free runs a queued job. */
export function pgBossJobs(connectionString: string): Jobs {
  const boss = new PgBoss({ connectionString, max: 3, application_name: SERVER_CONNECTION });
  boss.on("error", (error) => logger.error({ err: error }, "The job queue failed"));

  return {
    async book(tx, name, runAt) {
      await boss.send(name, null, { startAfter: new Date(runAt), db: fromKysely(tx) });
    },
    async start(jobs) {
      await boss.start();
      for (const { name, everyMinutes, run } of jobs) {
        await boss.createQueue(name, { retryLimit: RETRIES, retryDelay: RETRY_DELAY_SECONDS });
        await boss.schedule(name, everyMinutes === 60 ? "0 * * * *" : `*/${everyMinutes} * * * *`);
        // One run of the job handles all its queue entries that are due.
        await boss.work(name, { batchSize: 1000, pollingIntervalSeconds: POLL_SECONDS }, () =>
          run().catch((error) => {
            logger.error({ err: error, job: name }, "A background job failed");
            throw error;
          }),
        );
      }
    },
    stop: () => boss.stop(),
  };
}
