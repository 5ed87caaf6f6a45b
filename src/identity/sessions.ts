import type { Outbound } from "../platform/egress/egress.ts";
import type { Limits } from "../platform/limits.ts";
import { logger } from "../platform/logger.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import type { Person } from "./principal.ts";
import { createIssuer, type Issuer, type SsoSettings } from "./sso/issuer.ts";
import { PASSWORD_LENGTH } from "./users.ts";

export interface Sessions {
  personOf(headers: Headers): Promise<Person | undefined>;
  /** Answers one of the sign-in library's own routes. */
  handle(request: Request): Promise<Response>;
  /** The sign-in that this browser began with a password, and that owes a two-factor code. */
  challengeOf(headers: Headers): { id: string; cookie: string } | undefined;
  sso: Issuer | undefined;
}

interface Parts {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
  limits: Limits;
  publicUrl: string;
}

/** The console's page at which single sign-on ends, well or badly. */
export const SSO_RETURN_PATH = "/sign-in/sso";

const SESSION_SECONDS = 7 * 24 * 3600;

async function loadLibrary({ store, secrets, publicUrl }: Parts, cookiePrefix: string, sso: Issuer | undefined) {
  const { betterAuth } = await import("better-auth");
  const { twoFactor } = await import("better-auth/plugins/two-factor");
  const ssoPlugins = sso ? [(await import("./sso/plugin.ts")).ssoPlugin(store, sso)] : [];
  return betterAuth({
    baseURL: publicUrl,
    secret: secrets.derive("sessions"),
    database: { db: store.db, type: store.engine },
    user: { modelName: "users" },
    account: {
      modelName: "accounts",
      // Our addresses are what an Admin typed, and never verified by email. The provider's must be.
      accountLinking: { requireLocalEmailVerified: false },
      // Encrypted in the browser, so that starting a sign-in stores nothing here.
      storeStateStrategy: "cookie",
    },
    verification: { modelName: "verifications" },
    session: { modelName: "sessions", expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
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
  return {
    async personOf(headers) {
      if (!headers.get("cookie")?.includes(cookiePrefix)) return undefined;
      const session = await (await library()).api.getSession({ headers });
      return session
        ? {
            kind: "person",
            userId: session.user.id,
            name: session.user.name,
            email: session.user.email,
            signedInAt: session.session.createdAt.getTime(),
          }
        : undefined;
    },
    handle: async (request) => (await library()).handler(request),
    challengeOf(headers) {
      const [cookie, id] = challengeCookie.exec(headers.get("cookie") ?? "") ?? [];
      return cookie && id ? { id, cookie } : undefined;
    },
    sso,
  };
}

export async function forgetOldSessions(db: Db): Promise<void> {
  for (const table of ["sessions", "verifications"] as const)
    await db.deleteFrom(table).where("expiresAt", "<", new Date().toISOString()).execute();
}
