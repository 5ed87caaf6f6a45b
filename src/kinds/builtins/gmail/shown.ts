// An approver's view of a mail is parsed from the bytes that will be sent, and never taken from the input.

import { hash } from "node:crypto";
import type { OpenedFile } from "../files.ts";
import { type Plan, type Planning, refuse } from "../method.ts";
import { counted, shortList } from "../wording.ts";
import { formatMailbox, htmlToText, parseMailboxes } from "./message.ts";

const RECIPIENT_HEADERS = ["To", "Cc", "Bcc"];
const ROUTINE_HEADERS =
  /^(to|cc|bcc|subject|mime-version|content-type|content-transfer-encoding|message-id|in-reply-to|references|received|x-countersign-write)$/;

const HTML_AS_TEXT = "HTML, as it reads";

const unreadable = () => Promise.reject(refuse("This mail cannot be parsed for its approver. Send it from Gmail."));

export async function parseMail(mail: Buffer) {
  const { default: PostalMime } = await import("postal-mime");
  const { attachments, ...parsed } = await PostalMime.parse(mail, { forceRfc822Attachments: true }).catch(unreadable);
  const files = attachments.map(({ filename, mimeType, content }): OpenedFile => {
    const bytes = Buffer.from(typeof content === "string" ? content : new Uint8Array(content));
    return { name: filename ?? "Unnamed", contentType: mimeType, bytes, digest: hash("sha256", bytes) };
  });
  return { ...parsed, files };
}

const describeFile = ({ name, contentType, bytes, digest }: OpenedFile) =>
  `${name} (${contentType}, ${counted(bytes.length, "byte")}, SHA-256 ${digest})`;

/** Returns a mail's recipients, and the facts and sentence ending that its approver reads. */
export async function describeMail(mail: Buffer, { approved }: Planning<unknown>) {
  const { decodeWords } = await import("postal-mime");
  const { headers, text = "", html = "", files } = await parseMail(mail);
  const values = (name: string) => headers.filter(({ key }) => key === name.toLowerCase()).map(({ value }) => value);
  const mailboxes = (name: string) => parseMailboxes(values(name));
  const people = await Array.fromAsync(RECIPIENT_HEADERS, async (label) => ({ label, all: await mailboxes(label) }));
  const addresses = [...new Set(people.flatMap(({ all }) => all.map(({ address }) => address)))];

  const others = headers.filter(({ key }) => !ROUTINE_HEADERS.test(key));
  // If the HTML has changed, its source shows that. A newer reader of HTML must not stop a mail that is waiting.
  const approvedText = approved && (new Map(approved.plan.facts).get(HTML_AS_TEXT) ?? "");
  const facts: Plan["facts"] = [
    ...people.map(({ label, all }): [string, string] => [label, all.map(formatMailbox).join("\n")]),
    ["Subject", values("subject").map(decodeWords).join("\n") || "(none)"],
    ["Other headers", others.map(({ originalKey, value }) => `${originalKey}: ${decodeWords(value)}`).join("\n")],
    ["Body", text.replaceAll("\r\n", "\n").trimEnd() || (html ? "" : "(empty)")],
    // Most mail clients show only the HTML, and only its source reveals its links, images and hidden text.
    [HTML_AS_TEXT, html && (approvedText ?? (await htmlToText(html)))],
    ["HTML source", html.replaceAll("\r\n", "\n").trimEnd()],
    ["Attachments", files.map(describeFile).join("\n")],
  ];
  return {
    addresses,
    facts: facts.filter(([, value]) => value !== ""),
    /** The end of the plan's sentence, such as "to ada@acme.example, with 1 attachment". */
    rest: `to ${shortList(addresses) || "nobody yet"}${files.length > 0 ? `, with ${counted(files.length, "attachment")}` : ""}`,
  };
}
