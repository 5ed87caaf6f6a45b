// A write's input and request are stored only encrypted. The digests beside them are keyed, because a plain hash of a
// short input, such as an amount, could be found by guessing.
import { createHmac } from "node:crypto";
import type { PreparedRequest } from "../../kinds/requests.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Write } from "../write.ts";

export interface WriteContents {
  input: JsonObject;
  request: PreparedRequest;
}

export type OpenedWrite = Write & WriteContents;

/** The encrypted contents are bound to this text. The result is bound to the bare id, so the two cannot be swapped. */
const ownerOf = (writeId: string) => `contents of ${writeId}`;

export const sealContents = (secrets: Secrets, writeId: string, { input, request }: WriteContents): string =>
  secrets.seal({ input, request }, ownerOf(writeId));

export const contentsErased = () =>
  new CountersignError(
    "invalid_state",
    "This write's contents were erased, and only its receipt is left. To send it again, ask for a new write.",
    { rule: "erased" },
  );

export function openContents(
  secrets: Secrets,
  { id, sealedContents }: Pick<Write, "id" | "sealedContents">,
): WriteContents {
  if (sealedContents === null) throw contentsErased();
  return secrets.open<WriteContents>(sealedContents, ownerOf(id));
}

/** An HMAC of the text. It is the same on every node, and after the secret key is rotated. */
export const keyedDigest = (secrets: Secrets, text: string): string =>
  createHmac("sha256", secrets.derive("write digests")).update(text).digest("hex");
