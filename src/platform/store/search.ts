import { type RawBuilder, sql } from "kysely";

/** Whether any of the columns contains the text, ignoring case. Wildcards in the text match only themselves. */
export function anyContains(columns: string[], text: string): RawBuilder<boolean> {
  const pattern = `%${text.replace(/[!%_]/g, "!$&")}%`;
  const tests = columns.map((column) => sql`lower(${sql.ref(column)}) like lower(${pattern}) escape '!'`);
  return sql`(${sql.join(tests, sql` or `)})`;
}
