// Remembers the cookies of one conversation with one origin, so that a load balancer keeps sending it to the same node.
// `Domain` and `Path` are ignored, because the jar's owner sends requests to no other origin.
import { parseCookie } from "undici";

export interface CookieJar {
  /** Keeps the cookies that a response sets, and drops those that it expires. */
  keepFrom(headers: Headers): void;
  /** Returns a request's headers with the cookies added. A cookie that the request already has is left as it is. */
  addTo(headers: Record<string, string>): Record<string, string>;
}

/** RFC 6265 asks a client to keep 50 cookies for a host. */
const MAX_COOKIES = 50;

export function createCookieJar(): CookieJar {
  const cookies = new Map<string, { value: string; expiresAt: number }>();
  return {
    keepFrom(headers) {
      for (const cookie of headers.getSetCookie().map(parseCookie)) {
        if (!cookie?.name) continue;
        const { name, value, maxAge, expires = Number.POSITIVE_INFINITY } = cookie;
        const expiresAt = maxAge === undefined ? Number(expires) : Date.now() + maxAge * 1000;
        if (expiresAt <= Date.now()) cookies.delete(name);
        else if (cookies.has(name) || cookies.size < MAX_COOKIES) cookies.set(name, { value, expiresAt });
      }
    },
    addTo(headers) {
      if (cookies.size === 0) return headers;
      const given = headers.cookie?.split(/;\s*/) ?? [];
      const added = [...cookies]
        .filter(
          ([name, { expiresAt }]) => !(expiresAt <= Date.now() || given.some((pair) => pair.startsWith(`${name}=`))),
        )
        .map(([name, { value }]) => `${name}=${value}`);
      return added.length > 0 ? { ...headers, cookie: [...given, ...added].join("; ") } : headers;
    },
  };
}
