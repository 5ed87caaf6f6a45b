// Gmail replaces a Message-ID and has no idempotency key, so a write is found again by a header of our own.
import { ignoring, inTurns } from "../google/google.ts";
import { CLOCK_SKEW_SECONDS, MESSAGES } from "../google/limits.ts";
import { fetchIds, fetchMessage, headerOf, type Look, type Message } from "./api.ts";

const MARK = "X-Countersign-Write";
const REPLACED = new RegExp(`^(date|${MARK}):.*\\r?\\n([ \\t].*\\r?\\n)*`, "gim");

/** It also drops the date, which Gmail then sets to the time of sending rather than that of asking. */
export function marked(mail: Buffer, marker: string): Buffer {
  const source = mail.toString("latin1");
  const end = /\n\r?\n|$/.exec(source)?.index ?? 0;
  const head = source.slice(0, end + 1).replace(REPLACED, "");
  return Buffer.from(`${MARK}: ${marker}\r\n${head}${source.slice(end + 1)}`, "latin1");
}

export const hasMark = ({ payload }: Message, marker: string) =>
  headerOf(payload, MARK.toLowerCase()).trim() === marker;

/** Goes back through a list until it is older than the write. A search would not do: its index lags. */
export async function findMarked<Found extends { message: Message }>(
  ids: string[],
  fetch: (id: string) => Promise<Found>,
  { marker, since }: { marker: string; since: number },
): Promise<Found | undefined> {
  const oldest = since - CLOCK_SKEW_SECONDS * 1000;
  for await (const turn of inTurns(ids, (id) => fetch(id).catch(ignoring("not_found")))) {
    const found = turn.find(({ message }) => hasMark(message, marker));
    if (found) return found;
    if (turn.length > 0 && turn.every(({ message }) => (message.internalDate ?? since) < oldest)) break;
  }
  return undefined;
}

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
