import { unescape as percentDecode } from "node:querystring";
import { MIMEType } from "node:util";
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { parseJson } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import type { Target } from "../target.ts";
import { isJsonMediaType } from "./call.ts";
import { upstreamError } from "./diagnosis.ts";
import { SNIFFED_BYTES } from "./web-page.ts";

const TEXT_MEDIA_TYPE =
  /^(text\/|application\/([\w.-]+\+)?(x-)?(xml|yaml|javascript|(nd)?json|jsonl|www-form-urlencoded)\s*(;|$))/i;

const utf8 = new TextDecoder();
const JSON_OPENERS = Buffer.from("{[");

/** Returns the Content-Type header as it was sent, or an empty string if there was none. */
export const contentType = ({ headers }: OutboundResponse): string => String(headers["content-type"] ?? "");

const mediaTypeOrText = (response: OutboundResponse): string => contentType(response) || "text/plain";

const isJson = (response: OutboundResponse): boolean => isJsonMediaType(mediaTypeOrText(response));

/** Decodes the body in the charset that the response declares. */
export function textOf(response: OutboundResponse): string {
  const mediaType = mediaTypeOrText(response);
  const charset = /charset/i.test(mediaType) ? new MIMEType(mediaType).params.get("charset") : null;
  return (charset ? new TextDecoder(charset) : utf8).decode(response.body);
}

/**
 * Returns enough of the body to recognize a web page. Returns an empty string for the usual case, a body that starts as
 * JSON.
 */
export function bodyStart({ body }: OutboundResponse): string {
  if (JSON_OPENERS.includes(body[0] ?? 0)) return "";
  const isUtf16 = body[0] === 0xff && body[1] === 0xfe;
  return (isUtf16 ? new TextDecoder("utf-16le") : utf8).decode(body.subarray(0, SNIFFED_BYTES));
}

/**
 * Parses the body as JSON, whatever its content type. Returns undefined if it is not JSON. The value is not redacted.
 */
export function bodyJson(response: OutboundResponse, { jsonDepth }: Limits): unknown {
  try {
    return parseJson(textOf(response), jsonDepth);
  } catch {
    return undefined;
  }
}

export function fileName({ headers }: OutboundResponse): string | null {
  const disposition = String(headers["content-disposition"]);
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /filename=(?:"([^"]*)"|([^;\s]+))/i.exec(disposition) ?? [];
  return encoded ? percentDecode(encoded) : (quoted ?? bare ?? null);
}

/** Returns the redacted output: a value for JSON, a string for text, a link for a file, and null for an empty body. */
export async function readOutput(response: OutboundResponse, { redact, limits, keepFile }: Target): Promise<unknown> {
  if (response.body.length === 0) return null;
  const mediaType = mediaTypeOrText(response);
  if (!TEXT_MEDIA_TYPE.test(mediaType)) return { file: await keepFile(response.body, mediaType, fileName(response)) };
  try {
    const text = textOf(response);
    return isJson(response) ? redact.value(parseJson(text, limits.jsonDepth), text) : redact.text(text);
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    // The parser's error is dropped, because it quotes a piece of the body, which may be part of a secret.
    throw upstreamError("unreadable", `The system answered with a body that is not valid ${mediaType}.`);
  }
}
