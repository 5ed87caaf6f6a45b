import { fromKysely, PgBoss } from "pg-boss";
import { logger } from "../logger.ts";
import { serverSettings } from "../store/alone.ts";
import { createSessionPool, type StoreSessions } from "../store/sessions.ts";
import { type Job, type Jobs, POLL_SECONDS, RETRIES, RETRY_DELAY_SECONDS } from "./jobs.ts";

/** Creates the job queue of a PostgreSQL store. Whichever node is free runs a queued job. */
export function pgBossJobs(sessions: StoreSessions): Jobs {
  const created = serverSettings(sessions.url).then(({ connection, registration }) => {
    // The queue uses our own pool, so that the watchdog covers its sessions too.
    const pool = createSessionPool(sessions, { ...connection, max: 3 });
    const boss = new PgBoss({ ...registration, db: { executeSql: pool.query } });
    return { pool, boss: boss.on("error", (error) => logger.error({ err: error }, "The job queue failed")) };
  });
  let started: Job[] = [];
  const hurriers = new Map<string, () => void>();

  return {
    async book(tx, name, runAt) {
      await (await created).boss.send(name, null, { startAfter: new Date(runAt), db: fromKysely(tx) });
    },
    hurry: (name) => hurriers.get(name)?.(),
    async start(jobs) {
      const { boss } = await created;
      started = jobs;
      await boss.start();
      for (const { name, everyMinutes, run } of jobs) {
        await boss.createQueue(name, { retryLimit: RETRIES, retryDelay: RETRY_DELAY_SECONDS });
        await boss.schedule(name, everyMinutes === 60 ? "0 * * * *" : `*/${everyMinutes} * * * *`);
        // One run of the job handles all its queue entries that are due.
        const worker = await boss.work(name, { batchSize: 1000, pollingIntervalSeconds: POLL_SECONDS }, () =>
          run().catch((error) => {
            logger.error({ err: error, job: name }, "A background job failed");
            throw error;
          }),
        );
        hurriers.set(name, () => boss.notifyWorker(worker));
      }
    },
    async stop() {
      const { boss } = await created;
      await Promise.all(started.map(({ name }) => boss.offWork(name, { wait: true })));
    },
    async close() {
      const { boss, pool } = await created;
      await boss.stop().finally(pool.end);
    },
  };
}
