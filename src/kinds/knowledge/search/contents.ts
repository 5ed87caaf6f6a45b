// Lists the segments that a knowledge base has at this moment.
import type { Db } from "../../../platform/store/store.ts";
import { indexStoredDocument, selectUnindexed } from "./indexing.ts";
import { noTotals, type Totals } from "./segment.ts";

export interface Contents {
  revision: number;
  totals: Totals;
  /**
   * The segments by id. All passages are numbered in the order of their documents' names, and `first` is the number of
   * a segment's first passage.
   */
  segments: Map<number, { shelf: number; first: number; passages: number }>;
}

const TOTALS = ["passages", "headings", "textTerms", "headingTerms", "sourceTerms"] as const;
const CACHED_BASES = 100;

/** The contents of the knowledge bases that were searched last, by connection id, from oldest to newest. */
const cached = new Map<string, Contents>();

/** Reads the organization's revision, which every upload and deletion raises. */
const currentRevision = (db: Db, connectionId: string) =>
  db
    .selectFrom("connections")
    .innerJoin("organizations", "organizations.id", "connections.orgId")
    .select("organizations.revision")
    .where("connections.id", "=", connectionId)
    .executeTakeFirstOrThrow();

async function loadContents(db: Db, connectionId: string, revision: number): Promise<Contents> {
  for (const { id } of await selectUnindexed(db).select("id").where("connectionId", "=", connectionId).execute())
    await indexStoredDocument(db, id);
  const rows = await db
    .selectFrom("documents")
    .innerJoin("searchSegments", "documentId", "documents.id")
    .select(["name", "searchSegments.id", "shelf", ...TOTALS])
    .where("documents.connectionId", "=", connectionId)
    .execute();
  rows.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name) || a.id - b.id);
  const contents: Contents = { revision, totals: noTotals(), segments: new Map() };
  for (const row of rows) {
    contents.segments.set(row.id, { shelf: row.shelf, first: contents.totals.passages, passages: row.passages });
    for (const total of TOTALS) contents.totals[total] += row[total];
  }
  return contents;
}

/** Returns a knowledge base's contents, after indexing any document that has no index. */
export async function readContents(db: Db, connectionId: string): Promise<Contents> {
  const { revision } = await currentRevision(db, connectionId);
  const known = cached.get(connectionId);
  const contents = known?.revision === revision ? known : await loadContents(db, connectionId, revision);
  cached.delete(connectionId);
  cached.set(connectionId, contents);
  const [oldest] = cached.keys();
  if (oldest && cached.size > CACHED_BASES) cached.delete(oldest);
  return contents;
}
