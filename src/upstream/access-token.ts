// A login's OAuth token is refreshed by one caller at a time, across all nodes. A refresh token may work only once, so
// the caller that holds the lease spends it and stores the result, and the others wait for that.

import { setTimeout as sleep } from "node:timers/promises";
import type { Login } from "../catalog/logins.ts";
import type { OAuthCredential } from "../kinds/credential.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { requestTokens, signInNeeded } from "./oauth/client.ts";
import type { UpstreamServices } from "./services.ts";
import { endLease, readTokens, type SignedIn, type StoredSignIn, takeLease } from "./stored-tokens.ts";

interface OAuthLogin {
  login: Login;
  credential: OAuthCredential;
  egress: Egress;
}

const POLL_MS = 50;
const cachedTokens = new WeakMap<Login, SignedIn>();

async function refresh({ credential, egress }: OAuthLogin, old: SignedIn | null, limits: Limits): Promise<SignedIn> {
  if (credential.type === "oauth2_client_credentials") {
    const grant = {
      ...credential.parameters,
      grant_type: "client_credentials",
      ...(credential.scope && { scope: credential.scope }),
    };
    return { ...(await requestTokens(credential, grant, egress, limits)), client: credential };
  }
  if (!old?.refreshToken) throw signInNeeded("This connection's sign-in has ended.");
  const grant = { grant_type: "refresh_token", refresh_token: old.refreshToken };
  return { ...(await requestTokens(old.client, grant, egress, limits)), client: old.client };
}

/** What to store after a failed refresh. Only a final refusal ends a sign-in: after a 503 the tokens stay as they are. */
function storedAfterFailure(error: unknown, old: SignedIn | null): StoredSignIn | undefined {
  if (!(error instanceof CountersignError) || error.code !== "needs_sign_in") return undefined;
  // The OAuth client is kept for the next sign-in, unless we registered it ourselves and the server has refused it.
  return old && !(error.data.clientRefused && old.client.registration) ? { client: old.client } : null;
}

/** Returns tokens that have not expired and are not `rejectedToken`, refreshing them if need be. */
export async function currentTokens(
  { store, secrets, limits }: Pick<UpstreamServices, "store" | "secrets" | "limits">,
  oauth: OAuthLogin,
  rejectedToken: string | undefined,
): Promise<SignedIn> {
  const { login } = oauth;
  const isUsable = (tokens: SignedIn | null | undefined): tokens is SignedIn =>
    Boolean(tokens && tokens.accessToken !== rejectedToken && (tokens.renewAt === null || tokens.renewAt > Date.now()));
  const cached = cachedTokens.get(login);
  if (isUsable(cached)) return cached;
  cachedTokens.delete(login);

  const leaseSeconds = limits.upstreamSeconds + limits.leaseGraceSeconds;
  for (const giveUpAt = secondsFromNow(limits.upstreamSeconds); Date.now() < giveUpAt; await sleep(POLL_MS)) {
    const stored = await readTokens(store.db, secrets, login);
    if (!stored)
      throw new CountersignError("target_changed", "The connection got a new credential during this call. Call again.");
    const { generation, signedIn } = stored;
    if (isUsable(signedIn)) {
      cachedTokens.set(login, signedIn);
      return signedIn;
    }
    if (!signedIn && oauth.credential.type !== "oauth2_client_credentials")
      throw signInNeeded("This connection is not signed in.");
    if (!(await takeLease(store.db, login.id, generation, secondsFromNow(leaseSeconds)))) continue;

    const release = (next?: StoredSignIn) =>
      store.transaction((tx) => endLease(tx, secrets, login.id, generation, next));
    const refreshed = await refresh(oauth, signedIn, limits).catch(async (error) => {
      await release(storedAfterFailure(error, signedIn));
      throw error;
    });
    await release(refreshed);
    cachedTokens.set(login, refreshed);
    return refreshed;
  }
  const message = "The connection's token is still being refreshed. Try again.";
  throw new CountersignError("upstream_failed", message, { cause: "no_token" });
}
