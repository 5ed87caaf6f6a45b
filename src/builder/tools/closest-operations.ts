// Finds a connection's operations by meaning, for a search whose words no operation has as they are written.
import type { ToolContext } from "../tool-context.ts";

const RESULTS = 10;

/** Returns the operations, enabled or not, whose names, routes and summaries are closest to the request. */
export async function closestOperations({ client, org }: ToolContext, connection: string, request: string) {
  const readPage = (cursor?: string) => client.operations.list({ org, connection, cursor, limit: 1000 });
  let page = await readPage();
  const items = [...page.items];
  while (page.nextCursor) {
    page = await readPage(page.nextCursor);
    items.push(...page.items);
  }
  const { searchableOperation } = await import("../../runs/guide/ranking/searchable.ts");
  const { buildIndex } = await import("../../runs/guide/ranking/term-index.ts");
  const { rank } = await import("../../runs/guide/ranking/rank.ts");
  const rows = items.map((item) => ({ ...item, reference: `${connection}.${item.name}` }));
  const index = await buildIndex(
    rows.map((row) => searchableOperation(row.reference, { ...row, description: "", definition: null })),
  );
  return rank(index, rows, request, RESULTS).found;
}
