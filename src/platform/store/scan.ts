// Reads a whole table with little memory. One row may hold a document of many megabytes, so small rows are read in
// batches and large rows one at a time.
import { type RawBuilder, sql } from "kysely";
import type { Db, Engine } from "./store.ts";

export interface Column {
  name: string;
  /** The column's declared type in SQLite, in lower case. */
  type: string;
  isKey: boolean;
}

const SMALL_ROW_BYTES = 16_384;
const BATCH_ROWS = 500;

/** A row's values by column name. `row_place` holds the row's physical id. */
type Row = Record<string, unknown>;

/** The name of each engine's physical row id. */
export const ROWID: Record<Engine, RawBuilder<unknown>> = { sqlite: sql`rowid`, postgres: sql`ctid` };

type Batches = (db: Db, query: RawBuilder<unknown>, size: number) => AsyncGenerator<Row[]>;

const batches: Record<Engine, Batches> = {
  async *sqlite(db, query, size) {
    let after: unknown = Number.MIN_SAFE_INTEGER;
    while (after !== undefined) {
      const next: RawBuilder<Row> = sql`${query} and rowid > ${after} order by rowid limit ${size}`;
      const { rows } = await next.execute(db);
      yield rows;
      after = rows.at(-1)?.row_place;
    }
  },
  async *postgres(db, query, size) {
    await sql`declare scan no scroll cursor for ${query}`.execute(db);
    for (let found = size; found === size; ) {
      const { rows } = await sql<Row>`fetch ${sql.lit(size)} from scan`.execute(db);
      yield rows;
      found = rows.length;
    }
    await sql`close scan`.execute(db);
  },
};

/** Yields every row of a table. Call it inside a transaction. A JSON column is read as its exact text. */
export async function* scan(tx: Db, engine: Engine, table: string, columns: Column[]): AsyncGenerator<Row> {
  const read = ({ name, type }: Column) => (type === "json_text" ? sql`cast(${sql.id(name)} as text)` : sql.id(name));
  const selected = sql.join(columns.map((column) => sql`${read(column)} as ${sql.id(column.name)}`));
  const sizes = columns
    .filter(({ type }) => type.endsWith("text"))
    .map(({ name }) => sql`coalesce(octet_length(cast(${sql.id(name)} as text)), 0)`);
  const width = sql.join([sql`0`, ...sizes], sql` + `);
  const query = sql`select ${ROWID[engine]} as row_place, ${selected} from ${sql.id(table)} where ${width}`;

  const db = tx.withoutPlugins();
  const bound = sql.lit(SMALL_ROW_BYTES);
  for await (const rows of batches[engine](db, sql`${query} <= ${bound}`, BATCH_ROWS)) yield* rows;
  for await (const rows of batches[engine](db, sql`${query} > ${bound}`, 1)) yield* rows;
}
