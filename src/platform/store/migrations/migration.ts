import type { Db, Engine } from "../store.ts";

/** The column types that the two engines name differently. */
export interface ColumnTypes {
  serial: string;
  json: string;
  timestamp: string;
  /** A serial key that never gives a new row the number of a deleted one. */
  neverReusedSerial: string;
  /** Text that sorts by its bytes, whatever the database's locale. */
  bytewiseText: string;
  /** Ends the definition of a table whose rows are stored in its primary key, on an engine that can do so. */
  storedInKeyOrder: string;
}

/** What a step that converts existing rows works with. */
export interface Conversion {
  /** The upgrade's transaction. Query it with `sql`, because the tables' types describe only the newest schema. */
  tx: Db;
  engine: Engine;
}

/** One SQL statement, or code that converts rows. Only a statement may change the schema. */
export type Step = string | ((conversion: Conversion) => Promise<void>);

export type Migration = (types: ColumnTypes) => Step[];
