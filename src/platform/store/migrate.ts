import { sql } from "kysely";
import { type Migration, Migrator } from "kysely/migration";
import { mapValues } from "../json.ts";
import { migrations } from "./migrations/index.ts";
import type { ColumnTypes } from "./migrations/migration.ts";
import type { Db, Engine } from "./store.ts";

export const columnTypes: Record<Engine, ColumnTypes> = {
  sqlite: { serial: "integer primary key", json: "json_text", timestamp: "text" },
  postgres: { serial: "bigint generated always as identity primary key", json: "json", timestamp: "timestamptz" },
};

/** Brings the schema up to date in one transaction. A store from a later release is refused. */
export async function migrate(db: Db, engine: Engine): Promise<void> {
  const steps = mapValues(
    migrations,
    (stepsFor): Migration => ({
      async up(tx) {
        for (const step of stepsFor(columnTypes[engine]))
          await (typeof step === "string" ? sql.raw(step).execute(tx) : step({ tx: tx.withoutPlugins(), engine }));
      },
    }),
  );
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => steps } }).migrateToLatest();
  if (error) throw error;
}
