// The sign-in library has many routes. Only these are served, and each that takes a password is throttled.
import { Hono } from "hono";
import { z } from "zod";
import { unauthenticated } from "../actions/action.ts";
import type { Gate } from "../gate/gate.ts";
import { personRequired } from "../identity/principal.ts";
import type { Sessions } from "../identity/sessions.ts";
import { countAttempt, refundAttempt } from "../identity/throttle.ts";
import { emailSchema, PASSWORD_LENGTH, passwordSchema } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { parseInput } from "../platform/input.ts";
import { bearerOf, bodyOf, type Env, type HttpContext, jsonOf } from "./request.ts";

const typedPassword = z.string().max(PASSWORD_LENGTH.max);
const signInSchema = z.object({ email: emailSchema, password: typedPassword });
const newPasswordSchema = z.object({ currentPassword: typedPassword, newPassword: passwordSchema });

export function authRoutes({ store, limits, publicUrl }: Gate, sessions: Sessions): Hono<Env> {
  const fieldsOf = async (context: HttpContext) => jsonOf(await bodyOf(context, limits.requestMb), limits.jsonDepth);

  function forward(context: HttpContext, body: object): Promise<Response> {
    const { cookie = "", "user-agent": userAgent = "" } = context.env.incoming.headers;
    const headers = { cookie, "user-agent": userAgent, origin: publicUrl, "content-type": "application/json" };
    return sessions.handle(
      new Request(publicUrl + context.req.path, { method: "POST", headers, body: JSON.stringify(body) }),
    );
  }

  async function tryPassword(
    context: HttpContext,
    email: string,
    body: object,
    whenWrong: CountersignError,
  ): Promise<Response> {
    const attempt = { email, address: context.env.incoming.socket.remoteAddress ?? "" };
    await countAttempt(store, limits, attempt);
    const response = await forward(context, body);
    if (response.status >= 500) throw new Error(`The sign-in library answered ${response.status}.`);
    if (!response.ok) throw whenWrong;
    await refundAttempt(store.db, attempt);
    return response;
  }

  return new Hono<Env>()
    .use((context, next) => {
      if (bearerOf(context) !== undefined) throw personRequired("Signing in or out");
      return next();
    })
    .post("/sign-in/email", async (context) => {
      const body = parseInput(signInSchema, await fieldsOf(context));
      return tryPassword(
        context,
        body.email,
        body,
        new CountersignError("unauthenticated", "The email or password is wrong."),
      );
    })
    .post("/change-password", async (context) => {
      const person = await sessions.personOf(context.req.raw.headers);
      if (!person) throw unauthenticated(false);
      const body = { ...parseInput(newPasswordSchema, await fieldsOf(context)), revokeOtherSessions: true };
      return tryPassword(
        context,
        person.email,
        body,
        new CountersignError("invalid_input", "The current password is wrong."),
      );
    })
    .post("/sign-out", (context) => forward(context, {}));
}
