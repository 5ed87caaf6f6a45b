// Stores an endpoint's OAuth tokens. They are not part of the snapshot, so a refresh changes no configuration and
// cancels no write.

import type { Login } from "../catalog/logins.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { OAuthClient, Tokens } from "./oauth/client.ts";
import type { SignInDetail } from "./oauth/details.ts";

export interface SignedIn extends Tokens {
  client: OAuthClient;
  /** When the access token arrived, if it came from a refresh. */
  refreshedAt?: number;
}

/** The OAuth client is kept after its tokens are gone, so that the next sign-in need not register a new client. */
export type StoredSignIn = SignedIn | { client: OAuthClient } | null;

declare module "../platform/store/store.ts" {
  interface Tables {
    oauthTokens: {
      endpointId: string;
      sealed: string | null;
      /** A copy of the sign-in's details, so that showing them decrypts no token. */
      details: Json<SignInDetail[] | null>;
      generation: number;
      leaseUntil: number;
    };
  }
}

const columnsFor = (secrets: Secrets, endpointId: string, stored: StoredSignIn) => ({
  sealed: stored && secrets.seal(stored, endpointId),
  details: stored && "details" in stored && stored.details ? JSON.stringify(stored.details) : null,
});

/** Replaces the endpoint's tokens, or empties them when its credential changes. Every change raises `generation`. */
export async function resetTokens(
  tx: Db,
  secrets: Secrets,
  endpointId: string,
  signedIn: SignedIn | null,
): Promise<void> {
  const fresh = { ...columnsFor(secrets, endpointId, signedIn), leaseUntil: 0 };
  await tx
    .insertInto("oauthTokens")
    .values({ ...fresh, endpointId, generation: 0 })
    .onConflict((conflict) =>
      conflict
        .column("endpointId")
        .doUpdateSet((row) => ({ ...fresh, generation: row("oauthTokens.generation", "+", 1) })),
    )
    .execute();
}

/**
 * Reads and decrypts a login's tokens. Returns undefined if the endpoint's login has changed, because the new login's
 * tokens must not be sent to the address that the caller read earlier.
 */
export async function readTokens(db: Db, secrets: Secrets, { id, version }: Login) {
  const row = await db
    .selectFrom("oauthTokens")
    .innerJoin("endpoints", "endpoints.id", "endpointId")
    .select(["sealed", "generation", "leaseUntil"])
    .where("endpointId", "=", id)
    .where("loginVersion", "=", version)
    .executeTakeFirst();
  if (!row) return undefined;
  const stored = row.sealed === null ? null : secrets.open<StoredSignIn>(row.sealed, id);
  const signedIn = stored && "accessToken" in stored ? stored : null;
  return { generation: row.generation, isLeased: row.leaseUntil > Date.now(), client: stored?.client, signedIn };
}

/** Returns the details of each of an organization's sign-ins that has any. */
export const listSignInDetails = (db: Db, orgId: string) =>
  db
    .selectFrom("oauthTokens")
    .innerJoin("endpoints", "endpoints.id", "endpointId")
    .innerJoin("connections", "connections.id", "endpoints.connectionId")
    .select(["endpointId", "endpoints.connectionId", "details"])
    .where("connections.orgId", "=", orgId)
    .where("details", "is not", null)
    .execute();

const updateAtGeneration = (db: Db, endpointId: string, generation: number) =>
  db.updateTable("oauthTokens").where("endpointId", "=", endpointId).where("generation", "=", generation);

/**
 * Takes the lease for refreshing the tokens. Only one caller on any node gets it, and only if `generation` is still
 * current.
 */
export async function takeLease(db: Db, endpointId: string, generation: number, leaseUntil: number): Promise<boolean> {
  const { numUpdatedRows } = await updateAtGeneration(db, endpointId, generation)
    .where("leaseUntil", "<=", Date.now())
    .set({ leaseUntil })
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/**
 * Releases the lease, if any, and stores `next`. The tokens stay unchanged if `next` is omitted or `generation` is out
 * of date.
 */
export async function endLease(
  tx: Db,
  secrets: Secrets,
  endpointId: string,
  generation: number,
  next?: StoredSignIn,
): Promise<void> {
  const replaced = next !== undefined && {
    ...columnsFor(secrets, endpointId, next),
    generation: generation + 1,
  };
  await updateAtGeneration(tx, endpointId, generation)
    .set({ leaseUntil: 0, ...replaced })
    .execute();
}

/**
 * Whether this is the login's access token, and no refresh is replacing it. If so, no refresh can begin before `tx`
 * ends, because a lease that has already run out is taken.
 */
export async function holdAccessToken(tx: Db, secrets: Secrets, login: Login, accessToken: string): Promise<boolean> {
  const stored = await readTokens(tx, secrets, login);
  return stored?.signedIn?.accessToken === accessToken && takeLease(tx, login.id, stored.generation, 0);
}
