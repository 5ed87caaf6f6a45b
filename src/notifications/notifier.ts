// The notifier. Every node polls for notices and due messages each second. It is not a job, because the code that
// writes the log cannot book jobs. Each channel has its own queue (a lane), and so has mail, so a receiver that hangs
// delays no other.

import { setTimeout as sleep } from "node:timers/promises";
import { POLL_SECONDS } from "../platform/jobs/jobs.ts";
import { logger, publicError } from "../platform/logger.ts";
import { createPause } from "../platform/pause.ts";
import { recordAttempt } from "./channels.ts";
import { gather } from "./gather.ts";
import { continueMailing } from "./mailing.ts";
import { claimNext, dueLanes, type Mailing, type Message, type Queued, release, retryTime } from "./outbox.ts";
import { type Attempt, updateMailbox } from "./recipients.ts";
import { prepareSending } from "./send.ts";
import type { NotifierServices } from "./services.ts";

async function attempt(services: NotifierServices, queued: Queued): Promise<void> {
  const { db } = services.store;
  const message = services.secrets.open<Message | Mailing>(queued.sealed, queued.id);
  if (message.kind === "mailing") return continueMailing(services, queued, message);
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
  if (message.kind === "channel") await recordAttempt(db, message.channelId, lastDelivery);
  if (message.kind === "member") await updateMailbox(db, message.orgId, message.userId, { lastDelivery });
}

const report = (error: unknown) => logger.error({ err: error }, "Notifications failed");

/** Starts the notifier. Returns a function that stops it and waits for the attempts in progress. */
export function startNotifier(services: NotifierServices): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const lanes = new Map<string | null, Promise<unknown>>();

  async function drain(lane: string | null) {
    const pause = createPause();
    while (!signal.aborted) {
      const queued = await claimNext(services, lane);
      if (!queued) return;
      await attempt(services, queued);
      // A message that is no longer needed waits for nothing, so a long queue of them would hold up every call.
      await pause();
    }
  }

  async function poll() {
    await gather(services).catch(report);
    for (const lane of (await dueLanes(services.store.db)).filter((due) => !lanes.has(due))) {
      const draining = drain(lane)
        .catch(report)
        .finally(() => lanes.delete(lane));
      lanes.set(lane, draining);
    }
  }

  async function run() {
    while (await sleep(POLL_SECONDS * 1000, true, { signal }).catch(() => false)) await poll().catch(report);
    await Promise.all(lanes.values());
  }

  const running = run();
  return () => {
    stopping.abort();
    return running;
  };
}
