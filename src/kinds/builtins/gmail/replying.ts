// Gmail puts a reply in its thread only if it has the thread's id, the parent's Message-ID and a matching subject.
import { z } from "zod";
import { refuse } from "../method.ts";
import { allHeaders, fetchMessage, fetchProfile, firstHeader, type Look, type Message } from "./api.ts";
import { type Inherited, isAddress } from "./compose.ts";
import { parseMailboxes, summarize } from "./message.ts";

export const replyAll = z.boolean().default(false).describe("Copy in its other recipients, unless cc is given");

const messageIds = ({ payload }: Message, header: string) => firstHeader(payload, header).match(/<[!-;=?-~]+>/g) ?? [];

export const threadFields = (draft: Message): Inherited => ({
  threadId: draft.threadId,
  inReplyTo: messageIds(draft, "in-reply-to")[0],
  references: messageIds(draft, "references"),
});

export const replyToMailboxes = ({ payload }: Message) => parseMailboxes(allHeaders(payload, "reply-to"));

/** Returns the thread, subject and recipients of a reply to this message. */
export async function replyFields(look: Look, messageId: string, toAll: boolean): Promise<Inherited> {
  const parent = await fetchMessage(look, messageId, "metadata");
  if (parent.labelIds.includes("DRAFT")) throw refuse("That message is a draft. Reply to a message that was sent.");
  const [inReplyTo] = messageIds(parent, "message-id");
  if (!inReplyTo) throw refuse("That message has no Message-ID, so a reply cannot join its thread. Use send.");

  const { threadId, subject, from, to, cc } = await summarize(parent);
  const replyTo = await replyToMailboxes(parent);
  const authors = replyTo.length > 0 || !from ? replyTo : [from];
  // A reply to one's own mail goes to that mail's recipients.
  const first = (parent.labelIds.includes("SENT") ? to : authors).filter(isAddress);
  const own = toAll ? [(await fetchProfile(look)).emailAddress] : [];
  const taken = new Set([...own, ...first.map(({ address }) => address)].map((address) => address.toLowerCase()));
  const others = (toAll ? [...to, ...cc] : []).filter(isAddress).filter(({ address }) => {
    const isNew = !taken.has(address.toLowerCase());
    taken.add(address.toLowerCase());
    return isNew;
  });
  const earlier = messageIds(parent, firstHeader(parent.payload, "references") ? "references" : "in-reply-to");
  return {
    threadId,
    inReplyTo,
    references: [...earlier, inReplyTo],
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject}`,
    to: first,
    cc: others,
  };
}
