// A whole store as a stream of plain values, the same from either engine: each table's heading, then its rows.
import { sql } from "kysely";
import { scan } from "./scan.ts";
import { describeTables, type Table } from "./schema.ts";
import type { Db, Engine, Store } from "./store.ts";

export type Dump = AsyncIterable<{ table: string; columns: string[] } | unknown[]>;

/** A statement of 100 rows stays within both stores' limits on parameters. */
const ROWS_AT_ONCE = 100;
const BYTES_AT_ONCE = 256 * 1024;

/** Bookings are left behind: PostgreSQL keeps its own elsewhere, and every job also runs unasked. */
const dumpedTables = () => describeTables().filter(({ name }) => name !== "jobs");

async function* rowsOf(tx: Db, engine: Engine): Dump {
  for (const { name: table, columns } of dumpedTables()) {
    yield { table, columns: columns.map(({ name }) => name) };
    for await (const row of scan(tx, engine, table, columns))
      yield columns.map(({ name }) => (row[name] instanceof Date ? row[name].toISOString() : row[name]));
  }
}

/** The dump shows one moment, and takes no lock that a running server would wait for. */
export function withDump<Result>({ db, engine }: Store, use: (dump: Dump) => Promise<Result>): Promise<Result> {
  return db.connection().execute(async (connection) => {
    await (engine === "sqlite" ? sql`begin` : sql`begin isolation level repeatable read read only`).execute(connection);
    try {
      return await use(rowsOf(connection, engine));
    } finally {
      await sql`rollback`.execute(connection);
    }
  });
}

/** PostgreSQL does not move its counters past the numbers that it is handed. */
async function continueNumbering(tx: Db, { name: table, columns }: Table): Promise<void> {
  for (const { name } of columns.filter(({ type, isKey }) => isKey && type === "integer")) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${name}), max(${sql.id(name)})) from ${sql.id(table)}`.execute(
      tx,
    );
  }
}

/** Replaces all that the store holds. Gives the number of rows. */
export async function loadDump(transaction: Db, engine: Engine, dump: Dump): Promise<number> {
  const tx = transaction.withoutPlugins();
  const tables = dumpedTables();
  for (const { name } of tables.toReversed()) await sql`delete from ${sql.id(name)}`.execute(tx);

  const keepNumbers = sql.raw(engine === "postgres" ? "overriding system value" : "");
  let into = sql``;
  let batch: unknown[][] = [];
  let [bytes, count] = [0, 0];
  async function flush() {
    if (batch.length === 0) return;
    const values = sql.join(batch.map((row) => sql`(${sql.join(row)})`));
    await sql`insert into ${into} ${keepNumbers} values ${values}`.execute(tx);
    count += batch.length;
    [batch, bytes] = [[], 0];
  }

  for await (const line of dump) {
    if (!Array.isArray(line)) {
      await flush();
      into = sql`${sql.id(line.table)} (${sql.join(line.columns.map((name) => sql.id(name)))})`;
      continue;
    }
    const size = line.reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 0), 0);
    if (batch.length === ROWS_AT_ONCE || bytes + size > BYTES_AT_ONCE) await flush();
    batch.push(line);
    bytes += size;
  }
  await flush();
  if (engine === "postgres") for (const table of tables) await continueNumbering(tx, table);
  return count;
}
