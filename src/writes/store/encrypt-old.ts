// Finishes the upgrade of a store whose writes were kept in the clear: it encrypts what the migration set aside, and then
// has the database rewrite its files without the clear text. If it is cut off, the next start takes it up again.

import { sql } from "kysely";
import { updateOperation } from "../../catalog/operations.ts";
import { sealProofInput } from "../../catalog/proof-input.ts";
import { planOf } from "../../kinds/requests.ts";
import { mapValues } from "../../platform/json.ts";
import { logger } from "../../platform/logger.ts";
import { parseExact } from "../../platform/numbers.ts";
import type { Secrets } from "../../platform/secrets.ts";
import { scan } from "../../platform/store/scan.ts";
import type { Db, Store } from "../../platform/store/store.ts";
import type { WriteContents } from "../write.ts";
import { keyedDigest, saveLargeContents, sealContents } from "./contents.ts";

const COLUMNS = [
  { name: "owner_id", type: "text", isKey: true },
  { name: "input", type: "json_text", isKey: false },
  { name: "request", type: "json_text", isKey: false },
];

/** While the settings have this name, SQLite's file may still hold clear text in its unused pages. */
const VACUUM_DUE = "vacuum due";

export const hasClearContents = async (db: Db): Promise<boolean> =>
  (await sql`select 1 from clear_contents limit 1`.execute(db)).rows.length > 0;

async function encryptWrite(tx: Db, secrets: Secrets, id: string, contents: WriteContents): Promise<void> {
  const plain = await tx
    .selectFrom("writes")
    .select(["inputDigest", "requestDigest", "valuesDigest"])
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  const about = planOf(contents.request)?.about;
  const { sealedContents, sealedLarge } = sealContents(secrets, id, contents);
  await saveLargeContents(tx, id, sealedLarge);
  // `digest` stays as it is, because approvals and the log name it.
  await tx
    .updateTable("writes")
    .set({
      sealedContents,
      ...mapValues(plain, (digest) => keyedDigest(secrets, digest)),
      ...(about && { about: keyedDigest(secrets, about) }),
    })
    .where("id", "=", id)
    .execute();
}

/** The first release kept a write's input with a contract break too, where nothing needs it and nothing would erase it. */
async function dropInputsOfBreaks(tx: Db, secrets: Secrets): Promise<void> {
  const broken = tx
    .selectFrom("operations")
    .select(["id", "breaks"])
    .where("class", "!=", "read")
    .where(sql`cast(breaks as text)`, "!=", "[]");
  for (const { id, breaks } of await broken.execute())
    await updateOperation(tx, id, { breaks: breaks.map((each) => ({ ...each, sealedInput: secrets.seal({}, id) })) });
}

async function encryptAll(tx: Db, { engine }: Store, secrets: Secrets): Promise<void> {
  // Of nodes that start together, the others wait for this row, and then find nothing left to do.
  await sql`update settings set value = value where name = 'keyring'`.execute(tx);
  if (!(await hasClearContents(tx))) return;
  for await (const row of scan(tx, engine, "clear_contents", COLUMNS)) {
    const id = String(row.owner_id);
    const input: WriteContents["input"] = parseExact(String(row.input));
    if (row.request !== null) await encryptWrite(tx, secrets, id, { input, request: parseExact(String(row.request)) });
    else await updateOperation(tx, id, { sealedProofInput: sealProofInput(secrets, id, input) });
  }
  await dropInputsOfBreaks(tx, secrets);
  if (engine === "sqlite") {
    await sql`delete from clear_contents`.execute(tx);
    await tx.insertInto("settings").values({ name: VACUUM_DUE, value: "" }).execute();
    return;
  }
  // The `alter table` changes nothing, but makes PostgreSQL rewrite the table.
  // Unlike VACUUM FULL, these give a table new files as part of the transaction, and copy no earlier version of a row.
  await sql`truncate clear_contents`.execute(tx);
  for (const table of ["writes", "operations"])
    await sql`alter table ${sql.id(table)} alter column summary type text using summary || ''`.execute(tx);
}

async function vacuumIfDue({ db }: Store): Promise<void> {
  if (!(await db.selectFrom("settings").select("name").where("name", "=", VACUUM_DUE).executeTakeFirst())) return;
  await sql`vacuum`.execute(db);
  const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
  if (rows[0]?.busy)
    logger.warn(
      "Another program is reading the store, so clear text of writes stays in its files until the next start",
    );
  else await db.deleteFrom("settings").where("name", "=", VACUUM_DUE).execute();
}

export async function encryptClearContents(store: Store, secrets: Secrets): Promise<void> {
  if (await hasClearContents(store.db)) {
    logger.info("Encrypting the writes of an earlier release. This is done once.");
    await store.transaction((tx) => encryptAll(tx, store, secrets));
  }
  if (store.engine === "sqlite") await vacuumIfDue(store);
}
