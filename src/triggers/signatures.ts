// Verifies a delivery's signature over its raw bytes, in constant time. What a delivery is recognized by comes only from
// the signed content, so changing an unsigned header cannot make an old delivery new.

import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { JsonObject } from "../platform/json.ts";
import { signingKeyOf, signMessage } from "../platform/standard-webhooks.ts";

export interface Delivery {
  header(name: string): string | undefined;
  bytes: Buffer;
}

/** One manner in which a delivery is validly signed. */
export interface Signature {
  /** The signed time, in seconds since 1970. GitHub and Gitea sign none. */
  seconds?: number;
  /** Names the event. The sender's retries have the same name, although they may be signed anew. */
  keyOf(body: JsonObject): string;
}

/** Decoding skips whatever is not base64, so a secret that a person chose could otherwise leave a key that anyone can guess. */
const MIN_KEY_BYTES = 16;
const FORM_START = "payload=";

const hmac = (key: string, prefix: string, bytes: Buffer) =>
  createHmac("sha256", key).update(prefix).update(bytes).digest();

const isAmong = (expected: Buffer, given: string[], encoding: "hex" | "base64") =>
  given
    .map((each) => Buffer.from(each, encoding))
    .some((each) => each.length === expected.length && timingSafeEqual(each, expected));

const withPrefix = (prefix: string, parts: string[]) =>
  parts.flatMap((part) => (part.startsWith(prefix) ? part.slice(prefix.length) : []));

/** Returns the JSON of a delivery. GitHub and Gitea can send it as the one field of a form. */
export function payloadOf(bytes: Buffer): Buffer {
  const isForm = bytes.toString("latin1", 0, FORM_START.length) === FORM_START;
  return isForm ? Buffer.from(new URLSearchParams(bytes.toString()).get("payload") ?? "") : bytes;
}

const keyOfContent = (bytes: Buffer) => `content ${hash("sha256", payloadOf(bytes))}`;

/** Standard Webhooks signs `id.timestamp.body` with the secret's decoded bytes. Svix gives the headers its own name. */
function standard({ header, bytes }: Delivery, secret: string): Signature | undefined {
  const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map(
    (name) => header(`webhook-${name}`) ?? header(`svix-${name}`),
  );
  if (!id || !timestamp || !signatures || signingKeyOf(secret).length < MIN_KEY_BYTES) return undefined;
  const isValid = isAmong(
    signMessage(secret, id, timestamp, bytes),
    withPrefix("v1,", signatures.split(" ")),
    "base64",
  );
  return isValid ? { seconds: Number(timestamp), keyOf: () => `id ${id}` } : undefined;
}

/** GitHub and Gitea sign the body with the secret's text. Of a form, GitHub signs the whole, and Gitea the JSON in it. */
function github({ header, bytes }: Delivery, secret: string): Signature | undefined {
  const given = [
    withPrefix("sha256=", [header("x-hub-signature-256") ?? ""]),
    header("x-gitea-signature") ?? [],
  ].flat();
  const isValid =
    given.length > 0 &&
    [...new Set([bytes, payloadOf(bytes)])].some((signed) => isAmong(hmac(secret, "", signed), given, "hex"));
  return isValid ? { keyOf: () => keyOfContent(bytes) } : undefined;
}

/** Stripe signs `timestamp.body` with the secret's text. An event's body can differ between retries, but its id cannot. */
function stripe({ header, bytes }: Delivery, secret: string): Signature | undefined {
  const parts = (header("stripe-signature") ?? "").split(",").map((part) => part.trim());
  const [timestamp] = withPrefix("t=", parts);
  if (!timestamp || !isAmong(hmac(secret, `${timestamp}.`, bytes), withPrefix("v1=", parts), "hex")) return undefined;
  const keyOf = ({ id }: JsonObject) =>
    typeof id === "string" && id.startsWith("evt_") ? `event ${id}` : keyOfContent(bytes);
  return { seconds: Number(timestamp), keyOf };
}

/** Lists the manners in which the delivery is signed with this secret. */
export const validSignatures = (delivery: Delivery, secret: string): Signature[] =>
  [standard, github, stripe].flatMap((verify) => verify(delivery, secret) ?? []);
