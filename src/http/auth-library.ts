// How a request reaches the sign-in library: with a body that we wrote, and counted if it holds a password or a code.

import { z } from "zod";
import { unauthenticated } from "../actions/action.ts";
import type { Services } from "../actions/services.ts";
import type { Sessions } from "../identity/sessions.ts";
import { countAttempt, refundAttempt } from "../identity/throttle.ts";
import { findAccount, lastReclaimTime, PASSWORD_LENGTH, signOutEverywhere } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { parseInput } from "../platform/input.ts";
import type { AskerOf } from "./askers.ts";
import { bodyOf, type HttpContext, jsonOf } from "./request.ts";

export const typedPassword = z.string().max(PASSWORD_LENGTH.max);

export const wrongPassword = () => new CountersignError("invalid_input", "The current password is wrong.");

export type AuthLibrary = ReturnType<typeof authLibrary>;

export function authLibrary({ store, limits, publicUrl }: Services, sessions: Sessions, askerOf: AskerOf) {
  return {
    async fields<Schema extends z.ZodType>(http: HttpContext, schema: Schema): Promise<z.infer<Schema>> {
      return parseInput(schema, jsonOf(await bodyOf(http, limits.requestMb), limits.jsonDepth));
    },

    async person(http: HttpContext) {
      const person = await sessions.personOf(http.req.raw.headers);
      if (!person) throw unauthenticated(false);
      return person;
    },

    /** A POST, or with no body a GET. */
    async forward(http: HttpContext, route: string, body?: object, cookie = http.req.header("cookie") ?? "") {
      const userAgent = http.req.header("user-agent") ?? "";
      const headers = { cookie, "user-agent": userAgent, origin: publicUrl, "content-type": "application/json" };
      const init = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
      const response = await sessions.handle(new Request(`${publicUrl}/api/auth/${route}`, init));
      if (response.status >= 500) throw new Error(`The sign-in library answered ${response.status}.`);
      return response;
    },

    /** One guess at an account's password or code. */
    async guess(http: HttpContext, email: string, whenWrong: CountersignError, send: () => Promise<Response>) {
      const attempt = { ...(await askerOf(http, email)), email, purpose: "sign-in" } as const;
      await countAttempt(store, limits, attempt);
      const account = await findAccount(store.db, email);
      const response = await send();
      if (!account || !response.ok) throw whenWrong;
      // Checking a password is slow. If the account was reclaimed meanwhile, the old one has just started a session.
      if ((await lastReclaimTime(store.db, account.userId)) !== account.reclaimedAt) {
        await signOutEverywhere(store.db, account.userId);
        throw whenWrong;
      }
      await refundAttempt(store.db, attempt);
      return response;
    },
  };
}
