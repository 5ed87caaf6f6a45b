// A browser that has signed in to an account gets a signed cookie that says so (OWASP calls it a device cookie). The cookie
// opens nothing. It only gives that browser counts of its own for wrong passwords, which no stranger can use up.
import { createHmac, randomBytes } from "node:crypto";
import { generateCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";
import { hashSecret } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";

export interface KnownBrowser {
  id: string;
  /** Shared by the browsers that signed in under one password, so that collecting cookies buys few guesses. */
  group: string;
}

const KNOWN_SECONDS = 365 * 24 * 3600;

export function knownBrowsers(secrets: Secrets, cookiePrefix: string, publicUrl: string) {
  const key = secrets.derive("known browsers");
  const sign = (...parts: string[]) => createHmac("sha256", key).update(JSON.stringify(parts)).digest("base64url");
  // One cookie for each account, since people share browsers.
  const nameFor = (email: string) => `${cookiePrefix}.known_${sign("name", email).slice(0, 8)}`;

  return {
    find(headers: Headers, email: string): KnownBrowser | undefined {
      const name = nameFor(email);
      const [id = "", group = "", signature = ""] = parse(headers.get("cookie") ?? "", name)[name]?.split(".") ?? [];
      // Hashes are compared, so that the time taken says nothing of the right signature.
      return hashSecret(signature) === hashSecret(sign("cookie", email, id, group)) ? { id, group } : undefined;
    },

    /** The value of a `Set-Cookie` header. */
    cookieFor(email: string, passwordHash: string | undefined): string {
      const [id, group] = [randomBytes(12).toString("base64url"), sign("group", passwordHash ?? "").slice(0, 12)];
      return generateCookie(nameFor(email), [id, group, sign("cookie", email, id, group)].join("."), {
        path: "/api",
        maxAge: KNOWN_SECONDS,
        httpOnly: true,
        sameSite: "Lax",
        secure: publicUrl.startsWith("https:"),
      });
    },
  };
}
