import { sql } from "kysely";
import { CountersignError, messageOf } from "../errors.ts";
import type { Db, Store } from "./store.ts";

/** The application name of the connections on which a running server polls for jobs, as PostgreSQL lists them. */
export const SERVER_CONNECTION = "countersign jobs";

/** Whether a Countersign server is running on this PostgreSQL database. */
export async function hasPostgresServer(db: Db): Promise<boolean> {
  const servers = sql`select 1 from pg_stat_activity
    where datname = current_database() and application_name = ${SERVER_CONNECTION}`;
  return (await servers.execute(db)).rows.length > 0;
}

async function isInUse(store: Store): Promise<boolean> {
  if (store.engine === "postgres") return hasPostgresServer(store.db);
  // SQLite grants this lock only while no other process has the file open, and holds it until the store is closed.
  await sql`pragma busy_timeout = 500`.execute(store.db);
  await sql`pragma locking_mode = exclusive`.execute(store.db);
  return store
    .transaction(async () => false)
    .catch((error) => (/database is locked/.test(messageOf(error)) ? true : Promise.reject(error)));
}

/**
 * Throws if a server is using the store. Call it before work such as a key rotation, which a running server would not
 * notice and would then corrupt.
 */
export async function requireNoServer(store: Store): Promise<void> {
  if (await isInUse(store))
    throw new CountersignError("invalid_state", "A server is using this store. Stop every one, then run this again.");
}
