// Searches a connection's operations, enabled or not, by their names, routes and summaries.
import type { ToolContext } from "../tool-context.ts";

const CLOSEST_RESULTS = 10;

async function listAll({ client, org }: ToolContext, connection: string, search?: string) {
  const readPage = (cursor?: string) => client.operations.list({ org, connection, search, cursor, limit: 1000 });
  let page = await readPage();
  const items = [...page.items];
  while (page.nextCursor) {
    page = await readPage(page.nextCursor);
    items.push(...page.items);
  }
  return items.map((item) => ({ ...item, reference: `${connection}.${item.name}` }));
}

/** Returns every operation that has the request's words, best first. If none has them, returns the closest in meaning. */
export async function searchOperations(context: ToolContext, connection: string, request: string) {
  const [all, literal] = [await listAll(context, connection), await listAll(context, connection, request)];
  const { searchableOperation } = await import("../../runs/guide/ranking/searchable.ts");
  const { buildIndex } = await import("../../runs/guide/ranking/term-index.ts");
  const { rank } = await import("../../runs/guide/ranking/rank.ts");
  const index = await buildIndex(
    all.map((row) => searchableOperation(row.reference, { ...row, description: "", definition: null })),
  );
  if (literal.length === 0) return { found: rank(index, all, request, CLOSEST_RESULTS).found, isLiteral: false };
  // The ranking leaves out an operation that has the request only as a part of a word, so those come last.
  return { found: [...new Set([...rank(index, literal, request, literal.length).found, ...literal])], isLiteral: true };
}
