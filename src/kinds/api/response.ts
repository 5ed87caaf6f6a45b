import { unescape as percentDecode } from "node:querystring";
import { MIMEType } from "node:util";
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { parseJson } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import type { Target } from "../connector.ts";
import { isJsonMediaType } from "./call.ts";
import { SNIFFED_BYTES } from "./web-page.ts";

const TEXT_MEDIA_TYPE =
  /^(text\/|application\/([\w.-]+\+)?(x-)?(xml|yaml|javascript|(nd)?json|jsonl|www-form-urlencoded)\s*(;|$))/i;

const utf8 = new TextDecoder();
const JSON_OPENERS = Buffer.from("{[");

/** The content type as it was sent, which is empty if there was none. */
export const labelOf = ({ headers }: OutboundResponse): string => String(headers["content-type"] ?? "");

const mediaTypeOf = (response: OutboundResponse): string => labelOf(response) || "text/plain";

const isJson = (response: OutboundResponse): boolean => isJsonMediaType(mediaTypeOf(response));

export function textOf(response: OutboundResponse): string {
  const mediaType = mediaTypeOf(response);
  const charset = /charset/i.test(mediaType) ? new MIMEType(mediaType).params.get("charset") : null;
  return (charset ? new TextDecoder(charset) : utf8).decode(response.body);
}

/** Enough of the body to tell a web page by. It is empty for a body that starts as JSON, which is the usual case. */
export function startOf({ body }: OutboundResponse): string {
  if (JSON_OPENERS.includes(body[0] ?? 0)) return "";
  const isUtf16 = body[0] === 0xff && body[1] === 0xfe;
  return (isUtf16 ? new TextDecoder("utf-16le") : utf8).decode(body.subarray(0, SNIFFED_BYTES));
}

/** The body as JSON whatever its content type, or undefined if it is not JSON. It is not redacted. */
export function jsonOf(response: OutboundResponse, { jsonDepth }: Limits): unknown {
  try {
    return parseJson(textOf(response), jsonDepth);
  } catch {
    return undefined;
  }
}

export function fileNameOf({ headers }: OutboundResponse): string | null {
  const disposition = String(headers["content-disposition"]);
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /filename=(?:"([^"]*)"|([^;\s]+))/i.exec(disposition) ?? [];
  return encoded ? percentDecode(encoded) : (quoted ?? bare ?? null);
}

/** The parsed body: JSON as a value, text as a string, a file as a link to it, and nothing as null. */
export async function outputOf(response: OutboundResponse, { redact, limits, keepFile }: Target): Promise<unknown> {
  if (response.body.length === 0) return null;
  const mediaType = mediaTypeOf(response);
  if (!TEXT_MEDIA_TYPE.test(mediaType)) return { file: await keepFile(response.body, mediaType, fileNameOf(response)) };
  try {
    const text = textOf(response);
    return isJson(response) ? redact.value(parseJson(text, limits.jsonDepth), text) : redact.text(text);
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    // The parser's own message quotes a piece of the body, which may be part of a secret.
    throw new CountersignError("upstream_failed", `The system answered with a body that is not valid ${mediaType}.`, {
      cause: "unreadable",
    });
  }
}
