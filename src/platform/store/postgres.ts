// Adapts the pool of sessions to Kysely.
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from "kysely";
import { TypeOverrides, types } from "pg";
import { parseExact } from "../numbers.ts";
import { connectionSettings } from "./postgres-url.ts";
import { createSessionPool, createStoreSessions, type Session, type StoreSessions } from "./sessions.ts";

/** Kysely's migration lock belongs to a session, so it would leak behind a pooler. `migrate` takes its own. */
class AdapterWithoutLock extends PostgresAdapter {
  override async acquireMigrationLock() {}
  override async releaseMigrationLock() {}
}

const CHANGES_ROWS = new Set(["INSERT", "UPDATE", "DELETE", "MERGE"]);

class Connection implements DatabaseConnection {
  readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const { command, rowCount, rows } = await this.session.query(sql, parameters);
    return CHANGES_ROWS.has(command) ? { rows, numAffectedRows: BigInt(rowCount ?? 0) } : { rows };
  }

  streamQuery(): never {
    throw new Error("The store does not stream a query. Use `scan`.");
  }
}

function createDriver(sessions: StoreSessions): Driver {
  // Times, counts and row numbers are all far below 2^53.
  const parsers = new TypeOverrides();
  parsers.setTypeParser(types.builtins.INT8, Number);
  parsers.setTypeParser(types.builtins.JSON, parseExact);
  const pool = createSessionPool(sessions, { ...connectionSettings(sessions.url), types: parsers });

  return {
    async init() {},
    acquireConnection: async () => new Connection(await pool.acquire()),
    async beginTransaction({ session }: Connection, { isolationLevel, accessMode = "" }) {
      const begin = `begin ${isolationLevel ? `isolation level ${isolationLevel}` : ""} ${accessMode}`;
      // This ends a frozen node's transaction even if no watchdog can, as when the node holds all of a pooler's sessions.
      const limit = sessions.abandonedAfterMs;
      await session.query(limit ? `${begin}; set local idle_in_transaction_session_timeout = ${limit}` : begin);
    },
    async commitTransaction({ session }: Connection) {
      const { command } = await session.query("commit");
      if (command !== "COMMIT") throw new Error("The transaction was rolled back, because a statement in it failed.");
    },
    rollbackTransaction: async ({ session }: Connection) => void (await session.query("rollback")),
    releaseConnection: async ({ session }: Connection) => session.release(),
    destroy: pool.end,
  };
}

export function postgresDialect(url: string): { dialect: Dialect; sessions: StoreSessions } {
  const sessions = createStoreSessions(url);
  const dialect: Dialect = {
    createDriver: () => createDriver(sessions),
    createAdapter: () => new AdapterWithoutLock(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
  return { dialect, sessions };
}
