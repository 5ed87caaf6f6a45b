// Reads a whole table in little memory. One row may hold a document of many megabytes, so rows that are narrow come in
// batches, and the others one by one.
import { type RawBuilder, sql } from "kysely";
import type { Column } from "./schema.ts";
import type { Db, Engine } from "./store.ts";

const NARROW_BYTES = 16_384;
const NARROW_AT_ONCE = 500;

/** By column, with its place in the table under `row_place`. */
type Row = Record<string, unknown>;

export const PLACE: Record<Engine, RawBuilder<unknown>> = { sqlite: sql`rowid`, postgres: sql`ctid` };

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

/** Call it inside a transaction. JSON comes as its exact text. */
export async function* scan(tx: Db, engine: Engine, table: string, columns: Column[]): AsyncGenerator<Row> {
  const read = ({ name, type }: Column) => (type === "json_text" ? sql`cast(${sql.id(name)} as text)` : sql.id(name));
  const selected = sql.join(columns.map((column) => sql`${read(column)} as ${sql.id(column.name)}`));
  const sizes = columns
    .filter(({ type }) => type.endsWith("text"))
    .map(({ name }) => sql`coalesce(octet_length(cast(${sql.id(name)} as text)), 0)`);
  const width = sql.join([sql`0`, ...sizes], sql` + `);
  const query = sql`select ${PLACE[engine]} as row_place, ${selected} from ${sql.id(table)} where ${width}`;

  const db = tx.withoutPlugins();
  const bound = sql.lit(NARROW_BYTES);
  for await (const rows of batches[engine](db, sql`${query} <= ${bound}`, NARROW_AT_ONCE)) yield* rows;
  for await (const rows of batches[engine](db, sql`${query} > ${bound}`, 1)) yield* rows;
}
