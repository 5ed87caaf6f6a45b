// Who the provider says has signed in. Nothing is believed before the ID token's signature, issuer, audience, expiry
// and nonce are checked.
import { createLocalJWKSet, jwtVerify } from "jose";
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { asArray, isObject, type JsonObject } from "../../platform/json.ts";
import { emailSchema, personName } from "../users.ts";
import type { Issuer } from "./issuer.ts";

export const CLOCK_SKEW_SECONDS = 60;

const claimsSchema = z.object({
  sub: text(255).min(1),
  email: emailSchema.optional().catch(undefined),
  // Amazon Cognito writes it as text.
  email_verified: z.union([z.boolean(), z.stringbool()]).optional().catch(undefined),
  // Microsoft Entra ID has this in its place: the owner of the address's domain is verified.
  xms_edov: z.boolean().optional().catch(undefined),
  name: personName.optional().catch(undefined),
  auth_time: z.number().optional(),
});

export interface Profile {
  /** With the issuer, so that another provider's subject of the same name is someone else. */
  subject: string;
  email: string | undefined;
  emailVerified: boolean;
  name: string | undefined;
  /** When the provider last asked the person to prove who they are, if it says. */
  provedAt: number | undefined;
}

const untrusted = (why: string) => new CountersignError("upstream_failed", why);

/** A time in the future says nothing of when the person signed in. */
function provedAtOf(authTime: number | undefined): number | undefined {
  if (authTime === undefined || authTime > Date.now() / 1000 + CLOCK_SKEW_SECONDS) return undefined;
  return Math.min(authTime * 1000, Date.now());
}

export async function profileOf(provider: Issuer, tokens: JsonObject, nonce: string | undefined): Promise<Profile> {
  const { issuer, clientId } = provider;
  const keys = createLocalJWKSet({ keys: asArray((await provider.keys()).keys).filter(isObject) });
  const { payload } = await jwtVerify(String(tokens.id_token), keys, {
    issuer,
    audience: clientId,
    requiredClaims: ["sub", "exp", "iat", "nonce"],
    clockTolerance: CLOCK_SKEW_SECONDS,
  });
  if (payload.nonce !== nonce || (payload.azp ?? clientId) !== clientId)
    throw untrusted("The ID token belongs to another sign-in.");

  const signed = claimsSchema.parse(payload);
  // A provider may keep the address for its UserInfo endpoint (OpenID Connect Core section 5.4).
  const isWhole = signed.email && (signed.email_verified ?? signed.xms_edov) !== undefined;
  const fetched: JsonObject = isWhole ? {} : await provider.userInfo(String(tokens.access_token));
  const claims = fetched.email ? claimsSchema.parse(fetched) : signed;
  if (claims.sub !== signed.sub) throw untrusted("The profile is of someone other than the ID token's subject.");
  return {
    subject: `${issuer} ${signed.sub}`,
    email: claims.email,
    emailVerified: claims.email_verified ?? claims.xms_edov ?? false,
    name: claims.name ?? signed.name,
    provedAt: provedAtOf(signed.auth_time),
  };
}
