// Makes node:sqlite behave as Kysely and PostgreSQL do: booleans and JSON come back as values, and a committed
// transaction is on disk.
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { type Dialect, SqliteAdapter, SqliteDialect, SqliteDriver, type SqliteStatement } from "kysely";

const CACHED_STATEMENTS = 500;

const decoders: Record<string, (stored: unknown) => unknown> = {
  boolean: (stored) => stored === 1,
  json_text: (stored) => JSON.parse(String(stored)),
};

function bindable(value: unknown): SQLInputValue {
  if (typeof value === "string" || typeof value === "number" || value === null) return value;
  if (typeof value === "boolean") return Number(value);
  throw new TypeError(`A value of type ${typeof value} cannot be stored.`);
}

function prepare(database: DatabaseSync, sql: string): SqliteStatement {
  const statement = database.prepare(sql);
  const columns = statement.columns();
  const decoded = columns.flatMap(({ name, type }) => {
    const decode = decoders[type?.toLowerCase() ?? ""];
    return decode ? [{ name, decode }] : [];
  });
  const all = (parameters: readonly unknown[]) => {
    const rows: Record<string, unknown>[] = statement.all(...parameters.map(bindable));
    for (const row of rows) {
      for (const { name, decode } of decoded) if (row[name] !== null) row[name] = decode(row[name]);
    }
    return rows;
  };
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

  const statements = new Map<string, SqliteStatement>();
  const config = {
    database: {
      close: () => database.close(),
      prepare(sql: string) {
        if (statements.size >= CACHED_STATEMENTS) statements.clear();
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
      // A full disk rolls the transaction back by itself.
      if (database.isTransaction) database.exec("rollback");
      database.exec("pragma synchronous = normal");
    }
  }

  class AtomicMigrations extends SqliteAdapter {
    override get supportsTransactionalDdl() {
      return true;
    }
  }

  return Object.assign(new SqliteDialect(config), {
    createDriver: () => new DurableDriver(config),
    createAdapter: () => new AtomicMigrations(),
  });
}
