// Fetches a documentation page, from which the Connection Builder authors operations. No credential is sent and only text
// formats are read, so this cannot be used to call a system's API outside the gate.

import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Limits } from "../platform/limits.ts";
import { createRedactor } from "../platform/redaction.ts";
import { exchange } from "./api/exchange.ts";
import { textOf } from "./api/response.ts";
import { cleanText } from "./knowledge/document.ts";

/** Returns the title and plain text of an HTML, Markdown or text page. */
export async function fetchDocumentationPage(url: string, egress: Egress, limits: Limits) {
  const result = await exchange(
    { method: "GET", url, headers: { accept: "text/markdown, text/html;q=0.9, text/plain;q=0.8" } },
    { address: url, credential: null, redact: createRedactor([]), egress, limits },
    { writes: false, limitMb: limits.responseMb },
  );
  if (result.ended !== "answered") throw result.error;
  const { status, headers } = result.response;
  if (status !== 200) {
    const message = `The page answered ${status}. Check its address. If it needs a sign-in, paste its text instead.`;
    throw new CountersignError("upstream_failed", message, { status });
  }
  const [, format] = /^text\/(?:x-)?(html|markdown|plain)\b/i.exec(String(headers["content-type"])) ?? [];
  if (!format)
    throw new CountersignError("invalid_document", "This is not a page of text. Give an API description to Discover.");
  const source = textOf(result.response);
  if (format.toLowerCase() !== "html") return { title: "", text: cleanText(source) };
  const { title = "", pieces } = (await import("./knowledge/formats/html.ts")).readHtml(source);
  const text = cleanText(pieces.map((piece) => piece.text).join("\n\n")).trim();
  if (text) return { title: cleanText(title), text };
  throw new CountersignError(
    "invalid_document",
    "This page has no text until its scripts run. Paste its text instead.",
  );
}
