// The routes under /api/auth. Of the sign-in library's many routes only these are served, and each one that takes a
// password or a code is throttled.

import { Hono } from "hono";
import { z } from "zod";
import type { Services } from "../actions/services.ts";
import { type Person, personRequired } from "../identity/principal.ts";
import { isFresh, type Sessions } from "../identity/sessions.ts";
import { emailSchema, getSignInMethods, passwordSchema } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import type { IdentifyAsker } from "./askers.ts";
import { authLibrary, typedPassword, wrongPassword } from "./auth-library.ts";
import { type Env, type HttpContext, readBearerToken } from "./request.ts";
import { ssoRoutes } from "./sso.ts";
import { twoFactorRoutes } from "./two-factor.ts";

const signInSchema = z.object({ email: emailSchema, password: typedPassword });
const newPasswordSchema = z.object({ currentPassword: typedPassword, newPassword: passwordSchema });

export function authRoutes(services: Services, sessions: Sessions, identifyAsker: IdentifyAsker): Hono<Env> {
  const library = authLibrary(services, sessions, identifyAsker);
  const { fields, forward, tryThrottled } = library;

  async function rememberBrowser(http: HttpContext, person: Person | undefined): Promise<void> {
    if (person) http.header("set-cookie", await sessions.knownBrowserCookie(person), { append: true });
  }

  return new Hono<Env>()
    .use(async (http, next) => {
      if (readBearerToken(http) !== undefined) throw personRequired("Signing in or out");
      await next();
      // If the route has just started a session, mark the browser as known to the throttle.
      const cookie = http.res.headers
        .getSetCookie()
        .map((line) => line.split(";", 1))
        .join("; ");
      await rememberBrowser(http, await sessions.personOf(new Headers({ cookie })));
    })
    .get("/methods", async (http) => {
      const person = await sessions.personOf(http.req.raw.headers);
      const account = person
        ? { ...(await getSignInMethods(services.store.db, person.userId)), fresh: isFresh(person, services.limits) }
        : null;
      return http.json({ sso: sessions.sso?.name ?? null, account });
    })
    .post("/sign-in/email", async (http) => {
      const body = await fields(http, signInSchema);
      const wrong = new CountersignError("unauthenticated", "The email or password is wrong.");
      return tryThrottled(http, body.email, wrong, () => forward(http, "sign-in/email", body));
    })
    .post("/change-password", async (http) => {
      const { email } = await library.person(http);
      const body = { ...(await fields(http, newPasswordSchema)), revokeOtherSessions: true };
      return tryThrottled(http, email, wrongPassword(), () => forward(http, "change-password", body));
    })
    .post("/sign-out", async (http) => {
      const person = await sessions.personOf(http.req.raw.headers);
      const response = await forward(http, "sign-out", {});
      // The library reports success even when it could not delete the session.
      if (await sessions.personOf(http.req.raw.headers))
        throw new CountersignError("unavailable", "The session could not be ended. Try again in a moment.");
      http.res = response;
      await rememberBrowser(http, person);
      return http.res;
    })
    .route("/two-factor", twoFactorRoutes(services, sessions, library))
    .route("/", ssoRoutes(sessions, library));
}
