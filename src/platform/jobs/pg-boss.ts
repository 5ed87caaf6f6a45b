import { fromKysely, PgBoss } from "pg-boss";
import { logger } from "../logger.ts";
import { serverSettings } from "../store/alone.ts";
import { type Jobs, POLL_SECONDS, RETRIES, RETRY_DELAY_SECONDS } from "./jobs.ts";

/** Creates the job queue of a PostgreSQL store. Whichever node is free runs a queued job. */
export function pgBossJobs(url: string): Jobs {
  const created = serverSettings(url).then((settings) =>
    new PgBoss({ ...settings, max: 3 }).on("error", (error) => logger.error({ err: error }, "The job queue failed")),
  );

  return {
    async book(tx, name, runAt) {
      await (await created).send(name, null, { startAfter: new Date(runAt), db: fromKysely(tx) });
    },
    async start(jobs) {
      const boss = await created;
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
    stop: async () => (await created).stop(),
  };
}
