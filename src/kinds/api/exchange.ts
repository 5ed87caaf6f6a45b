// A credential is sent only to its connection's origin. A read follows redirects. A write never does, because the new
// target is not the one that was approved.

import type { Exchange } from "../../platform/egress/exchange.ts";
import { UNMETERED } from "../../platform/meter.ts";
import type { HttpRequest } from "../requests.ts";
import type { Target } from "../target.ts";
import { withCredential } from "./credential.ts";
import { upstreamError } from "./diagnosis.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const OWN_HEADERS = { "accept-encoding": "gzip, br" };

/** The parts of a target that are needed to send a request. */
export type Reach = Pick<Target, "address" | "credential" | "redact" | "egress" | "limits" | "meter">;

/**
 * Sends a request. `leftOrigin` says whether any hop went outside the connection's origin, and `url` is the final URL.
 */
export async function exchange(
  request: HttpRequest,
  { address, credential, redact, egress, limits, meter = UNMETERED }: Reach,
  { writes, limitMb }: { writes: boolean; limitMb: number },
): Promise<Exchange & { leftOrigin: boolean; url: URL }> {
  const deadline = meter.now() + limits.upstreamSeconds * 1000;
  let { method } = request;
  let body = request.bodyEncoding ? Buffer.from(request.body ?? "", request.bodyEncoding) : request.body;
  let url = new URL(request.url);
  let leftOrigin = false;
  const stop = (why: string) => ({
    ended: "not_sent" as const,
    error: upstreamError("redirect", why),
    leftOrigin,
    url,
  });

  for (let hops = 0; hops <= limits.redirects; hops++) {
    // Once another origin has chosen the URL, even a redirect back to the connection's origin goes without the
    // credential.
    leftOrigin ||= !`${address}/`.startsWith(`${url.origin}/`);
    if (leftOrigin && redact.text(url.href) !== url.href)
      return stop(`The address at ${url.host} holds the connection's credential, so it was not called.`);
    const signed = withCredential(url, { ...OWN_HEADERS, ...request.headers }, leftOrigin ? null : credential);
    const result = await egress.exchange({ ...signed, method, body, writes, limitMb, deadline, meter });
    if (writes || result.ended !== "answered") return { ...result, leftOrigin, url };

    const { status, headers } = result.response;
    if (!REDIRECTS.has(status) || typeof headers.location !== "string") return { ...result, leftOrigin, url };
    const next = URL.parse(headers.location, url.href);
    if (!next || !/^https?:$/.test(next.protocol))
      return stop(`${url.host} redirected to something that is not a web address.`);
    if (credential?.type === "query" && next.searchParams.has(credential.name))
      next.searchParams.delete(credential.name);
    if (method !== "HEAD" && status !== 307 && status !== 308) [method, body] = ["GET", undefined];
    url = next;
  }
  return stop(`${url.host} redirected more than ${limits.redirects} times. Check the connection's address.`);
}
