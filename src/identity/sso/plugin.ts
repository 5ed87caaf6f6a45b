// Single sign-on as a provider of the sign-in library, which keeps the state, links accounts and starts the session.
// It gives nobody a role, and makes an account only for the address that an open invitation names.
import type { BetterAuthPlugin } from "better-auth";
import { APIError, getOAuthState } from "better-auth/api";
import { createAuthorizationURL, type OAuthProvider } from "better-auth/oauth2";
import { messageOf } from "../../platform/errors.ts";
import { logger } from "../../platform/logger.ts";
import type { Store } from "../../platform/store/store.ts";
import { getInvitation } from "../invitations.ts";
import { findPerson, insertSsoPerson, SSO_PROVIDER } from "../users.ts";
import type { Issuer } from "./issuer.ts";
import { CLOCK_SKEW_SECONDS, type Profile, profileOf } from "./profile.ts";

/** The console has a sentence for each of these words. */
const refusal = (returnUrl: string, word: string) =>
  new APIError("FOUND", undefined, { location: `${returnUrl}?error=${word}` });

function logFailure(error: unknown): null {
  logger.error(`Single sign-on failed: ${messageOf(error)}`);
  return null;
}

export function ssoPlugin(store: Store, issuer: Issuer): BetterAuthPlugin {
  const signedInAt = new WeakMap<object, Date>();

  /** Holding the link is the proof, as it is for someone who chooses a password. */
  async function admitInvited(secret: string, { email, name, subject }: Profile): Promise<string | undefined> {
    const invitation = await getInvitation(store.db, secret).catch(() => undefined);
    if (!invitation) return "invitation_gone";
    if (invitation.email !== email) return "other_email";
    if (await findPerson(store.db, email)) return undefined;
    return store
      .transaction((tx) => insertSsoPerson(tx, name ?? email, email, subject))
      .then((made) => (made ? undefined : "other_email"));
  }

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
    // Under `raw` the library does not store the provider's tokens, which nothing here needs again.
    validateAuthorizationCode: ({ code, redirectURI, codeVerifier = "" }) =>
      issuer
        .redeem({ code, redirect_uri: redirectURI, code_verifier: codeVerifier })
        .then((raw) => ({ raw }), logFailure),
    async getUserInfo({ raw = {}, expectedIdTokenNonce }) {
      const flow = await getOAuthState();
      const profile = await profileOf(issuer, raw, expectedIdTokenNonce).catch(logFailure);
      if (!flow || !profile) return null;

      const { againSince, invitation, callbackURL } = flow;
      const again = typeof againSince === "number";
      // A session is as old as the person's last proof. Without that, a silent trip to the provider would count as fresh.
      const provedAt = Math.min(profile.provedAt ?? (again ? Date.now() : 0), Date.now());
      if (again && provedAt < againSince - CLOCK_SKEW_SECONDS * 1000) throw refusal(callbackURL, "not_fresh");
      signedInAt.set(flow, new Date(provedAt));

      const refused = typeof invitation === "string" && (await admitInvited(invitation, profile));
      if (refused) throw refusal(callbackURL, refused);
      const { email, emailVerified, name } = profile;
      return { user: { email, emailVerified, name }, data: profile };
    },
  };

  async function dateSession() {
    const flow = await getOAuthState();
    const createdAt = flow && signedInAt.get(flow);
    return createdAt ? { data: { createdAt } } : undefined;
  }

  return {
    id: "single-sign-on",
    init: () => ({
      context: { socialProviders: [provider] },
      options: { databaseHooks: { session: { create: { before: dateSession } } } },
    }),
  };
}
