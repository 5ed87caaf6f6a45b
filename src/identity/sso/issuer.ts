// The requests of an OpenID Connect sign-in. The sign-in library's own would use the global fetch, past the outbound rules.
import { z } from "zod";
import type { Outbound } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import { httpUrl, inputError } from "../../platform/input.ts";
import type { Limits } from "../../platform/limits.ts";
import { fetchJson } from "../fetch-json.ts";

export interface SsoSettings {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  /** On the button. */
  name: string;
}

/** Anyone can start a sign-in, and must not make a request to the provider each time. */
const METADATA_KEPT_MS = 5 * 60_000;

const metadataSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: httpUrl,
  token_endpoint: httpUrl,
  jwks_uri: httpUrl,
  userinfo_endpoint: httpUrl.optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(["client_secret_basic"]),
});
type Metadata = z.infer<typeof metadataSchema>;

const unusable = (why: string) => new CountersignError("upstream_failed", `Single sign-on is not set up right. ${why}`);

export type Issuer = ReturnType<typeof createIssuer>;

export function createIssuer(reach: { outbound: Outbound; limits: Limits }, settings: SsoSettings) {
  const { issuer, clientId, clientSecret } = settings;
  let known: { metadata: Metadata; at: number } | undefined;

  async function metadata(): Promise<Metadata> {
    if (known && Date.now() - known.at < METADATA_KEPT_MS) return known.metadata;
    const address = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
    const { data, error } = metadataSchema.safeParse(await fetchJson(reach, "The provider's metadata", address));
    if (error) throw unusable(`In the provider's metadata, ${inputError(error.issues).message}`);
    if (data.issuer !== issuer) throw unusable(`The provider calls itself ${data.issuer}: give that as --sso-issuer.`);
    const used = [data.authorization_endpoint, data.token_endpoint, data.jwks_uri, data.userinfo_endpoint ?? issuer];
    if (issuer.startsWith("https:") && !used.every((url) => url.startsWith("https:")))
      throw unusable("The provider's metadata names an address without https.");
    known = { metadata: data, at: Date.now() };
    return data;
  }

  return {
    ...settings,
    metadata,
    /** Fetched for each sign-in, so a key that was rotated or withdrawn is never remembered. */
    keys: async () => fetchJson(reach, "The provider's keys", (await metadata()).jwks_uri),
    async redeem(grant: Record<string, string>) {
      const { token_endpoint: url, token_endpoint_auth_methods_supported: methods } = await metadata();
      const form = { grant_type: "authorization_code", ...grant };
      // RFC 6749 section 2.3.1 has both halves form-encoded first.
      const basic = btoa([clientId, clientSecret ?? ""].map(encodeURIComponent).join(":"));
      const request =
        clientSecret && methods.includes("client_secret_basic")
          ? { form, authorization: `Basic ${basic}` }
          : { form: { ...form, client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) } };
      return fetchJson(reach, "The provider's tokens", url, request);
    },
    async userInfo(accessToken: string) {
      const url = (await metadata()).userinfo_endpoint;
      return url ? fetchJson(reach, "The person's profile", url, { authorization: `Bearer ${accessToken}` }) : {};
    },
  };
}
