// Adapts node:sqlite to Kysely, and makes it behave like PostgreSQL: booleans and JSON are read back as values, and a
// committed transaction is on disk.
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { type Dialect, SqliteAdapter, SqliteDialect, SqliteDriver, type SqliteStatement } from "kysely";
import { parseExact } from "../numbers.ts";

const CACHED_STATEMENTS = 500;

const decoders: Record<string, (stored: unknown) => unknown> = {
  boolean: (stored) => stored === 1,
  json_text: (stored) => parseExact(String(stored)),
};

function bindable(value: unknown): SQLInputValue {
  if (typeof value === "string" || typeof value === "number" || value === null) return value;
  if (typeof value === "boolean") return Number(value);
  throw new TypeError(`A value of type ${typeof value} cannot be stored.`);
}

/**
 * How often to check for writes by another process. Only a command such as `user add` makes them, and it takes longer
 * than this to exit.
 */
const OUTSIDE_CHECK_MS = 5;

/** The tables that `cacheUntilChanged` may read. A trigger on each tells the cache of every change. */
const CACHED_TABLES = ["tokens", "users", "organizations"];

/** Kysely's SQLite adapter, with a change counter that tells a cache when it is stale. */
export class EmbeddedAdapter extends SqliteAdapter {
  /** Rises with each changed row of a cached table, each rollback, and each commit by another process. */
  changes = 0;
  readonly #database: DatabaseSync;
  #isCounting = false;
  readonly #dataVersion: StatementSync;
  #outside = { version: 0, until: 0 };

  constructor(database: DatabaseSync) {
    super();
    this.#database = database;
    this.#dataVersion = database.prepare("pragma data_version");
  }

  /** Call this once the schema is current. The triggers belong to this connection, and are not stored in the file. */
  startCountingChanges(): void {
    this.#database.function("count_change", () => ++this.changes);
    for (const table of CACHED_TABLES)
      for (const event of ["insert", "update", "delete"])
        this.#database.exec(
          `create temp trigger if not exists ${table}_${event} after ${event} on ${table} begin select count_change(); end`,
        );
    this.#isCounting = true;
  }

  /**
   * Makes statements with RETURNING or an IN list several times as fast, since each builds a temporary table. Call it only
   * after any upgrade, which would otherwise copy the whole store in memory.
   */
  keepTemporaryTablesInMemory(): void {
    this.#database.exec("pragma temp_store = memory");
    // That setting drops the temporary triggers.
    this.startCountingChanges();
  }

  /** Returns a number that rises whenever this process or another one has changed a cached table. */
  generation(): number {
    if (!this.#isCounting) return ++this.changes;
    const now = performance.now();
    if (now > this.#outside.until) {
      const version = Number(this.#dataVersion.get()?.data_version);
      if (version !== this.#outside.version) this.changes++;
      this.#outside = { version, until: now + OUTSIDE_CHECK_MS };
    }
    return this.changes;
  }

  override get supportsTransactionalDdl() {
    return true;
  }
}

const CHANGES_SCHEMA = /^(alter|drop) /;

function prepare(database: DatabaseSync, sql: string): SqliteStatement {
  const statement = database.prepare(sql);
  const columns = statement.columns();
  const readers = columns.map(({ name, type }) => ({ name, decode: decoders[type?.toLowerCase() ?? ""] }));
  // node:sqlite is slow at building row objects, because it creates each column name again for every row.
  statement.setReturnArrays(true);
  function toRow(values: Record<number, unknown>) {
    const row: Record<string, unknown> = {};
    readers.forEach(({ name, decode }, index) => {
      row[name] = decode && values[index] !== null ? decode(values[index]) : values[index];
    });
    return row;
  }
  const all = (parameters: readonly unknown[]) => statement.all(...parameters.map(bindable)).map(toRow);
  return {
    reader: columns.length > 0,
    all,
    iterate: (parameters) => all(parameters).values(),
    run: (parameters) => statement.run(...parameters.map(bindable)),
  };
}

export function sqliteDialect(file: string): Dialect {
  const database = new DatabaseSync(file, { timeout: 10_000 });
  database.exec("pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on");
  // Deleted data is overwritten, instead of staying in the file until its page is reused.
  database.exec("pragma secure_delete = on");

  const adapter = new EmbeddedAdapter(database);
  const statements = new Map<string, SqliteStatement>();
  const config = {
    database: {
      close: () => database.close(),
      prepare(sql: string) {
        // A cached statement remembers its columns, which a change of the schema may alter.
        if (statements.size >= CACHED_STATEMENTS || CHANGES_SCHEMA.test(sql)) statements.clear();
        const statement = statements.get(sql) ?? prepare(database, sql);
        statements.set(sql, statement);
        return statement;
      },
    },
  };

  class DurableDriver extends SqliteDriver {
    // "immediate" waits for another process's write (such as `user add`) instead of failing half-way.
    override async beginTransaction() {
      database.exec("pragma synchronous = full; begin immediate");
    }
    override async commitTransaction() {
      database.exec("commit; pragma synchronous = normal");
    }
    override async rollbackTransaction() {
      adapter.changes++;
      // A full disk rolls the transaction back by itself.
      if (database.isTransaction) database.exec("rollback");
      database.exec("pragma synchronous = normal");
    }
  }

  return Object.assign(new SqliteDialect(config), {
    createDriver: () => new DurableDriver(config),
    createAdapter: () => adapter,
  });
}
