// Reads who has signed in at the provider. No claim is trusted until the ID token's signature, issuer, audience, expiry
// and nonce are checked. jose does that check, because oauth4webapi refuses a token with several audiences and no
// `azp`.
import { createLocalJWKSet, jwtVerify } from "jose";
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { asArray, isObject, type JsonObject } from "../../platform/json.ts";
import { emailSchema, personName } from "../users.ts";
import type { Issuer } from "./issuer.ts";

export const CLOCK_SKEW_SECONDS = 60;

/** Providers write a flag as true, "true", "True", "1" or 1. Any value that is not a flag counts as absent. */
const flag = z
  .union([z.boolean(), z.stringbool(), z.literal([0, 1]).transform(Boolean)])
  .optional()
  .catch(undefined);

const claimsSchema = z.object({
  sub: text(255).min(1),
  email: emailSchema.optional().catch(undefined),
  email_verified: flag,
  // Microsoft Entra ID sends this instead of email_verified. It means that the owner of the address's domain is
  // verified.
  xms_edov: flag,
  name: personName.optional().catch(undefined),
  auth_time: z.number().optional(),
});

export interface Profile {
  /** The issuer and the `sub` claim together, so that the same `sub` at another provider is a different person. */
  subject: string;
  email: string | undefined;
  emailVerified: boolean;
  name: string | undefined;
  /** When the provider last asked the person to prove who they are, if it says. */
  provedAt: number | undefined;
}

const untrusted = (why: string) => new CountersignError("upstream_failed", why);

/** Converts `auth_time` to milliseconds. A time in the future is ignored. */
function parseAuthTime(authTime: number | undefined): number | undefined {
  if (authTime === undefined || authTime > Date.now() / 1000 + CLOCK_SKEW_SECONDS) return undefined;
  return Math.min(authTime * 1000, Date.now());
}

/** Verifies the ID token and returns the person's profile. Throws if any check fails. */
export async function verifyProfile(provider: Issuer, tokens: JsonObject, nonce: string | undefined): Promise<Profile> {
  const { clientId } = provider;
  // The provider's own spelling counts, so a final slash in the setting changes nobody's identity.
  const { issuer } = await provider.metadata();
  const keys = createLocalJWKSet({ keys: asArray((await provider.keys()).keys).filter(isObject) });
  const { payload } = await jwtVerify(String(tokens.id_token), keys, {
    // Google says that its tokens name it with or without the scheme.
    issuer: issuer === "https://accounts.google.com" ? [issuer, "accounts.google.com"] : issuer,
    audience: clientId,
    requiredClaims: ["sub", "exp", "iat", "nonce"],
    clockTolerance: CLOCK_SKEW_SECONDS,
  });
  if (payload.nonce !== nonce || (payload.azp ?? clientId) !== clientId)
    throw untrusted("The ID token belongs to another sign-in.");

  const signed = claimsSchema.parse(payload);
  // A provider may give the email address only at its UserInfo endpoint (OpenID Connect Core section 5.4).
  const isComplete = signed.email && (signed.email_verified ?? signed.xms_edov) !== undefined;
  const fetched: JsonObject = isComplete ? {} : await provider.userInfo(String(tokens.access_token));
  const claims = fetched.email ? claimsSchema.parse(fetched) : signed;
  if (claims.sub !== signed.sub) throw untrusted("The profile is of someone other than the ID token's subject.");
  return {
    subject: `${issuer} ${signed.sub}`,
    email: claims.email,
    emailVerified: claims.email_verified ?? claims.xms_edov ?? false,
    name: claims.name ?? signed.name,
    provedAt: parseAuthTime(signed.auth_time),
  };
}
