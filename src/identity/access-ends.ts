// Access that has ended stays ended. When a person is removed from an organization, the time is recorded. No session or
// token from before that time reaches the organization again, even if the person is added back. A single token's access
// to one organization can be ended in the same way.
import type { ExpressionBuilder } from "kysely";
import type { Db, Tables } from "../platform/store/store.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    /** `holderId` is a user's id, or a token's. */
    accessEnds: { orgId: string; holderId: string; endedAt: number };
  }
}

/** The session or member token that a request came with. */
export interface Issuance {
  userId?: string | undefined;
  tokenId?: string | undefined;
  issuedAt?: number | undefined;
}

/** When access to one organization ended, by the id of a user or of a token. */
export type AccessEnds = ReadonlyMap<string, number>;

/** Ends the access of a user or a token to an organization, as of now. */
export async function recordAccessEnd(tx: Db, orgId: string, holderId: string): Promise<void> {
  const endedAt = Date.now();
  await tx
    .insertInto("accessEnds")
    .values({ orgId, holderId, endedAt })
    .onConflict((conflict) => conflict.columns(["orgId", "holderId"]).doUpdateSet({ endedAt }))
    .execute();
}

export async function readAccessEnds(db: Db, orgId: string): Promise<AccessEnds> {
  const rows = await db.selectFrom("accessEnds").selectAll().where("orgId", "=", orgId).execute();
  return new Map(rows.map(({ holderId, endedAt }) => [holderId, endedAt]));
}

/** Whether this token's access was ended, or its user was removed after the session or token was issued. */
export const hasAccessEnded = (ends: AccessEnds, { userId = "", tokenId = "", issuedAt = 0 }: Issuance): boolean =>
  ends.has(tokenId) || (ends.get(userId) ?? 0) > issuedAt;

/**
 * The rule of `hasAccessEnded` as a subquery: the ids of the organizations that a session or token no longer reaches.
 */
export const orgIdsClosedTo = (
  from: ExpressionBuilder<Tables, never>,
  { userId = "", tokenId = "", issuedAt = 0 }: Issuance,
) =>
  from
    .selectFrom("accessEnds")
    .select("accessEnds.orgId")
    .where((row) => row("holderId", "=", tokenId).or(row("holderId", "=", userId).and("endedAt", ">", issuedAt)));

const closedTo = (db: Db, issued: Issuance) =>
  db
    .selectFrom("organizations")
    .select(["id", "name"])
    .where("id", "in", (from) => orgIdsClosedTo(from, issued));

/** The organizations that the person belongs to, but that this session or token of theirs no longer reaches. */
export const membershipsClosedTo = (db: Db, issued: Issuance) =>
  closedTo(db, issued)
    .innerJoin("members", "members.orgId", "organizations.id")
    .where("userId", "=", issued.userId ?? "")
    .orderBy("name")
    .execute();

/**
 * Copies a session's ended accesses to a token that it creates, so that the token reaches no more organizations than
 * the session.
 */
export async function inheritAccessEnds(tx: Db, session: Issuance, tokenId: string): Promise<void> {
  for (const { id } of await closedTo(tx, session).execute()) await recordAccessEnd(tx, id, tokenId);
}
