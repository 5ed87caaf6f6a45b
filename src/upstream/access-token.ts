// A login's OAuth token is refreshed by one caller at a time, across all nodes. A refresh token may work only once, so
// the caller that holds the lease spends it and stores the result, and the others wait for that.

import { setTimeout as sleep } from "node:timers/promises";
import type { Login } from "../catalog/logins.ts";
import type { OAuthCredential } from "../kinds/credential.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { permittedEgress } from "../platform/egress/permitted.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { withPermit } from "../platform/permit.ts";
import { untilStored } from "../platform/store/unavailable.ts";
import { type OAuthClient, requestTokens, signInNeeded } from "./oauth/client.ts";
import { mergeDetails } from "./oauth/details.ts";
import type { UpstreamServices } from "./services.ts";
import { endLease, readTokens, type SignedIn, type StoredSignIn, takeLease } from "./stored-tokens.ts";

interface OAuthLogin {
  login: Login;
  credential: OAuthCredential;
  egress: Egress;
}

export interface TokenNeeds {
  /** An access token that the system has just rejected. */
  rejectedToken?: string | undefined;
  /**
   * Given for a write, which cannot be tried again after a 401. It is asked about a token of unknown lifetime, which is
   * refreshed unless the answer is yes.
   */
  isRecentEnough?: ((refreshedAt: number) => Promise<boolean>) | undefined;
}

const POLL_MS = 50;
const cachedTokens = new WeakMap<Login, SignedIn>();

const noToken = () =>
  new CountersignError("upstream_failed", "The connection's token is still being refreshed. Try again.", {
    cause: "no_token",
  });

async function refresh({ credential, egress }: OAuthLogin, old: SignedIn | null, limits: Limits): Promise<SignedIn> {
  async function request(client: OAuthClient, grant: Record<string, string>) {
    const tokens = await requestTokens(client, grant, egress, limits);
    const details = old?.details ? mergeDetails(old.details, tokens.details ?? []) : tokens.details;
    return { ...tokens, details, client, refreshedAt: Date.now() };
  }
  if (credential.type === "oauth2_client_credentials") {
    const { parameters, scope } = credential;
    return request(credential, { ...parameters, grant_type: "client_credentials", ...(scope && { scope }) });
  }
  if (!old?.refreshToken) throw signInNeeded("This connection's sign-in has ended.");
  return request(old.client, { grant_type: "refresh_token", refresh_token: old.refreshToken });
}

/** Refreshes a token that may still work. A server that gave a refresh token but takes none leaves it in use. */
const refreshAsPrecaution = (oauth: OAuthLogin, old: SignedIn, limits: Limits): Promise<SignedIn> =>
  refresh(oauth, old, limits).catch((error) => {
    if (error instanceof CountersignError && error.data.grantUnsupported) return { ...old, refreshToken: undefined };
    throw error;
  });

/** What to store after a failed refresh. Only a final refusal ends a sign-in: after a 503 the tokens stay as they are. */
function storedAfterFailure(error: unknown, old: SignedIn | null): StoredSignIn | undefined {
  if (!(error instanceof CountersignError) || error.code !== "needs_sign_in") return undefined;
  // The OAuth client is kept for the next sign-in, unless we registered it ourselves and the server has refused it.
  return old && !(error.data.clientRefused && old.client.registration) ? { client: old.client } : null;
}

/** Returns tokens that have not expired and that meet the needs, refreshing them if need be. */
export async function currentTokens(
  { store, secrets, limits }: Pick<UpstreamServices, "store" | "secrets" | "limits">,
  oauth: OAuthLogin,
  { rejectedToken, isRecentEnough }: TokenNeeds,
): Promise<SignedIn> {
  const { login, credential } = oauth;
  const isForWrite = isRecentEnough !== undefined;
  const isUsable = (tokens: SignedIn | null | undefined): tokens is SignedIn =>
    Boolean(tokens && tokens.accessToken !== rejectedToken && (tokens.renewAt === null || tokens.renewAt > Date.now()));
  async function isInDoubt({ renewAt, refreshToken, refreshedAt = 0 }: SignedIn) {
    // A token with neither a lifetime nor a way to renew it, as GitHub and Slack give, lasts until it is revoked.
    const isRenewable = refreshToken !== undefined || credential.type === "oauth2_client_credentials";
    return isForWrite && renewAt === null && isRenewable && !(await isRecentEnough(refreshedAt));
  }
  // Another node may have replaced the cached token, so a write reads the store.
  const cached = cachedTokens.get(login);
  if (!isForWrite) {
    if (isUsable(cached)) return cached;
    cachedTokens.delete(login);
  }

  const leaseSeconds = limits.upstreamSeconds + limits.leaseGraceSeconds;
  for (const giveUpAt = secondsFromNow(limits.upstreamSeconds); Date.now() < giveUpAt; await sleep(POLL_MS)) {
    const stored = await readTokens(store.db, secrets, login);
    if (!stored)
      throw new CountersignError("target_changed", "The connection got a new credential during this call. Call again.");
    const { generation, signedIn, isLeased } = stored;
    // A refresh may end the earlier access token, so a write waits for it.
    if (isForWrite && isLeased) continue;
    const usable = isUsable(signedIn) ? signedIn : undefined;
    if (usable && !(await isInDoubt(usable))) {
      cachedTokens.set(login, usable);
      return usable;
    }
    if (!signedIn && credential.type !== "oauth2_client_credentials")
      throw signInNeeded("This connection is not signed in.");
    const leaseUntil = secondsFromNow(leaseSeconds);
    if (!(await takeLease(store.db, login.id, generation, leaseUntil))) continue;

    // A lease that has run out may be another caller's by now. New tokens are stored all the same.
    async function release(next?: StoredSignIn) {
      if (next !== undefined || Date.now() < leaseUntil)
        await store.transaction((tx) => endLease(tx, secrets, login.id, generation, next));
    }
    // Asked again under the lease, because another write may have begun to use the token meanwhile.
    if (usable && !(await isInDoubt(usable))) {
      await release();
      continue;
    }
    // After a pause another node may have taken the lease and spent the refresh token. A server that sees it again
    // ends the whole sign-in.
    const refreshing = withPermit(
      async () =>
        Date.now() < leaseUntil && (await readTokens(store.db, secrets, login))?.generation === generation
          ? undefined
          : noToken(),
      (permit) => {
        const leased = { ...oauth, egress: permittedEgress(oauth.egress, permit) };
        return usable ? refreshAsPrecaution(leased, usable, limits) : refresh(leased, signedIn, limits);
      },
    );
    const refreshed = await refreshing.catch(async (error) => {
      await release(storedAfterFailure(error, signedIn));
      throw error;
    });
    await untilStored(() => release(refreshed));
    cachedTokens.set(login, refreshed);
    return refreshed;
  }
  throw noToken();
}
