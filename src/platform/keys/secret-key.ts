// Reads the operator's secret key: from an environment variable or, for the embedded store, from a file in the data
// folder.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CountersignError } from "../errors.ts";
import type { StoreLocation } from "../store/store.ts";
import { KEY_BYTES, newKey } from "./cipher.ts";

const advice = (variable: string) =>
  `Set ${variable} to 32 bytes in base64 (openssl rand -base64 32), the same on every node.`;

export const keyFilePath = (data: string): string => join(data, "secret.key");

/** Returns the key in canonical base64, or throws if it is not 32 bytes. `variable` is named in the error. */
export function checkedKey(key: string, variable = "COUNTERSIGN_SECRET_KEY"): string {
  const bytes = Buffer.from(key, "base64");
  if (bytes.length === KEY_BYTES) return bytes.toString("base64");
  throw new CountersignError("invalid_input", `The secret key is malformed. ${advice(variable)}`);
}

/** Replaces the key file atomically. */
export function writeKeyFile(file: string, keys: string[]): void {
  writeFileSync(`${file}.partial`, `${keys.join("\n")}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.partial`, file);
}

/**
 * Returns the secret keys to try, and creates the key file if it is missing and `mayGenerate` is set. There is one key,
 * unless a rotation was interrupted: during a rotation the file holds both the new key and the old key.
 */
export function loadSecretKeys(
  { databaseUrl, data }: StoreLocation,
  givenKey: string | undefined,
  mayGenerate: boolean,
): [string, ...string[]] {
  if (givenKey !== undefined) return [checkedKey(givenKey)];
  if (databaseUrl)
    throw new CountersignError("invalid_input", `A PostgreSQL store needs a key. ${advice("COUNTERSIGN_SECRET_KEY")}`);
  const file = keyFilePath(data);
  if (!existsSync(file)) {
    if (!mayGenerate) {
      const message = `This store's key is missing. Restore ${file}, or set COUNTERSIGN_SECRET_KEY to the key that it was made with.`;
      throw new CountersignError("invalid_input", message);
    }
    writeFileSync(file, `${newKey()}\n`, { mode: 0o600, flag: "wx", flush: true });
  }
  const [first = "", ...rest] = readFileSync(file, "utf8").trim().split(/\s+/);
  return [checkedKey(first), ...rest.map((key) => checkedKey(key))];
}
