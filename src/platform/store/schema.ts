// What tables there are, learnt by running the migrations on an empty database in memory. So no list of them is kept,
// and whatever else shares our PostgreSQL database is left alone.
import { DatabaseSync } from "node:sqlite";
import { migrations } from "./migrations/index.ts";
import type { ColumnTypes, Step } from "./migrations/migration.ts";
import type { Engine } from "./store.ts";

export const columnTypes: Record<Engine, ColumnTypes> = {
  sqlite: { serial: "integer primary key", json: "json_text", timestamp: "text" },
  postgres: { serial: "bigint generated always as identity primary key", json: "json", timestamp: "timestamptz" },
};

export interface Column {
  name: string;
  /** As SQLite declares it. */
  type: string;
  isKey: boolean;
}

export interface Table {
  name: string;
  columns: Column[];
}

/** A schema is named after its last migration. This one is the newest. */
export const SCHEMA = Object.keys(migrations).toSorted().at(-1) ?? "";

export const isKnownSchema = (schema: string): boolean => Object.hasOwn(migrations, schema);

/** The steps that lead from one schema to a later one. Without `from`, they start at an empty database. */
export const stepsBetween = (engine: Engine, { from = "", to = SCHEMA }: { from?: string; to?: string }): Step[] =>
  Object.entries(migrations)
    .filter(([name]) => name > from && name <= to)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, stepsFor]) => stepsFor(columnTypes[engine]));

/** In the order of their creation, in which a table comes after those that it refers to. */
export function describeTables(schema = SCHEMA): Table[] {
  using database = new DatabaseSync(":memory:");
  for (const step of stepsBetween("sqlite", { to: schema })) if (typeof step === "string") database.exec(step);
  const columnsOf = database.prepare("select name, lower(type) as type, pk from pragma_table_info(?)");
  return database
    .prepare("select name from sqlite_master where type = 'table' and name not like 'sqlite%' order by rowid")
    .all()
    .map((table) => ({
      name: String(table.name),
      columns: columnsOf
        .all(String(table.name))
        .map(({ name, type, pk }) => ({ name: String(name), type: String(type), isKey: pk !== 0 })),
    }));
}
