// Opening a store for a command. Opening makes one where there is none, so a mistyped place is caught here.
import { existsSync } from "node:fs";
import { hasUsers } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { requireAlone } from "../platform/store/alone.ts";
import { schemaOf } from "../platform/store/migrate.ts";
import { databaseFileIn, type Opening, openStore, type Store, type StoreLocation } from "../platform/store/store.ts";

type Work<Result> = (store: Store) => Promise<Result>;

const placeOf = ({ data, databaseUrl }: StoreLocation) => (databaseUrl ? "at --database-url" : `in ${data}`);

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

export async function withUsedStore<Result>(
  location: StoreLocation,
  work: Work<Result>,
  opening?: Opening,
): Promise<Result> {
  const missing = new CountersignError(
    "not_found",
    `There is no store with anything in it ${placeOf(location)}. Check --data or --database-url.`,
  );
  if (!location.databaseUrl && !existsSync(databaseFileIn(location.data))) throw missing;
  const isUsed = async ({ db }: Store) => (await schemaOf(db)) !== undefined && (await hasUsers(db));
  return withStore(location, async (store) => ((await isUsed(store)) ? work(store) : Promise.reject(missing)), opening);
}

/** One that nobody has an account in, and that no server is using. */
export const withEmptyStore = <Result>(location: StoreLocation, work: Work<Result>): Promise<Result> =>
  withStore(location, async (store) => {
    if (await hasUsers(store.db)) {
      const message = `The store ${placeOf(location)} is not empty, and was left as it is. Give a new folder or database.`;
      throw new CountersignError("already_exists", message);
    }
    await requireAlone(store);
    return work(store);
  });
