import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { id, text } from "../../../platform/input.ts";
import { keptFile } from "../../files/handles.ts";
import { MESSAGES } from "../google/limits.ts";
import { cutShort, quotaWait, readWithinQuota } from "../google/reading-many.ts";
import { fetchDraft, fetchMessage, fetchProfile, fetchThread, messageId, profile, read } from "./api.ts";
import { fetchBytes, fileParts, fullMessage, readMessage, summarize, summary } from "./message.ts";
import { readPage } from "./paging.ts";
import { withSummaries } from "./summary-cache.ts";

const searchInput = z.strictObject({
  query: text(2000).optional().describe("As in Gmail's search box, such as: from:acme.example has:attachment"),
  limit: z.int().min(1).max(MESSAGES.most).default(MESSAGES.usual),
  pageToken: text(2000).optional().describe("The nextPageToken of the page before"),
});
const paging = { nextPageToken: z.string().nullable(), ...quotaWait };
const includeHtml = z.boolean().default(false);

export const getProfile = read({
  summary: "Get the address of the mailbox",
  input: z.strictObject({}),
  output: profile,
  run: (_input, { look }) => fetchProfile(look),
});

export const search = read({
  summary: "Search mail, newest first",
  input: searchInput.extend({
    labelIds: z.array(id).max(20).optional().describe("Only messages with all of these, such as INBOX and UNREAD"),
    includeSpamTrash: z.boolean().optional(),
  }),
  output: z.object({ messages: z.array(summary), ...paging }),
  async run({ query, limit, pageToken, ...filters }, context) {
    const { found, ...next } = await withSummaries(context, (summaryOf) =>
      readPage({ kind: "messages", filters: { q: query, ...filters }, limit, pageToken }, context, summaryOf),
    );
    return { messages: found, ...next };
  },
});

export const getMessage = read({
  summary: "Read a message, with its body and a list of its attachments",
  input: z.strictObject({ messageId, includeHtml }),
  output: fullMessage,
  run: async (input, { look }) =>
    readMessage(look, await fetchMessage(look, input.messageId, "full"), input.includeHtml),
});

export const getThread = read({
  summary: "Read every message of a thread",
  input: z.strictObject({ threadId: id, includeHtml }),
  output: z.object({
    threadId: z.string(),
    messages: z.array(fullMessage),
    remainingMessageIds: z.array(z.string()).optional().describe("Only if the quota cut this answer short"),
    ...quotaWait,
  }),
  async run({ threadId, includeHtml: withHtml }, { look, note }) {
    const messages = await fetchThread(look, threadId, "full");
    // A long body is not in the thread, and costs a request of its own.
    const { found, unread, wait } = await readWithinQuota(messages, (each) => readMessage(look, each, withHtml));
    if (unread.length === 0) return { threadId, messages: found };
    note(cutShort("read its remainingMessageIds with getMessage"));
    return { threadId, messages: found, remainingMessageIds: unread.map((each) => each.id), ...wait };
  },
});

export const getAttachment = read({
  summary: "Fetch a message's attachment as a file",
  description: "Pass the file as it is to send, or to another built-in.",
  // The input is a part id because Gmail's attachment ids change each time that a message is read.
  input: z.strictObject({ messageId, partId: text(100).describe("From the message's attachments") }),
  output: keptFile,
  async run(input, { look, keepFile }) {
    const message = await fetchMessage(look, input.messageId, "full");
    const file = fileParts(message).find(({ partId }) => partId === input.partId);
    if (!file)
      throw new CountersignError("not_found", "The message has no attachment with that partId. See getMessage.");
    return keepFile(await fetchBytes(look, message, file), file.mimeType, file.filename || null);
  },
});

const draftId = { draftId: z.string() };

export const listDrafts = read({
  summary: "List drafts",
  input: searchInput,
  output: z.object({ drafts: z.array(summary.extend(draftId)), ...paging }),
  async run({ query, limit, pageToken }, context) {
    const summaryOf = async (each: string) => ({
      draftId: each,
      ...(await summarize((await fetchDraft(context.look, each, "metadata")).message)),
    });
    const { found, ...next } = await readPage(
      { kind: "drafts", filters: { q: query }, limit, pageToken },
      context,
      summaryOf,
    );
    return { drafts: found, ...next };
  },
});

export const getDraft = read({
  summary: "Read a draft",
  input: z.strictObject({ draftId: id, includeHtml }),
  output: fullMessage.extend(draftId),
  async run(input, { look }) {
    const { message } = await fetchDraft(look, input.draftId, "full");
    return { draftId: input.draftId, ...(await readMessage(look, message, input.includeHtml)) };
  },
});
