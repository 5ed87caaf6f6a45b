// Searches the log by filters. An index for each filter would slow every call, so a search scans the log one chunk at a
// time and lets the server answer other requests in between.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { sql } from "kysely";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import { anyContains } from "../platform/store/search.ts";
import type { Db } from "../platform/store/store.ts";
import type { LoggedEntry } from "./entries.ts";
import type { Entry } from "./entry-schema.ts";

export interface LogFilter {
  from?: number | undefined;
  to?: number | undefined;
  kind?: Entry["kind"] | undefined;
  outcome?: string | undefined;
  actor?: string | undefined;
  connection?: string | undefined;
  operation?: string | undefined;
  writeId?: string | undefined;
  runId?: string | undefined;
  search?: string | undefined;
}

const ENTRIES_PER_CHUNK = 1000;

function filterQuery(db: Db, orgId: string, filter: LogFilter) {
  const { from, to, kind, outcome, actor, connection, operation, writeId, runId, search } = filter;
  const searchable = db
    .selectFrom("log")
    .selectAll()
    .select([
      sql<string>`actor ->> 'name'`.as("actorName"),
      sql<string>`actor ->> 'email'`.as("actorEmail"),
      sql<string>`actor ->> 'tokenId'`.as("actorToken"),
      sql<string>`cast(detail as text)`.as("detailText"),
    ]);
  let query = db
    .selectFrom(searchable.as("entries"))
    .select(["id", "orgId", "at", "kind", "action", "actor", "subject", "outcome", "answers"])
    .select(["durationMs", "runId", "writeId", "detail"])
    .where((row) => row.and({ orgId, kind, outcome, subject: operation, writeId, runId }));
  if (from !== undefined) query = query.where("at", ">=", from);
  if (to !== undefined) query = query.where("at", "<", to);
  if (actor) query = query.where(anyContains(["actorName", "actorEmail", "actorToken"], actor));
  if (connection) query = query.where(sql`substr(subject || '.', 1, ${connection.length + 1})`, "=", `${connection}.`);
  for (const word of search?.split(/\s+/).filter(Boolean) ?? [])
    query = query.where(anyContains(["subject", "action", "detailText", "runId", "writeId"], word));
  return query;
}

/** Finds the oldest entry of the chunk below an id. Returns undefined if the chunk reaches the start of the log. */
const findChunkEnd = (db: Db, orgId: string, below: number) =>
  db
    .selectFrom("log")
    .select("id")
    .where("orgId", "=", orgId)
    .where("id", "<", below)
    .orderBy("id", "desc")
    .limit(1)
    .offset(ENTRIES_PER_CHUNK - 1)
    .executeTakeFirst();

/** Yields the matching entries, newest first, in batches of at most `size`. */
export async function* findEntries(
  db: Db,
  orgId: string,
  filter: LogFilter,
  size: number,
  before = Number.MAX_SAFE_INTEGER,
): AsyncGenerator<LoggedEntry[]> {
  const query = filterQuery(db, orgId, filter).orderBy("id", "desc").limit(size);
  const isIndexed = filter.runId !== undefined || filter.writeId !== undefined;
  for (let below: number | undefined = before; below !== undefined; await yieldToEventLoop()) {
    const end: { id: number } | undefined = isIndexed ? undefined : await findChunkEnd(db, orgId, below);
    const batch: LoggedEntry[] = await (end ? query.where("id", ">=", end.id) : query)
      .where("id", "<", below)
      .execute();
    if (batch.length > 0) yield batch;
    below = (batch[size - 1] ?? end)?.id;
  }
}

/** Returns one page of matching entries, newest first. */
export async function listEntries(db: Db, orgId: string, request: LogFilter & PageRequest<number>) {
  const found: LoggedEntry[] = [];
  for await (const batch of findEntries(db, orgId, request, request.limit + 1, request.cursor)) {
    if (found.push(...batch) > request.limit) break;
  }
  return toPage(found, request.limit, ({ id }) => id);
}
