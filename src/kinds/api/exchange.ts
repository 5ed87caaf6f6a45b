// A credential goes only to its connection's origin. A read follows redirects; a write never does, because its new
// target would not be the one that was approved.

import type { Exchange } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { version } from "../../platform/package.ts";
import type { Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import { withCredential } from "./credential.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const OWN_HEADERS = { "user-agent": `countersign/${version}`, "accept-encoding": "gzip, br" };

function stopped(message: string): Exchange {
  return { ended: "not_sent", error: new CountersignError("upstream_failed", message, { cause: "redirect" }) };
}

export type Reach = Pick<Target, "address" | "credential" | "redact" | "egress" | "limits">;

/** `leftOrigin` tells whether any step of it went to an origin other than the connection's, and `url` where it ended. */
export async function exchange(
  request: HttpRequest,
  { address, credential, redact, egress, limits }: Reach,
  { writes, limitMb }: { writes: boolean; limitMb: number },
): Promise<Exchange & { leftOrigin: boolean; url: URL }> {
  const deadline = secondsFromNow(limits.upstreamSeconds);
  let { method } = request;
  let body = request.bodyEncoding ? Buffer.from(request.body ?? "", request.bodyEncoding) : request.body;
  let url = new URL(request.url);
  let leftOrigin = false;

  for (let hops = 0; hops <= limits.redirects; hops++) {
    // Once another origin has had a say in the address, even a way back home goes without the credential.
    leftOrigin ||= !`${address}/`.startsWith(`${url.origin}/`);
    if (leftOrigin && redact.text(url.href) !== url.href) {
      return {
        ...stopped(`The address at ${url.host} holds the connection's credential, so it was not called.`),
        leftOrigin,
        url,
      };
    }
    const signed = withCredential(url, { ...OWN_HEADERS, ...request.headers }, leftOrigin ? null : credential);
    const result = await egress.exchange({ ...signed, method, body, writes, limitMb, deadline });
    if (writes || result.ended !== "answered") return { ...result, leftOrigin, url };

    const { status, headers } = result.response;
    if (!REDIRECTS.has(status) || typeof headers.location !== "string") return { ...result, leftOrigin, url };
    const next = URL.parse(headers.location, url.href);
    if (!next || !/^https?:$/.test(next.protocol)) {
      return { ...stopped(`${url.host} redirected to something that is not a web address.`), leftOrigin, url };
    }
    if (credential?.type === "query" && next.searchParams.has(credential.name))
      next.searchParams.delete(credential.name);
    if (method !== "HEAD" && status !== 307 && status !== 308) [method, body] = ["GET", undefined];
    url = next;
  }
  return {
    ...stopped(`${url.host} redirected more than ${limits.redirects} times. Check the connection's address.`),
    leftOrigin,
    url,
  };
}
