// Writes and deletes the index. Each segment has a short transaction of its own, so a large document holds up no other
// caller. A search sees a segment only while it is attached, and all of a document's segments are attached or detached
// in the transaction that saves or deletes the document.

import { type Generated, sql } from "kysely";
import { CountersignError } from "../../../platform/errors.ts";
import { secondsFromNow } from "../../../platform/limits.ts";
import { publicError } from "../../../platform/logger.ts";
import { createPause } from "../../../platform/pause.ts";
import { EmbeddedAdapter } from "../../../platform/store/sqlite.ts";
import type { Db } from "../../../platform/store/store.ts";
import { SHELF_LENGTH, UNFINISHED_INDEX_SECONDS } from "../limits.ts";
import type { Segment, Source, Totals } from "./segment.ts";

declare module "../../../platform/store/store.ts" {
  interface Tables {
    searchSegments: Totals & {
      id: Generated<number>;
      connectionId: string;
      /** Null while the segment is not attached. */
      documentId: string | null;
      /** When the segment may be deleted, if it is not attached. */
      keepUntil: number;
      /**
       * Terms are sorted within a shelf, which is a few segments of one knowledge base. So a search looks a term up once
       * for each shelf, and storing or deleting a segment touches only the pages of one.
       */
      shelf: Generated<number>;
      /** How much of its shelf the segment takes. */
      size: number;
      /** The JSON text of a `Source`. */
      source: string;
    };
    searchPassages: { segmentId: number; number: number; passage: string };
    searchTerms: { shelf: number; term: string; segmentId: number; postings: string };
  }
}

export const isEmbedded = (db: Db): boolean => db.getExecutor().adapter instanceof EmbeddedAdapter;

/** Reads the JSON text of an object as rows with a `key` and a `value`. */
const entriesOf = (db: Db, json: string) =>
  isEmbedded(db) ? sql`json_each(${json})` : sql`json_each_text(cast(${json} as json))`;

const findShelfWithRoom = (db: Db, connectionId: string, size: number) =>
  db
    .selectFrom("searchSegments")
    .select("shelf")
    .where("connectionId", "=", connectionId)
    .groupBy("shelf")
    .having(({ fn }) => fn.sum("size"), "<=", SHELF_LENGTH - size)
    .limit(1)
    .executeTakeFirst();

/** Stores a segment without attaching it, and returns its id. */
export const storeSegment = (db: Db, connectionId: string, source: Source, { totals, passages, terms }: Segment) =>
  db.transaction().execute(async (tx) => {
    const size = terms.length;
    const keepUntil = secondsFromNow(UNFINISHED_INDEX_SECONDS);
    const existing = await findShelfWithRoom(tx, connectionId, size);
    const { id } = await tx
      .insertInto("searchSegments")
      .values({ ...totals, ...existing, connectionId, keepUntil, size, source: JSON.stringify(source) })
      .returning("id")
      .executeTakeFirstOrThrow();
    // A new shelf takes the number of its first segment, so no other knowledge base ever has the same one.
    const shelf = existing?.shelf ?? id;
    if (!existing) await tx.updateTable("searchSegments").set({ shelf }).where("id", "=", id).execute();
    await sql`insert into search_passages (segment_id, number, passage)
      select ${id}, cast(key as integer), value from ${entriesOf(tx, passages)}`.execute(tx);
    await sql`insert into search_terms (shelf, term, segment_id, postings)
      select ${shelf}, key, ${id}, value from ${entriesOf(tx, terms)}`.execute(tx);
    return id;
  });

/** Makes searches see a document. It throws if any of the segments has been deleted. */
export async function attachSegments(tx: Db, documentId: string, ids: number[]): Promise<void> {
  const { numUpdatedRows } = await tx
    .updateTable("searchSegments")
    .set({ documentId })
    .where("id", "in", ids)
    .executeTakeFirstOrThrow();
  if (Number(numUpdatedRows) !== ids.length)
    throw new CountersignError("unavailable", "Indexing the document was interrupted. Try again.");
}

/** Hides segments from searches. Call `deleteUnusedSegments` once the transaction has committed. */
export async function detachSegments(tx: Db, owner: { documentId: string } | { connectionId: string }): Promise<void> {
  await tx
    .updateTable("searchSegments")
    .set({ documentId: null, keepUntil: 0 })
    .where((row) => row.and(owner))
    .execute();
}

const deleteUnlessAttached = (db: Db, id: number) =>
  db.transaction().execute(async (tx) => {
    const deleted = await tx
      .deleteFrom("searchSegments")
      .where("id", "=", id)
      .where("documentId", "is", null)
      .returning("shelf")
      .executeTakeFirst();
    if (!deleted) return;
    await tx.deleteFrom("searchPassages").where("segmentId", "=", id).execute();
    await tx.deleteFrom("searchTerms").where("shelf", "=", deleted.shelf).where("segmentId", "=", id).execute();
  });

/**
 * Deletes a knowledge base's segments that were detached or abandoned, and those of `ownIds` that were never attached.
 * A failure is only logged, because the caller's change has committed, and the index job tries again.
 */
export async function deleteUnusedSegments(db: Db, connectionId: string, ownIds: number[] = []): Promise<void> {
  try {
    const unattached = await db
      .selectFrom("searchSegments")
      .select(["id", "keepUntil"])
      .where("connectionId", "=", connectionId)
      .where("documentId", "is", null)
      .execute();
    const pause = createPause();
    for (const { id, keepUntil } of unattached) {
      if (keepUntil > Date.now() && !ownIds.includes(id)) continue;
      await deleteUnlessAttached(db, id);
      await pause();
    }
  } catch (error) {
    publicError(error);
  }
}
