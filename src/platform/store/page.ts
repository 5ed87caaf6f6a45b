export interface PageRequest<Cursor = string> {
  limit: number;
  cursor?: Cursor | undefined;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

/**
 * Makes a page from the rows of a query that fetched one row more than the limit. The extra row shows that another page
 * follows.
 */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (last: Item) => string | number): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: last && rows.length > limit ? String(cursorOf(last)) : null };
}

/** Returns one page of a list that is short enough to hold in memory, ordered by `keyOf`. */
export function paginate<Item>(
  all: Item[],
  { limit, cursor = "" }: PageRequest,
  keyOf: (item: Item) => string,
): Page<Item> {
  const rest = all.filter((item) => keyOf(item) > cursor).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return toPage(rest, limit, keyOf);
}
