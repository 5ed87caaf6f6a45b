// A browser that has signed in to an account gets a signed cookie that says so (OWASP calls it a device cookie). The
// cookie grants no access. It only gives that browser its own count of wrong passwords, so that a stranger cannot lock
// the person out.
import { createHmac, randomBytes } from "node:crypto";
import { generateCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";
import { hashSecret } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";

export interface KnownBrowser {
  id: string;
  /**
   * The browsers that signed in with the same password share a group and its limit, so collecting cookies gains an
   * attacker few guesses.
   */
  group: string;
}

const KNOWN_SECONDS = 365 * 24 * 3600;

/** Creates the functions that issue and verify these cookies. */
export function createKnownBrowsers(secrets: Secrets, cookiePrefix: string, publicUrl: string) {
  const key = secrets.derive("known browsers");
  const sign = (...parts: string[]) => createHmac("sha256", key).update(JSON.stringify(parts)).digest("base64url");
  // Each account has its own cookie, because people share browsers.
  const cookieName = (email: string) => `${cookiePrefix}.known_${sign("name", email).slice(0, 8)}`;

  return {
    find(headers: Headers, email: string): KnownBrowser | undefined {
      const name = cookieName(email);
      const [id = "", group = "", signature = ""] = parse(headers.get("cookie") ?? "", name)[name]?.split(".") ?? [];
      // Hashes are compared, so that timing reveals nothing about the right signature.
      return hashSecret(signature) === hashSecret(sign("cookie", email, id, group)) ? { id, group } : undefined;
    },

    /** Returns the value of the `Set-Cookie` header that marks a browser as known. */
    cookieFor(email: string, passwordHash: string | undefined): string {
      const [id, group] = [randomBytes(12).toString("base64url"), sign("group", passwordHash ?? "").slice(0, 12)];
      return generateCookie(cookieName(email), [id, group, sign("cookie", email, id, group)].join("."), {
        path: "/api",
        maxAge: KNOWN_SECONDS,
        httpOnly: true,
        sameSite: "Lax",
        secure: publicUrl.startsWith("https:"),
      });
    },
  };
}
