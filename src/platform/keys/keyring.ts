// The secret key encrypts only the keyring, which is in the store and holds the keys that do the work. So the secret
// key can be replaced while every derived key stays as it is.
import { CountersignError } from "../errors.ts";
import type { Db } from "../store/store.ts";
import { decrypt, encrypt, subkey } from "./cipher.ts";

declare module "../store/store.ts" {
  interface Tables {
    settings: { name: string; value: string };
  }
}

export interface Keyring {
  /** What `derive` starts from. It never changes. */
  root: string;
  /** One more with each rotation. The last seals, and all of them open. */
  sealing: string[];
}

const NAME = "keyring";

const wrap = (keyring: Keyring, secretKey: string) =>
  encrypt(subkey(secretKey, NAME), Buffer.alloc(0), JSON.stringify(keyring));

export const findWrapped = async (db: Db): Promise<string | undefined> =>
  (await db.selectFrom("settings").select("value").where("name", "=", NAME).executeTakeFirst())?.value;

/** Of nodes that start together, the first one's keyring stands. */
export async function offerKeyring(tx: Db, keyring: Keyring, secretKey: string): Promise<void> {
  await tx
    .insertInto("settings")
    .values({ name: NAME, value: wrap(keyring, secretKey) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Gives the keyring, and whichever of the keys opened it. */
export async function openKeyring(db: Db, secretKeys: string[]) {
  const wrapped = Buffer.from((await findWrapped(db)) ?? "", "base64");
  for (const secretKey of secretKeys) {
    const plain = decrypt(subkey(secretKey, NAME), wrapped, 0);
    if (plain === undefined) continue;
    const keyring: Keyring = JSON.parse(plain);
    return { keyring, secretKey };
  }
  const message = "This store was encrypted with another key. Set COUNTERSIGN_SECRET_KEY to that key.";
  throw new CountersignError("invalid_input", message);
}

export async function replaceKeyring(tx: Db, keyring: Keyring, secretKey: string): Promise<void> {
  await tx
    .updateTable("settings")
    .set({ value: wrap(keyring, secretKey) })
    .where("name", "=", NAME)
    .execute();
}
