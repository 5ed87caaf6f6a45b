// Opens a store for a command. OpenOptions creates a store if none exists, so a mistyped location has to be caught here.
import { existsSync } from "node:fs";
import { hasUsers } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { requireNoServer } from "../platform/store/alone.ts";
import { readSchemaName } from "../platform/store/migrate.ts";
import { databasePath, type OpenOptions, openStore } from "../platform/store/open.ts";
import type { Store, StoreLocation } from "../platform/store/store.ts";

type Work<Result> = (store: Store) => Promise<Result>;

const describeLocation = ({ data, databaseUrl }: StoreLocation) => (databaseUrl ? "at --database-url" : `in ${data}`);

/** Opens the store, creating it if needed, runs `work`, and closes the store. */
export async function withStore<Result>(
  location: StoreLocation,
  work: Work<Result>,
  opening?: OpenOptions,
): Promise<Result> {
  const store = await openStore(location, opening);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** Like `withStore`, but refuses a store that does not exist or has no accounts. */
export async function withUsedStore<Result>(
  location: StoreLocation,
  work: Work<Result>,
  opening?: OpenOptions,
): Promise<Result> {
  const missing = new CountersignError(
    "not_found",
    `There is no store ${describeLocation(location)}, or it is empty. Check --data or --database-url.`,
  );
  if (!location.databaseUrl && !existsSync(databasePath(location.data))) throw missing;
  const isUsed = async ({ db }: Store) => (await readSchemaName(db)) !== undefined && (await hasUsers(db));
  return withStore(location, async (store) => ((await isUsed(store)) ? work(store) : Promise.reject(missing)), opening);
}

/** Like `withStore`, but refuses a store that has accounts or that a server is using. */
export const withEmptyStore = <Result>(location: StoreLocation, work: Work<Result>): Promise<Result> =>
  withStore(location, async (store) => {
    if (await hasUsers(store.db)) {
      const message = `The store ${describeLocation(location)} is not empty, and was left as it is. Give a new folder or database.`;
      throw new CountersignError("already_exists", message);
    }
    await requireNoServer(store);
    return work(store);
  });
