import { sql } from "kysely";
import type { Secrets } from "../secrets.ts";
import { ROWID, scan } from "../store/scan.ts";
import { describeTables } from "../store/schema.ts";
import type { Db, Engine } from "../store/store.ts";

/**
 * Encrypts every column with "sealed" in its name again, under the newest key. Returns the number of values changed.
 */
export async function reencryptAll(tx: Db, engine: Engine, secrets: Secrets): Promise<number> {
  let count = 0;
  for (const { name: table, columns } of describeTables()) {
    const sealed = columns.filter(({ name, type }) => type === "text" && name.includes("sealed"));
    if (sealed.length === 0) continue;
    for await (const row of scan(tx, engine, table, sealed)) {
      const changes = sealed.flatMap(({ name }) => {
        const next = typeof row[name] === "string" && secrets.reseal(row[name]);
        return next ? [sql`${sql.id(name)} = ${next}`] : [];
      });
      if (changes.length === 0) continue;
      await sql`update ${sql.id(table)} set ${sql.join(changes)} where ${ROWID[engine]} = ${row.row_place}`.execute(tx);
      count += changes.length;
    }
  }
  return count;
}
