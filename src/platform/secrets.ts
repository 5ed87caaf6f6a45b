// Credentials and kept results are encrypted at rest. Each is bound to the row that it belongs to, so a sealed value
// copied to another row does not open.
import { hash } from "node:crypto";
import { decrypt, encrypt, newKey, subkey } from "./keys/cipher.ts";
import { findWrapped, type Keyring, offerKeyring, openKeyring } from "./keys/keyring.ts";
import { secretKeysOf } from "./keys/secret-key.ts";
import { parseExact, storedJson } from "./numbers.ts";
import type { Store, StoreLocation } from "./store/store.ts";

export interface Secrets {
  /** Keep the result in a column with "sealed" in its name: that is how `key rotate` finds it. */
  seal(value: unknown, ownerId: string): string;
  open<Value>(sealed: string, ownerId: string): Value;
  /** The same value for the same owner, under the newest key. Gives nothing for text that does not open. */
  reseal(sealed: string): string | undefined;
  /** A secret of its own for each purpose, the same on every node and after a rotation. */
  derive(purpose: string): string;
}

// A sealed value's header is the number of its key and a digest of its owner, so it can be resealed without knowing either.
const NUMBER_BYTES = 2;
const OWNER_BYTES = 16;
const HEADER_BYTES = NUMBER_BYTES + OWNER_BYTES;

const digestOfOwner = (ownerId: string) => hash("sha256", ownerId, "buffer").subarray(0, OWNER_BYTES);

export function createSecrets({ root, sealing }: Keyring): Secrets {
  const keys = sealing.map((key) => Buffer.from(key, "base64"));
  const newest = keys.at(-1);
  if (!newest) throw new Error("The keyring has no sealing key.");
  const number = Buffer.alloc(NUMBER_BYTES);
  number.writeUInt16BE(keys.length - 1);

  const sealFor = (owner: Buffer, plain: string) => encrypt(newest, Buffer.concat([number, owner]), plain);
  function unseal(sealed: string) {
    const bytes = Buffer.from(sealed, "base64");
    const key = bytes.length > HEADER_BYTES && keys[bytes.readUInt16BE()];
    const plain = key ? decrypt(key, bytes, HEADER_BYTES) : undefined;
    return plain === undefined ? undefined : { owner: bytes.subarray(NUMBER_BYTES, HEADER_BYTES), plain };
  }

  return {
    seal: (value, ownerId) => sealFor(digestOfOwner(ownerId), storedJson(value)),
    open(sealed, ownerId) {
      const opened = unseal(sealed);
      if (!opened?.owner.equals(digestOfOwner(ownerId)))
        throw new Error("A sealed value was changed, or belongs to another row.");
      return parseExact(opened.plain);
    },
    reseal(sealed) {
      const opened = unseal(sealed);
      return opened && sealFor(opened.owner, opened.plain);
    },
    derive: (purpose) => subkey(root, `derived ${purpose}`).toString("hex"),
  };
}

/** Opens the store's keyring, or makes one for a new store. Any key but the store's own is refused. */
export async function loadKeyring(store: Store, location: StoreLocation, givenKey: string | undefined) {
  const isNew = (await findWrapped(store.db)) === undefined;
  const secretKeys = secretKeysOf(location, givenKey, isNew);
  if (isNew) await store.transaction((tx) => offerKeyring(tx, { root: newKey(), sealing: [newKey()] }, secretKeys[0]));
  return openKeyring(store.db, secretKeys);
}

export const loadSecrets = async (
  store: Store,
  location: StoreLocation,
  givenKey: string | undefined,
): Promise<Secrets> => createSecrets((await loadKeyring(store, location, givenKey)).keyring);
