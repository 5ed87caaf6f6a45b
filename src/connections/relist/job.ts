// Lists each connection that has pinned operations again: on a schedule, by whichever node takes the job, and on the
// server's change notices, for which every node listens.

import { setTimeout as sleep } from "node:timers/promises";
import { connectors, kindSchema } from "../../kinds/registry.ts";
import { type Job, POLL_SECONDS } from "../../platform/jobs/jobs.ts";
import type { Db } from "../../platform/store/store.ts";
import type { WriteServices } from "../../writes/index.ts";
import { listAgain } from "./list-again.ts";
import { logUnexpected, watch } from "./watch.ts";

const NAME = "relist";
const CONCURRENCY = 8;

const PINNED_KINDS = kindSchema.options.filter((kind) => connectors[kind].labelsAreHints);

const listPinned = (db: Db) =>
  db
    .selectFrom("connections")
    .innerJoin("endpoints", "endpoints.connectionId", "connections.id")
    .select(["connections.id", "orgId", "kind", "discovery", "loginVersion", "health"])
    .where((row) => row.and({ disabled: false, environment: "live" }))
    .where("kind", "in", PINNED_KINDS)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("operations")
          .select("operations.id")
          .whereRef("operations.connectionId", "=", "connections.id")
          .where("state", "in", ["enabled", "suspended"]),
      ),
    )
    .execute();

type Server = Awaited<ReturnType<typeof listPinned>>[number];

/** Keeps one watcher running for each signed-in server, until the signal aborts. A new login gets a new watcher. */
async function runWatchers(services: WriteServices, signal: AbortSignal, onPoll: (servers: Server[]) => Promise<void>) {
  const watches = new Map<string, AbortController>();
  const running = new Set<Promise<unknown>>();

  async function poll() {
    const servers = await listPinned(services.store.db);
    const signedIn = servers.filter(({ kind, health }) => connectors[kind].changeNotices && health !== "needs_sign_in");
    const wanted = new Map(signedIn.map((server) => [`${server.id} ${server.loginVersion}`, server]));
    for (const [key, stop] of watches) if (!wanted.has(key) && watches.delete(key)) stop.abort();
    for (const [key, server] of wanted) {
      if (watches.has(key)) continue;
      const stop = new AbortController();
      watches.set(key, stop);
      const run: Promise<unknown> = watch(services, server, stop.signal).finally(() => running.delete(run));
      running.add(run);
    }
    await onPoll(servers);
  }

  while (await sleep(POLL_SECONDS * 1000, true, { signal, ref: false }).catch(() => false))
    await poll().catch(logUnexpected);
  for (const stop of watches.values()) stop.abort();
  await Promise.all(running);
}

/** Returns the scheduled job. Also starts this node's watchers, which stop when the connector closes. */
export function relistJob(services: WriteServices): Job {
  const { store, jobs, limits } = services;
  // Only a successful listing is stored, so attempts are remembered here. Otherwise a server that is down would be
  // asked on every run.
  const triedAt = new Map<string, number>();
  const isDue = ({ id, discovery }: Server) =>
    Math.max(discovery?.at ?? 0, triedAt.get(id) ?? 0) + limits.relistSeconds * 1000 <= Date.now();

  const closing = new AbortController();
  const watching = runWatchers(services, closing.signal, async (servers) => {
    // The job is scheduled once a minute, so a shorter interval needs extra runs.
    if (limits.relistSeconds < 60 && servers.some(isDue)) await jobs.book(store.db, NAME, Date.now());
  });
  for (const kind of PINNED_KINDS)
    connectors[kind].changeNotices?.beforeClosing(() => {
      closing.abort();
      return watching;
    });

  return {
    name: NAME,
    everyMinutes: 1,
    async run() {
      const due = (await listPinned(store.db)).filter(isDue).values();
      async function work() {
        for (const server of due) {
          triedAt.set(server.id, Date.now());
          await listAgain(services, server).catch(logUnexpected);
        }
      }
      await Promise.all(Array.from({ length: CONCURRENCY }, work));
    },
  };
}
