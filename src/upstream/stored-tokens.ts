// Stores an endpoint's OAuth tokens. They are not part of the snapshot, so a refresh changes no configuration and
// cancels no write.

import type { Login } from "../catalog/logins.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import type { OAuthClient, Tokens } from "./oauth/client.ts";

export type SignedIn = Tokens & { client: OAuthClient };

/** The OAuth client is kept after its tokens are gone, so that the next sign-in need not register a new client. */
export type StoredSignIn = SignedIn | { client: OAuthClient } | null;

declare module "../platform/store/store.ts" {
  interface Tables {
    oauthTokens: { endpointId: string; sealed: string | null; generation: number; leaseUntil: number };
  }
}

/** Replaces the endpoint's tokens, or empties them when its credential changes. Every change raises `generation`. */
export async function resetTokens(
  tx: Db,
  secrets: Secrets,
  endpointId: string,
  signedIn: SignedIn | null,
): Promise<void> {
  const fresh = { sealed: signedIn && secrets.seal(signedIn, endpointId), leaseUntil: 0 };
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
    .select(["sealed", "generation"])
    .where("endpointId", "=", id)
    .where("loginVersion", "=", version)
    .executeTakeFirst();
  if (!row) return undefined;
  const stored = row.sealed === null ? null : secrets.open<StoredSignIn>(row.sealed, id);
  const signedIn = stored && "accessToken" in stored ? stored : null;
  return { generation: row.generation, client: stored?.client, signedIn };
}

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
    sealed: next && secrets.seal(next, endpointId),
    generation: generation + 1,
  };
  await updateAtGeneration(tx, endpointId, generation)
    .set({ leaseUntil: 0, ...replaced })
    .execute();
}
