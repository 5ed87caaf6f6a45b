// A write's input and request are stored only encrypted. The digests beside them are keyed, because a plain hash of a
// short input, such as an amount, could be found by guessing. The row of a large write holds only what a receipt shows, so
// listing writes or changing their status never touches their whole contents.
import { createHmac } from "node:crypto";
import { CountersignError } from "../../platform/errors.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Db } from "../../platform/store/store.ts";
import type { ShownContents, Write, WriteContents } from "../write.ts";
import { abridge } from "./abridge.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    largeContents: { writeId: string; sealed: string };
  }
}

export type OpenedWrite = Write & WriteContents;

/** The encrypted values are bound to these texts, and the result to the bare id, so none can be swapped for another. */
const ownerOf = (writeId: string) => `contents of ${writeId}`;
const ownerOfLarge = (writeId: string) => `large contents of ${writeId}`;

/** `sealedContents` is for the write's row. If that is cut short, `sealedLarge` is for `saveLargeContents`. */
export function sealContents(secrets: Secrets, writeId: string, contents: WriteContents) {
  const shown = abridge(contents);
  return {
    sealedContents: secrets.seal({ ...contents, ...shown }, ownerOf(writeId)),
    sealedLarge: shown && secrets.seal(contents, ownerOfLarge(writeId)),
  };
}

export async function saveLargeContents(tx: Db, writeId: string, sealed: string | undefined): Promise<void> {
  if (sealed) await tx.insertInto("largeContents").values({ writeId, sealed }).execute();
}

export async function deleteLargeContents(tx: Db, writeIds: string[]): Promise<void> {
  await tx.deleteFrom("largeContents").where("writeId", "in", writeIds).execute();
}

export const contentsErased = () =>
  new CountersignError(
    "invalid_state",
    "This write's contents were erased, and only its receipt is left. To send it again, ask for a new write.",
    { rule: "erased" },
  );

type Sealed = Pick<Write, "id" | "sealedContents">;

/** Only for showing the write. Anything that checks or sends it uses `loadContents`. */
export function openShownContents(secrets: Secrets, { id, sealedContents }: Sealed): ShownContents {
  if (sealedContents === null) throw contentsErased();
  return secrets.open<ShownContents>(sealedContents, ownerOf(id));
}

/** The write's whole input and request. */
export async function loadContents(db: Db, secrets: Secrets, write: Sealed): Promise<WriteContents> {
  const shown = openShownContents(secrets, write);
  if (!shown.cut) return shown;
  const large = await db
    .selectFrom("largeContents")
    .select("sealed")
    .where("writeId", "=", write.id)
    .executeTakeFirst();
  if (!large) throw contentsErased();
  return secrets.open<WriteContents>(large.sealed, ownerOfLarge(write.id));
}

/** An HMAC of the text. It is the same on every node, and after the secret key is rotated. */
export const keyedDigest = (secrets: Secrets, text: string): string =>
  createHmac("sha256", secrets.derive("write digests")).update(text).digest("hex");
