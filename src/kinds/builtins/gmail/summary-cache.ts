// A summary costs 20 of a mailbox's 6,000 quota units a minute, so a search reuses those that recent searches read.
// None is ever stale: Gmail's history, which costs 2 units, first names every message that has changed since.

import { z } from "zod";
import { CACHED_SUMMARIES } from "../google/limits.ts";
import { ignoring } from "../google/reading-many.ts";
import type { Running } from "../method.ts";
import { fetchMessage, type Look } from "./api.ts";
import { summarize, type summary } from "./message.ts";

type Summary = z.infer<typeof summary>;

/** Summaries that were each read after the mailbox reached `historyId`, or were found unchanged up to it. */
interface Snapshot {
  historyId: string | undefined;
  summaries: Map<string, Summary>;
}

const snapshots = new Map<string, Snapshot & { expiry: NodeJS.Timeout }>();

const position = z.object({ historyId: z.string().optional() });
const history = position.extend({
  history: z.array(z.object({ messages: z.array(z.object({ id: z.string() })).default([]) })).default([]),
  nextPageToken: z.string().optional(),
});

/** Returns a copy without the messages that have changed, or undefined if the history is too old or too long. */
async function withoutChanged(look: Look, { historyId: startHistoryId, summaries }: Snapshot) {
  const answer = await look({ path: "/history", query: { startHistoryId } }).catch(ignoring("not_found"));
  const changes = answer && history.parse(answer.json);
  if (!changes || changes.nextPageToken) return undefined;
  const changed = new Set(changes.history.flatMap(({ messages }) => messages.map(({ id }) => id)));
  return { historyId: changes.historyId, summaries: new Map([...summaries].filter(([id]) => !changed.has(id))) };
}

/** Each search works on a copy of its own, so that one that runs beside it cannot date its summaries too late. */
async function currentSnapshot(look: Look, earlier: Snapshot | undefined): Promise<Snapshot> {
  const kept = earlier?.historyId && (await withoutChanged(look, earlier));
  return kept || { historyId: position.parse((await look({ path: "/profile" })).json).historyId, summaries: new Map() };
}

function keep(key: string, { historyId, summaries }: Snapshot): void {
  clearTimeout(snapshots.get(key)?.expiry);
  const expiry = setTimeout(() => snapshots.delete(key), CACHED_SUMMARIES.seconds * 1000).unref();
  snapshots.set(key, { historyId, summaries: new Map([...summaries].slice(-CACHED_SUMMARIES.count)), expiry });
}

/** Runs `work` with a function that returns a message's current summary. */
export async function withSummaries<Result>(
  { look, cacheKey }: Running<unknown>,
  work: (summaryOf: (id: string) => Promise<Summary>) => Promise<Result>,
): Promise<Result> {
  const key = cacheKey();
  let current: Promise<Snapshot> | undefined;
  const result = await work(async (id) => {
    current ??= currentSnapshot(look, snapshots.get(key));
    const { summaries } = await current;
    const found = summaries.get(id) ?? (await summarize(await fetchMessage(look, id, "metadata")));
    summaries.set(id, found);
    return found;
  });
  if (current) keep(key, await current);
  return result;
}
