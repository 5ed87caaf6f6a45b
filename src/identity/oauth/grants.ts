// A client's sign-in is one member token for its whole life. A refresh gives that token a new secret and keeps its id,
// so its waiting writes stay. Codes and refresh tokens are stored as hashes, and work once: one that comes a second
// time has been copied, and ends the token.
import { createHmac, hash } from "node:crypto";
import { hashSecret, newSecret } from "../../platform/ids.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import type { Db } from "../../platform/store/store.ts";
import type { Person } from "../principal.ts";
import { getToken, issueMemberToken, renewToken, stateOfToken, type Token } from "../tokens.ts";
import { keepClient } from "./clients.ts";
import { oauthRefusal } from "./refusal.ts";
import type { SignInRequest } from "./request.ts";
import { type Resource, SCOPE_BY_RESOURCE } from "./resources.ts";

interface Grant {
  tokenId: string;
  clientId: string;
  redirectUri: string;
  challenge: string;
  codeHash: string;
  /** Of the part that all its refresh tokens share, by which an old one is recognized. Null until the code is used. */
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

export interface Presented {
  secret: string;
  clientId: string;
  resource: Resource | undefined;
}

/** Without `secrets`, what was presented had been used before, and the token must be revoked. */
export interface Redeemed {
  token: Token;
  secrets?: { access: string; refresh: string };
}

/** Until the code is used, the token has a secret that nobody knows, and it expires with the code. */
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
  await keepClient(tx, client.id);
  return { token, code };
}

const familyOf = (refreshToken: string) => refreshToken.split(".", 1).join();

/** Made from the last refresh token and a salt, so that a repeated request can get the same answer with neither stored. */
function secretsAfter(previous: string, salt: string, { scope }: Token) {
  const derive = (purpose: string) => createHmac("sha256", previous).update(`${purpose} ${salt}`).digest("base64url");
  return { access: `cs_${scope}_${derive("access")}`, refresh: `${familyOf(previous)}.${derive("refresh")}` };
}

async function rotate(tx: Db, limits: Limits, token: Token, previous: string): Promise<Redeemed> {
  const salt = newSecret("salt");
  const secrets = secretsAfter(previous, salt, token);
  await tx
    .updateTable("oauthGrants")
    .set({
      familyHash: hashSecret(familyOf(previous)),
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

/** The update holds the row, so that two nodes answer one client in turn. */
async function lockGrant(tx: Db, by: "codeHash" | "familyHash", { secret, clientId, resource }: Presented) {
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

export async function redeemCode(
  tx: Db,
  limits: Limits,
  presented: Presented,
  { verifier, redirectUri }: { verifier: string; redirectUri: string | undefined },
): Promise<Redeemed> {
  const { grant, token } = await lockGrant(tx, "codeHash", presented);
  if (hash("sha256", verifier, "base64url") !== grant.challenge)
    throw oauthRefusal("invalid_grant", "The code_verifier does not match the code_challenge.");
  if (redirectUri !== undefined && redirectUri !== grant.redirectUri)
    throw oauthRefusal("invalid_grant", "The redirect_uri is not the one that the code was sent to.");
  return grant.familyHash ? { token } : rotate(tx, limits, token, `${newSecret("cs_refresh")}.${newSecret("first")}`);
}

export async function redeemRefreshToken(tx: Db, limits: Limits, presented: Presented): Promise<Redeemed> {
  const { secret } = presented;
  const { grant, token } = await lockGrant(tx, "familyHash", { ...presented, secret: familyOf(secret) });
  if (hashSecret(secret) === grant.refreshHash) return rotate(tx, limits, token, secret);
  // A client refreshes twice when two of its calls meet the expiry together, or when an answer was lost.
  const justNow = grant.rotatedAt > secondsFromNow(-limits.oauthRepeatSeconds);
  if (justNow && hashSecret(secret) === grant.previousHash)
    return { token, secrets: secretsAfter(secret, grant.salt, token) };
  return { token };
}

/** The token that a client's access or refresh token belongs to. */
export const findGranted = (db: Db, secret: string, clientId: string): Promise<Token | undefined> => {
  const family = db
    .selectFrom("oauthGrants")
    .select("tokenId")
    .where("familyHash", "=", hashSecret(familyOf(secret)));
  return db
    .selectFrom("tokens")
    .innerJoin("oauthGrants", "oauthGrants.tokenId", "tokens.id")
    .selectAll("tokens")
    .where("clientId", "=", clientId)
    .where((row) => row.or([row("hash", "=", hashSecret(secret)), row("tokens.id", "=", family)]))
    .executeTakeFirst();
};
