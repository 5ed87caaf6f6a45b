// MCP tools are pinned, so a server with enabled tools is listed again: on a schedule, by whichever node takes the job,
// and on its change notices, for which every node listens.

import { setTimeout as sleep } from "node:timers/promises";
import { beforeClosing } from "../../kinds/mcp/notices.ts";
import { type Job, POLL_SECONDS } from "../../platform/jobs/jobs.ts";
import type { Db } from "../../platform/store/store.ts";
import type { Services } from "../services.ts";
import { listAgain } from "./list-again.ts";
import { reportUnforeseen, watch } from "./watch.ts";

const NAME = "relist";
const AT_ONCE = 8;

const pinnedServers = (db: Db) =>
  db
    .selectFrom("connections")
    .innerJoin("endpoints", "endpoints.connectionId", "connections.id")
    .select(["connections.id", "orgId", "discovery", "loginVersion", "health"])
    .where((row) => row.and({ kind: "mcp", disabled: false, environment: "live" }))
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("operations")
          .select("operations.id")
          .whereRef("operations.connectionId", "=", "connections.id")
          .where("state", "in", ["enabled", "suspended"]),
      ),
    )
    .execute();

type Server = Awaited<ReturnType<typeof pinnedServers>>[number];

/** Keeps one watch for each server that has a login, until the signal. */
async function keepWatch(services: Services, signal: AbortSignal, onLook: (servers: Server[]) => Promise<void>) {
  const watches = new Map<string, AbortController>();
  const running = new Set<Promise<unknown>>();

  async function look() {
    const servers = await pinnedServers(services.store.db);
    const signedIn = servers.filter(({ health }) => health !== "needs_sign_in");
    const wanted = new Map(signedIn.map((server) => [`${server.id} ${server.loginVersion}`, server]));
    for (const [key, stop] of watches) if (!wanted.has(key) && watches.delete(key)) stop.abort();
    for (const [key, server] of wanted) {
      if (watches.has(key)) continue;
      const stop = new AbortController();
      watches.set(key, stop);
      const run: Promise<unknown> = watch(services, server, stop.signal).finally(() => running.delete(run));
      running.add(run);
    }
    await onLook(servers);
  }

  while (await sleep(POLL_SECONDS * 1000, true, { signal, ref: false }).catch(() => false))
    await look().catch(reportUnforeseen);
  for (const stop of watches.values()) stop.abort();
  await Promise.all(running);
}

/** Also starts this node's listening, which ends when the connector closes. */
export function relistJob(services: Services): Job {
  const { store, jobs, limits } = services;
  // Only a listing that worked is stored, so this keeps a server that is down from being asked at every run.
  const triedAt = new Map<string, number>();
  const isDue = ({ id, discovery }: Server) =>
    Math.max(discovery?.at ?? 0, triedAt.get(id) ?? 0) + limits.relistSeconds * 1000 <= Date.now();

  const closing = new AbortController();
  const watching = keepWatch(services, closing.signal, async (servers) => {
    // The job runs unasked only once a minute.
    if (limits.relistSeconds < 60 && servers.some(isDue)) await jobs.book(store.db, NAME, Date.now());
  });
  beforeClosing(() => {
    closing.abort();
    return watching;
  });

  return {
    name: NAME,
    everyMinutes: 1,
    async run() {
      const due = (await pinnedServers(store.db)).filter(isDue).values();
      async function work() {
        for (const server of due) {
          triedAt.set(server.id, Date.now());
          await listAgain(services, server).catch(reportUnforeseen);
        }
      }
      await Promise.all(Array.from({ length: AT_ONCE }, work));
    },
  };
}
