// Gmail replaces the Message-ID and has no idempotency key, so we add a header by which a write can be found again.
import { CLOCK_SKEW_SECONDS, MESSAGES } from "../google/limits.ts";
import { ignoring, inBatches } from "../google/reading-many.ts";
import { fetchIds, fetchMessage, firstHeader, type Look, type Message } from "./api.ts";

const MARKER_HEADER = "X-Countersign-Write";
const REPLACED = new RegExp(`^(date|${MARKER_HEADER}):.*\\r?\\n([ \\t].*\\r?\\n)*`, "gim");

/** Adds the marker header. Also drops Date, so that Gmail uses the time of sending and not the time of the request. */
export function withMarker(mail: Buffer, marker: string): Buffer {
  const source = mail.toString("latin1");
  const end = /\n\r?\n|$/.exec(source)?.index ?? 0;
  const head = source.slice(0, end + 1).replace(REPLACED, "");
  return Buffer.from(`${MARKER_HEADER}: ${marker}\r\n${head}${source.slice(end + 1)}`, "latin1");
}

export const hasMarker = ({ payload }: Message, marker: string) =>
  firstHeader(payload, MARKER_HEADER.toLowerCase()).trim() === marker;

/**
 * Looks for the marker in a list, newest first, until the messages predate the write. Gmail's search index lags too
 * much to use.
 */
export async function findMarked<Found extends { message: Message }>(
  ids: string[],
  fetch: (id: string) => Promise<Found>,
  { marker, since }: { marker: string; since: number },
): Promise<Found | undefined> {
  const oldest = since - CLOCK_SKEW_SECONDS * 1000;
  for (const batchIds of inBatches(ids)) {
    const fetched = await Promise.all(batchIds.map((id) => fetch(id).catch(ignoring("not_found"))));
    const batch = fetched.filter((each) => each !== undefined);
    const found = batch.find(({ message }) => hasMarker(message, marker));
    if (found) return found;
    if (batch.length > 0 && batch.every(({ message }) => (message.internalDate ?? since) < oldest)) break;
  }
  return undefined;
}

/** Finds the sent message that carries this write's marker. */
export async function findSent(context: { look: Look; marker: string; since: number }): Promise<Message | undefined> {
  const { look } = context;
  const { ids } = await fetchIds(look, "messages", {
    labelIds: "SENT",
    includeSpamTrash: true,
    maxResults: MESSAGES.most,
  });
  const fetch = async (id: string) => ({ message: await fetchMessage(look, id, "metadata") });
  return (await findMarked(ids, fetch, context))?.message;
}
