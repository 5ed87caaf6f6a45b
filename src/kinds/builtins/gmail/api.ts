// Schemas and requests for Gmail's own records. Gmail leaves out every field that is empty.
import { z } from "zod";
import { id } from "../../../platform/input.ts";
import { CONTENT_MB } from "../google/limits.ts";
import { type Context as AnyContext, methodsFor } from "../method.ts";

export const settings = z.strictObject({});
export const { read, write } = methodsFor(settings);
/** The function that makes a read request to Gmail. */
export type Look = AnyContext<unknown>["look"];

export const messageId = id.describe("Gmail's id of a message, as search gives it");

export const part = z.object({
  partId: z.string().default(""),
  mimeType: z.string().toLowerCase().default("text/plain"),
  filename: z.string().default(""),
  headers: z.array(z.object({ name: z.string().toLowerCase(), value: z.string().default("") })).default([]),
  body: z
    .object({ attachmentId: z.string().optional(), data: z.string().optional(), size: z.number().default(0) })
    .prefault({}),
  parts: z.array(z.unknown()).default([]),
});
export type Part = z.infer<typeof part>;

export const message = z.object({
  id: z.string(),
  threadId: z.string().optional(),
  labelIds: z.array(z.string()).default([]),
  snippet: z.string().default(""),
  internalDate: z.coerce.number().optional(),
  payload: part.prefault({}),
  raw: z.string().optional(),
});
export type Message = z.infer<typeof message>;

export const draft = z.object({ id: z.string(), message });

type Format = "minimal" | "metadata" | "full" | "raw";

async function fetchRecord(look: Look, kind: string, recordId: string, format: Format) {
  const responseMb = format === "full" || format === "raw" ? CONTENT_MB : undefined;
  return (await look({ path: `/${kind}/${encodeURIComponent(recordId)}`, query: { format }, responseMb })).json;
}

export const fetchMessage = async (look: Look, recordId: string, format: Format) =>
  message.parse(await fetchRecord(look, "messages", recordId, format));

export const fetchDraft = async (look: Look, recordId: string, format: Format) =>
  draft.parse(await fetchRecord(look, "drafts", recordId, format));

export const fetchThread = async (look: Look, recordId: string, format: Format) =>
  z.object({ messages: z.array(message) }).parse(await fetchRecord(look, "threads", recordId, format)).messages;

export const profile = z.object({ emailAddress: z.string() });
export const fetchProfile = async (look: Look) => profile.parse((await look({ path: "/profile" })).json);

const idList = z.array(z.object({ id: z.string() })).default([]);
const page = z.object({ messages: idList, drafts: idList, nextPageToken: z.string().optional() });

/** Returns one page of message or draft ids, newest first. */
export async function fetchIds(look: Look, kind: "messages" | "drafts", query: Parameters<Look>[0]["query"]) {
  const { status, json } = await look({ path: `/${kind}`, query });
  const found = page.parse(status === 204 ? {} : json);
  return { ids: found[kind].map((each) => each.id), nextPageToken: found.nextPageToken || null };
}

export const allHeaders = ({ headers }: Part, wanted: string): string[] =>
  headers.filter(({ name }) => name === wanted).map(({ value }) => value);

export const firstHeader = (holder: Part, wanted: string): string => allHeaders(holder, wanted)[0] ?? "";
