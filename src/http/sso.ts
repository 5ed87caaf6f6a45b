import { Hono } from "hono";
import { z } from "zod";
import { type Sessions, SSO_RETURN_PATH } from "../identity/sessions.ts";
import { SSO_PROVIDER } from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { text } from "../platform/input.ts";
import type { AuthLibrary } from "./auth-library.ts";
import type { Env } from "./request.ts";

const startSchema = z.strictObject({ again: z.boolean().optional(), invitation: text(200).optional() });

/** `max_age` obliges the provider to say when the person signed in, so that `prompt` can be checked. */
const ANEW = { prompt: "login", max_age: "0" };

export function ssoRoutes({ sso }: Sessions, { fields, forward }: AuthLibrary): Hono<Env> {
  const routes = new Hono<Env>().post("/sign-in/sso", async (http) => {
    if (!sso) throw new CountersignError("not_found", "Single sign-on is off. Start the server with --sso-issuer.");
    const { again, invitation } = await fields(http, startSchema);
    // Asked here, because the library would hide why the provider cannot be used.
    await sso.metadata();
    return forward(http, "sign-in/social", {
      provider: SSO_PROVIDER,
      callbackURL: SSO_RETURN_PATH,
      disableRedirect: true,
      additionalParams: again ? ANEW : undefined,
      additionalData: { invitation, againSince: again ? Date.now() : undefined },
    });
  });
  const callback = `callback/${SSO_PROVIDER}`;
  return sso ? routes.get(`/${callback}`, (http) => forward(http, callback + new URL(http.req.url).search)) : routes;
}
