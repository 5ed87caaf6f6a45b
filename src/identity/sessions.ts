import type { Outbound } from "../platform/egress/egress.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { logger } from "../platform/logger.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { type KnownBrowser, knownBrowsers } from "./known-browsers.ts";
import type { Person } from "./principal.ts";
import type { OnFirstLink } from "./sso/admit.ts";
import { createIssuer, type Issuer, type SsoSettings } from "./sso/issuer.ts";
import { PASSWORD_LENGTH, passwordOf } from "./users.ts";

export interface Sessions {
  personOf(headers: Headers): Promise<Person | undefined>;
  /** Answers one of the sign-in library's own routes. */
  handle(request: Request): Promise<Response>;
  /** The sign-in that this browser began with a password, and that owes a two-factor code. */
  challengeOf(headers: Headers): { id: string; cookie: string } | undefined;
  /** The browser, if it has signed in to the account with this address before. */
  knownBrowserOf(headers: Headers, email: string): Promise<KnownBrowser | undefined>;
  /** The `Set-Cookie` header by which `knownBrowserOf` will know this person's browser. */
  knownBrowserCookie(person: Person): Promise<string>;
  sso: Issuer | undefined;
}

interface Parts {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
  limits: Limits;
  publicUrl: string;
  onFirstLink: OnFirstLink;
}

/** The console's page at which single sign-on ends, well or badly. */
export const SSO_RETURN_PATH = "/sign-in/sso";

const SESSION_SECONDS = 7 * 24 * 3600;

async function loadLibrary(
  { store, secrets, publicUrl, onFirstLink }: Parts,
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
      // sso/admit.ts makes the links, since a first one must end what the account's earlier holder had.
      accountLinking: { disableImplicitLinking: true },
      // Encrypted in the browser, so that starting a sign-in stores nothing here.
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
      // Turning two-factor codes on or off replaces a session with a copy, which is as old as the original.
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
    onAPIError: { errorURL: SSO_RETURN_PATH },
    // Its own limiter trusts a header that the client sets, so throttle.ts counts instead.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message) => logger.error(message) },
    // The library's schema check does not know our column naming.
    advanced: { cookiePrefix, database: { validateSchema: false } },
  });
}

/** The library is loaded on first use: a server that only agents call never pays for it. */
export function createSessions(parts: Parts, ssoSettings: SsoSettings | undefined): Sessions {
  const sso = ssoSettings && createIssuer(parts, ssoSettings);
  // Browsers share a host's cookies among its ports, so two servers on one machine need different names.
  const cookiePrefix = `countersign-${parts.secrets.derive("cookie name").slice(0, 6)}`;
  const challengeCookie = new RegExp(`(?:__Secure-)?${cookiePrefix}\\.two_factor=([\\w-]+)\\.[^;]+`);
  let loaded: ReturnType<typeof loadLibrary> | undefined;
  const library = () => {
    loaded ??= loadLibrary(parts, cookiePrefix, sso);
    return loaded;
  };
  const browsers = knownBrowsers(parts.secrets, cookiePrefix, parts.publicUrl);

  async function personOf(headers: Headers): Promise<Person | undefined> {
    if (!headers.get("cookie")?.includes(`${cookiePrefix}.session_token`)) return undefined;
    const found = await (await library()).api.getSession({ headers });
    if (!found) return undefined;
    const {
      user: { id: userId, name, email },
      session,
    } = found;
    return {
      kind: "person",
      userId,
      name,
      email,
      signedInAt: session.createdAt.getTime(),
      issuedAt: session.startedAt,
    };
  }

  return {
    personOf,
    async knownBrowserOf(headers, email) {
      const known = browsers.find(headers, email);
      if (known) return known;
      const person = await personOf(headers);
      return person?.email === email ? { id: String(person.issuedAt), group: "signed in" } : undefined;
    },
    knownBrowserCookie: async ({ userId, email }) =>
      browsers.cookieFor(email, (await passwordOf(parts.store.db, userId))?.hash),
    handle: async (request) => (await library()).handler(request),
    challengeOf(headers) {
      const [cookie, id] = challengeCookie.exec(headers.get("cookie") ?? "") ?? [];
      return cookie && id ? { id, cookie } : undefined;
    },
    sso,
  };
}

export const isFresh = ({ signedInAt = 0 }: Person, { freshSignInSeconds }: Limits): boolean =>
  signedInAt >= secondsFromNow(-freshSignInSeconds);

export async function forgetOldSessions(db: Db): Promise<void> {
  for (const table of ["sessions", "verifications"] as const)
    await db.deleteFrom(table).where("expiresAt", "<", new Date().toISOString()).execute();
}
