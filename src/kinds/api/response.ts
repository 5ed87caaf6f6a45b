import { isUtf8 } from "node:buffer";
import { unescape as percentDecode } from "node:querystring";
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, parseJson } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import { parseRedacted, type Redactor } from "../../platform/redaction.ts";
import { decodeMarkup, decodeText, decodeXml } from "../../platform/text.ts";
import { keptFile } from "../files/handles.ts";
import type { KeptFile, Target } from "../target.ts";
import { charsetOf, isJsonMediaType } from "./call.ts";
import { upstreamError } from "./diagnosis.ts";
import { SNIFFED_BYTES } from "./web-page.ts";

const TEXT_MEDIA_TYPE =
  /^(text\/|application\/([\w.-]+\+)?(x-)?(xml|yaml|javascript|(nd)?json|jsonl|www-form-urlencoded)\s*(;|$))/i;

const TEXT_FILE_TYPE = /^text\/(csv|tab-separated-values|calendar|vcard)\b/i;

const JSON_OPENERS = Buffer.from("{[");

/** Returns the Content-Type header as it was sent, or an empty string if there was none. */
export const contentType = ({ headers }: OutboundResponse): string => String(headers["content-type"] ?? "");

const mediaTypeOrText = (response: OutboundResponse): string => contentType(response) || "text/plain";

const isJson = (response: OutboundResponse): boolean => isJsonMediaType(mediaTypeOrText(response));

/** Decodes the body in the charset that the response declares, in its header or in its markup. */
export function textOf(response: OutboundResponse): string {
  const mediaType = mediaTypeOrText(response);
  const decode = isJson(response) ? decodeText : /^text\/html/i.test(mediaType) ? decodeMarkup : decodeXml;
  return decode(response.body, charsetOf(mediaType));
}

/**
 * Returns enough of the body to recognize a web page. Returns an empty string for the usual case, a body that starts as
 * JSON.
 */
export function bodyStart({ body }: OutboundResponse): string {
  if (JSON_OPENERS.includes(body[0] ?? 0)) return "";
  return decodeText(body.subarray(0, SNIFFED_BYTES));
}

/** The bodies that `readOutput` has parsed, so that a success condition does not parse a large one again. */
const parsedBodies = new WeakMap<OutboundResponse, unknown>();

/**
 * Parses the body as JSON, whatever its content type. Returns undefined if it is not JSON. The value is not redacted.
 */
export function bodyJson(response: OutboundResponse, { jsonDepth }: Limits): unknown {
  try {
    return parsedBodies.get(response) ?? parseJson(textOf(response), jsonDepth);
  } catch {
    return undefined;
  }
}

export function fileName({ headers }: OutboundResponse): string | null {
  if (headers["content-disposition"] === undefined) return null;
  const disposition = String(headers["content-disposition"]);
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /filename=(?:"([^"]*)"|([^;\s]+))/i.exec(disposition) ?? [];
  return encoded ? percentDecode(encoded) : (quoted ?? bare ?? null);
}

/** Under a wrong charset a secret is misread, and so escapes redaction, although its bytes could be had back. */
function redactedText(text: string, bytes: Buffer, redact: Redactor): string {
  const redacted = redact.text(text);
  const isPlain = Buffer.byteLength(text) === bytes.length && !text.includes("\0");
  if (redacted !== text || isPlain) return redacted;
  const asAscii = bytes.toString("latin1").replaceAll("\0", "");
  if (redact.text(asAscii) === asAscii) return text;
  throw upstreamError(
    "unreadable",
    "The system answered with text that is not in its declared charset, and that holds the connection's credential.",
  );
}

/** Returns a note for the caller if decoding lost characters of a text that is not UTF-8 and does not say what it is. */
export const lostCharacterNotes = (response: OutboundResponse): string[] | undefined =>
  !isUtf8(response.body) && TEXT_MEDIA_TYPE.test(mediaTypeOrText(response)) && textOf(response).includes("\uFFFD")
    ? [
        "Some characters of this answer could not be read, and show as \uFFFD. The system declares no charset, or the wrong one.",
      ]
    : undefined;

/** Returns the redacted output: a value for JSON, a string for text, a link for a file, and null for an empty body. */
export async function readOutput(
  response: OutboundResponse,
  { redact, limits, keepFile, successCondition }: Target,
): Promise<unknown> {
  if (response.body.length === 0) return null;
  const mediaType = mediaTypeOrText(response);
  if (!TEXT_MEDIA_TYPE.test(mediaType)) return { file: await keepFile(response.body, mediaType, fileName(response)) };
  try {
    const text = textOf(response);
    if (!isJson(response)) return redactedText(text, response.body, redact);
    const { original, redacted } = parseRedacted(text, limits.jsonDepth, redact);
    if (successCondition) parsedBodies.set(response, original);
    return redacted;
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    // The parser's error is dropped, because it quotes a piece of the body, which may be part of a secret.
    throw upstreamError("unreadable", `The system answered with a body that is not valid ${mediaType}.`);
  }
}

/** Whether the output, saved as UTF-8, would lack something of the file: its name, its type, its encoding or its very bytes. */
function isMoreThanItsText(response: OutboundResponse): boolean {
  const { body, headers } = response;
  if (/^\s*attachment/i.test(String(headers["content-disposition"]))) return true;
  if (isJson(response) || body.length === 0) return false;
  if (TEXT_FILE_TYPE.test(contentType(response))) return true;
  return fileName(response) !== null || !body.equals(Buffer.from(textOf(response)));
}

/** Returns a download's handle. If `readOutput` gave it as text or as a value, its bytes are kept now. */
export async function fileOfDownload(
  response: OutboundResponse,
  output: unknown,
  { keepFile }: Target,
): Promise<KeptFile | undefined> {
  const mediaType = mediaTypeOrText(response);
  if (!TEXT_MEDIA_TYPE.test(mediaType)) return keptFile.safeParse(asObject(output).file).data;
  if (!isMoreThanItsText(response)) return undefined;
  return keepFile(response.body, mediaType, fileName(response));
}
