// Plugs single sign-on into the sign-in library as a provider. The library keeps the flow's state and starts the
// session. Signing in gives nobody a role.
import type { BetterAuthPlugin } from "better-auth";
import { APIError, createAuthMiddleware, getOAuthState } from "better-auth/api";
import { createAuthorizationURL, type OAuthProvider } from "better-auth/oauth2";
import { messageOf } from "../../platform/errors.ts";
import { logger } from "../../platform/logger.ts";
import type { Store } from "../../platform/store/store.ts";
import { SSO_PROVIDER } from "../users.ts";
import { admit, type OnFirstLink } from "./admit.ts";
import type { Issuer } from "./issuer.ts";
import { CLOCK_SKEW_SECONDS, type Profile, verifyProfile } from "./profile.ts";

/** Redirects the browser back to the console with an error code. The console has a message for each code. */
const refusal = (returnUrl: string, code: string) =>
  new APIError("FOUND", undefined, { location: `${returnUrl}?error=${code}` });

function logFailure(error: unknown): null {
  logger.error(`Single sign-on failed: ${messageOf(error)}`);
  return null;
}

export function ssoPlugin(store: Store, issuer: Issuer, onFirstLink: OnFirstLink): BetterAuthPlugin {
  const signedInAt = new WeakMap<object, Date>();

  const provider: OAuthProvider<Profile> = {
    id: SSO_PROVIDER,
    name: issuer.name,
    issuer: issuer.issuer,
    requiresIdTokenNonce: true,
    options: { disableSignUp: true },
    accountSubject: ({ profile }) => profile.subject,
    createAuthorizationURL: async ({ idTokenNonce: nonce, ...flow }) =>
      createAuthorizationURL({
        ...flow,
        id: SSO_PROVIDER,
        options: { clientId: issuer.clientId },
        authorizationEndpoint: (await issuer.metadata()).authorization_endpoint,
        scopes: ["openid", "email", "profile"],
        nonce,
      }),
    // The tokens are returned under `raw` so that the library does not store them. They are not needed after the
    // sign-in.
    validateAuthorizationCode: ({ code, redirectURI, codeVerifier = "" }) =>
      issuer
        .redeem({ code, redirect_uri: redirectURI, code_verifier: codeVerifier })
        .then((raw) => ({ raw }), logFailure),
    async getUserInfo({ raw = {}, expectedIdTokenNonce }) {
      const flow = await getOAuthState();
      const profile = await verifyProfile(issuer, raw, expectedIdTokenNonce).catch(logFailure);
      if (!flow || !profile) return null;

      const { againSince, invitation, callbackURL } = flow;
      const { provedAt } = profile;
      const isStale =
        typeof againSince === "number" && (provedAt ?? againSince) < againSince - CLOCK_SKEW_SECONDS * 1000;
      if (isStale) throw refusal(callbackURL, "not_fresh");
      // The session is dated from when the person last authenticated at the provider. If the provider does not say when
      // that was, the session never counts as fresh.
      signedInAt.set(flow, new Date(provedAt ?? 0));

      const refused = await admit(store, onFirstLink, profile, typeof invitation === "string" ? invitation : undefined);
      if (refused) throw refusal(callbackURL, refused);
      const { email, emailVerified, name } = profile;
      return { user: { email, emailVerified, name }, data: profile };
    },
  };

  async function backdateSession() {
    const flow = await getOAuthState();
    const createdAt = flow && signedInAt.get(flow);
    return createdAt ? { data: { createdAt } } : undefined;
  }

  // The library compares the answer's `iss` exactly, and the setting may differ from it by a final slash.
  const adoptOwnSpelling = createAuthMiddleware(async () => {
    provider.issuer = (await issuer.metadata().catch(logFailure))?.issuer ?? provider.issuer;
  });

  return {
    id: "single-sign-on",
    hooks: { before: [{ matcher: ({ path }) => path === "/callback/:id", handler: adoptOwnSpelling }] },
    init: () => ({
      context: { socialProviders: [provider] },
      options: { databaseHooks: { session: { create: { before: backdateSession } } } },
    }),
  };
}
