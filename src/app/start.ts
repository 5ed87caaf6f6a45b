import type { Services } from "../actions/services.ts";
import { createSnapshots } from "../catalog/snapshot.ts";
import { analyseMarkedVersions } from "../impact/analyse-again.ts";
import { connectors, GLOBALS } from "../kinds/registry.ts";
import { createGroupCommit } from "../log/shared-commit.ts";
import { followLog } from "../monitor/follow.ts";
import type { Collector } from "../monitor/traces.ts";
import { startNotifier } from "../notifications/notifier.ts";
import { createBudget } from "../platform/budget.ts";
import { addressPolicy, type Network } from "../platform/egress/addresses.ts";
import { createOutbound } from "../platform/egress/egress.ts";
import { type MailSettings, mailSender } from "../platform/egress/mail.ts";
import { inProcessJobs } from "../platform/jobs/in-process.ts";
import { type Limits, megabytes } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { loadSecrets } from "../platform/secrets.ts";
import { openStore } from "../platform/store/open.ts";
import { EmbeddedAdapter } from "../platform/store/sqlite.ts";
import type { StoreLocation } from "../platform/store/store.ts";
import { createUnderWay } from "../platform/under-way.ts";
import { endRunLeases } from "../runs/waiting/journal.ts";
import { createPool } from "../sandbox/pool.ts";
import { createWatch } from "../shapes/watch/watch.ts";
import { startTriggers } from "../triggers/attend.ts";
import { encryptClearContents, recoverAfterStop } from "../writes/index.ts";
import { backgroundJobs } from "./jobs.ts";

export interface ServiceSettings extends StoreLocation, MailSettings {
  allowNetwork: Network[];
  secretKey: string | undefined;
  limits: Limits;
  collector?: Collector | undefined;
  clientDocuments?: Services["clientDocuments"];
}

/** Opens the store and its keys, and finishes any upgrade. A wrong setting fails here, before the port is taken. */
export async function openData(settings: ServiceSettings) {
  const sendMail = mailSender(settings);
  const store = await openStore(settings);
  const secrets = await loadSecrets(store, settings, settings.secretKey);
  await analyseMarkedVersions(store.db);
  await encryptClearContents(store, secrets);
  const { adapter } = store.db.getExecutor();
  if (adapter instanceof EmbeddedAdapter) adapter.keepTemporaryTablesInMemory();
  return { store, secrets, sendMail };
}

/**
 * Creates the other services and starts the background work. It needs the server's port, so that no connection can call
 * the server itself.
 */
export async function startServices(
  { store, secrets, sendMail }: Awaited<ReturnType<typeof openData>>,
  { limits, allowNetwork, collector, clientDocuments = "on" }: ServiceSettings,
  { publicUrl, port }: { publicUrl: string; port: number },
) {
  const outbound = createOutbound(addressPolicy(publicUrl, port, allowNetwork), publicUrl);
  const { sessions } = store;
  const stopWatchdog =
    sessions && (await import("../platform/store/watchdog.ts")).startWatchdog(sessions, limits.storeSilenceSeconds);
  const jobs = sessions ? (await import("../platform/jobs/pg-boss.ts")).pgBossJobs(sessions) : inProcessJobs(store);
  const budget = createBudget(megabytes(limits.inFlightMb));
  const services: Services = {
    ...{ store, secrets, outbound, sendMail, jobs, limits, publicUrl, clientDocuments },
    workers: createPool({ limits, globals: GLOBALS.names }, budget),
    watch: createWatch({ store, secrets, limits, jobs }),
    snapshots: createSnapshots(store.db),
    log: createGroupCommit(store.db),
    budget,
    sending: createUnderWay(),
    requests: createUnderWay(),
    triggered: createUnderWay(),
    unsigned: new Map(),
    stopping: new AbortController(),
  };
  if (store.engine === "sqlite") await Promise.all([recoverAfterStop(services), endRunLeases(store.db)]);
  await jobs.start(backgroundJobs(services));
  const stopTracing = collector && (await (await import("../monitor/traces.ts")).startTracing(services, collector));
  startTriggers(services);
  const stopNotifier = startNotifier(services);

  /** Takes no new work at once, and closes the services when `stopRequests` has resolved and all work has ended. */
  async function stopServices(stopRequests: () => Promise<void>) {
    services.stopping.abort();
    // A step that needs the store may fail, which must not keep the server from stopping.
    await Promise.all([stopRequests(), jobs.stop().catch(publicError)]);
    await services.sending.ended();
    await stopNotifier();
    for (const connector of Object.values(connectors)) await connector.close?.();
    await services.watch.flush().catch(publicError);
    await followLog(services).catch(publicError);
    await stopTracing?.().catch(publicError);
    services.workers.close();
    await outbound.close();
    await jobs.close().catch(publicError);
    await store.close();
    await stopWatchdog?.();
  }
  return { services, stopServices };
}
