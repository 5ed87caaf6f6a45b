/** A PostgreSQL type. A domain is represented by its base type. */
export interface SqlType {
  /** The name in the catalog, such as int8. A type that is not built in is prefixed with its schema. */
  name: string;
  /** The name that people write, such as bigint. */
  label: string;
  /** pg_type's typcategory. */
  category: string;
  /** The values of an enum. */
  choices?: string[] | undefined;
  /** The element type of an array. */
  item?: SqlType | undefined;
}

export const isJson = (type: SqlType | undefined): boolean => type?.name === "json" || type?.name === "jsonb";
