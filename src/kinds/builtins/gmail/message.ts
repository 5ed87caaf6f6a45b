// Converts Gmail's message records into the form that an agent reads.
import { isUtf8 } from "node:buffer";
import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import { decodeBuffer } from "encoding-sniffer";
import { z } from "zod";
import { decodeText } from "../../../platform/text.ts";
import { CONTENT_MB } from "../google/limits.ts";
import { allHeaders, firstHeader, type Look, type Message, type Part, part } from "./api.ts";

const mailbox = z.object({ name: z.string(), address: z.string() });
export type Mailbox = z.infer<typeof mailbox>;

export const summary = z.object({
  messageId: z.string(),
  threadId: z.string(),
  labelIds: z.array(z.string()),
  date: z.string().nullable(),
  from: mailbox.nullable(),
  to: z.array(mailbox),
  cc: z.array(mailbox),
  bcc: z.array(mailbox),
  subject: z.string(),
  snippet: z.string(),
});

export const fullMessage = summary.extend({
  body: z.string().describe("Its plain text, or else the text of its HTML"),
  html: z.string().nullable().describe("Only with includeHtml"),
  attachments: z.array(
    z.object({ partId: z.string(), filename: z.string(), contentType: z.string(), size: z.number() }),
  ),
});

export async function parseMailboxes(lists: string[]): Promise<Mailbox[]> {
  const { addressParser } = await import("postal-mime");
  return lists
    .flatMap((list) => addressParser(list, { flatten: true }))
    .map(({ name, address = "" }) => ({ name, address }));
}

export const formatMailbox = ({ name, address }: Mailbox) => (name ? `${name} <${address}>` : address);

export async function summarize({ id, threadId = id, labelIds, internalDate, snippet, payload }: Message) {
  const { decodeWords } = await import("postal-mime");
  const people = (name: string) => parseMailboxes(allHeaders(payload, name));
  return {
    messageId: id,
    threadId,
    labelIds,
    date: internalDate === undefined ? null : new Date(internalDate).toJSON(),
    from: (await people("from"))[0] ?? null,
    to: await people("to"),
    cc: await people("cc"),
    bcc: await people("bcc"),
    subject: decodeWords(firstHeader(payload, "subject")),
    // Gmail escapes snippets as HTML.
    snippet: await htmlToText(snippet),
  };
}

export async function htmlToText(html: string): Promise<string> {
  const { readHtml } = await import("../../knowledge/formats/html.ts");
  // Anyone can send HTML that is nested too deeply to parse, and such a mail must not make its thread unreadable.
  return Promise.try(() => readHtml(html).pieces.flatMap(({ text }) => text || [])).then(
    (pieces) => pieces.join("\n\n"),
    () => html,
  );
}

const isFile = (each: Part) =>
  each.filename !== "" ||
  /^attachment/i.test(firstHeader(each, "content-disposition")) ||
  (each.parts.length === 0 && !/^(multipart\/|text\/(plain|html)$)/.test(each.mimeType));

const leafParts = (node: Part): Part[] =>
  isFile(node) || node.parts.length === 0 ? [node] : node.parts.flatMap((child) => leafParts(part.parse(child)));

export const fileParts = ({ payload }: Message): Part[] => leafParts(payload).filter(isFile);

/** Returns a part's bytes. A large part, even the body, is not in the message and must be fetched by its id. */
export async function fetchBytes(look: Look, { id }: Message, { body: { attachmentId, data = "" } }: Part) {
  if (!attachmentId) return Buffer.from(data, "base64url");
  const path = `/messages/${id}/attachments/${encodeURIComponent(attachmentId)}`;
  const { json } = await look({ path, responseMb: CONTENT_MB });
  return Buffer.from(z.object({ data: z.string().default("") }).parse(json).data, "base64url");
}

const [NUL, ESCAPE] = [0, 0x1b];

function decodeBody(bytes: Buffer, body: Part): string {
  // Gmail often converts a body to UTF-8 but leaves the old charset in the header. UTF-16 and ISO-2022 can pass for
  // UTF-8.
  if (isUtf8(bytes) && !bytes.includes(NUL) && !bytes.includes(ESCAPE)) return decodeText(bytes);
  const [, label = ""] = /charset\s*=\s*["']?([\w:.-]+)/i.exec(firstHeader(body, "content-type")) ?? [];
  // The bytes are not UTF-8, so without a known charset they are read as mail clients read them: as Windows-1252.
  return body.mimeType === "text/html"
    ? decodeBuffer(bytes, { transportLayerEncodingLabel: label })
    : decodeText(bytes, normalizeEncoding(label) ?? "windows-1252");
}

/** Returns a message's summary with its body and its list of attachments. */
export async function readMessage(look: Look, message: Message, includeHtml: boolean) {
  async function bodyText(type: string) {
    const parts = leafParts(message.payload).filter((each) => each.mimeType === type && !isFile(each));
    const texts = await Array.fromAsync(parts, async (each) => decodeBody(await fetchBytes(look, message, each), each));
    return texts.join("\n").replaceAll("\r\n", "\n");
  }
  const plain = await bodyText("text/plain");
  const html = includeHtml || !plain.trim() ? await bodyText("text/html") : "";
  return {
    ...(await summarize(message)),
    body: plain.trim() ? plain : await htmlToText(html),
    html: (includeHtml && html) || null,
    attachments: fileParts(message).map(({ partId, filename, mimeType, body }) => ({
      partId,
      filename,
      contentType: mimeType,
      size: body.size,
    })),
  };
}
