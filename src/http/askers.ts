// Identifies who is trying a password or requesting a reset link, so that the throttle can count their attempts: by
// network address, and by the cookie of a browser that has signed in to that account before.
import type { Sessions } from "../identity/sessions.ts";
import type { AttemptSource } from "../identity/throttle.ts";
import type { Network } from "../platform/egress/addresses.ts";
import { clientAddress } from "./client-address.ts";
import type { HttpContext } from "./request.ts";

export type IdentifyAsker = (http: HttpContext, email: string) => Promise<AttemptSource>;

export const createAskerIdentifier =
  (proxies: Network[], sessions: Sessions): IdentifyAsker =>
  async ({ env, req }, email) => ({
    address: clientAddress(env.incoming.socket.remoteAddress, req.header("x-forwarded-for"), proxies),
    browser: await sessions.findKnownBrowser(req.raw.headers, email),
  });
