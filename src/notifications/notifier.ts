// Every node looks for notices and due messages each second. It is no job, since whoever writes the log cannot book one.
// Each channel, and mail, has a lane of its own, so a receiver that hangs holds up nobody else.

import { setTimeout as sleep } from "node:timers/promises";
import { POLL_SECONDS } from "../platform/jobs/jobs.ts";
import { logger, publicError } from "../platform/logger.ts";
import { noteAttempt } from "./channels.ts";
import { gather } from "./gather.ts";
import { dueLanes, type Message, type Queued, release, retryTime, takeNext } from "./outbox.ts";
import { type Attempt, updateMailbox } from "./recipients.ts";
import { prepareSending } from "./send.ts";
import type { NotifierServices } from "./services.ts";

async function attempt(services: NotifierServices, queued: Queued): Promise<void> {
  const { db } = services.store;
  const message = services.secrets.open<Message>(queued.sealed, queued.id);
  const send = await prepareSending(services, queued, message);
  if (!send) return release(db, queued, undefined);

  const error = await send().then(() => undefined, publicError);
  const retryAt =
    error && !error.data.final ? retryTime(services.limits, queued, Number(error.data.waitSeconds ?? 0)) : undefined;
  await release(db, queued, retryAt);

  const lastDelivery: Attempt = {
    at: new Date().toISOString(),
    error: error?.message,
    retryAt: retryAt === undefined ? undefined : new Date(retryAt).toISOString(),
  };
  if (error) logger.warn({ kind: message.kind, ...lastDelivery }, "A notification was not delivered");
  if (message.kind === "channel") await noteAttempt(db, message.channelId, lastDelivery);
  if (message.kind === "member") await updateMailbox(db, message.orgId, message.userId, { lastDelivery });
}

const report = (error: unknown) => logger.error({ err: error }, "Notifications failed");

/** Gives the function that stops it, which waits for the attempts in progress. */
export function startNotifier(services: NotifierServices): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const lanes = new Map<string | null, Promise<unknown>>();

  async function drain(lane: string | null) {
    while (!signal.aborted) {
      const queued = await takeNext(services, lane);
      if (!queued) return;
      await attempt(services, queued);
    }
  }

  async function look() {
    await gather(services).catch(report);
    for (const lane of (await dueLanes(services.store.db)).filter((due) => !lanes.has(due))) {
      const draining = drain(lane)
        .catch(report)
        .finally(() => lanes.delete(lane));
      lanes.set(lane, draining);
    }
  }

  async function run() {
    while (await sleep(POLL_SECONDS * 1000, true, { signal }).catch(() => false)) await look().catch(report);
    await Promise.all(lanes.values());
  }

  const running = run();
  return () => {
    stopping.abort();
    return running;
  };
}
