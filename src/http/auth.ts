// The sign-in library has many routes. Only these are served, and each that takes a password or a code is throttled.
import { Hono } from "hono";
import { z } from "zod";
import type { Gate } from "../gate/gate.ts";
import { personRequired } from "../identity/principal.ts";
import type { Sessions } from "../identity/sessions.ts";
import { emailSchema, passwordSchema, signInMethodsOf } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { authLibrary, typedPassword, wrongPassword } from "./auth-library.ts";
import { bearerOf, type Env } from "./request.ts";
import { ssoRoutes } from "./sso.ts";
import { twoFactorRoutes } from "./two-factor.ts";

const signInSchema = z.object({ email: emailSchema, password: typedPassword });
const newPasswordSchema = z.object({ currentPassword: typedPassword, newPassword: passwordSchema });

export function authRoutes(gate: Gate, sessions: Sessions): Hono<Env> {
  const library = authLibrary(gate, sessions);
  const { fields, forward, guess } = library;
  return new Hono<Env>()
    .use((http, next) => {
      if (bearerOf(http) !== undefined) throw personRequired("Signing in or out");
      return next();
    })
    .get("/methods", async (http) => {
      const person = await sessions.personOf(http.req.raw.headers);
      const account = person ? await signInMethodsOf(gate.store.db, person.userId) : null;
      return http.json({ sso: sessions.sso?.name ?? null, account });
    })
    .post("/sign-in/email", async (http) => {
      const body = await fields(http, signInSchema);
      const wrong = new CountersignError("unauthenticated", "The email or password is wrong.");
      return guess(http, body.email, wrong, () => forward(http, "sign-in/email", body));
    })
    .post("/change-password", async (http) => {
      const { email } = await library.person(http);
      const body = { ...(await fields(http, newPasswordSchema)), revokeOtherSessions: true };
      return guess(http, email, wrongPassword(), () => forward(http, "change-password", body));
    })
    .post("/sign-out", (http) => forward(http, "sign-out", {}))
    .route("/two-factor", twoFactorRoutes(gate, sessions, library))
    .route("/", ssoRoutes(sessions, library));
}
