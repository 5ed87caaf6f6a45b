// Protects against cross-site request forgery. A browser sends its cookie whichever page makes the request, so a
// request that could change something with a cookie must come from Countersign's own origin.
import { CountersignError } from "../platform/errors.ts";
import { type HttpContext, readBearerToken } from "./request.ts";

/** Throws `cross_origin` if the Origin header is foreign, or is missing from a request that needs it. */
export function checkOrigin(http: HttpContext, ownOrigins: string[]): void {
  const { method, headers } = http.env.incoming;
  const needsOrigin =
    headers.cookie !== undefined && readBearerToken(http) === undefined && method !== "GET" && method !== "HEAD";
  if (headers.origin === undefined ? !needsOrigin : ownOrigins.includes(headers.origin)) return;
  const advice = `Open Countersign at ${ownOrigins[0]}, or start it with the --public-url that you use. A script that sends a cookie must send that as its Origin.`;
  throw new CountersignError("cross_origin", `This request did not come from Countersign's own page. ${advice}`);
}
