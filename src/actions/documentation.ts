// Reads a documentation page, to author operations from. It sends no credential and reads only prose, so it is no way
// to call a system's API unseen.

import { z } from "zod";
import { actorOf } from "../identity/principal.ts";
import { exchange } from "../kinds/api/exchange.ts";
import { textOf } from "../kinds/api/response.ts";
import { cleanText } from "../kinds/knowledge/document.ts";
import { CountersignError } from "../platform/errors.ts";
import { httpUrl } from "../platform/input.ts";
import { publicError } from "../platform/logger.ts";
import { createRedactor } from "../platform/redaction.ts";
import { withEveryRouteGuard } from "../upstream/route-guard.ts";
import { orgAction } from "./action.ts";
import { inOrg, wholeNumber } from "./schemas.ts";
import type { Services } from "./services.ts";

const PART_CHARACTERS = 20_000;

async function pageAt(
  { outbound, snapshots, limits }: Services,
  orgId: string,
  url: string,
): Promise<{ title: string; text: string }> {
  const egress = withEveryRouteGuard(await snapshots.current(orgId), outbound.via({ tls: null, proxy: null }));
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
  const { title = "", pieces } = (await import("../kinds/knowledge/formats/html.ts")).readHtml(source);
  const text = cleanText(pieces.map((piece) => piece.text).join("\n\n")).trim();
  if (text) return { title: cleanText(title), text };
  throw new CountersignError(
    "invalid_document",
    "This page has no text until its scripts run. Paste its text instead.",
  );
}

export const read = orgAction({
  method: "POST",
  path: "/documentation",
  summary: "Read a public documentation page as text",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg.extend({ url: httpUrl, part: wholeNumber.default(1) }))
  .output(z.object({ title: z.string(), text: z.string(), part: z.number(), parts: z.number() }))
  .handler(async ({ context: { services, org, principal }, input: { url, part } }) => {
    const subject = url.replace(/[?#].*/s, "");
    const entry = { orgId: org.id, kind: "call", action: "documentation", actor: actorOf(principal), subject } as const;
    const { title, text } = await pageAt(services, org.id, url).catch(async (thrown) => {
      const error = publicError(thrown);
      await services.log({ ...entry, outcome: "failed", detail: { code: error.code, message: error.message } });
      throw error;
    });
    await services.log({ ...entry, outcome: "succeeded" });
    const slice = text.slice((part - 1) * PART_CHARACTERS, part * PART_CHARACTERS).toWellFormed();
    return { title, text: slice, part, parts: Math.ceil(text.length / PART_CHARACTERS) };
  });
