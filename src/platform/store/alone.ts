// Tells whether a Countersign server is running on a store.
//
// On PostgreSQL, a server that connects directly is known by the name of its connections, which end when it does. A
// pooler's connections outlive their clients and change names, so behind one a server is known by pg-boss's heartbeat.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { CountersignError, messageOf } from "../errors.ts";
import { logger } from "../logger.ts";
import { isPooled } from "./pooler.ts";
import { connectionSettings } from "./postgres-url.ts";
import type { Db, Store } from "./store.ts";

/** The application name of the connections on which a server polls for jobs, if it reaches PostgreSQL directly. */
export const SERVER_CONNECTION = "countersign server";
/** The first release uses this name behind a pooler too, where it stays on idle connections after the server stops. */
const FIRST_RELEASE_CONNECTION = "countersign jobs";

const HEARTBEAT_SECONDS = 2;
/** A server counts as dead after this long without a heartbeat, or after three of its own intervals if that is more. */
const QUIET_SECONDS = 15;
const POLL_MS = 250;

/** Returns the settings of the job queue and its connections, by which `hasPostgresServer` will recognize this server. */
export async function serverSettings(url: string) {
  const { Client } = await import("pg");
  const settings = connectionSettings(url);
  const client = new Client(settings).on("error", () => {});
  await client.connect();
  const { rows } = await client
    .query("select pg_backend_pid() as pid, current_setting('application_name') as name")
    .finally(() => client.end());
  // An application name in the URL overrides ours.
  const isKnownByName = !isPooled(client, rows[0].pid) && rows[0].name === settings.application_name;
  if (!isKnownByName) return { connection: settings, registration: { instanceHeartbeatSeconds: HEARTBEAT_SECONDS } };
  return {
    connection: { ...settings, application_name: SERVER_CONNECTION },
    registration: { instanceName: SERVER_CONNECTION },
  };
}

async function hasServerConnection(db: Db): Promise<boolean> {
  const connections = sql`select 1 from pg_stat_activity where datname = current_database()
    and (application_name = ${SERVER_CONNECTION}
      or application_name = ${FIRST_RELEASE_CONNECTION} and state is distinct from 'idle')`;
  return (await connections.execute(db)).rows.length > 0;
}

/** Lists the last heartbeat of each server that is not known by name, has not stopped, and does not yet count as dead. */
async function recentHeartbeats(db: Db): Promise<string[]> {
  const registry = await sql`select 1 where to_regclass('pgboss.instance') is not null`.execute(db);
  if (registry.rows.length === 0) return [];
  const { rows } = await sql<{ beat: string }>`
    select id || ' ' || extract(epoch from heartbeat_on) as beat from pgboss.instance
    where stopped_on is null and name is distinct from ${SERVER_CONNECTION}
      and heartbeat_on > now() - greatest(3 * heartbeat_seconds, ${QUIET_SECONDS}) * interval '1 second'`.execute(db);
  return rows.map(({ beat }) => beat);
}

/**
 * Whether a server is running. If one has a recent heartbeat, this waits until it beats again or counts as dead. Call it
 * outside a transaction, which could occupy the pooler's only connection and so keep the server from beating.
 */
export async function hasPostgresServer(db: Db): Promise<boolean> {
  if (await hasServerConnection(db)) return true;
  const first = await recentHeartbeats(db);
  if (first.length > 0)
    logger.info("A server used this store moments ago. Waiting to see whether it is still running.");
  for (let beats = first; beats.length > 0; ) {
    await sleep(POLL_MS);
    beats = await recentHeartbeats(db);
    if (beats.some((beat) => !first.includes(beat)) || (await hasServerConnection(db))) return true;
  }
  return false;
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
