import { z } from "zod";
import { id } from "../../../platform/input.ts";
import { type Plan, type Planning, refuse } from "../method.ts";
import type { Answer } from "../provider.ts";
import { fetchDraft, type Message, message, messageId, write } from "./api.ts";
import { compose, content, type Inherited, recipients, subject } from "./compose.ts";
import { findSent, withMarker } from "./mark.ts";
import { replyAll, replyFields } from "./replying.ts";
import { describeMail, parseMail } from "./shown.ts";
import { mailOfDraftRequest, planTransfer } from "./transfer.ts";

const sentOutput = (sent: Message) => ({ messageId: sent.id, threadId: sent.threadId ?? sent.id });

const sendWrite = {
  class: "high",
  seen: z.object({}),
  output: z.object({ messageId: z.string(), threadId: z.string() }),
  result: ({ json }: Answer) => sentOutput(message.parse(json)),
  check: (context: Parameters<typeof findSent>[0]) => findSent(context).then((sent) => sent && sentOutput(sent)),
} as const;

async function describeOutgoing(what: string, mail: Buffer, context: Planning<unknown>) {
  const { addresses, facts, rest } = await describeMail(mail, context);
  if (addresses.length === 0) throw refuse("This mail has no recipient. Add an address to the to field.");
  if (addresses.includes("")) throw refuse("One of this mail's recipients has no address. Correct it first.");
  return { sentence: `Send ${what} ${rest}`, facts, seen: {} };
}

async function planNew(
  what: string,
  input: z.infer<typeof content>,
  inherited: Inherited,
  context: Planning<unknown>,
): Promise<Plan<Record<string, never>>> {
  const mail = await compose(input, inherited, context);
  const transfer = planTransfer(
    { method: "POST", path: "/messages/send", mail, threadId: inherited.threadId },
    context,
  );
  return { ...(await describeOutgoing(what, mail, context)), ...transfer };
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
  async plan({ draftId }, context) {
    const { raw, threadId } = (await fetchDraft(context.look, draftId, "raw")).message;
    const mail = withMarker(Buffer.from(z.string().parse(raw), "base64url"), context.marker);
    // The request carries the mail's bytes, so even an edit just after the guard cannot change what is sent.
    const draft = { id: draftId };
    const transfer = planTransfer({ method: "POST", path: "/drafts/send", mail, threadId, draft }, context);
    return { ...(await describeOutgoing("a draft", mail, context)), ...transfer, about: `gmail draft ${draftId}` };
  },
  filesIn: async (request) => (await parseMail(mailOfDraftRequest(request))).files,
});
