// Whatever follows the log by id must never pass an entry that is still to be committed.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Db, Store } from "../platform/store/store.ts";

const PATIENCE_MS = 1000;
const POLL_MS = 20;

/** A transaction takes this lock before it draws an id, and keeps it until its end is visible to all. */
async function appending(db: Db): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    select virtualtransaction as name from pg_locks
    where relation = 'log'::regclass and mode = 'RowExclusiveLock'
      and database = (select oid from pg_database where datname = current_database())`.execute(db);
  return rows.map(({ name }) => name);
}

/**
 * An id at or below which no entry can still appear, or nothing while a long transaction leaves that open. On PostgreSQL
 * ids commit out of order, so this outwaits the transactions that are appending now. It holds up none of them.
 */
export async function settledId({ db, engine }: Store): Promise<number | undefined> {
  const newest = await db.selectFrom("log").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  const giveUpAt = Date.now() + PATIENCE_MS;
  let open = engine === "postgres" ? await appending(db) : [];
  while (open.length > 0) {
    if (Date.now() > giveUpAt) return undefined;
    await sleep(POLL_MS);
    const still = await appending(db);
    open = open.filter((name) => still.includes(name));
  }
  return newest?.id ?? 0;
}
