// A browser sends its cookie whichever page asks, so a request that could ride on one must come from our own page.
import { CountersignError } from "../platform/errors.ts";
import { bearerOf, type HttpContext } from "./request.ts";

export function checkOrigin(context: HttpContext, own: string[]): void {
  const { method, headers } = context.env.incoming;
  const couldRide =
    headers.cookie !== undefined && bearerOf(context) === undefined && method !== "GET" && method !== "HEAD";
  if (headers.origin === undefined ? !couldRide : own.includes(headers.origin)) return;
  const advice = `Open Countersign at ${own[0]}, or start it with the --public-url that you use. A script that sends a cookie must send that as its Origin.`;
  throw new CountersignError("cross_origin", `This request did not come from Countersign's own page. ${advice}`);
}
