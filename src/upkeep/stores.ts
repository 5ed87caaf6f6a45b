// Opens a store for a command. Opening creates a store if none exists, so a mistyped location has to be caught here.
import { existsSync } from "node:fs";
import { hasUsers } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { requireAlone } from "../platform/store/alone.ts";
import { schemaOf } from "../platform/store/migrate.ts";
import { databaseFileIn, type Opening, openStore, type Store, type StoreLocation } from "../platform/store/store.ts";

type Work<Result> = (store: Store) => Promise<Result>;

const describeLocation = ({ data, databaseUrl }: StoreLocation) => (databaseUrl ? "at --database-url" : `in ${data}`);

/** Opens the store, creating it if needed, runs `work`, and closes the store. */
export async function withStore<Result>(
  location: StoreLocation,
  work: Work<Result>,
  opening?: Opening,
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
  opening?: Opening,
): Promise<Result> {
  const missing = new CountersignError(
    "not_found",
    `There is no store ${describeLocation(location)}, or it is empty. Check --data or --database-url.`,
  );
  if (!location.databaseUrl && !existsSync(databaseFileIn(location.data))) throw missing;
  const isUsed = async ({ db }: Store) => (await schemaOf(db)) !== undefined && (await hasUsers(db));
  return withStore(location, async (store) => ((await isUsed(store)) ? work(store) : Promise.reject(missing)), opening);
}

/** Like `withStore`, but refuses a store that has accounts or that a server is using. */
export const withEmptyStore = <Result>(location: StoreLocation, work: Work<Result>): Promise<Result> =>
  withStore(location, async (store) => {
    if (await hasUsers(store.db)) {
      const message = `The store ${describeLocation(location)} is not empty, and was left as it is. Give a new folder or database.`;
      throw new CountersignError("already_exists", message);
    }
    await requireAlone(store);
    return work(store);
  });
