// The routes for two-factor codes. With codes on, a correct password starts no session. It starts a challenge, which a
// correct code turns into a session.

import { Hono } from "hono";
import { z } from "zod";
import type { Services } from "../actions/services.ts";
import { actorOf, type Person } from "../identity/principal.ts";
import type { Sessions } from "../identity/sessions.ts";
import { spendCode } from "../identity/throttle.ts";
import { findChallengeEmail } from "../identity/two-factor.ts";
import { getSignInMethods } from "../identity/users.ts";
import { enqueue } from "../notifications/outbox.ts";
import { logAccountChange } from "../people/end-access.ts";
import { CountersignError } from "../platform/errors.ts";
import { asObject } from "../platform/json.ts";
import { type AuthLibrary, typedPassword, wrongPassword } from "./auth-library.ts";
import type { Env, HttpContext } from "./request.ts";

const passwordBody = z.strictObject({ password: typedPassword });
// Apps show a code as two groups of digits.
const codeBody = z.strictObject({
  code: z
    .string()
    .max(100)
    .overwrite((code) => code.replace(/\s/g, "")),
});

const WRONG_CODE = "The code is wrong. Check that your phone's clock is right, and type the one that it shows now.";
const expiredSignInError = () =>
  new CountersignError("invalid_state", "This sign-in took too long, or had too many wrong codes. Start again.");

export function twoFactorRoutes(services: Services, sessions: Sessions, library: AuthLibrary): Hono<Env> {
  const { store } = services;
  const { fields, forward, tryThrottled } = library;

  /** Returns the signed-in person, if they have a password and their two-factor codes are in the expected state. */
  async function requirePerson(http: HttpContext, codes: "on" | "off"): Promise<Person> {
    const person = await library.person(http);
    const { password, twoFactor } = await getSignInMethods(store.db, person.userId);
    if (!password)
      throw new CountersignError("invalid_state", "You sign in by single sign-on. Set up codes at its provider.");
    if (twoFactor === (codes === "on")) return person;
    throw new CountersignError("invalid_state", `Two-factor codes are ${twoFactor ? "on" : "off"}. Reload the page.`);
  }

  async function sendPassword(http: HttpContext, { email }: Person, route: string): Promise<Response> {
    const body = await fields(http, passwordBody);
    return tryThrottled(http, email, wrongPassword(), () => forward(http, `two-factor/${route}`, body));
  }

  async function sendAppCode(http: HttpContext, email: string, code: string, cookie?: string): Promise<Response> {
    await spendCode(store.db, email, code);
    return forward(http, "two-factor/verify-totp", { code }, cookie);
  }

  const log = (person: Person, state: string) =>
    store.transaction((tx) => logAccountChange(tx, actorOf(person), person.userId, "member.two_factor", { state }));

  return new Hono<Env>()
    .post("/enable", async (http) => sendPassword(http, await requirePerson(http, "off"), "enable"))
    .post("/confirm", async (http) => {
      const person = await requirePerson(http, "off");
      const { code } = await fields(http, codeBody);
      const wrong = new CountersignError("invalid_input", WRONG_CODE);
      const response = await tryThrottled(http, person.email, wrong, () => sendAppCode(http, person.email, code));
      await log(person, "on");
      // Until the email address is verified, a password reset would turn the codes off, so send a verification link.
      if (services.sendMail && !(await getSignInMethods(store.db, person.userId)).addressProved)
        await enqueue(services, store.db, { kind: "address_link", email: person.email });
      return response;
    })
    .post("/backup-codes", async (http) => sendPassword(http, await requirePerson(http, "on"), "generate-backup-codes"))
    .post("/disable", async (http) => {
      const person = await requirePerson(http, "on");
      const response = await sendPassword(http, person, "disable");
      await log(person, "off");
      return response;
    })
    .post("/verify", async (http) => {
      const { code } = await fields(http, codeBody);
      // Forward only the challenge's cookie. Given a session too, the library would check the code but start no new
      // session.
      const challenge = sessions.findChallenge(http.req.raw.headers);
      const email = challenge && (await findChallengeEmail(store.db, challenge.id));
      if (!email) throw expiredSignInError();
      const fromApp = /^\d{6}$/.test(code);
      const wrong = fromApp ? WRONG_CODE : "This backup code is wrong, or has been used. Capitals count.";
      return tryThrottled(http, email, new CountersignError("unauthenticated", wrong), async () => {
        const response = await (fromApp
          ? sendAppCode(http, email, code, challenge.cookie)
          : forward(http, "two-factor/verify-backup-code", { code }, challenge.cookie));
        if (response.ok || /^INVALID_(BACKUP_)?CODE$/.test(String(asObject(await response.json()).code)))
          return response;
        throw expiredSignInError();
      });
    });
}
