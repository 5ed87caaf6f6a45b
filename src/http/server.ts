// Puts the parts together, starts them in order and stops them in order.

import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { relistJob } from "../actions/connections/relist.ts";
import { followLog, logJobs } from "../actions/monitor/follow.ts";
import type { Collector } from "../actions/monitor/traces.ts";
import { encryptClearContents } from "../actions/upkeep/encrypt-contents.ts";
import { eraseJob } from "../actions/writes/erasure.ts";
import { forgetOldConversations } from "../builder/conversation.ts";
import { createSnapshots } from "../catalog/snapshot.ts";
import { forgetOldFiles } from "../files/files.ts";
import { deliveriesEnded } from "../gate/dispatch.ts";
import type { Gate } from "../gate/gate.ts";
import { reconcileJob } from "../gate/reconcile.ts";
import { recoverAfterStop, sweepJob } from "../gate/sweep.ts";
import { createWatch } from "../gate/watch.ts";
import { forgetOldSessions } from "../identity/sessions.ts";
import { issueSetupSecret } from "../identity/setup-link.ts";
import type { SsoSettings } from "../identity/sso/issuer.ts";
import { forgetOldAttempts } from "../identity/throttle.ts";
import { hasUsers } from "../identity/users.ts";
import { analyseMarkedVersions } from "../impact/analyse-again.ts";
import { connectors } from "../kinds/registry.ts";
import { sharedCommits } from "../log/shared-commit.ts";
import { createMcpEndpoint } from "../mcp/endpoint.ts";
import { startNotifier } from "../notifications/notifier.ts";
import { addressPolicy, type Network } from "../platform/egress/addresses.ts";
import { createOutbound } from "../platform/egress/egress.ts";
import { type MailSettings, mailSender } from "../platform/egress/mail.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { inProcessJobs } from "../platform/jobs/in-process.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { loadSecrets } from "../platform/secrets.ts";
import { openStore, type StoreLocation } from "../platform/store/store.ts";
import { interruptModels } from "../runs/models/supervise.ts";
import { endRunsJob } from "../runs/record.ts";
import { probeJob, retestJob } from "../runs/upkeep.ts";
import { createPool } from "../sandbox/pool.ts";
import { forgetOldSamples } from "../shapes/samples.ts";
import { createApp } from "./app.ts";

export interface ServerSettings extends StoreLocation, MailSettings {
  host: string;
  port: number;
  publicUrl?: string | undefined;
  allowNetwork: Network[];
  trustProxy?: Network[];
  secretKey: string | undefined;
  limits: Limits;
  sso?: SsoSettings | undefined;
  metricsToken?: string | undefined;
  collector?: Collector | undefined;
}

export interface RunningServer {
  /** Where it listens, which behind a proxy is not its public URL. */
  url: string;
  /** There while nobody has an account. */
  setupUrl: string | undefined;
  gate: Gate;
  /** Lets requests and sends in progress end first. */
  stop(): Promise<void>;
}

/** Longer than the minute that proxies commonly keep a connection, so that it is they who close it. */
const KEEP_ALIVE_MS = 65_000;

const tidyJob = ({ store: { db }, limits }: Gate): Job => ({
  name: "tidy",
  everyMinutes: 60,
  async run() {
    await forgetOldAttempts(db);
    await forgetOldSessions(db);
    await forgetOldFiles(db);
    await forgetOldConversations(db, secondsFromNow(-limits.resultRetentionSeconds));
    await forgetOldSamples(db, secondsFromNow(-limits.resultRetentionSeconds));
  },
});

async function listen(server: Server, { host, port }: ServerSettings): Promise<{ url: string; port: number }> {
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new CountersignError(
      "unavailable",
      `Could not listen (${messageOf(error)}). Choose another --port or --host.`,
    );
  });
  const address = server.address();
  const bound = typeof address === "object" && address ? address.port : port;
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return { url: new URL(`http://${name.includes(":") ? `[${name}]` : name}:${bound}`).origin, port: bound };
}

export async function startServer(settings: ServerSettings): Promise<RunningServer> {
  const { limits, databaseUrl } = settings;
  const sendMail = mailSender(settings);
  const store = await openStore(settings);
  const secrets = await loadSecrets(store, settings, settings.secretKey);
  await analyseMarkedVersions(store.db);
  await encryptClearContents(store, secrets);

  // The port must be known before the rest can be made, so the first requests wait for it.
  const listener = Promise.withResolvers<RequestListener>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    listener.promise.then((handle) => handle(request, response)),
  );
  const { url, port } = await listen(server, settings);
  const publicUrl = settings.publicUrl ?? url;

  const policy = addressPolicy(publicUrl, port, settings.allowNetwork);
  const outbound = createOutbound(policy, publicUrl);
  const jobs = databaseUrl
    ? (await import("../platform/jobs/pg-boss.ts")).pgBossJobs(databaseUrl)
    : inProcessJobs(store);
  const gate: Gate = {
    store,
    secrets,
    outbound,
    sendMail,
    jobs,
    workers: createPool(limits),
    watch: createWatch({ store, secrets, limits, jobs }),
    limits,
    publicUrl,
    snapshots: createSnapshots(store.db),
    log: sharedCommits(store.db),
    deliveries: new Set(),
  };
  if (store.engine === "sqlite") await recoverAfterStop(gate);
  await jobs.start([
    sweepJob(gate),
    reconcileJob(gate),
    relistJob(gate),
    endRunsJob(gate),
    probeJob(gate),
    retestJob(gate),
    tidyJob(gate),
    eraseJob(gate),
    ...logJobs(gate),
  ]);
  const stopTracing =
    settings.collector && (await (await import("../actions/monitor/traces.ts")).startTracing(gate, settings.collector));
  const stopNotifier = startNotifier(gate);

  const setupSecret =
    !(await hasUsers(store.db)) && (await issueSetupSecret(store.db, secondsFromNow(limits.invitationSeconds)));
  const endpoint = createMcpEndpoint();
  listener.resolve(getRequestListener(createApp(gate, endpoint, settings).fetch));

  return {
    url,
    setupUrl: setupSecret ? `${publicUrl}/setup#${setupSecret}` : undefined,
    gate,
    async stop() {
      const closed = new Promise((done) => server.close(done));
      const idle = setInterval(() => server.closeIdleConnections(), 100);
      await endpoint.close();
      await interruptModels(gate);
      await closed;
      clearInterval(idle);
      // Sending books jobs, and a last sweep may begin more sending.
      await deliveriesEnded(gate);
      await jobs.stop();
      await deliveriesEnded(gate);
      await stopNotifier();
      for (const connector of Object.values(connectors)) await connector.close?.();
      await gate.watch.flush();
      await followLog(gate).catch(publicError);
      await stopTracing?.();
      await gate.workers.close();
      await outbound.close();
      await store.close();
    },
  };
}
