// A store is upgraded in one transaction, so an interrupted upgrade leaves the store unchanged.
import { sql } from "kysely";
import { DEFAULT_MIGRATION_TABLE, type Migration, Migrator } from "kysely/migration";
import { mapValues } from "../json.ts";
import { hasPostgresServer } from "./alone.ts";
import { migrations } from "./migrations/index.ts";
import type { Step } from "./migrations/migration.ts";
import { columnTypes, isKnownSchema } from "./schema.ts";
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
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some(({ name }) => name === DEFAULT_MIGRATION_TABLE)) return undefined;
  const last = sql<{ name: string | null }>`select max(name) as name from ${sql.id(DEFAULT_MIGRATION_TABLE)}`;
  const schema = (await last.execute(db)).rows[0]?.name ?? undefined;
  if (schema === undefined || isKnownSchema(schema)) return schema;
  throw new Error("A later release of Countersign has upgraded it. Use that release, or restore an earlier backup.");
}

/** Brings the schema up to date. When several nodes start together, one upgrades and the others wait for it. */
export async function migrate(db: Db, engine: Engine): Promise<void> {
  const steps = mapValues(
    migrations,
    (stepsFor): Migration => ({
      async up(tx) {
        // A server upgrades the store before it runs. So a server that is running now is of an earlier release, and
        // would misread the new tables.
        if (engine === "postgres" && (await hasPostgresServer(tx)))
          throw new Error("A server of an earlier release is still using it. Stop every one, then start this release.");
        await runSteps(tx, engine, stepsFor(columnTypes[engine]));
      },
    }),
  );
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => steps } }).migrateToLatest();
  if (!error) return;
  // For a store from a later release, this gives a clearer error than the library's.
  await readSchemaName(db);
  throw error;
}
