import type { Outbound } from "../platform/egress/egress.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { logger } from "../platform/logger.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { createKnownBrowsers, type KnownBrowser } from "./known-browsers.ts";
import type { Person } from "./principal.ts";
import type { OnFirstLink } from "./sso/admit.ts";
import { createIssuer, type Issuer, type SsoSettings } from "./sso/issuer.ts";
import { findPassword, PASSWORD_LENGTH } from "./users.ts";

/** People's browser sessions, which the sign-in library (better-auth) keeps. */
export interface Sessions {
  /** Returns the person whose session cookie is in the headers, if the session is valid. */
  personOf(headers: Headers): Promise<Person | undefined>;
  /** Answers one of the sign-in library's own routes. */
  handle(request: Request): Promise<Response>;
  /** Returns this browser's unfinished sign-in, which had the right password and still needs a two-factor code. */
  findChallenge(headers: Headers): { id: string; cookie: string } | undefined;
  /** Identifies the browser, if it has signed in to the account with this email address before. */
  findKnownBrowser(headers: Headers, email: string): Promise<KnownBrowser | undefined>;
  /** Returns the `Set-Cookie` header that lets `findKnownBrowser` recognize this person's browser. */
  knownBrowserCookie(person: Person): Promise<string>;
  sso: Issuer | undefined;
}

interface Dependencies {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
  limits: Limits;
  publicUrl: string;
  onFirstLink: OnFirstLink;
}

/** The console page to which single sign-on returns, after success or failure. */
export const SSO_RETURN_PATH = "/sign-in/sso";

const SESSION_SECONDS = 7 * 24 * 3600;

async function loadLibrary(
  { store, secrets, publicUrl, onFirstLink }: Dependencies,
  cookiePrefix: string,
  sso: Issuer | undefined,
) {
  const { betterAuth } = await import("better-auth");
  const { twoFactor } = await import("better-auth/plugins/two-factor");
  const ssoPlugins = sso ? [(await import("./sso/plugin.ts")).ssoPlugin(store, sso, onFirstLink)] : [];
  return betterAuth({
    baseURL: publicUrl,
    secret: secrets.derive("sessions"),
    database: { db: store.db, type: store.engine },
    user: { modelName: "users" },
    account: {
      modelName: "accounts",
      // sso/admit.ts links accounts instead, because a first link must end the access of whoever held the account
      // before.
      accountLinking: { disableImplicitLinking: true },
      // The state is kept in an encrypted cookie, so that starting a sign-in stores nothing on the server.
      storeStateStrategy: "cookie",
    },
    verification: { modelName: "verifications" },
    session: {
      modelName: "sessions",
      expiresIn: SESSION_SECONDS,
      disableSessionRefresh: true,
      additionalFields: { startedAt: { type: "number", input: false } },
    },
    databaseHooks: {
      // Turning two-factor codes on or off replaces a session with a copy. The copy keeps the original's start time.
      session: { create: { before: async ({ startedAt = Date.now() }) => ({ data: { startedAt } }) } },
    },
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    plugins: [
      twoFactor({ issuer: "Countersign", twoFactorTable: "twoFactors", accountLockout: { enabled: false } }),
      ...ssoPlugins,
    ],
    // An unexpected error is thrown on, so that an outage of the store is answered as one.
    onAPIError: { errorURL: SSO_RETURN_PATH, throw: true },
    // The library's rate limiter trusts a header that the client sets, so throttle.ts counts attempts instead.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message) => logger.error(message) },
    // The library's schema check does not know our column naming.
    advanced: { cookiePrefix, database: { validateSchema: false } },
  });
}

/**
 * Creates the session service. The sign-in library is loaded on first use, so a server that only agents call never
 * loads it.
 */
export function createSessions(deps: Dependencies, ssoSettings: SsoSettings | undefined): Sessions {
  const sso = ssoSettings && createIssuer(deps, ssoSettings);
  // Browsers share a host's cookies among its ports, so two servers on one machine need different names.
  const cookiePrefix = `countersign-${deps.secrets.derive("cookie name").slice(0, 6)}`;
  const challengeCookie = new RegExp(`(?:__Secure-)?${cookiePrefix}\\.two_factor=([\\w-]+)\\.[^;]+`);
  let loaded: ReturnType<typeof loadLibrary> | undefined;
  const library = () => {
    loaded ??= loadLibrary(deps, cookiePrefix, sso);
    return loaded;
  };
  const browsers = createKnownBrowsers(deps.secrets, cookiePrefix, deps.publicUrl);

  async function personOf(headers: Headers): Promise<Person | undefined> {
    if (!headers.get("cookie")?.includes(`${cookiePrefix}.session_token`)) return undefined;
    const found = await (await library()).api.getSession({ headers });
    if (!found) return undefined;
    const { id: userId, name, email } = found.user;
    const { createdAt, startedAt } = found.session;
    return { kind: "person", userId, name, email, signedInAt: createdAt.getTime(), issuedAt: startedAt };
  }

  return {
    personOf,
    async findKnownBrowser(headers, email) {
      const known = browsers.find(headers, email);
      if (known) return known;
      const person = await personOf(headers);
      return person?.email === email ? { id: String(person.issuedAt), group: "signed in" } : undefined;
    },
    knownBrowserCookie: async ({ userId, email }) =>
      browsers.cookieFor(email, (await findPassword(deps.store.db, userId))?.hash),
    handle: async (request) => (await library()).handler(request),
    findChallenge(headers) {
      const [cookie, id] = challengeCookie.exec(headers.get("cookie") ?? "") ?? [];
      return cookie && id ? { id, cookie } : undefined;
    },
    sso,
  };
}

/** Whether the person signed in recently enough for an action that needs a fresh sign-in. */
export const isFresh = ({ signedInAt = 0 }: Person, { freshSignInSeconds }: Limits): boolean =>
  signedInAt >= secondsFromNow(-freshSignInSeconds);

export async function deleteOldSessions(db: Db): Promise<void> {
  for (const table of ["sessions", "verifications"] as const)
    await db.deleteFrom(table).where("expiresAt", "<", new Date().toISOString()).execute();
}
