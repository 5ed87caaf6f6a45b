import type { Services } from "../actions/services.ts";
import { deleteOldConversations } from "../builder/conversation.ts";
import { deleteOldSuggestions } from "../connections/operations/suggestions.ts";
import { relistJob } from "../connections/relist/job.ts";
import { deleteExpiredFiles } from "../files/files.ts";
import { deleteOldSessions } from "../identity/sessions.ts";
import { deleteOldAttempts } from "../identity/throttle.ts";
import { indexJob } from "../kinds/knowledge/search/indexing.ts";
import { logJobs } from "../monitor/follow.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { endRunsJob } from "../runs/ending.ts";
import { eraseEndedRuns } from "../runs/record.ts";
import { deleteExpiredResults, eraseResults } from "../runs/results/store.ts";
import { probeJob, retestJob } from "../runs/upkeep.ts";
import { resumeJob } from "../runs/waiting/job.ts";
import { deleteOldSamples } from "../shapes/samples.ts";
import { tidyTriggers } from "../triggers/upkeep.ts";
import { eraseJob, reconcileJob, sweepJob } from "../writes/index.ts";

const tidyJob = (services: Services): Job => ({
  name: "tidy",
  everyMinutes: 60,
  async run() {
    const {
      store: { db },
      limits,
    } = services;
    await deleteOldAttempts(db);
    await deleteOldSessions(db);
    await deleteExpiredFiles(db);
    await deleteExpiredResults(db);
    await deleteOldConversations(db, secondsFromNow(-limits.resultRetentionSeconds));
    await deleteOldSuggestions(db, secondsFromNow(-limits.resultRetentionSeconds));
    await deleteOldSamples(db, secondsFromNow(-limits.resultRetentionSeconds));
    await tidyTriggers(services);
  },
});

export const backgroundJobs = (services: Services): Job[] => [
  sweepJob(services),
  reconcileJob(services),
  relistJob(services),
  endRunsJob(services),
  resumeJob(services),
  probeJob(services),
  retestJob(services),
  tidyJob(services),
  indexJob(services.store.db, services.stopping.signal),
  eraseJob(services, async (tx, runIds, writeIds) => {
    await eraseEndedRuns(tx, runIds);
    await eraseResults(tx, runIds, writeIds);
  }),
  ...logJobs(services),
];
