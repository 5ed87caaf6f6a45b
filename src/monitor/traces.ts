// Sends new log entries to an OpenTelemetry collector as traces. This file is loaded only if a collector is set. The
// log itself is the queue, so a slow or absent collector delays no call and fills no memory.

import { setTimeout as sleep } from "node:timers/promises";
import { lastSettledId } from "../log/settled.ts";
import { buildTraceRequest } from "../log/spans.ts";
import { ENTRIES_PER_BATCH } from "../log/stored.ts";
import { messageOf } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { logger } from "../platform/logger.ts";
import { retryAfterSeconds } from "../platform/retry-after.ts";
import type { Db } from "../platform/store/store.ts";
import type { UpstreamServices } from "../upstream/index.ts";
import { allOrganizations } from "./follow.ts";

export interface Collector {
  url: URL;
  headers: Record<string, string>;
}

/** The name of the stored setting that holds the id of the last entry claimed for tracing. */
const POSITION = "traced up to";
const OLDEST_SENT_MS = 3_600_000;
const SEND_SECONDS = 10;
/** After a failure, the wait doubles until it is this many times the usual time between batches. */
const MAX_BACKOFF = 16;
/** The statuses that OTLP defines as retryable. Retrying after any other error would fail again. */
const RETRIED = [429, 502, 503, 504];

/** Claims the next batch, so that no other node sends it. Returns undefined at the end of the log. */
async function claimBatch(db: Db, lastId: number) {
  const { value } = await db
    .selectFrom("settings")
    .select("value")
    .where("name", "=", POSITION)
    .executeTakeFirstOrThrow();
  const entries = await db
    .selectFrom("log")
    .selectAll()
    .where("id", ">", Number(value))
    .where("id", "<=", lastId)
    .orderBy("id")
    .limit(ENTRIES_PER_BATCH)
    .execute();
  if (entries.length === 0) return undefined;
  const { numUpdatedRows } = await db
    .updateTable("settings")
    .set({ value: String(entries.at(-1)?.id) })
    .where((row) => row.and({ name: POSITION, value }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows ? entries.filter(({ kind, at }) => kind !== "change" && at > Date.now() - OLDEST_SENT_MS) : [];
}

async function loadTraceContext(db: Db, entries: { runId: string | null }[]) {
  const runIds = new Set(entries.map(({ runId }) => runId ?? ""));
  const runs = await db
    .selectFrom("runs")
    .select(["id", "createdAt"])
    .where("id", "in", [...runIds])
    .execute();
  return {
    organizations: new Map((await allOrganizations(db)).map(({ id, name }) => [id, name])),
    runStarts: new Map(runs.map(({ id, createdAt }) => [id, createdAt])),
  };
}

/** Starts sending traces. Returns a function that sends one last batch and then stops. */
export async function startTracing({ store, outbound, limits }: UpstreamServices, { url, headers }: Collector) {
  const { db } = store;
  const stopping = new AbortController();
  let unsent: string | undefined;
  let lastWarning: string | undefined;
  /** The time before which the collector has asked not to be called. */
  let retryAt = 0;

  function warnOnce(why: string) {
    if (why !== lastWarning) logger.warn(`Traces were not accepted by ${url.host}: ${why}`);
    lastWarning = why;
  }

  async function send(body: string) {
    unsent = body;
    const exchange = await outbound.via({ tls: null, proxy: null }).exchange({
      method: "POST",
      url,
      headers: { ...headers, "content-type": "application/json" },
      body,
      writes: false,
      limitMb: 1,
      deadline: secondsFromNow(SEND_SECONDS),
    });
    if (exchange.ended !== "answered") throw exchange.error;
    const { status } = exchange.response;
    if (RETRIED.includes(status)) {
      retryAt = Date.now() + Math.min((retryAfterSeconds(exchange.response.headers) ?? 0) * 1000, OLDEST_SENT_MS);
      throw new Error(`It answered ${status}.`);
    }
    unsent = undefined;
    if (status < 300) lastWarning = undefined;
    else warnOnce(`It answered ${status}. Check --otlp-endpoint and COUNTERSIGN_OTLP_HEADERS.`);
  }

  async function round() {
    if (unsent) await send(unsent);
    const lastId = (await lastSettledId(store)) ?? 0;
    do {
      const entries = await claimBatch(db, lastId);
      if (!entries) return;
      if (entries.length === 0) await sleep(0);
      else await send(JSON.stringify(buildTraceRequest(entries, await loadTraceContext(db, entries))));
    } while (!stopping.signal.aborted);
  }

  async function keepSending() {
    for (let backoff = 1; !stopping.signal.aborted; ) {
      const waitMs = Math.max(limits.traceSeconds * 1000 * backoff, retryAt - Date.now());
      await sleep(waitMs, undefined, { signal: stopping.signal }).catch(() => {});
      // The collector's wish also holds for the last batch before a stop.
      if (Date.now() < retryAt) continue;
      try {
        await round();
        backoff = 1;
      } catch (error) {
        warnOnce(messageOf(error));
        backoff = Math.min(backoff * 2, MAX_BACKOFF);
      }
    }
  }

  const newest = await db.selectFrom("log").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  await db
    .insertInto("settings")
    .values({ name: POSITION, value: String(newest?.id ?? 0) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const sending = keepSending();
  return () => {
    stopping.abort();
    return sending;
  };
}
