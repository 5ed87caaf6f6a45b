// A reply joins its thread only with the thread's id, the parent's Message-ID and a matching subject.
import { z } from "zod";
import { refuse } from "../method.ts";
import { fetchMessage, fetchProfile, headerOf, headersOf, type Look, type Message } from "./api.ts";
import { type Inherited, isAddress } from "./compose.ts";
import { mailboxesIn, summaryOf } from "./message.ts";

export const replyAll = z.boolean().default(false).describe("Copy in its other recipients, unless cc is given");

const idsIn = ({ payload }: Message, header: string) => headerOf(payload, header).match(/<[!-;=?-~]+>/g) ?? [];

export const threadOf = (draft: Message): Inherited => ({
  threadId: draft.threadId,
  inReplyTo: idsIn(draft, "in-reply-to")[0],
  references: idsIn(draft, "references"),
});

export const replyToOf = ({ payload }: Message) => mailboxesIn(headersOf(payload, "reply-to"));

export async function answering(look: Look, messageId: string, toAll: boolean): Promise<Inherited> {
  const parent = await fetchMessage(look, messageId, "metadata");
  if (parent.labelIds.includes("DRAFT")) throw refuse("That message is a draft. Reply to one that was sent.");
  const [inReplyTo] = idsIn(parent, "message-id");
  if (!inReplyTo) throw refuse("That message has no Message-ID, so a reply cannot join its thread. Use send.");

  const { threadId, subject, from, to, cc } = await summaryOf(parent);
  const replyTo = await replyToOf(parent);
  const authors = replyTo.length > 0 || !from ? replyTo : [from];
  // A reply to one's own mail goes to those who got it.
  const first = (parent.labelIds.includes("SENT") ? to : authors).filter(isAddress);
  const own = toAll ? [(await fetchProfile(look)).emailAddress] : [];
  const taken = new Set([...own, ...first.map(({ address }) => address)].map((address) => address.toLowerCase()));
  const others = (toAll ? [...to, ...cc] : []).filter(isAddress).filter(({ address }) => {
    const isNew = !taken.has(address.toLowerCase());
    taken.add(address.toLowerCase());
    return isNew;
  });
  const earlier = idsIn(parent, headerOf(parent.payload, "references") ? "references" : "in-reply-to");
  return {
    threadId,
    inReplyTo,
    references: [...earlier, inReplyTo],
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject}`,
    to: first,
    cc: others,
  };
}
