// A store is upgraded in one transaction, so an interrupted upgrade leaves the store unchanged.
import { sql } from "kysely";
import { DEFAULT_MIGRATION_TABLE, type Migration, Migrator } from "kysely/migration";
import { mapValues } from "../json.ts";
import { logger } from "../logger.ts";
import { hasPostgresServer } from "./alone.ts";
import { migrations } from "./migrations/index.ts";
import type { Step } from "./migrations/migration.ts";
import { columnTypes, isKnownSchema, SCHEMA } from "./schema.ts";
import { EmbeddedAdapter } from "./sqlite.ts";
import type { Db, Engine } from "./store.ts";

export async function runSteps(tx: Db, engine: Engine, steps: Step[]): Promise<void> {
  for (const step of steps)
    await (typeof step === "string" ? sql.raw(step).execute(tx) : step({ tx: tx.withoutPlugins(), engine }));
}

/**
 * Returns the name of the store's last migration, or undefined for a new store. Throws for a store from a later
 * release.
 */
export async function readSchemaName(db: Db): Promise<string | undefined> {
  // Kysely's list of tables looks up every column, and on PostgreSQL fails if another node's upgrade drops one meanwhile.
  const table =
    db.getExecutor().adapter instanceof EmbeddedAdapter
      ? sql`select 1 from sqlite_master where name = ${DEFAULT_MIGRATION_TABLE}`
      : sql`select 1 where to_regclass(${DEFAULT_MIGRATION_TABLE}) is not null`;
  if ((await table.execute(db)).rows.length === 0) return undefined;
  const last = sql<{ name: string | null }>`select max(name) as name from ${sql.id(DEFAULT_MIGRATION_TABLE)}`;
  const schema = (await last.execute(db)).rows[0]?.name ?? undefined;
  if (schema === undefined || isKnownSchema(schema)) return schema;
  throw new Error("A later release of Countersign has upgraded it. Use that release, or restore an earlier backup.");
}

async function runMigrations(db: Db, engine: Engine, { isInUse = false } = {}): Promise<void> {
  const steps = mapValues(
    migrations,
    (stepsFor): Migration => ({
      async up(tx) {
        // A server upgrades the store before it runs. So if there is still something to upgrade, the running server is
        // of an earlier release, and would misread the new tables.
        if (isInUse)
          throw new Error("A server of an earlier release is still using it. Stop every one, then start this release.");
        await runSteps(tx, engine, stepsFor(columnTypes[engine]));
      },
    }),
  );
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => steps } }).migrateToLatest();
  if (error) throw error;
}

/** In any other encoding, PostgreSQL refuses some characters or counts a text's length in bytes. */
async function checkEncoding(db: Db, { isNew }: { isNew: boolean }): Promise<void> {
  const { rows } = await sql<{ encoding: string }>`select current_setting('server_encoding') as encoding`.execute(db);
  const encoding = rows[0]?.encoding;
  if (encoding === "UTF8") return;
  const advice = `The database's encoding is ${encoding}, and Countersign needs UTF8 to store every text. Create one with CREATE DATABASE countersign ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`;
  if (isNew) throw new Error(`${advice}.`);
  logger.warn(`${advice}, then back up this store and restore it there.`);
}

/** Any number will do but Kysely's, because the first release can leave that lock held on a pooler's connection. */
const UPGRADE_LOCK = "7165074649429406323";
const KYSELY_LOCK = "3853314791062309107";

/** Brings the schema up to date. When several nodes start together, one upgrades and the others wait for it. */
export async function migrate(db: Db, engine: Engine): Promise<void> {
  const schema = await readSchemaName(db);
  if (engine === "sqlite") return runMigrations(db, engine);
  await checkEncoding(db, { isNew: schema === undefined });
  if (schema === SCHEMA) return;
  const isInUse = await hasPostgresServer(db);
  // Locks end with the transaction, so none stays behind on a pooler's connection.
  await db
    .transaction()
    .setIsolationLevel("read committed")
    .execute(async (tx) => {
      await sql`select pg_advisory_xact_lock(${UPGRADE_LOCK})`.execute(tx);
      // This makes a server of the first release wait, if one starts now.
      await sql`select pg_try_advisory_xact_lock(${KYSELY_LOCK})`.execute(tx);
      await runMigrations(tx, engine, { isInUse });
    });
}
