// Credentials and kept results are encrypted at rest (AES-256-GCM). Each is bound to the row that it belongs to, so a
// sealed value copied to another row does not open.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CountersignError } from "./errors.ts";
import type { Store, StoreLocation } from "./store/store.ts";

declare module "./store/store.ts" {
  interface Tables {
    settings: { name: string; value: string };
  }
}

export interface Secrets {
  seal(value: unknown, ownerId: string): string;
  open<Value>(sealed: string, ownerId: string): Value;
  /** A secret of its own for each purpose, the same on every node. */
  derive(purpose: string): string;
}

const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEY_ADVICE =
  "Set COUNTERSIGN_SECRET_KEY to 32 bytes in base64 (openssl rand -base64 32), the same on every node.";

function createSecrets(masterKey: Buffer): Secrets {
  const subkey = (purpose: string) => Buffer.from(hkdfSync("sha256", masterKey, "", purpose, KEY_BYTES));
  const key = subkey("sealing");
  return {
    seal(value, ownerId) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(ownerId));
      const sealed = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat(sealed).toString("base64");
    },
    open(sealed, ownerId) {
      const bytes = Buffer.from(sealed, "base64");
      const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAAD(Buffer.from(ownerId)).setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      return JSON.parse(plain.toString());
    },
    derive: (purpose) => subkey(`derived ${purpose}`).toString("hex"),
  };
}

function keyFromFile({ databaseUrl, data }: StoreLocation, mayGenerate: boolean): string {
  if (databaseUrl) throw new CountersignError("invalid_input", `A PostgreSQL store needs a key. ${KEY_ADVICE}`);
  const file = join(data, "secret.key");
  if (!existsSync(file)) {
    if (!mayGenerate) {
      const message = `This store's key is missing. Restore ${file}, or set COUNTERSIGN_SECRET_KEY to the key that it was made with.`;
      throw new CountersignError("invalid_input", message);
    }
    writeFileSync(file, `${randomBytes(KEY_BYTES).toString("base64")}\n`, { mode: 0o600, flag: "wx", flush: true });
  }
  return readFileSync(file, "utf8");
}

/** Loads the key, and refuses one that differs from the key that the store was first used with. */
export async function loadSecrets(
  store: Store,
  location: StoreLocation,
  givenKey: string | undefined,
): Promise<Secrets> {
  const storedCheck = store.db.selectFrom("settings").select("value").where("name", "=", "key check");
  const key = Buffer.from(givenKey ?? keyFromFile(location, !(await storedCheck.executeTakeFirst())), "base64");
  if (key.length !== KEY_BYTES)
    throw new CountersignError("invalid_input", `The secret key is malformed. ${KEY_ADVICE}`);

  const secrets = createSecrets(key);
  const check = secrets.derive("key check");
  await store.transaction((tx) =>
    tx
      .insertInto("settings")
      .values({ name: "key check", value: check })
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
  if ((await storedCheck.executeTakeFirstOrThrow()).value !== check) {
    const message = "This store was encrypted with another key. Set COUNTERSIGN_SECRET_KEY to that key.";
    throw new CountersignError("invalid_input", message);
  }
  return secrets;
}
