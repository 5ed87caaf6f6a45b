// Code that follows the log by id must never skip past an entry that has not been committed yet.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Db, Store } from "../platform/store/store.ts";

const TIMEOUT_MS = 1000;
const POLL_MS = 20;

/**
 * Lists the PostgreSQL transactions that are writing to the log. A transaction takes this lock before it draws an id,
 * and holds it until its commit is visible to everyone.
 */
async function openAppenders(db: Db): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    select virtualtransaction as name from pg_locks
    where relation = 'log'::regclass and mode = 'RowExclusiveLock'
      and database = (select oid from pg_database where datname = current_database())`.execute(db);
  return rows.map(({ name }) => name);
}

/**
 * Returns an id at or below which no new entry can appear. On PostgreSQL ids commit out of order, so this waits for the
 * transactions that are appending now, without blocking them. It returns undefined if one of them takes too long.
 */
export async function lastSettledId({ db, engine }: Store): Promise<number | undefined> {
  const newest = await db.selectFrom("log").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  const giveUpAt = Date.now() + TIMEOUT_MS;
  let open = engine === "postgres" ? await openAppenders(db) : [];
  while (open.length > 0) {
    if (Date.now() > giveUpAt) return undefined;
    await sleep(POLL_MS);
    const stillOpen = await openAppenders(db);
    open = open.filter((name) => stillOpen.includes(name));
  }
  return newest?.id ?? 0;
}
