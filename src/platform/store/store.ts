import type { ColumnType, Kysely } from "kysely";
import type { StoreSessions } from "./sessions.ts";

/** The store's tables. Each folder adds the tables that it owns, by declaration merging. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be merged into
export interface Tables {}

/** A JSON column: written as text, read as its value. */
export type Json<Value> = ColumnType<
  Value,
  null extends Value ? string | null : string,
  null extends Value ? string | null : string
>;

/** The store, or a transaction on it. Inside a transaction use only that transaction: SQLite has one connection. */
export type Db = Kysely<Tables>;

export type Engine = "sqlite" | "postgres";

/** Where the store is: in PostgreSQL if `databaseUrl` is set, or else in an SQLite file in the folder `data`. */
export interface StoreLocation {
  data: string;
  databaseUrl?: string | undefined;
}

export interface Store {
  engine: Engine;
  db: Db;
  /** Undefined for the embedded store. */
  sessions: StoreSessions | undefined;
  /**
   * Runs `work` in a transaction, which is on disk when the promise resolves. After `StoreUnavailable` it may be on disk
   * too. A statement outside a transaction survives a crash, but on SQLite it may be lost in a power cut.
   */
  transaction<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
