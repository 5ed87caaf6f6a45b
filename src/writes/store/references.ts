// Which writes refer to which. The places and paths of the references are among a write's encrypted contents.
import type { Db } from "../../platform/store/store.ts";
import type { Status, Write } from "../write.ts";
import { HEAD_COLUMNS, type WriteHead } from "./queries.ts";
import { updateRow } from "./rows.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    writeReferences: { sourceId: string; writeId: string };
  }
}

/** Call this while holding the organization's lock, under which the sources were read. */
export async function linkToSources(tx: Db, writeId: string, sources: Write[]): Promise<void> {
  for (const source of sources) {
    await tx
      .insertInto("writeReferences")
      .values({ sourceId: source.id, writeId })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    if (!source.hasDependents) await updateRow(tx, source, { hasDependents: true });
  }
}

/** The writes with these statuses that still lack a value, and refer to this one. They are in the order of their calls. */
export const openDependentsOf = (db: Db, sourceId: string, statuses: Status[]): Promise<WriteHead[]> =>
  db
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("id", "in", db.selectFrom("writeReferences").select("writeId").where("sourceId", "=", sourceId))
    .where("referenceState", "=", "open")
    .where("status", "in", statuses)
    .orderBy("seq")
    .execute();

/** The first of a write's sources that is neither sent nor on its way. */
export const findStalledSource = (db: Db, writeId: string): Promise<Pick<Write, "id" | "status"> | undefined> =>
  db
    .selectFrom("writes")
    .select(["id", "status"])
    .where("id", "in", db.selectFrom("writeReferences").select("sourceId").where("writeId", "=", writeId))
    .where("status", "not in", ["approved", "sending", "sent"])
    .orderBy("seq")
    .executeTakeFirst();
