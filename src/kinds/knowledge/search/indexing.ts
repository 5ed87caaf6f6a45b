// Indexes documents: an upload before it is saved, and a stored document that has no index, as after an upgrade or a
// restore. All knowledge bases share one thread, which ends when it is idle.
import { CountersignError } from "../../../platform/errors.ts";
import type { Job } from "../../../platform/jobs/jobs.ts";
import { publicError } from "../../../platform/logger.ts";
import { createKeyedSemaphore } from "../../../platform/semaphore.ts";
import type { Db } from "../../../platform/store/store.ts";
import { INDEXER_IDLE_SECONDS, INDEXER_MB } from "../limits.ts";
import { startThread, type Thread } from "../thread.ts";
import type { Indexable, Segment } from "./segment.ts";
import { attachSegments, deleteUnusedSegments, isEmbedded, storeSegment } from "./storage.ts";
import type { IndexRequest } from "./worker.ts";

let indexer: Thread<IndexRequest, Segment | undefined> | undefined;
let lastTask = 0;

const outOfMemory = () =>
  new CountersignError("limit_exceeded", `Indexing takes more than ${INDEXER_MB} MB. Split the largest documents.`);

async function* segmentsOf(document: Indexable): AsyncGenerator<Segment> {
  if (!indexer || indexer.ended)
    indexer = startThread("search", { heapMb: INDEXER_MB, idleSeconds: INDEXER_IDLE_SECONDS, outOfMemory });
  const [thread, task] = [indexer, ++lastTask];
  let segment = await thread.ask({ task, document });
  try {
    while (segment) {
      // The thread makes the next segment while this one is stored. Its failure is thrown below, if anyone still waits.
      const next: Promise<Segment | undefined> | undefined = segment.isLast ? undefined : thread.ask({ task });
      next?.catch(() => {});
      yield segment;
      segment = await next;
    }
  } finally {
    // This fails only if the thread has ended, and the task with it.
    if (segment) thread.ask({ task, stop: true }).catch(() => {});
  }
}

export const closeIndexer = async (): Promise<void> => indexer?.end();

/**
 * Stores a document's index, and calls `attach` with its segments. Then it deletes the segments that are not in use:
 * those of the replaced document, or else the new ones.
 */
export async function withIndex<Result>(
  db: Db,
  connectionId: string,
  document: Indexable,
  attach: (segmentIds: number[]) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const { name, title, unreadPages } = document;
  const ids: number[] = [];
  try {
    for await (const segment of segmentsOf(document)) {
      signal?.throwIfAborted();
      ids.push(await storeSegment(db, connectionId, { document: name, title, unreadPages }, segment));
    }
    return await attach(ids);
  } finally {
    await deleteUnusedSegments(db, connectionId, ids);
  }
}

export const selectUnindexed = (db: Db) =>
  db
    .selectFrom("documents")
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("searchSegments").select("id").whereRef("documentId", "=", "documents.id"))),
    );

const acquireDocument = createKeyedSemaphore(1);

/** Indexes a stored document, unless it is indexed, replaced or deleted first, on this node or another. */
export async function indexStoredDocument(db: Db, id: string, signal?: AbortSignal): Promise<void> {
  const selectIfUnindexed = (on: Db) => selectUnindexed(on).where("id", "=", id);
  const attach = (segmentIds: number[]) =>
    db.transaction().execute(async (tx) => {
      // Whoever attaches or detaches segments holds the document's row. SQLite has only one transaction at a time.
      if (!isEmbedded(tx)) await tx.selectFrom("documents").select("id").where("id", "=", id).forUpdate().execute();
      if (await selectIfUnindexed(tx).select("id").executeTakeFirst()) await attachSegments(tx, id, segmentIds);
    });
  const release = await acquireDocument(id);
  try {
    const document = await selectIfUnindexed(db)
      .select(["connectionId", "name", "title", "text", "sections", "unreadPages"])
      .executeTakeFirst();
    if (document) await withIndex(db, document.connectionId, document, attach, signal);
  } finally {
    release();
  }
}

/** The job that deletes the segments that a stopped node left behind, and indexes the documents that have no index. */
export const indexJob = (db: Db, stopping: AbortSignal): Job => ({
  name: "index-documents",
  everyMinutes: 5,
  async run() {
    const untidy = db.selectFrom("searchSegments").select("connectionId").distinct().where("documentId", "is", null);
    for (const { connectionId } of await untidy.execute()) await deleteUnusedSegments(db, connectionId);
    for (const { id } of await selectUnindexed(db).select("id").execute()) {
      if (stopping.aborted) return;
      // One document that cannot be indexed must not keep the others waiting. A search of it reports the error.
      await indexStoredDocument(db, id, stopping).catch((error) => stopping.aborted || publicError(error));
    }
  },
});
