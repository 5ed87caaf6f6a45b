import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { id, text } from "../../../platform/input.ts";
import { keptFile } from "../files.ts";
import { ignoring, inBatches } from "../google/google.ts";
import { MESSAGES } from "../google/limits.ts";
import { fetchDraft, fetchIds, fetchMessage, fetchProfile, fetchThread, messageId, profile, read } from "./api.ts";
import { fetchBytes, fileParts, fullMessage, readMessage, summarize, summary } from "./message.ts";

const searchInput = z.strictObject({
  query: text(2000).optional().describe("As in Gmail's search box, such as: from:acme.example has:attachment"),
  limit: z.int().min(1).max(MESSAGES.most).default(MESSAGES.usual),
  pageToken: text(2000).optional().describe("The nextPageToken of the page before"),
});
const nextPageToken = z.string().nullable();
const includeHtml = z.boolean().default(false);

/** Fetches each id, and skips any record that was deleted after it was listed. */
const fetchEach = async <Found>(ids: string[], find: (each: string) => Promise<Found>) =>
  (await Array.fromAsync(inBatches(ids, (each) => find(each).catch(ignoring("not_found"))))).flat();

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
  output: z.object({ messages: z.array(summary), nextPageToken }),
  async run({ query, limit, ...filters }, { look }) {
    const { ids, ...next } = await fetchIds(look, "messages", { q: query, maxResults: limit, ...filters });
    return { messages: await fetchEach(ids, (each) => fetchMessage(look, each, "metadata").then(summarize)), ...next };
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
  output: z.object({ threadId: z.string(), messages: z.array(fullMessage) }),
  async run({ threadId, includeHtml: withHtml }, { look }) {
    const messages = await fetchThread(look, threadId, "full");
    return { threadId, messages: await Array.fromAsync(messages, (each) => readMessage(look, each, withHtml)) };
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
  output: z.object({ drafts: z.array(summary.extend(draftId)), nextPageToken }),
  async run({ query, limit, pageToken }, { look }) {
    const { ids, ...next } = await fetchIds(look, "drafts", { q: query, maxResults: limit, pageToken });
    const drafts = await fetchEach(ids, async (each) => ({
      draftId: each,
      ...(await summarize((await fetchDraft(look, each, "metadata")).message)),
    }));
    return { drafts, ...next };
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
