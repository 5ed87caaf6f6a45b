// Passes requests on to the sign-in library. The library sees only bodies that were built here, and every attempt at a
// password or code is counted by the throttle.

import { z } from "zod";
import { unauthenticated } from "../actions/action.ts";
import type { Services } from "../actions/services.ts";
import type { Sessions } from "../identity/sessions.ts";
import { countAttempt, refundAttempt } from "../identity/throttle.ts";
import { findAccount, lastReclaimTime, PASSWORD_LENGTH, signOutEverywhere } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { parseInput } from "../platform/input.ts";
import type { IdentifyAsker } from "./askers.ts";
import { type HttpContext, parseJsonBody, readBody } from "./request.ts";

export const typedPassword = z.string().max(PASSWORD_LENGTH.max);

export const wrongPassword = () => new CountersignError("invalid_input", "The current password is wrong.");

type AuthServices = Pick<Services, "store" | "limits" | "publicUrl">;

export type AuthLibrary = ReturnType<typeof authLibrary>;

export function authLibrary({ store, limits, publicUrl }: AuthServices, sessions: Sessions, identify: IdentifyAsker) {
  return {
    async fields<Schema extends z.ZodType>(http: HttpContext, schema: Schema): Promise<z.infer<Schema>> {
      return parseInput(schema, parseJsonBody(await readBody(http, limits.requestMb), limits.jsonDepth));
    },

    async person(http: HttpContext) {
      const person = await sessions.personOf(http.req.raw.headers);
      if (!person) throw unauthenticated(false);
      return person;
    },

    /** Calls one of the library's routes: with POST if there is a body, and otherwise with GET. */
    async forward(http: HttpContext, route: string, body?: object, cookie = http.req.header("cookie") ?? "") {
      const userAgent = http.req.header("user-agent") ?? "";
      const headers = { cookie, "user-agent": userAgent, origin: publicUrl, "content-type": "application/json" };
      const init = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
      const response = await sessions.handle(new Request(`${publicUrl}/api/auth/${route}`, init));
      if (response.status >= 500) throw new Error(`The sign-in library answered ${response.status}.`);
      return response;
    },

    /** Makes one throttled attempt at an account's password or code, and throws `whenWrong` if it fails. */
    async tryThrottled(http: HttpContext, email: string, whenWrong: CountersignError, send: () => Promise<Response>) {
      const attempt = { ...(await identify(http, email)), email, purpose: "sign-in" } as const;
      await countAttempt(store, limits, attempt);
      const account = await findAccount(store.db, email);
      const response = await send();
      if (!account || !response.ok) throw whenWrong;
      // Checking a password is slow. If the account's owner reclaimed it meanwhile, the old password has just started a
      // session, which must be ended.
      if ((await lastReclaimTime(store.db, account.userId)) !== account.reclaimedAt) {
        await signOutEverywhere(store.db, account.userId);
        throw whenWrong;
      }
      await refundAttempt(store.db, attempt);
      return response;
    },
  };
}
