// Encodes the text of a request in the charset that the request declares, since the system reads it in that one.
import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js";
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js";
import { invalidField } from "../../platform/errors.ts";
import { charsetOf } from "./call.ts";

const XML_DECLARATION = /^\uFEFF?<\?xml\s[^>]{0,100}?\bencoding\s*=\s*["']([\w.:-]{1,40})["']/;
const ASCII = /^\p{ASCII}*$/u;
const MULTI_BYTE = /^(gb|big5|euc-|shift_jis|iso-2022-jp)/;

function encode(text: string, label: string): Uint8Array {
  // Browsers read ASCII and ISO-8859-1 as windows-1252, but an XML parser does not, and would lose a "€".
  if (/ascii/i.test(label)) throw new RangeError("Not ASCII");
  const name = /^iso-8859-(1|9|11)$/i.test(label) ? label.toLowerCase() : (normalizeEncoding(label) ?? label);
  if (!name.startsWith("utf-16"))
    return (MULTI_BYTE.test(name) ? createMultibyteEncoder : createSinglebyteEncoder)(name)(text);
  const bytes = Buffer.from(/[bl]e$/i.test(label) ? text : `\uFEFF${text}`, "utf16le");
  return name === "utf-16be" ? bytes.swap16() : bytes;
}

/** Returns the bytes of a text. Throws `invalid_input`, naming `path`, if the system would read them as another text. */
export function encodeText(given: string, mediaType: string, path: string): Buffer {
  const text = given.toWellFormed();
  const [sentAs, declared] = [charsetOf(mediaType), XML_DECLARATION.exec(text)?.[1]];
  const label = sentAs ?? declared ?? "utf-8";
  const name = normalizeEncoding(label);
  if (!name?.startsWith("utf-16") && ASCII.test(text)) return Buffer.from(text);
  if (declared && normalizeEncoding(declared) !== name)
    throw invalidField(path, `declares the encoding ${declared}, but is sent as ${label}. Declare that one`);
  if (name === "utf-8") return Buffer.from(text);
  try {
    return Buffer.from(encode(text.replace(/^\uFEFF/, ""), label));
  } catch {
    const remedy = sentAs ? "Leave it out, or in XML write it as a reference such as &#8364;" : "Declare UTF-8 instead";
    throw invalidField(path, `has a character that cannot be sent in ${label}. ${remedy}`);
  }
}
