// Two writes about one record, such as two payments of a voucher or two proofs of an operation, can each undo what the
// other's checks found. So they are never sent at the same time, and an unknown outcome of one holds the other back.
import type { Db } from "../../platform/store/store.ts";
import { HEAD_COLUMNS, type WriteHead } from "../store/queries.ts";
import type { Status, Write } from "../write.ts";

type About = Pick<WriteHead, "id" | "orgId" | "about">;

const othersAboutRecord = (db: Db, { id, orgId, about }: About, statuses: Status[]) =>
  db
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("orgId", "=", orgId)
    .where("about", "=", about)
    .where("status", "in", statuses)
    .where("id", "!=", id)
    .orderBy("seq");

export const isRecordBeingWritten = async (db: Db, write: About): Promise<boolean> =>
  write.about !== null &&
  (await othersAboutRecord(db, write, ["sending"]).where("deadline", ">", Date.now()).executeTakeFirst()) !== undefined;

/** Finds a write about the same record that became unknown after `since`, or is about to because its lease has run out. */
export const findUnknownAboutRecord = async (db: Db, write: About, since: number): Promise<WriteHead | undefined> =>
  write.about === null
    ? undefined
    : othersAboutRecord(db, write, ["sending", "unknown"])
        .where((row) =>
          row.or([
            row("status", "=", "sending").and("deadline", "<=", Date.now()),
            row("status", "=", "unknown").and("updatedAt", ">=", since),
          ]),
        )
        .executeTakeFirst();

/** Whether another write about the same record may have acted since this one became unknown, or in the same restore. */
export const wasRecordWrittenSince = async (db: Db, write: Write): Promise<boolean> =>
  write.about !== null &&
  (await othersAboutRecord(db, write, ["sending", "sent", "unknown"])
    .where("updatedAt", ">=", write.updatedAt)
    .executeTakeFirst()) !== undefined;

/** All proofs of one operation are about the same record. */
export const aboutProofOf = (operationRowId: string): string => `proof of ${operationRowId}`;

export const proofsOf = (db: Db, orgId: string, operationRowId: string, statuses: Status[]): Promise<WriteHead[]> =>
  othersAboutRecord(db, { id: "", orgId, about: aboutProofOf(operationRowId) }, statuses).execute();
