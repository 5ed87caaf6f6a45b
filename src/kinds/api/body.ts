import { isUtf8 } from "node:buffer";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { hasMembers, requestJson } from "../../platform/numbers.ts";
import { ANY_BYTES, decodeFile, exactMediaType, isInlineFile } from "../files/inline.ts";
import { refuseFileName } from "../files/names.ts";
import type { HttpRequest } from "../requests.ts";
import type { Content } from "./call.ts";
import { encodeMultipart } from "./multipart.ts";
import { pairs, percentEncode, valueText } from "./styles.ts";
import { encodeText } from "./text-body.ts";

type Body = Pick<HttpRequest, "body" | "bodyEncoding">;

const isNested = (value: unknown) => (Array.isArray(value) ? value.some(hasMembers) : hasMembers(value));

/** Encodes a form. Unless the description gives a style, nested values use brackets, as form-based APIs expect. */
const formPairs = ({ fields }: Content, value: unknown): string[] =>
  Object.entries(asObject(value)).flatMap(([name, member]) => {
    const spelling = fields?.[name]?.spelling ?? { style: isNested(member) ? "deepObject" : "form", explode: true };
    return pairs({ name, ...spelling }, member);
  });

/** Encodes a parameter whose value is the entire query string. */
export function wholeQuery(content: Content, value: unknown): string[] {
  if (content.format === "form") return formPairs(content, value);
  return [percentEncode(content.format === "json" ? requestJson(value) : valueText(value))];
}

/** Stores bytes in a request: as text where possible, so that an approver can read them, and otherwise as base64. */
const toRequestBody = (bytes: Buffer): Body =>
  isUtf8(bytes) && !bytes.includes(0)
    ? { body: bytes.toString() }
    : { body: bytes.toString("base64"), bodyEncoding: "base64" };

/** Encodes the `body` input in the operation's format. */
export function encodeBody(content: Content, value: unknown): Body & { contentType: string } {
  const { format, mediaType: contentType } = content;
  if (format === "json") return { contentType, body: requestJson(value) };
  if (format === "form") return { contentType, body: formPairs(content, value).join("&").replaceAll("%20", "+") };
  if (format === "text" && !isInlineFile(value))
    return { contentType, ...toRequestBody(encodeText(String(value), contentType, "body")) };
  if (format === "multipart") {
    const multipart = encodeMultipart(content, value);
    return { contentType: multipart.contentType, ...toRequestBody(multipart.bytes) };
  }
  if (typeof value === "string") refuseFileName(value, "body");
  const file = decodeFile(value, "body");
  const type = exactMediaType(contentType) ?? file.contentType ?? ANY_BYTES;
  return {
    contentType: type,
    ...toRequestBody(typeof value === "string" ? encodeText(value, type, "body") : file.bytes),
  };
}

/** Returns the media type that the description gives for the body, or for this part of it. */
export const describedTypeOf = (content: Content | null, part: string | undefined): string | undefined =>
  exactMediaType(part === undefined ? content?.mediaType : content?.fields?.[part]?.contentType);

/** The schema of every body that can be encoded in this format. A text or a file is never checked for more than that. */
export function encodableBody(content: Content | null): JsonObject | undefined {
  if (content?.format === "json") return {};
  if (content?.format !== "form" && content?.format !== "multipart") return undefined;
  // The keys of an exploded object would be sent as fields of the body itself, unseen by a grant's terms.
  const exploded = Object.entries(content.fields ?? {}).filter(
    ([, { spelling }]) => spelling?.explode && spelling.style !== "deepObject",
  );
  const notAnObject = { type: ["string", "number", "boolean", "array", "null"] };
  return { type: "object", properties: Object.fromEntries(exploded.map(([name]) => [name, notAnObject])) };
}
