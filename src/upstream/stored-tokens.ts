// An endpoint's OAuth tokens. They are outside the snapshot, so a refresh changes no configuration and cancels nothing.

import type { Login } from "../catalog/logins.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import type { OAuthClient, Tokens } from "./oauth/client.ts";

export type SignedIn = Tokens & { client: OAuthClient };

/** A client outlasts its tokens, so that the next sign-in need not register another. */
export type StoredSignIn = SignedIn | { client: OAuthClient } | null;

declare module "../platform/store/store.ts" {
  interface Tables {
    oauthTokens: { endpointId: string; sealed: string | null; generation: number; leaseUntil: number };
  }
}

/** A row starts empty, and goes with the credential that it belongs to. `generation` rises with every change of it. */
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

/** Gives nothing once the endpoint has another login, whose tokens must not go to the address that was read before. */
export async function readTokens(db: Db, secrets: Secrets, { id, version }: Login) {
  const row = await db
    .selectFrom("oauthTokens")
    .innerJoin("endpoints", "endpoints.id", "endpointId")
    .select(["sealed", "generation"])
    .where("endpointId", "=", id)
    .where("loginVersion", "=", version)
    .executeTakeFirst();
  if (!row) return undefined;
  const kept = row.sealed === null ? null : secrets.open<StoredSignIn>(row.sealed, id);
  return { generation: row.generation, client: kept?.client, signedIn: kept && "accessToken" in kept ? kept : null };
}

const at = (db: Db, endpointId: string, generation: number) =>
  db.updateTable("oauthTokens").where("endpointId", "=", endpointId).where("generation", "=", generation);

/** Only one caller on any node gets it, and only if the tokens are still those that it read. */
export async function takeLease(db: Db, endpointId: string, generation: number, leaseUntil: number): Promise<boolean> {
  const { numUpdatedRows } = await at(db, endpointId, generation)
    .where("leaseUntil", "<=", Date.now())
    .set({ leaseUntil })
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Ends a lease, if there is one. Without `next`, or if the row has changed since it was read, the tokens stay as they are. */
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
  await at(tx, endpointId, generation)
    .set({ leaseUntil: 0, ...replaced })
    .execute();
}
