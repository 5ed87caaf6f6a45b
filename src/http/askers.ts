// How the throttle tells apart those who try a password or ask for a reset link.
import type { Sessions } from "../identity/sessions.ts";
import type { AttemptSource } from "../identity/throttle.ts";
import type { Network } from "../platform/egress/addresses.ts";
import { clientAddress } from "./client-address.ts";
import type { HttpContext } from "./request.ts";

export type AskerOf = (http: HttpContext, email: string) => Promise<AttemptSource>;

export const askersBehind =
  (proxies: Network[], sessions: Sessions): AskerOf =>
  async ({ env, req }, email) => ({
    address: clientAddress(env.incoming.socket.remoteAddress, req.header("x-forwarded-for"), proxies),
    browser: await sessions.findKnownBrowser(req.raw.headers, email),
  });
