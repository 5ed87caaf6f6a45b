// What tables there are, learnt by running the migrations on an empty database in memory. So no list of them is kept,
// and whatever else shares our PostgreSQL database is left alone.
import { DatabaseSync } from "node:sqlite";
import { columnTypes } from "./migrate.ts";
import { migrations } from "./migrations/index.ts";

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

/** The name of the last migration. */
export const SCHEMA = Object.keys(migrations).toSorted().at(-1);

/** In the order of their creation, in which a table comes after those that it refers to. */
export function describeTables(): Table[] {
  using database = new DatabaseSync(":memory:");
  for (const step of Object.values(migrations).flatMap((steps) => steps(columnTypes.sqlite)))
    if (typeof step === "string") database.exec(step);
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
