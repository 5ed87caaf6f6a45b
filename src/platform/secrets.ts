// Encrypts credentials and stored results at rest. Each value is bound to the row that owns it, so an encrypted value
// that is copied to another row cannot be decrypted.
import { hash } from "node:crypto";
import { decrypt, encrypt, newKey, subkey } from "./keys/cipher.ts";
import { findEncryptedKeyring, initKeyring, type Keyring, openKeyring } from "./keys/keyring.ts";
import { loadSecretKeys } from "./keys/secret-key.ts";
import { parseExact, storedJson } from "./numbers.ts";
import type { Store, StoreLocation } from "./store/store.ts";

export interface Secrets {
  /**
   * Encrypts a value for its owner. Store the result in a column with "sealed" in its name, so that `key rotate` finds
   * it.
   */
  seal(value: unknown, ownerId: string): string;
  /** As `seal`, for a value that `storedJson` has written already. */
  sealJson(json: string, ownerId: string): string;
  /** Decrypts a value. Throws if the value was changed or belongs to another owner. */
  open<Value>(sealed: string, ownerId: string): Value;
  /** Encrypts the value again under the newest key, for the same owner. Returns undefined if it cannot be decrypted. */
  reseal(sealed: string): string | undefined;
  /** Derives a separate secret for each purpose. The secret is the same on every node, and after a key rotation. */
  derive(purpose: string): string;
}

// An encrypted value's header holds the number of its key and a digest of its owner's id. So a key rotation can encrypt
// the value again without being told either.
const NUMBER_BYTES = 2;
const OWNER_BYTES = 16;
const HEADER_BYTES = NUMBER_BYTES + OWNER_BYTES;

const digestOfOwner = (ownerId: string) => hash("sha256", ownerId, "buffer").subarray(0, OWNER_BYTES);

export function createSecrets({ root, sealing }: Keyring): Secrets {
  const keys = sealing.map((key) => Buffer.from(key, "base64"));
  const newest = keys.at(-1);
  if (!newest) throw new Error("The keyring has no encryption key.");
  const number = Buffer.alloc(NUMBER_BYTES);
  number.writeUInt16BE(keys.length - 1);

  const derived = new Map<string, string>();

  const encryptFor = (owner: Buffer, plain: string) => encrypt(newest, Buffer.concat([number, owner]), plain);
  function tryDecrypt(sealed: string) {
    const bytes = Buffer.from(sealed, "base64");
    const key = bytes.length > HEADER_BYTES && keys[bytes.readUInt16BE()];
    const plain = key ? decrypt(key, bytes, HEADER_BYTES) : undefined;
    return plain === undefined ? undefined : { owner: bytes.subarray(NUMBER_BYTES, HEADER_BYTES), plain };
  }

  const sealJson = (json: string, ownerId: string) => encryptFor(digestOfOwner(ownerId), json);

  return {
    seal: (value, ownerId) => sealJson(storedJson(value), ownerId),
    sealJson,
    open(sealed, ownerId) {
      const decrypted = tryDecrypt(sealed);
      if (!decrypted?.owner.equals(digestOfOwner(ownerId)))
        throw new Error("An encrypted value was changed, or belongs to another row.");
      return parseExact(decrypted.plain);
    },
    reseal(sealed) {
      const decrypted = tryDecrypt(sealed);
      return decrypted && encryptFor(decrypted.owner, decrypted.plain);
    },
    derive(purpose) {
      const secret = derived.get(purpose) ?? subkey(root, `derived ${purpose}`).toString("hex");
      derived.set(purpose, secret);
      return secret;
    },
  };
}

/** Decrypts the store's keyring, or creates one for a new store. Throws if the secret key is not the store's own. */
export async function loadKeyring(store: Store, location: StoreLocation, givenKey: string | undefined) {
  const isNew = (await findEncryptedKeyring(store.db)) === undefined;
  const secretKeys = loadSecretKeys(location, givenKey, isNew);
  if (isNew) await store.transaction((tx) => initKeyring(tx, { root: newKey(), sealing: [newKey()] }, secretKeys[0]));
  return openKeyring(store.db, secretKeys);
}

export const loadSecrets = async (...args: Parameters<typeof loadKeyring>): Promise<Secrets> =>
  createSecrets((await loadKeyring(...args)).keyring);
