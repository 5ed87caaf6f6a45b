// Talks to the single sign-on provider. better-auth could do so itself, but it would use the global fetch and so bypass
// the outbound rules.
import { z } from "zod";
import type { Outbound } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import { httpUrl, inputError } from "../../platform/input.ts";
import type { Limits } from "../../platform/limits.ts";
import { fetchDocument } from "../../platform/oauth/http.ts";
import { isSameIssuer } from "../../platform/oauth/issuers.ts";

export interface SsoSettings {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  /** The provider's name, shown on the sign-in button. */
  name: string;
}

/**
 * The metadata is cached because anyone can start a sign-in, which must not cause a request to the provider each time.
 */
const METADATA_CACHE_MS = 5 * 60_000;

const metadataSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: httpUrl,
  token_endpoint: httpUrl,
  jwks_uri: httpUrl,
  userinfo_endpoint: httpUrl.optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(["client_secret_basic"]),
});
type Metadata = z.infer<typeof metadataSchema>;

const misconfigured = (why: string) =>
  new CountersignError("upstream_failed", `Single sign-on is not set up right. ${why}`);

const requests = () => import("../../platform/oauth/requests.ts");

export type Issuer = ReturnType<typeof createIssuer>;

/** Creates the client of the OpenID provider that the operator has set. It makes no request until someone signs in. */
export function createIssuer({ outbound, limits }: { outbound: Outbound; limits: Limits }, settings: SsoSettings) {
  const { issuer, clientId, clientSecret } = settings;
  const network = { egress: outbound.via({ tls: null, proxy: null }), limits };
  let cached: { metadata: Metadata; at: number } | undefined;

  async function metadata(): Promise<Metadata> {
    if (cached && Date.now() - cached.at < METADATA_CACHE_MS) return cached.metadata;
    const { data, error } = metadataSchema.safeParse(await (await requests()).fetchProviderMetadata(network, issuer));
    if (error) throw misconfigured(`In the provider's metadata, ${inputError(error.issues).message}`);
    if (!isSameIssuer(data.issuer, issuer))
      throw misconfigured(`The provider calls itself ${data.issuer}: give that as --sso-issuer.`);
    const urls = [data.authorization_endpoint, data.token_endpoint, data.jwks_uri, data.userinfo_endpoint ?? issuer];
    if (issuer.startsWith("https:") && !urls.every((url) => url.startsWith("https:")))
      throw misconfigured("The provider's metadata names an address without https.");
    cached = { metadata: data, at: Date.now() };
    return data;
  }

  return {
    ...settings,
    metadata,
    /** Fetches the provider's signing keys. They are not cached, so a rotated or withdrawn key is never accepted. */
    keys: async () => fetchDocument(network, "The provider's keys", (await metadata()).jwks_uri),
    /** Exchanges an authorization code for tokens. The ID token among them is not verified yet. */
    async redeem(code: Record<string, string>) {
      const { token_endpoint: tokenUrl, token_endpoint_auth_methods_supported: methods } = await metadata();
      const clientAuthentication = methods.includes("client_secret_basic") ? "basic" : "body";
      const client = { tokenUrl, clientId, clientSecret, clientAuthentication } as const;
      const { exchangeGrant } = await requests();
      const { tokens, status, error } = await exchangeGrant(network, client, {
        grant_type: "authorization_code",
        ...code,
      });
      if (tokens?.id_token) return tokens;
      // This goes to the server's log. The provider's own text may name a person, so only a standard error word is kept.
      const word = /^(invalid|unauthorized|unsupported)_[a-z_]{1,20}$/.test(String(error)) ? ` ${error}` : "";
      throw new CountersignError("upstream_failed", `The provider gave no tokens (${status}${word}).`);
    },
    /** Fetches the person's claims, or returns none if the provider has no UserInfo endpoint. */
    async userInfo(accessToken: string) {
      const url = (await metadata()).userinfo_endpoint;
      return url ? (await requests()).fetchUserInfo(network, url, clientId, accessToken) : {};
    },
  };
}
