import { type RawBuilder, sql } from "kysely";

/**
 * Builds the SQL condition that any of the columns contains the text, ignoring case. Wildcards in the text are escaped.
 */
export function anyContains(columns: string[], text: string): RawBuilder<boolean> {
  const pattern = `%${text.replace(/[!%_]/g, "!$&")}%`;
  const tests = columns.map((column) => sql`lower(${sql.ref(column)}) like lower(${pattern}) escape '!'`);
  return sql`(${sql.join(tests, sql` or `)})`;
}
