// Signs and checks the mailed link that proves an account's email address. The link works only for someone who is
// signed in to that account, so the address's owner cannot confirm a stranger's account by opening it.
import { createHmac } from "node:crypto";
import { CountersignError } from "../platform/errors.ts";
import { hashSecret } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";

export function signAddressLink(secrets: Secrets, email: string, expiresAt: number): string {
  const signature = createHmac("sha256", secrets.derive("address links")).update(`${expiresAt} ${email}`);
  return `${expiresAt}.${signature.digest("base64url")}`;
}

/** Throws unless the secret was made for this email address and has not expired. */
export function checkAddressSecret(secrets: Secrets, email: string, secret: string): void {
  const expiresAt = Number.parseInt(secret, 10);
  // Hashes are compared, so that timing reveals nothing about the right signature.
  if (expiresAt > Date.now() && hashSecret(secret) === hashSecret(signAddressLink(secrets, email, expiresAt))) return;
  const message = `This link has expired, or is not for ${email}. Ask for a new one under Settings → Account.`;
  throw new CountersignError("not_found", message);
}
