// What an approver is shown of a mail is read back from the bytes that will go, never taken from the input.

import { hash } from "node:crypto";
import type { OpenedFile } from "../files.ts";
import { type Plan, refuse } from "../method.ts";
import { counted, someOf } from "../wording.ts";
import { mailboxesIn, textOfHtml, written } from "./message.ts";

const PEOPLE = ["To", "Cc", "Bcc"];
const PLUMBING =
  /^(to|cc|bcc|subject|mime-version|content-type|content-transfer-encoding|message-id|in-reply-to|references|received|x-countersign-write)$/;

const unreadable = () => Promise.reject(refuse("This mail cannot be read back for its approver. Send it from Gmail."));

export async function readBack(mail: Buffer) {
  const { default: PostalMime } = await import("postal-mime");
  const { attachments, ...parsed } = await PostalMime.parse(mail, { forceRfc822Attachments: true }).catch(unreadable);
  const files = attachments.map(({ filename, mimeType, content }): OpenedFile => {
    const bytes = Buffer.from(typeof content === "string" ? content : new Uint8Array(content));
    return { name: filename ?? "Unnamed", contentType: mimeType, bytes, digest: hash("sha256", bytes) };
  });
  return { ...parsed, files };
}

const described = ({ name, contentType, bytes, digest }: OpenedFile) =>
  `${name} (${contentType}, ${counted(bytes.length, "byte")}, SHA-256 ${digest})`;

export async function shownOf(mail: Buffer) {
  const { decodeWords } = await import("postal-mime");
  const { headers, text = "", html = "", files } = await readBack(mail);
  const valuesOf = (name: string) => headers.filter(({ key }) => key === name.toLowerCase()).map(({ value }) => value);
  const people = await Array.fromAsync(PEOPLE, async (label) => ({ label, all: await mailboxesIn(valuesOf(label)) }));
  const addresses = [...new Set(people.flatMap(({ all }) => all.map(({ address }) => address)))];

  const others = headers.filter(({ key }) => !PLUMBING.test(key));
  const facts: Plan["facts"] = [
    ...people.map(({ label, all }): [string, string] => [label, all.map(written).join("\n")]),
    ["Subject", valuesOf("subject").map(decodeWords).join("\n") || "(none)"],
    ["Other headers", others.map(({ originalKey, value }) => `${originalKey}: ${decodeWords(value)}`).join("\n")],
    ["Body", text.replaceAll("\r\n", "\n").trimEnd() || (html ? "" : "(empty)")],
    // Most readers show only the HTML, and only its source shows its links, images and hidden text.
    ["HTML, as it reads", html && (await textOfHtml(html))],
    ["HTML source", html.replaceAll("\r\n", "\n").trimEnd()],
    ["Attachments", files.map(described).join("\n")],
  ];
  return {
    addresses,
    facts: facts.filter(([, value]) => value !== ""),
    /** The end of a sentence. */
    rest: `to ${someOf(addresses) || "nobody yet"}${files.length > 0 ? `, with ${counted(files.length, "attachment")}` : ""}`,
  };
}
