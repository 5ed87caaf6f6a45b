import { z } from "zod";
import { id } from "../../../platform/input.ts";
import { MESSAGES } from "../google/limits.ts";
import type { Planning } from "../method.ts";
import type { Answer } from "../provider.ts";
import { draft, fetchDraft, fetchIds, messageId, write } from "./api.ts";
import { compose, content, type Inherited, subject } from "./compose.ts";
import { findMarked, hasMarker } from "./mark.ts";
import { formatMailbox, summarize } from "./message.ts";
import { replyAll, replyFields, replyToMailboxes, threadFields } from "./replying.ts";
import { describeMail } from "./shown.ts";
import { planTransfer } from "./transfer.ts";

const draftInput = content.extend({ subject: subject.optional() });

const draftOutput = ({ id: draftId, message }: z.infer<typeof draft>) => ({
  draftId,
  messageId: message.id,
  threadId: message.threadId ?? message.id,
});

const draftWrite = {
  class: "low",
  output: z.object({ draftId: z.string(), messageId: z.string(), threadId: z.string() }),
  result: ({ json }: Answer) => draftOutput(draft.parse(json)),
} as const;

/** Composes a draft, and returns its description and the step that saves it: as a new draft, or over `draftId`. */
async function composeDraft(
  input: z.infer<typeof draftInput>,
  inherited: Inherited,
  context: Planning<unknown>,
  draftId?: string,
) {
  const mail = await compose(input, inherited, context);
  const route = draftId
    ? ({ method: "PUT", path: `/drafts/${draftId}`, draft: { id: draftId } } as const)
    : ({ method: "POST", path: "/drafts", draft: {} } as const);
  const transfer = planTransfer({ ...route, mail, threadId: inherited.threadId }, context);
  return { ...(await describeMail(mail, context)), transfer };
}

export const createDraft = write({
  ...draftWrite,
  summary: "Save a new draft, without sending it",
  input: draftInput
    .extend({
      replyToMessageId: messageId.optional().describe("Makes it a reply, with that message's thread and subject"),
      replyAll,
    })
    .refine((input) => !input.replyToMessageId || input.subject === undefined, {
      path: ["subject"],
      error: "must be left out of a reply, or it would leave its thread",
    }),
  seen: z.object({}),
  async plan(input, context) {
    const parent = input.replyToMessageId;
    const inherited = parent ? await replyFields(context.look, parent, input.replyAll) : {};
    const { rest, facts, transfer } = await composeDraft(input, inherited, context);
    return {
      sentence: `Save a draft ${parent ? "reply " : ""}${rest}`,
      facts,
      ...transfer,
      seen: {},
    };
  },
  async check(context) {
    const { ids } = await fetchIds(context.look, "drafts", { maxResults: MESSAGES.most });
    const found = await findMarked(ids, (each) => fetchDraft(context.look, each, "metadata"), context);
    return found && draftOutput(found);
  },
});

export const updateDraft = write({
  ...draftWrite,
  summary: "Replace a draft's body and attachments",
  description:
    "Its From and Reply-To stay as they are, and so do recipients and a subject that are left out. If the draft is edited while this waits, it is not replaced.",
  input: draftInput.extend({ draftId: id }),
  // A draft's message gets a new id at each edit, so `replaces` detects an edit made while the write waits.
  seen: z.object({ draftId: z.string(), replaces: z.string() }),
  async plan({ draftId, ...input }, context) {
    const { message: old } = await fetchDraft(context.look, draftId, "metadata");
    const before = await summarize(old);
    const inherited = { ...before, ...threadFields(old), replyTo: await replyToMailboxes(old) };
    const { rest, facts, transfer } = await composeDraft(input, inherited, context, draftId);
    return {
      sentence: `Replace a draft with one ${rest}`,
      facts: [["Replaces", `“${before.subject}” to ${before.to.map(formatMailbox).join(", ") || "nobody"}`], ...facts],
      ...transfer,
      about: `gmail draft ${draftId}`,
      seen: { draftId, replaces: old.id },
    };
  },
  async check({ look, marker, seen }) {
    const now = await fetchDraft(look, seen.draftId, "metadata");
    return hasMarker(now.message, marker) ? draftOutput(now) : undefined;
  },
});
