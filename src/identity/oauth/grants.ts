// An MCP client's sign-in is one member token for as long as it lasts. A refresh gives that token a new secret but
// keeps its id, so its waiting writes stay valid. Codes and refresh tokens are stored as hashes and work once. A second
// use means that one was copied, so the token is revoked.
import { createHmac, hash } from "node:crypto";
import { hashSecret, newSecret } from "../../platform/ids.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import type { Db } from "../../platform/store/store.ts";
import type { Person } from "../principal.ts";
import { getToken, issueMemberToken, renewToken, stateOfToken, type Token } from "../tokens.ts";
import { markClientAllowed } from "./clients.ts";
import { oauthRefusal } from "./refusal.ts";
import type { SignInRequest } from "./request.ts";
import { type Resource, SCOPE_BY_RESOURCE } from "./resources.ts";

interface Grant {
  tokenId: string;
  clientId: string;
  redirectUri: string;
  challenge: string;
  codeHash: string;
  /**
   * The hash of the prefix that all this grant's refresh tokens share, by which an old refresh token is recognized.
   * Null until the code is used.
   */
  familyHash: string | null;
  refreshHash: string | null;
  previousHash: string | null;
  salt: string;
  rotatedAt: number;
}

declare module "../../platform/store/store.ts" {
  interface Tables {
    oauthGrants: Grant;
  }
}

/** The code or refresh token that a client sent to the token endpoint. */
export interface PresentedSecret {
  secret: string;
  clientId: string;
  resource: Resource | undefined;
}

/**
 * The result of redeeming a code or a refresh token. If `secrets` is missing, it had been used before, and the caller
 * must revoke the token.
 */
export interface Redeemed {
  token: Token;
  secrets?: { access: string; refresh: string };
}

/**
 * Creates the token and the authorization code for a request that a person has allowed. Until the code is used, the
 * token has a secret that nobody knows, and it expires with the code.
 */
export async function grantAccess(
  tx: Db,
  limits: Limits,
  { client, redirectUri, challenge, resource }: SignInRequest,
  person: Person,
  orgId: string | null,
): Promise<{ token: Token; code: string }> {
  const expiresAt = secondsFromNow(limits.oauthCodeSeconds);
  const scope = SCOPE_BY_RESOURCE[resource];
  const { token } = await issueMemberToken(tx, person, { orgId, scope, name: client.name, expiresAt }, resource);
  const code = newSecret("cs_code");
  const grant = { tokenId: token.id, clientId: client.id, redirectUri, challenge, codeHash: hashSecret(code) };
  await tx
    .insertInto("oauthGrants")
    .values({ ...grant, salt: "", rotatedAt: 0 })
    .execute();
  await markClientAllowed(tx, client.id);
  return { token, code };
}

const familyPrefix = (refreshToken: string) => refreshToken.split(".", 1).join();

/**
 * Derives the next access and refresh tokens from the previous refresh token and a salt. So a repeated request can get
 * the same answer, although neither token is stored.
 */
function deriveSecrets(previous: string, salt: string, { scope }: Token) {
  const derive = (purpose: string) => createHmac("sha256", previous).update(`${purpose} ${salt}`).digest("base64url");
  return { access: `cs_${scope}_${derive("access")}`, refresh: `${familyPrefix(previous)}.${derive("refresh")}` };
}

async function rotate(tx: Db, limits: Limits, token: Token, previous: string): Promise<Redeemed> {
  const salt = newSecret("salt");
  const secrets = deriveSecrets(previous, salt, token);
  await tx
    .updateTable("oauthGrants")
    .set({
      familyHash: hashSecret(familyPrefix(previous)),
      refreshHash: hashSecret(secrets.refresh),
      previousHash: hashSecret(previous),
      salt,
      rotatedAt: Date.now(),
    })
    .where("tokenId", "=", token.id)
    .execute();
  await renewToken(tx, token.id, secrets.access, {
    secretExpiresAt: secondsFromNow(limits.oauthAccessSeconds),
    expiresAt: secondsFromNow(limits.oauthIdleSeconds),
  });
  return { token, secrets };
}

/**
 * Finds the grant and its active token. The update locks the row, so that two nodes handle one client's requests one
 * after the other.
 */
async function lockGrant(tx: Db, by: "codeHash" | "familyHash", { secret, clientId, resource }: PresentedSecret) {
  const grant = await tx
    .updateTable("oauthGrants")
    .set({ clientId })
    .where((row) => row.and({ [by]: hashSecret(secret), clientId }))
    .returningAll()
    .executeTakeFirst();
  const token = grant && (await getToken(tx, grant.tokenId));
  if (!token || stateOfToken(token) !== "active")
    throw oauthRefusal("invalid_grant", "This sign-in is unknown, revoked or expired. Sign in again.");
  if (resource && resource !== token.resource)
    throw oauthRefusal("invalid_target", `This sign-in is for ${token.resource} only.`);
  return { grant, token };
}

/** Exchanges an authorization code for tokens, after checking the PKCE verifier and the redirect address. */
export async function redeemCode(
  tx: Db,
  limits: Limits,
  presented: PresentedSecret,
  { verifier, redirectUri }: { verifier: string; redirectUri: string | undefined },
): Promise<Redeemed> {
  const { grant, token } = await lockGrant(tx, "codeHash", presented);
  if (hash("sha256", verifier, "base64url") !== grant.challenge)
    throw oauthRefusal("invalid_grant", "The code_verifier does not match the code_challenge.");
  if (redirectUri !== undefined && redirectUri !== grant.redirectUri)
    throw oauthRefusal("invalid_grant", "The redirect_uri is not the one that the code was sent to.");
  return grant.familyHash ? { token } : rotate(tx, limits, token, `${newSecret("cs_refresh")}.${newSecret("first")}`);
}

/** Exchanges a refresh token for new tokens. A repeat of the last refresh, just after it, gets the same answer. */
export async function redeemRefreshToken(tx: Db, limits: Limits, presented: PresentedSecret): Promise<Redeemed> {
  const { secret } = presented;
  const { grant, token } = await lockGrant(tx, "familyHash", { ...presented, secret: familyPrefix(secret) });
  if (hashSecret(secret) === grant.refreshHash) return rotate(tx, limits, token, secret);
  // A client refreshes twice when two of its calls find the token expired at once, or when an answer was lost.
  const justNow = grant.rotatedAt > secondsFromNow(-limits.oauthRepeatSeconds);
  if (justNow && hashSecret(secret) === grant.previousHash)
    return { token, secrets: deriveSecrets(secret, grant.salt, token) };
  return { token };
}

/** Finds the member token that a client's access token or refresh token belongs to. */
export const findClientToken = (db: Db, secret: string, clientId: string): Promise<Token | undefined> => {
  const family = db
    .selectFrom("oauthGrants")
    .select("tokenId")
    .where("familyHash", "=", hashSecret(familyPrefix(secret)));
  return db
    .selectFrom("tokens")
    .innerJoin("oauthGrants", "oauthGrants.tokenId", "tokens.id")
    .selectAll("tokens")
    .where("clientId", "=", clientId)
    .where((row) => row.or([row("hash", "=", hashSecret(secret)), row("tokens.id", "=", family)]))
    .executeTakeFirst();
};
