// A search sees every upload and deletion that finished before it, on any node. Each node keeps an index in a thread,
// and updates the index from the store before searching.
import { CountersignError } from "../../../platform/errors.ts";
import type { Db } from "../../../platform/store/store.ts";
import { selectDocuments } from "../documents.ts";
import { INDEX_IDLE_SECONDS, INDEX_MB } from "../limits.ts";
import { startThread, type Thread } from "../thread.ts";
import type { IndexRequest, SearchHit } from "./worker.ts";

interface Index {
  thread: Thread<IndexRequest, SearchHit[]>;
  /** The digests of the indexed documents, by document id. */
  digests: Map<string, string>;
  revision: number;
  updating?: Promise<void> | undefined;
}

const indexes = new Map<string, Index>();

const outOfMemory = () =>
  new CountersignError(
    "limit_exceeded",
    `This knowledge base's index takes more than ${INDEX_MB} MB. Split its documents across several knowledge bases.`,
  );

function getOrStartIndex(connectionId: string): Index {
  const known = indexes.get(connectionId);
  if (known && !known.thread.ended) return known;
  const settings = { heapMb: INDEX_MB, idleSeconds: INDEX_IDLE_SECONDS, outOfMemory };
  const index: Index = { thread: startThread("search", settings), digests: new Map(), revision: -1 };
  indexes.set(connectionId, index);
  return index;
}

async function updateIndex(db: Db, connectionId: string, index: Index, revision: number): Promise<void> {
  const { thread, digests } = index;
  const documents = selectDocuments(db, connectionId);
  const current = await documents.select(["id", "digest"]).execute();
  const gone = [...new Set(digests.keys()).difference(new Set(current.map(({ id }) => id)))];
  await thread.ask({ drop: gone });
  for (const id of gone) digests.delete(id);

  // Documents are indexed one at a time, so that other calls can be served in between.
  for (const { id } of current.filter((stored) => digests.get(stored.id) !== stored.digest)) {
    const document = await documents
      .select(["id", "name", "title", "text", "sections", "unreadPages", "digest"])
      .where("id", "=", id)
      .executeTakeFirst();
    if (!document) continue;
    await thread.ask({ put: document });
    digests.set(id, document.digest);
  }
  index.revision = revision;
}

/**
 * Reads the organization's revision. Every upload and deletion raises it, so an index at this revision is up to date.
 */
const currentRevision = (db: Db, connectionId: string) =>
  db
    .selectFrom("connections")
    .innerJoin("organizations", "organizations.id", "connections.orgId")
    .select("organizations.revision")
    .where("connections.id", "=", connectionId)
    .executeTakeFirstOrThrow();

/** Returns the passages that best match the query, best first. */
export async function search(db: Db, connectionId: string, query: string, limit: number): Promise<SearchHit[]> {
  const { revision } = await currentRevision(db, connectionId);
  const index = getOrStartIndex(connectionId);
  while (index.revision < revision) {
    index.updating ??= updateIndex(db, connectionId, index, revision).finally(() => {
      index.updating = undefined;
    });
    await index.updating;
  }
  return index.thread.ask({ query, limit });
}

export async function closeIndexes(): Promise<void> {
  for (const { thread } of indexes.values()) thread.end();
  indexes.clear();
}
