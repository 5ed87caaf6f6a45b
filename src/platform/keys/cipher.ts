// Encrypts with AES-256-GCM. The header is stored unencrypted before the ciphertext, but is authenticated with it.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const newKey = (): string => randomBytes(KEY_BYTES).toString("base64");

/** Derives a separate key for one purpose (HKDF). */
export const subkey = (key: string, purpose: string): Buffer =>
  Buffer.from(hkdfSync("sha256", Buffer.from(key, "base64"), "", purpose, KEY_BYTES));

/** Returns the header, nonce, ciphertext and tag as one base64 text. */
export function encrypt(key: Buffer, header: Buffer, plain: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(header);
  return Buffer.concat([header, nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Returns the plain text, or undefined if the key is wrong or the bytes were changed. */
export function decrypt(key: Buffer, bytes: Buffer, headerBytes: number): string | undefined {
  const start = headerBytes + NONCE_BYTES;
  if (bytes.length < start + TAG_BYTES) return undefined;
  const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(headerBytes, start));
  decipher.setAAD(bytes.subarray(0, headerBytes)).setAuthTag(bytes.subarray(-TAG_BYTES));
  const plain = decipher.update(bytes.subarray(start, -TAG_BYTES));
  try {
    decipher.final();
  } catch {
    return undefined;
  }
  return plain.toString();
}
