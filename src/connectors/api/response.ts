import { MIMEType } from "node:util";
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { parseJson } from "../../platform/json.ts";
import type { Redactor } from "../../platform/redaction.ts";
import { isJsonMediaType } from "./call.ts";

const TEXT_MEDIA_TYPE = /^text\/|xml|yaml|javascript|json|x-www-form-urlencoded/i;

const utf8 = new TextDecoder();

const mediaTypeOf = ({ headers }: OutboundResponse): string => String(headers["content-type"] ?? "text/plain");

export function textOf(response: OutboundResponse): string {
  const mediaType = mediaTypeOf(response);
  const charset = /charset/i.test(mediaType) ? new MIMEType(mediaType).params.get("charset") : null;
  return (charset ? new TextDecoder(charset) : utf8).decode(response.body);
}

/** The parsed body: JSON as a value, text as a string, nothing as null. */
export function outputOf(response: OutboundResponse, redact: Redactor, maxDepth: number): unknown {
  if (response.body.length === 0) return null;
  const mediaType = mediaTypeOf(response);
  const unreadable = (why: string) =>
    new CountersignError("upstream_failed", `The system answered with ${why}.`, { cause: "unreadable" });
  if (!TEXT_MEDIA_TYPE.test(mediaType))
    throw unreadable(`a file (${mediaType}), and only JSON and text can be returned`);
  try {
    const text = textOf(response);
    return isJsonMediaType(mediaType) ? redact.value(parseJson(text, maxDepth), text) : redact.text(text);
  } catch (error) {
    // The parser's own message quotes a piece of the body, which may be part of a secret.
    throw error instanceof CountersignError ? error : unreadable(`a body that is not valid ${mediaType}`);
  }
}
