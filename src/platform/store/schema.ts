// Finds Countersign's tables by running the migrations on an empty in-memory database. So nobody maintains a list of
// tables, and other tables in the same PostgreSQL database are left alone.
import { DatabaseSync } from "node:sqlite";
import { migrations } from "./migrations/index.ts";
import type { ColumnTypes, Step } from "./migrations/migration.ts";
import type { Column } from "./scan.ts";
import type { Engine } from "./store.ts";

export const columnTypes: Record<Engine, ColumnTypes> = {
  sqlite: {
    serial: "integer primary key",
    json: "json_text",
    timestamp: "text",
    neverReusedSerial: "integer primary key autoincrement",
    bytewiseText: "text",
    storedInKeyOrder: "without rowid",
  },
  postgres: {
    serial: "bigint generated always as identity primary key",
    json: "json",
    timestamp: "timestamptz",
    neverReusedSerial: "bigint generated always as identity primary key",
    bytewiseText: 'text collate "C"',
    storedInKeyOrder: "",
  },
};

export interface Table {
  name: string;
  columns: Column[];
}

/** The name of the newest schema. A schema is named after its last migration. */
export const SCHEMA = Object.keys(migrations).toSorted().at(-1) ?? "";

export const isKnownSchema = (schema: string): boolean => Object.hasOwn(migrations, schema);

/** Returns the migration steps from one schema to a later one. Without `from`, the steps start at an empty database. */
export const stepsBetween = (engine: Engine, { from = "", to = SCHEMA }: { from?: string; to?: string }): Step[] =>
  Object.entries(migrations)
    .filter(([name]) => name > from && name <= to)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, stepsFor]) => stepsFor(columnTypes[engine]));

/** Returns a schema's tables in the order of their creation, so each table comes after the tables that it refers to. */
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
