// The keyring is kept in the store, and holds the keys that encrypt data. The operator's secret key encrypts only the
// keyring, so the secret key can be replaced without changing any derived key.
import { CountersignError } from "../errors.ts";
import type { Db } from "../store/store.ts";
import { decrypt, encrypt, subkey } from "./cipher.ts";

declare module "../store/store.ts" {
  interface Tables {
    settings: { name: string; value: string };
  }
}

export interface Keyring {
  /** The key from which `Secrets.derive` derives its secrets. It never changes. */
  root: string;
  /** The encryption keys. Each rotation adds one. The last key encrypts, and every key can still decrypt. */
  sealing: string[];
}

const NAME = "keyring";

const encryptKeyring = (keyring: Keyring, secretKey: string) =>
  encrypt(subkey(secretKey, NAME), Buffer.alloc(0), JSON.stringify(keyring));

export const findEncryptedKeyring = async (db: Db): Promise<string | undefined> =>
  (await db.selectFrom("settings").select("value").where("name", "=", NAME).executeTakeFirst())?.value;

/** Stores the keyring unless one exists. When several nodes start together, the first node's keyring wins. */
export async function initKeyring(tx: Db, keyring: Keyring, secretKey: string): Promise<void> {
  await tx
    .insertInto("settings")
    .values({ name: NAME, value: encryptKeyring(keyring, secretKey) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Decrypts the keyring, and returns it with the secret key that worked. Throws if none of the keys works. */
export async function openKeyring(db: Db, secretKeys: string[]) {
  const encrypted = Buffer.from((await findEncryptedKeyring(db)) ?? "", "base64");
  for (const secretKey of secretKeys) {
    const plain = decrypt(subkey(secretKey, NAME), encrypted, 0);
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
    .set({ value: encryptKeyring(keyring, secretKey) })
    .where("name", "=", NAME)
    .execute();
}
