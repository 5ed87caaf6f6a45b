import { isUtf8 } from "node:buffer";
import { asObject } from "../../platform/json.ts";
import { hasMembers, requestJson } from "../../platform/numbers.ts";
import type { HttpRequest } from "../requests.ts";
import type { Content } from "./call.ts";
import { exactMediaType, fileOf } from "./file-input.ts";
import { multipartOf } from "./multipart.ts";
import { pairs, percentEncode, textOf } from "./styles.ts";

type Body = Pick<HttpRequest, "body" | "bodyEncoding">;

const nests = (value: unknown) => (Array.isArray(value) ? value.some(hasMembers) : hasMembers(value));

/** Where the description does not say, nested values go in brackets, which is how form-based APIs take them. */
const formPairs = ({ fields }: Content, value: unknown): string[] =>
  Object.entries(asObject(value)).flatMap(([name, member]) => {
    const spelling = fields?.[name]?.spelling ?? { style: nests(member) ? "deepObject" : "form", explode: true };
    return pairs({ name, ...spelling }, member);
  });

export function wholeQuery(content: Content, value: unknown): string[] {
  if (content.format === "form") return formPairs(content, value);
  return [percentEncode(content.format === "json" ? requestJson(value) : textOf(value))];
}

/** Text stays text, so that an approver can read it. */
const carried = (bytes: Buffer): Body =>
  isUtf8(bytes) && !bytes.includes(0)
    ? { body: bytes.toString() }
    : { body: bytes.toString("base64"), bodyEncoding: "base64" };

export function encodeBody(content: Content, value: unknown): Body & { contentType: string } {
  const { format, mediaType: contentType } = content;
  if (format === "json") return { contentType, body: requestJson(value) };
  if (format === "form") return { contentType, body: formPairs(content, value).join("&").replaceAll("%20", "+") };
  if (format === "text") return { contentType, body: String(value).toWellFormed() };
  if (format === "multipart") {
    const multipart = multipartOf(content, value);
    return { contentType: multipart.contentType, ...carried(multipart.bytes) };
  }
  const file = fileOf(value, "body");
  return {
    contentType: exactMediaType(contentType) ?? file.contentType ?? "application/octet-stream",
    ...carried(file.bytes),
  };
}
