// Turns bytes into text. A byte-order mark decides the encoding, then a declared charset, and otherwise it is UTF-8.
// A charset that nobody knows counts as none. Bytes that the encoding does not allow become U+FFFD.
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { decodeBuffer } from "encoding-sniffer";

/** Decodes plain text, JSON, YAML or CSV. */
export const decodeText = (bytes: Uint8Array, charset = "utf-8"): string =>
  legacyHookDecode(bytes, normalizeEncoding(charset) ?? "utf-8");

/** Decodes a file that must not be misread: UTF-8, or UTF-16 with its mark. Throws a TypeError for any other bytes. */
export const decodeExactly = (bytes: Uint8Array): string =>
  new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);

/** Decodes HTML or XML. Without a `charset`, the one that the markup itself declares is used. */
export const decodeMarkup = (bytes: Buffer, charset?: string, maxBytes = 1024): string =>
  decodeBuffer(bytes, { ...(charset && { transportLayerEncodingLabel: charset }), defaultEncoding: "utf-8", maxBytes });

/** Decodes text that may be XML. Only its first tag can declare a charset, and not a web page that it quotes. */
export const decodeXml = (bytes: Buffer, charset?: string): string =>
  decodeMarkup(bytes, charset, Math.max(bytes.subarray(0, 1024).indexOf(">") + 1, 3));
