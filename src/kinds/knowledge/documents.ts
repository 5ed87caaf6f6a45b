import { sql } from "kysely";
import { CountersignError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { type PageRequest, toPage } from "../../platform/store/page.ts";
import { anyContains } from "../../platform/store/search.ts";
import type { Db, Json } from "../../platform/store/store.ts";
import type { Layout, Parsed } from "./document.ts";
import { attachSegments, detachSegments } from "./search/storage.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    documents: Omit<Parsed, "sections" | "unreadPages" | "warnings"> & {
      id: string;
      connectionId: string;
      name: string;
      sections: Json<Layout>;
      unreadPages: Json<number[]>;
      warnings: Json<string[]>;
      updatedAt: number;
    };
  }
}

const SUMMARY_COLUMNS = ["id", "name", "title", "format", "size", "unreadPages", "warnings", "updatedAt"] as const;

const noSuchDocument = () =>
  new CountersignError(
    "not_found",
    "This knowledge base has no such document. It may have been deleted. Search again, and use a name from the results.",
  );

const selectDocuments = (db: Db, connectionId: string) =>
  db.selectFrom("documents").where("connectionId", "=", connectionId);

/** Returns one page of a knowledge base's documents, ordered by name. */
export async function listDocuments(
  db: Db,
  connectionId: string,
  { limit, cursor = "", search }: PageRequest & { search?: string | undefined },
) {
  const all = selectDocuments(db, connectionId);
  const matching = search ? all.where(anyContains(["name", "title"], search.normalize())) : all;
  const rows = await matching
    .select(SUMMARY_COLUMNS)
    .where("name", ">", cursor)
    .orderBy("name")
    .limit(limit + 1)
    .execute();
  const { total } = await matching.select(({ fn }) => fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
  return { ...toPage(rows, limit, ({ name }) => name), total };
}

/** Stores a document with its index. An existing document of the same name is replaced, and keeps its id. */
export async function saveDocument(tx: Db, connectionId: string, name: string, parsed: Parsed, segmentIds: number[]) {
  const id = newId("doc");
  const content = {
    ...parsed,
    sections: JSON.stringify(parsed.sections),
    unreadPages: JSON.stringify(parsed.unreadPages),
    warnings: JSON.stringify(parsed.warnings),
    updatedAt: Date.now(),
  };
  const before = await selectDocuments(tx, connectionId).select("digest").where("name", "=", name).executeTakeFirst();
  const saved = await tx
    .insertInto("documents")
    .values({ ...content, id, connectionId, name })
    .onConflict((conflict) => conflict.columns(["connectionId", "name"]).doUpdateSet(content))
    .returning(SUMMARY_COLUMNS)
    .executeTakeFirstOrThrow();
  await detachSegments(tx, { documentId: saved.id });
  await attachSegments(tx, saved.id, segmentIds);
  return { ...saved, replaced: saved.id !== id, unchanged: before?.digest === parsed.digest };
}

export async function deleteDocument(tx: Db, connectionId: string, id: string) {
  const deleted = await tx
    .deleteFrom("documents")
    .where((row) => row.and({ connectionId, id }))
    .returning(["name", "digest"])
    .executeTakeFirstOrThrow(noSuchDocument);
  await detachSegments(tx, { documentId: id });
  return deleted;
}

export async function deleteAllDocuments(tx: Db, connectionId: string): Promise<void> {
  await tx.deleteFrom("documents").where("connectionId", "=", connectionId).execute();
  await detachSegments(tx, { connectionId });
}

/** Reads one part of a document, counting from 1. Only that part's text is loaded from the store. */
export async function readPart(db: Db, connectionId: string, which: { id: string } | { name: string }, part: number) {
  const chosen = selectDocuments(db, connectionId).where((row) => row.and(which));
  for (;;) {
    const { digest, sections } = await chosen.select(["digest", "sections"]).executeTakeFirstOrThrow(noSuchDocument);
    const { parts, tables } = sections;
    const length = parts[part - 1];
    if (length === undefined)
      throw new CountersignError("not_found", `There is no such part. The document ends at part ${parts.length}.`);
    const from = parts.slice(0, part - 1).reduce((sum, before) => sum + before, 1);
    const found = await chosen
      .select([...SUMMARY_COLUMNS, sql<string>`substr(${sql.ref("text")}, ${from}, ${length})`.as("text")])
      .where("digest", "=", digest)
      .executeTakeFirst();
    const tableHeader = tables?.find(({ continuesIn }) => continuesIn.includes(part))?.header ?? null;
    // If nothing was found, the document was replaced between the two queries, so the loop tries again.
    if (found) return { ...found, part, parts: parts.length, tableHeader };
  }
}
