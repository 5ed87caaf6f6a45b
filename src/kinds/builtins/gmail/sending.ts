import { z } from "zod";
import { id } from "../../../platform/input.ts";
import { type Plan, type Planning, refuse } from "../method.ts";
import type { Answer } from "../provider.ts";
import { fetchDraft, type Message, message, messageId, write } from "./api.ts";
import { compose, content, type Inherited, recipients, subject } from "./compose.ts";
import { findSent, withMarker } from "./mark.ts";
import { replyAll, replyFields } from "./replying.ts";
import { describeMail, parseMail } from "./shown.ts";

const sentOutput = (sent: Message) => ({ messageId: sent.id, threadId: sent.threadId ?? sent.id });

const sendWrite = {
  class: "high",
  seen: z.object({}),
  output: z.object({ messageId: z.string(), threadId: z.string() }),
  result: ({ json }: Answer) => sentOutput(message.parse(json)),
  check: (context: Parameters<typeof findSent>[0]) => findSent(context).then((sent) => sent && sentOutput(sent)),
} as const;

async function describeOutgoing(what: string, mail: Buffer, threadId: string | undefined) {
  const { addresses, facts, rest } = await describeMail(mail);
  if (addresses.length === 0) throw refuse("This mail has no recipient. Add an address to the to field.");
  if (addresses.includes("")) throw refuse("One of this mail's recipients has no address. Correct it first.");
  return { sentence: `Send ${what} ${rest}`, facts, seen: {}, json: { raw: mail.toString("base64url"), threadId } };
}

async function planNew(
  what: string,
  input: z.infer<typeof content>,
  inherited: Inherited,
  context: Planning<unknown>,
): Promise<Plan<Record<string, never>>> {
  const { json, ...plan } = await describeOutgoing(what, await compose(input, inherited, context), inherited.threadId);
  return { ...plan, steps: [{ method: "POST", path: "/messages/send", json }] };
}

export const send = write({
  ...sendWrite,
  summary: "Send an email",
  input: content.extend({ to: recipients, subject }),
  plan: (input, context) => planNew("an email", input, {}, context),
});

export const reply = write({
  ...sendWrite,
  summary: "Reply to a message, in its thread",
  description: "It goes to the message's Reply-To or sender, unless to is given. It quotes nothing.",
  input: content.extend({ messageId, replyAll }),
  async plan(input, context) {
    const inherited = await replyFields(context.look, input.messageId, input.replyAll);
    return planNew("a reply", input, inherited, context);
  },
});

export const sendDraft = write({
  ...sendWrite,
  summary: "Send a draft as it is now",
  description: "If the draft is edited while this waits, nothing is sent.",
  addsUp: true,
  input: z.strictObject({ draftId: id }),
  async plan({ draftId }, { look, marker }) {
    const { message: saved } = await fetchDraft(look, draftId, "raw");
    const mail = withMarker(Buffer.from(z.string().parse(saved.raw), "base64url"), marker);
    const { json, ...plan } = await describeOutgoing("a draft", mail, saved.threadId);
    return {
      ...plan,
      about: `gmail draft ${draftId}`,
      // The request carries the mail's bytes, so even an edit just after the guard cannot change what is sent.
      steps: [{ method: "POST", path: "/drafts/send", json: { id: draftId, message: json } }],
    };
  },
  async filesIn({ body = "" }) {
    const { raw } = z.object({ message: z.object({ raw: z.string() }) }).parse(JSON.parse(body)).message;
    return (await parseMail(Buffer.from(raw, "base64url"))).files;
  },
});
