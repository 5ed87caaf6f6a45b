import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CamelCasePlugin, type Dialect, Kysely, PostgresAdapter, PostgresDialect } from "kysely";
import { CountersignError, messageOf } from "../errors.ts";
import { logger } from "../logger.ts";
import { parseExact } from "../numbers.ts";
import { migrate, readSchemaName } from "./migrate.ts";
import { connectionSettings, explainOpenFailure } from "./postgres-url.ts";
import { EmbeddedAdapter, sqliteDialect } from "./sqlite.ts";
import type { Store, StoreLocation, Tables } from "./store.ts";

/** Kysely's migration lock belongs to a session, so it would leak behind a pooler. `migrate` takes its own. */
class AdapterWithoutLock extends PostgresAdapter {
  override async acquireMigrationLock() {}
  override async releaseMigrationLock() {}
}

async function postgresDialect(url: string): Promise<Dialect> {
  const { Pool, TypeOverrides, types } = await import("pg");
  // Times, counts and row numbers are all far below 2^53.
  const parsers = new TypeOverrides();
  parsers.setTypeParser(types.builtins.INT8, Number);
  parsers.setTypeParser(types.builtins.JSON, parseExact);
  const pool = new Pool({ ...connectionSettings(url), types: parsers });
  // A lost connection fails the query that used it. Without a listener, its error event would also end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", (error) => logger.warn(`PostgreSQL: ${error.message}`)));
  return Object.assign(new PostgresDialect({ pool }), { createAdapter: () => new AdapterWithoutLock() });
}

export const databasePath = (directory: string): string => join(directory, "countersign.db");

function embeddedDialect(directory: string): Dialect {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return sqliteDialect(databasePath(directory));
}

export interface OpenOptions {
  /** Set to false to leave a store of an earlier release unchanged, for work that can read any schema. */
  upgrade?: boolean;
}

/** Connects to the store, creating and upgrading it as needed. Throws `unavailable` if that fails. */
export async function openStore(
  { data, databaseUrl }: StoreLocation,
  { upgrade = true }: OpenOptions = {},
): Promise<Store> {
  const engine = databaseUrl ? "postgres" : "sqlite";
  try {
    const db = new Kysely<Tables>({
      dialect: databaseUrl ? await postgresDialect(databaseUrl) : embeddedDialect(data),
      plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
    });
    await (upgrade ? migrate(db, engine) : readSchemaName(db));
    const { adapter } = db.getExecutor();
    if (upgrade && adapter instanceof EmbeddedAdapter) adapter.startCountingChanges();
    return { engine, db, transaction: (work) => db.transaction().execute(work), close: () => db.destroy() };
  } catch (error) {
    const failure = databaseUrl ? `at --database-url: ${explainOpenFailure(error)}` : `in ${data}: ${messageOf(error)}`;
    throw new CountersignError("unavailable", `Could not open the store ${failure}`);
  }
}
