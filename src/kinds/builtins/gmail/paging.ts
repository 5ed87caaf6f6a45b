// The quota can run out in the middle of a page, and Gmail's tokens only point between pages. So a token of ours holds
// Gmail's token of that page and the next few unread ids. Unlike a position, these stay right when mail arrives or
// goes.

import { invalidField } from "../../../platform/errors.ts";
import { cutShort, ignoring, readWithinQuota } from "../google/reading-many.ts";
import type { Running } from "../method.ts";
import type { ProviderRequest } from "../provider.ts";
import { fetchIds } from "./api.ts";

const OUR_TOKEN = /^rest~([^~]+)~(.*)$/s;
/** Several ids are kept, in case the first ones leave the list meanwhile. */
const IDS_IN_TOKEN = 5;
/** Gmail's largest page. A list costs the same quota whatever its size. */
const LARGEST_PAGE = 500;

interface Listing {
  kind: "messages" | "drafts";
  filters: ProviderRequest["query"];
  limit: number;
  pageToken: string | undefined;
}

/** Lists the ids from where the token points. `start` is Gmail's token of the page that they are on. */
async function listIds({ kind, filters, limit, pageToken }: Listing, { look }: Running<unknown>) {
  const list = async (start: string | undefined, maxResults: number) => ({
    start,
    ...(await fetchIds(look, kind, { ...filters, maxResults, pageToken: start })),
  });
  const [, wanted, start] = OUR_TOKEN.exec(pageToken ?? "") ?? [];
  if (!wanted) return list(pageToken, limit);

  const positionIn = ({ ids }: { ids: string[] }) => ids.findIndex((id) => wanted.split(",").includes(id));
  const first = await list(start || undefined, LARGEST_PAGE);
  // New mail may have pushed the ids to the next page.
  const page = positionIn(first) < 0 && first.nextPageToken ? await list(first.nextPageToken, LARGEST_PAGE) : first;
  if (positionIn(page) < 0)
    throw invalidField("pageToken", "points to mail that is no longer in this list. Start again without it");
  return { ...page, ids: page.ids.slice(positionIn(page)) };
}

/** Reads as much of one page as the quota allows. A record that was deleted after it was listed is skipped. */
export async function readPage<Found>(
  listing: Listing,
  context: Running<unknown>,
  read: (id: string) => Promise<Found>,
) {
  const { ids, start = "", nextPageToken } = await listIds(listing, context);
  const { found, unread, wait } = await readWithinQuota(ids.slice(0, listing.limit), (id) =>
    read(id).catch(ignoring("not_found")),
  );
  if (unread.length > 0) context.note(cutShort("call again with its nextPageToken"));
  const next = [...unread, ...ids.slice(listing.limit)].slice(0, IDS_IN_TOKEN);
  return { found, nextPageToken: next.length > 0 ? `rest~${next.join(",")}~${start}` : nextPageToken, ...wait };
}
