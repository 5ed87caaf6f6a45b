// A token's secret is shown once and stored only as a hash. The token is checked on every request, so a revocation
// takes effect at once.
import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newId, newSecret } from "../platform/ids.ts";
import { cacheUntilChanged, compileRowQuery } from "../platform/store/compiled.ts";
import type { Db } from "../platform/store/store.ts";
import { type Issuance, inheritAccessEnds } from "./access-ends.ts";
import type { AgentToken, MemberToken, Person } from "./principal.ts";
import { lastReclaimTime } from "./users.ts";

export type TokenScope = (AgentToken | MemberToken)["scope"];

export interface Token {
  id: string;
  hash: string;
  scope: TokenScope;
  name: string;
  /** The last characters of the secret, by which its owner can recognize the token. */
  hint: string;
  orgId: string | null;
  userId: string | null;
  agent: string | null;
  /** For an agent's token, the id of the Admin who made it. */
  issuedBy: string | null;
  createdAt: number;
  expiresAt: number | null;
  revokedAt: number | null;
  lastUsedAt: number | null;
  /** For a token that an MCP client got by signing in, the only path at which the token is accepted. */
  resource: string | null;
  /**
   * For a token that an MCP client got by signing in, when its current secret expires. The client then refreshes it.
   */
  secretExpiresAt: number | null;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    tokens: Token;
  }
}

export type TokenOwner = { userId: string } | { orgId: string; agent: string };

const LAST_USED_PRECISION_MS = 60_000;

export function stateOfToken({ revokedAt, expiresAt }: Pick<Token, "revokedAt" | "expiresAt">) {
  if (revokedAt !== null) return "revoked";
  return expiresAt !== null && expiresAt <= Date.now() ? "expired" : "active";
}

const hashAndHint = (secret: string) => ({ hash: hashSecret(secret), hint: secret.slice(-4) });

/** Creates a token, and returns it with its secret, which cannot be read again. */
export async function issueToken(
  tx: Db,
  fields: Pick<Token, "scope" | "name" | "expiresAt" | "orgId" | "userId" | "agent" | "issuedBy">,
  resource: string | null = null,
) {
  const secret = newSecret(`cs_${fields.scope}`);
  const token: Token = {
    ...fields,
    id: newId("tok"),
    ...hashAndHint(secret),
    resource,
    secretExpiresAt: null,
    createdAt: Date.now(),
    revokedAt: null,
    lastUsedAt: null,
  };
  await tx.insertInto("tokens").values(token).execute();
  return { token, secret };
}

/** Creates a person's token. It has no access to any organization that the person's session has lost access to. */
export async function issueMemberToken(
  tx: Db,
  person: Person,
  fields: Pick<Token, "scope" | "name" | "expiresAt" | "orgId">,
  resource: string | null = null,
) {
  const { userId, issuedAt = 0 } = person;
  // The session was checked when the request arrived. A password reset since then would have missed this token when it
  // revoked the others.
  if ((await lastReclaimTime(tx, userId)) > issuedAt)
    throw new CountersignError("unauthenticated", "Your session has ended. Sign in again.");
  const issued = await issueToken(tx, { ...fields, userId, agent: null, issuedBy: null }, resource);
  await inheritAccessEnds(tx, person, issued.token.id);
  return issued;
}

export const tokenIssuance = ({ id, userId, createdAt }: Token): Issuance => ({
  userId: userId ?? undefined,
  tokenId: id,
  issuedAt: createdAt,
});

/** Gives a token a new secret and new expiry times. Its id stays the same. */
export async function renewToken(
  tx: Db,
  id: string,
  secret: string,
  expiry: Pick<Token, "expiresAt" | "secretExpiresAt">,
) {
  await tx
    .updateTable("tokens")
    .set({ ...hashAndHint(secret), ...expiry })
    .where("id", "=", id)
    .execute();
}

export const getToken = (db: Db, id: string): Promise<Token> =>
  db.selectFrom("tokens").selectAll().where("id", "=", id).executeTakeFirstOrThrow();

export const listTokens = (db: Db, owner: TokenOwner): Promise<Token[]> =>
  db
    .selectFrom("tokens")
    .selectAll()
    .where((row) => row.and(owner))
    .execute();

/**
 * Lists a person's tokens that are valid for this organization or for all of theirs, and the tokens that the person
 * made for its agents.
 */
export const listTokensReaching = (db: Db, orgId: string, userId: string): Promise<Token[]> =>
  db
    .selectFrom("tokens")
    .selectAll()
    .where((row) => row("userId", "=", userId).or("issuedBy", "=", userId))
    .where((row) => row("orgId", "=", orgId).or("orgId", "is", null))
    .execute();

/**
 * Revokes all of a person's member tokens or, with `orgId`, those limited to that organization. With `issuedBy`, it
 * revokes the agent tokens that the person made there. Returns the revoked tokens.
 */
export const revokeTokens = (
  tx: Db,
  match: { userId: string; orgId?: string } | { issuedBy: string; orgId: string },
): Promise<Token[]> =>
  tx
    .updateTable("tokens")
    .set({ revokedAt: Date.now() })
    .where((row) => row.and(match))
    .where("revokedAt", "is", null)
    .returningAll()
    .execute();

export const noSuchToken = () =>
  new CountersignError("not_found", "There is no such token. Reload the list of tokens.");

export async function revokeToken(tx: Db, owner: TokenOwner, id: string): Promise<Token> {
  const token = await tx
    .updateTable("tokens")
    .set((row) => ({ revokedAt: row.fn.coalesce("revokedAt", row.val(Date.now())) }))
    .where((row) => row.and({ ...owner, id }))
    .returningAll()
    .executeTakeFirst();
  if (!token) throw noSuchToken();
  return token;
}

const statusById = compileRowQuery(
  (db, { id, orgId }: { orgId: string; id: string }) =>
    db
      .selectFrom("tokens")
      .select(["revokedAt", "expiresAt"])
      .select((row) =>
        row.selectFrom("organizations").select("revision").where("organizations.id", "=", orgId).as("revision"),
      )
      .where("tokens.id", "=", id),
  ({ orgId, id }) => [orgId, id],
);

const cachedStatus = cacheUntilChanged(statusById, ({ id, orgId }) => `${id} ${orgId}`);

/**
 * Returns whether a token is active, together with an organization's revision. Reading both saves each call of a run a
 * second query.
 */
export async function readTokenStatus(db: Db, id: string, orgId = "") {
  const token = await cachedStatus(db, { id, orgId });
  return { isActive: token !== undefined && stateOfToken(token) === "active", revision: token?.revision ?? undefined };
}

export const isTokenActive = async (db: Db, id: string): Promise<boolean> => (await readTokenStatus(db, id)).isActive;

const tokenByHash = compileRowQuery((db, hash: string) =>
  db
    .selectFrom("tokens")
    .leftJoin("users", "users.id", "tokens.userId")
    .leftJoin("organizations", "organizations.id", "tokens.orgId")
    .select([
      "tokens.id",
      "tokens.createdAt as issuedAt",
      "scope",
      "orgId",
      "userId",
      "agent",
      "revokedAt",
      "expiresAt",
      "lastUsedAt",
      "resource",
      "secretExpiresAt",
      "users.name",
      "email",
      "revision",
    ])
    .where("hash", "=", hash),
);

const cachedToken = cacheUntilChanged(tokenByHash, (hash) => hash);

/**
 * Returns the principal for a bearer secret, or undefined if the secret is not valid here. `mcpPath` is the MCP
 * endpoint that was called, if any.
 */
export async function authenticateToken(
  db: Db,
  secret: string,
  mcpPath?: string,
): Promise<AgentToken | MemberToken | undefined> {
  const token = await cachedToken(db, hashSecret(secret));
  if (!token || stateOfToken(token) !== "active") return undefined;
  if (token.resource !== null && (token.resource !== mcpPath || (token.secretExpiresAt ?? 0) <= Date.now()))
    return undefined;

  const { id: tokenId, scope, orgId, userId, agent, name, email, revision, issuedAt } = token;
  if (Date.now() - (token.lastUsedAt ?? 0) > LAST_USED_PRECISION_MS) {
    await db.updateTable("tokens").set({ lastUsedAt: Date.now() }).where("id", "=", tokenId).execute();
  }
  if (scope === "agent") {
    return orgId && agent && revision !== null
      ? { kind: "agent", scope, tokenId, orgId, revision, name: agent }
      : undefined;
  }
  return userId && name && email
    ? { kind: "member_token", scope, tokenId, orgId, userId, name, email, issuedAt }
    : undefined;
}
