// Recognizes a web page in a response. A proxy, a sign-in wall or a maintenance notice can answer 200 with a page,
// although the system never saw the request. So a page is never a success where data was described or proved.

import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { AnswerKind } from "../definition.ts";

/**
 * How much of a response is examined. A page is recognizable from its start, so a large download is not decoded whole.
 */
export const SNIFFED_BYTES = 64 * 1024;

const TAG_NAMES =
  "!doctype\\s+html|html|head|body|title|meta|link|script|style|iframe|form|input|main|center|table|div|span|font|img|h[1-6]|br|[abp]";
const HTML_TAG = new RegExp(`<(${TAG_NAMES})[\\s/>]`, "i");
const LEADING_HTML_TAG = new RegExp(`^${HTML_TAG.source}`, "i");
const HTML_ROOT = /^<(!doctype\s+html|html)[\s>]/i;
const PROLOGUE = /^(?:\s|<\?xml[^>]*>|<!--[\s\S]*?-->)*/;
const SIGN_IN_FORM =
  /<input\b[^<>]*\btype\s*=\s*["']?password|(<form\b[^<>]*|<title>[^<]*)\b(log[ _-]?[io]n|sign[ _-]?in|sso|saml)\b/i;

export const isHtmlMediaType = (mediaType: string): boolean =>
  /^\s*(text\/html|application\/xhtml\+xml)\s*(;|$)/i.test(mediaType);

export const holdsHtml = (text: string): boolean => HTML_TAG.test(text.slice(0, SNIFFED_BYTES));

/** Whether a response is a web page. `mediaType` is empty when the response named none. */
export function isWebPage(mediaType: string, text: string): boolean {
  const start = text.slice(0, SNIFFED_BYTES).replace(PROLOGUE, "");
  // Many servers label every response as HTML, including JSON and a bare "OK".
  if (isHtmlMediaType(mediaType)) return start.startsWith("<") || (!/^[[{"]/.test(start) && holdsHtml(start));
  // XML data may well start with an element named <form> or <table>.
  return (/xml/i.test(mediaType) ? HTML_ROOT : LEADING_HTML_TAG).test(start);
}

/**
 * Whether a response is a web page that the operation should not have returned. If no format was described or proved, a
 * page may be the real answer, unless it has a sign-in form.
 */
export function isUnexpectedPage(expected: AnswerKind | undefined, mediaType: string, text: string): boolean {
  if (!isWebPage(mediaType, text)) return false;
  if (expected === "json") return true;
  // Plain text or a downloaded file can hold anything, such as the source of a page.
  if (expected === "text" && (mediaType === "" || isHtmlMediaType(mediaType))) return true;
  return SIGN_IN_FORM.test(text);
}

export const webPageError = (data: JsonObject = {}) =>
  new CountersignError(
    "upstream_failed",
    "The system answered with a web page instead of data. A sign-in page, a proxy or a maintenance notice may be in the way. Check the connection's address and credential.",
    { ...data, cause: "web_page" },
  );
