// Rotating the secret key. The store can still be opened if a rotation is interrupted at any point: all values change
// in one transaction, and a generated key is on disk before that transaction commits.
import { rmSync } from "node:fs";
import { changeLogger } from "../log/changes.ts";
import { OPERATOR } from "../people/operator.ts";
import { CountersignError } from "../platform/errors.ts";
import { newKey } from "../platform/keys/cipher.ts";
import { replaceKeyring } from "../platform/keys/keyring.ts";
import { reencryptAll } from "../platform/keys/reseal.ts";
import { checkedKey, keyFilePath, writeKeyFile } from "../platform/keys/secret-key.ts";
import { createSecrets, loadKeyring } from "../platform/secrets.ts";
import { requireNoServer } from "../platform/store/alone.ts";
import type { StoreLocation } from "../platform/store/store.ts";
import { withUsedStore } from "./stores.ts";

const NEW_KEY = "COUNTERSIGN_NEW_SECRET_KEY";

/** The keys from the environment. Each is undefined if its variable is not set. */
interface GivenKeys {
  current: string | undefined;
  next: string | undefined;
}

export async function rotateKey(location: StoreLocation, given: GivenKeys): Promise<string[]> {
  if (given.current && !given.next) {
    const message = `Set ${NEW_KEY} to the new key (openssl rand -base64 32), and keep a copy of it.`;
    throw new CountersignError("invalid_input", message);
  }
  const next = given.next ? checkedKey(given.next, NEW_KEY) : newKey();

  return withUsedStore(location, async (store) => {
    await requireNoServer(store);
    const { keyring, secretKey } = await loadKeyring(store, location, given.current);
    if (next === secretKey) throw new CountersignError("invalid_input", `${NEW_KEY} is the key in use. Give another.`);

    const file = keyFilePath(location.data);
    const retired = `${file}.until-${new Date().toISOString().replaceAll(":", "")}`;
    if (!given.current) writeKeyFile(retired, [secretKey]);
    if (!given.next) writeKeyFile(file, [next, secretKey]);

    const count = await store.transaction(async (tx) => {
      const rotated = { ...keyring, sealing: [...keyring.sealing, newKey()] };
      await replaceKeyring(tx, rotated, next);
      // Sessions end, because the old key and an old backup would be enough to forge the cookie of a session in that
      // backup.
      await tx.deleteFrom("sessions").execute();
      for (const { id, name } of await tx.selectFrom("organizations").select(["id", "name"]).execute())
        await changeLogger(tx, id, OPERATOR)("key.rotate", name);
      return reencryptAll(tx, store.engine, createSecrets(rotated));
    });

    if (!given.next) writeKeyFile(file, [next]);
    else if (!given.current) rmSync(file);
    return [
      `Re-encrypted ${count} values, and signed everyone out.`,
      given.next
        ? "Start every server with the new key as COUNTERSIGN_SECRET_KEY."
        : `The new key is in ${file}. Keep a copy elsewhere.`,
      `Earlier backups still need the old key.${given.current ? "" : ` It is in ${retired}: move it to where you keep keys.`}`,
    ];
  });
}
