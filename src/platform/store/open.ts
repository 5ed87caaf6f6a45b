import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CamelCasePlugin, type Dialect, Kysely } from "kysely";
import { CountersignError, messageOf } from "../errors.ts";
import { migrate, readSchemaName } from "./migrate.ts";
import { explainOpenFailure } from "./postgres-url.ts";
import { EmbeddedAdapter, sqliteDialect } from "./sqlite.ts";
import type { Store, StoreLocation, Tables } from "./store.ts";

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
    const postgres = databaseUrl ? (await import("./postgres.ts")).postgresDialect(databaseUrl) : undefined;
    const db = new Kysely<Tables>({
      dialect: postgres?.dialect ?? embeddedDialect(data),
      plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
    });
    await (upgrade ? migrate(db, engine) : readSchemaName(db));
    const { adapter } = db.getExecutor();
    if (upgrade && adapter instanceof EmbeddedAdapter) adapter.startCountingChanges();
    const transaction: Store["transaction"] = (work) => db.transaction().execute(work);
    return { engine, db, sessions: postgres?.sessions, transaction, close: () => db.destroy() };
  } catch (error) {
    const failure = databaseUrl ? `at --database-url: ${explainOpenFailure(error)}` : `in ${data}: ${messageOf(error)}`;
    throw new CountersignError("unavailable", `Could not open the store ${failure}`);
  }
}
