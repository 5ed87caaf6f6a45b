// Encodes multipart/form-data (RFC 7578). The same input always gives the same bytes, because a person approves their
// digest.
import { createHash } from "node:crypto";
import { asObject } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { ANY_BYTES, decodeFile, exactMediaType, isInlineFile } from "../files/inline.ts";
import { madeUpName, refuseFileName } from "../files/names.ts";
import { type Content, type FieldEncoding, isJsonMediaType } from "./call.ts";
import { percentEncode, toFields, unencoded, valueText } from "./styles.ts";
import { encodeText } from "./text-body.ts";

const quoted = (text: string) => `"${text.replace(/["\\\p{Cc}]/gu, percentEncode)}"`;

function part(name: string, content: string | Buffer, contentType?: string, filename?: string): Buffer {
  const head = [
    `Content-Disposition: form-data; name=${quoted(name)}${filename ? `; filename=${quoted(filename)}` : ""}`,
    ...(contentType ? [`Content-Type: ${contentType}`] : []),
  ];
  return Buffer.concat([`${head.join("\r\n")}\r\n\r\n`, content, "\r\n"].map((piece) => Buffer.from(piece)));
}

function fieldParts(name: string, value: unknown, { spelling, contentType, file }: FieldEncoding): Buffer[] {
  if (spelling && !file) return toFields({ name, ...spelling }, value, unencoded).map(([key, text]) => part(key, text));
  const described = exactMediaType(contentType);
  const asJson = described !== undefined && isJsonMediaType(described);
  return (Array.isArray(value) && (file || !asJson) ? value : [value]).map((item) => {
    if (file && (typeof item === "string" || isInlineFile(item))) {
      const isText = typeof item === "string";
      if (isText) refuseFileName(item, `body.${name}`);
      const given = decodeFile(item, `body.${name}`);
      const type = given.contentType ?? described ?? ANY_BYTES;
      const bytes = isText ? encodeText(item, type, `body.${name}`) : given.bytes;
      return part(name, bytes, type, given.filename ?? madeUpName(name, bytes, type, isText));
    }
    return part(name, valueText(item), described ?? (hasMembers(item) ? "application/json" : undefined));
  });
}

export function encodeMultipart({ mediaType, fields }: Content, value: unknown) {
  const parts = Object.entries(asObject(value)).flatMap(([name, member]) =>
    fieldParts(name, member, fields?.[name] ?? {}),
  );
  // The boundary is a hash of all the parts. No part can contain that hash, so no content can end its part early.
  const boundary = parts
    .reduce((hash, next) => hash.update(next), createHash("sha256"))
    .digest("hex")
    .slice(0, 40);
  const delimiter = Buffer.from(`--${boundary}\r\n`);
  return {
    contentType: `${mediaType}; boundary=${boundary}`,
    bytes: Buffer.concat([...parts.flatMap((next) => [delimiter, next]), Buffer.from(`--${boundary}--\r\n`)]),
  };
}
