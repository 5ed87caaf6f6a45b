import { logger } from "../platform/logger.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import type { Person } from "./principal.ts";
import { PASSWORD_LENGTH } from "./users.ts";

export interface Sessions {
  personOf(headers: Headers): Promise<Person | undefined>;
  /** Answers one of the sign-in library's own routes. */
  handle(request: Request): Promise<Response>;
}

const SESSION_SECONDS = 7 * 24 * 3600;

async function loadLibrary(store: Store, secrets: Secrets, publicUrl: string, cookiePrefix: string) {
  const { betterAuth } = await import("better-auth");
  return betterAuth({
    baseURL: publicUrl,
    secret: secrets.derive("sessions"),
    database: { db: store.db, type: store.engine },
    user: { modelName: "users" },
    account: { modelName: "accounts" },
    verification: { modelName: "verifications" },
    session: { modelName: "sessions", expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    // Its own limiter trusts a header that the client sets, so throttle.ts counts instead.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message) => logger.error(message) },
    // The library's schema check does not know our column naming.
    advanced: { cookiePrefix, database: { validateSchema: false } },
  });
}

/** The library is loaded on first use: a server that only agents call never pays for it. */
export function createSessions(store: Store, secrets: Secrets, publicUrl: string): Sessions {
  // Browsers share a host's cookies among its ports, so two servers on one machine need different names.
  const cookiePrefix = `countersign-${secrets.derive("cookie name").slice(0, 6)}`;
  let loaded: ReturnType<typeof loadLibrary> | undefined;
  const library = () => {
    loaded ??= loadLibrary(store, secrets, publicUrl, cookiePrefix);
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
  };
}

export async function forgetOldSessions(db: Db): Promise<void> {
  await db.deleteFrom("sessions").where("expiresAt", "<", new Date().toISOString()).execute();
}
