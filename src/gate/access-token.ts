// One refresh at a time, across nodes. A refresh token may work only once, so whoever holds the lease spends it and
// stores what comes back, and everyone else waits for that.
import { setTimeout as sleep } from "node:timers/promises";
import type { Endpoint } from "../catalog/endpoints.ts";
import { endLease, type Kept, readTokens, type SignedIn, takeLease } from "../catalog/oauth-tokens.ts";
import type { OAuthCredential } from "../kinds/credential.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { requestTokens, signInNeeded } from "../upstream/oauth/client.ts";
import type { Gate } from "./gate.ts";

interface Signing {
  endpoint: Endpoint;
  credential: OAuthCredential;
  egress: Egress;
}

const POLL_MS = 50;
const known = new WeakMap<Endpoint, SignedIn>();

async function renew({ limits }: Gate, { credential, egress }: Signing, old: SignedIn | null): Promise<SignedIn> {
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

/** Only the server's final no ends a sign-in. After a 503 the refresh token is as good as before. */
function leftAfter(error: unknown, old: SignedIn | null): Kept | undefined {
  if (!(error instanceof CountersignError) || error.code !== "needs_sign_in") return undefined;
  return old && !(error.data.clientRefused && old.client.registration) ? { client: old.client } : null;
}

export async function accessTokenOf(gate: Gate, signing: Signing, rejected: string | undefined): Promise<SignedIn> {
  const { store, secrets, limits } = gate;
  const { endpoint } = signing;
  const usable = (tokens: SignedIn | null | undefined): tokens is SignedIn =>
    Boolean(tokens && tokens.accessToken !== rejected && (tokens.renewAt === null || tokens.renewAt > Date.now()));
  const cached = known.get(endpoint);
  if (usable(cached)) return cached;
  known.delete(endpoint);

  const leaseSeconds = limits.upstreamSeconds + limits.leaseGraceSeconds;
  for (const giveUpAt = secondsFromNow(limits.upstreamSeconds); Date.now() < giveUpAt; await sleep(POLL_MS)) {
    const stored = await readTokens(store.db, secrets, endpoint);
    if (!stored)
      throw new CountersignError("target_changed", "The connection got a new credential during this call. Call again.");
    const { generation, signedIn } = stored;
    if (usable(signedIn)) {
      known.set(endpoint, signedIn);
      return signedIn;
    }
    if (!signedIn && signing.credential.type !== "oauth2_client_credentials")
      throw signInNeeded("This connection is not signed in.");
    if (!(await takeLease(store.db, endpoint.id, generation, secondsFromNow(leaseSeconds)))) continue;

    const end = (next?: Kept) => store.transaction((tx) => endLease(tx, secrets, endpoint.id, generation, next));
    const renewed = await renew(gate, signing, signedIn).catch(async (error) => {
      await end(leftAfter(error, signedIn));
      throw error;
    });
    await end(renewed);
    known.set(endpoint, renewed);
    return renewed;
  }
  throw new CountersignError("upstream_failed", "The connection's token is still being refreshed. Try again.", {
    cause: "no_token",
  });
}
