// Dumps and loads a whole store as a stream of plain values, which is the same for both engines: the name of the
// schema, and then each table's heading and rows.
import { sql } from "kysely";
import { readSchemaName, runSteps } from "./migrate.ts";
import { scan } from "./scan.ts";
import { describeTables, SCHEMA, stepsBetween, type Table } from "./schema.ts";
import type { Db, Engine, Store } from "./store.ts";

export type Dump = AsyncIterable<{ schema: string } | { table: string; columns: string[] } | unknown[]>;

/** A statement of 100 rows stays within both stores' limits on parameters. */
const ROWS_AT_ONCE = 100;
const BYTES_AT_ONCE = 256 * 1024;

/**
 * Queued jobs are not dumped. PostgreSQL keeps its queue elsewhere, and every job also runs on its own interval. Nor is
 * the search index, which a server builds again from the documents.
 */
const NOT_DUMPED = ["jobs", "search_segments", "search_passages", "search_terms"];
const dumpedTables = (schema: string) => describeTables(schema).filter(({ name }) => !NOT_DUMPED.includes(name));

async function* dumpRows(tx: Db, engine: Engine): Dump {
  const schema = (await readSchemaName(tx)) ?? SCHEMA;
  yield { schema };
  for (const { name: table, columns } of dumpedTables(schema)) {
    yield { table, columns: columns.map(({ name }) => name) };
    for await (const row of scan(tx, engine, table, columns))
      yield columns.map(({ name }) => (row[name] instanceof Date ? row[name].toISOString() : row[name]));
  }
}

/** Calls `use` with a dump of one consistent snapshot. It takes no lock that a running server would wait for. */
export function withDump<Result>({ db, engine }: Store, use: (dump: Dump) => Promise<Result>): Promise<Result> {
  return db.connection().execute(async (connection) => {
    await (engine === "sqlite" ? sql`begin` : sql`begin isolation level repeatable read read only`).execute(connection);
    try {
      return await use(dumpRows(connection, engine));
    } finally {
      await sql`rollback`.execute(connection);
    }
  });
}

/** Moves a table's sequences past the loaded ids. PostgreSQL does not do that when ids are inserted explicitly. */
async function advanceSequences(tx: Db, { name: table, columns }: Table): Promise<void> {
  for (const { name } of columns.filter(({ type, isKey }) => isKey && type === "integer")) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${name}), max(${sql.id(name)})) from ${sql.id(table)}`.execute(
      tx,
    );
  }
}

/** Leaves the store with the empty tables of this schema. */
async function resetToSchema(tx: Db, engine: Engine, schema: string): Promise<void> {
  if (schema !== SCHEMA) {
    for (const { name } of describeTables().toReversed()) await sql`drop table ${sql.id(name)}`.execute(tx);
    await runSteps(tx, engine, stepsBetween(engine, { to: schema }));
  }
  for (const { name } of dumpedTables(schema).toReversed()) await sql`delete from ${sql.id(name)}`.execute(tx);
}

/**
 * Replaces the contents of an up-to-date store with a dump, and returns the number of rows. A dump of an earlier schema
 * is loaded into that schema's tables, which are then migrated as in an upgrade.
 */
export async function loadDump(transaction: Db, engine: Engine, dump: Dump): Promise<number> {
  const tx = transaction.withoutPlugins();
  let schema = SCHEMA;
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
    if ("schema" in line) {
      schema = line.schema;
      await resetToSchema(tx, engine, schema);
      continue;
    }
    if ("table" in line) {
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
  if (engine === "postgres") for (const table of dumpedTables(schema)) await advanceSequences(tx, table);
  await runSteps(tx, engine, stepsBetween(engine, { from: schema }));
  return count;
}
