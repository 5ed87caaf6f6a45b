// Backing up, restoring and moving a store. A write is never left ready to send in two stores, or in an older copy.
// Each command returns the lines to print.

import { existsSync } from "node:fs";
import { lockOrganization, updateOrganization } from "../identity/organizations.ts";
import { changeLogger } from "../log/changes.ts";
import { OPERATOR } from "../people/operator.ts";
import { CountersignError } from "../platform/errors.ts";
import { keyFilePath } from "../platform/keys/secret-key.ts";
import { loadSecrets } from "../platform/secrets.ts";
import { requireNoServer } from "../platform/store/alone.ts";
import { readBackup, writeBackup } from "../platform/store/backup-file.ts";
import { loadDump, withDump } from "../platform/store/dump.ts";
import type { Db, Store, StoreLocation } from "../platform/store/store.ts";
import { markRunsRestored } from "../runs/waiting/journal.ts";
import { setAsideTriggerWork } from "../triggers/upkeep.ts";
import { encryptClearContents, hasClearContents, markUnfinishedUnknown } from "../writes/index.ts";
import { withEmptyStore, withUsedStore } from "./stores.ts";

const RESTORED = "The store was restored from a backup, and this write may have been sent since that was made.";
const MOVED = "The store was moved to PostgreSQL, and this write may have been sent from there.";

/** Pauses every organization, marks unfinished writes `unknown`, and signs everyone out. */
async function pauseEverything(tx: Db, reason: string): Promise<string[]> {
  let writes = 0;
  for (const { id, name } of await tx.selectFrom("organizations").select(["id", "name"]).orderBy("id").execute()) {
    await lockOrganization(tx, id, { raiseRevision: true });
    await updateOrganization(tx, id, { paused: true });
    const unknown = await markUnfinishedUnknown(tx, id, OPERATOR, reason);
    await changeLogger(tx, id, OPERATOR)("organization.pause", name, { unknown });
    writes += unknown;
  }
  await markRunsRestored(tx);
  // Any of these may have been ended or used since the copy was made.
  for (const table of ["sessions", "passwordResets", "invitations"] as const) await tx.deleteFrom(table).execute();
  const setAside = await setAsideTriggerWork(tx);
  return [
    ...(setAside > 0 ? [`Queued deliveries and items of triggers that will not be started: ${setAside}.`] : []),
    `Unfinished writes that are now unknown: ${writes}. Check each in its system, and settle it under Approvals.`,
    "Everyone is signed out. Each organization refuses tokens, and its policy approves nothing, until an Admin resumes it.",
  ];
}

const keyLocation = ({ data, databaseUrl }: StoreLocation) =>
  databaseUrl ? "COUNTERSIGN_SECRET_KEY" : `${keyFilePath(data)}, or COUNTERSIGN_SECRET_KEY`;

/**
 * Encrypts writes that an earlier release stored unencrypted. These commands do not require the key, so this is skipped
 * without it.
 */
async function encryptIfKeyIsThere(
  store: Store,
  location: StoreLocation,
  givenKey: string | undefined,
): Promise<string[]> {
  if (!(await hasClearContents(store.db))) return [];
  const secrets = await loadSecrets(store, location, givenKey).catch((error) =>
    error instanceof CountersignError ? undefined : Promise.reject(error),
  );
  if (!secrets) return ["The earlier release stored writes unencrypted. They are encrypted when the server starts."];
  await encryptClearContents(store, secrets);
  return [];
}

export async function backUp(location: StoreLocation, file: string): Promise<string[]> {
  if (existsSync(file)) throw new CountersignError("already_exists", `${file} exists already. Choose another name.`);
  // A backup is often made just before an upgrade, while the earlier release still runs, so it must not migrate the
  // store.
  const rows = await withUsedStore(location, (store) => withDump(store, (dump) => writeBackup(file, dump)), {
    upgrade: false,
  });
  return [
    `Wrote ${rows} rows to ${file}.`,
    `The secret key is NOT in it, and no server starts on it without that key (${keyLocation(location)}). Keep a copy elsewhere.`,
  ];
}

export async function restore(location: StoreLocation, file: string, givenKey: string | undefined): Promise<string[]> {
  if (!existsSync(file)) throw new CountersignError("not_found", `There is no file ${file}. Check the name.`);
  return withEmptyStore(location, async (store) => [
    ...(await store.transaction(async (tx) => [
      `Restored ${await loadDump(tx, store.engine, readBackup(file))} rows.`,
      ...(await pauseEverything(tx, RESTORED)),
    ])),
    ...(await encryptIfKeyIsThere(store, location, givenKey)),
    `Start the server with the key that was in use when the backup was made (${keyLocation(location)}).`,
  ]);
}

/** Pauses a store that was restored by other means, such as the database's own restore or a copy of the folder. */
export const restoreInPlace = (location: StoreLocation): Promise<string[]> =>
  withUsedStore(location, (store) => store.transaction((tx) => pauseEverything(tx, RESTORED)));

/** Copies the embedded store into an empty PostgreSQL database, and pauses the embedded store. */
export const move = ({ data, databaseUrl }: StoreLocation, givenKey: string | undefined): Promise<string[]> =>
  withUsedStore({ data }, async (source) => {
    await requireNoServer(source);
    const stillClear = await encryptIfKeyIsThere(source, { data }, givenKey);
    const rows = await withEmptyStore({ data, databaseUrl }, (target) =>
      withDump(source, (dump) => target.transaction((tx) => loadDump(tx, target.engine, dump))),
    );
    await source.transaction((tx) => pauseEverything(tx, MOVED));
    return [
      `Moved ${rows} rows into PostgreSQL, where waiting writes, tokens and sessions continue unchanged.`,
      `Start the server with --database-url and the same key. If that is in ${keyFilePath(data)}, put it into COUNTERSIGN_SECRET_KEY.`,
      `The old store in ${data} is paused, like a restored backup, so that starting it by mistake sends nothing.`,
      ...stillClear,
    ];
  });
