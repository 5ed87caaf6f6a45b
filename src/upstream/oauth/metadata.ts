// Discovers where an MCP server has people sign in. It reads the server's own metadata (RFC 9728), and then the
// metadata of its sign-in server (RFC 8414, or OpenID discovery). None of these requests carries a credential.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { httpUrl } from "../../platform/input.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { fetchThroughEgress, type Network, readJson } from "../../platform/oauth/http.ts";
import { isSameIssuer } from "../../platform/oauth/issuers.ts";

const stringList = z.array(z.string()).optional().catch(undefined);
const resourceSchema = z.object({
  resource: httpUrl,
  authorization_servers: z.tuple([httpUrl], z.unknown()),
  scopes_supported: stringList,
});
const serverSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: httpUrl,
  token_endpoint: httpUrl,
  registration_endpoint: httpUrl.nullish(),
  scopes_supported: stringList,
  code_challenge_methods_supported: stringList,
  token_endpoint_auth_methods_supported: stringList,
  authorization_response_iss_parameter_supported: z.boolean().nullish(),
});
export type ServerMetadata = z.infer<typeof serverSchema>;

export const cannotSignIn = (message: string, body?: unknown) =>
  new CountersignError("upstream_failed", message, { cause: "no_sign_in", body });

/** Tries the addresses in order, within one deadline, and returns the first document that fits the schema. */
async function fetchFirst<Found>(urls: string[], schema: z.ZodType<Found>, network: Network) {
  const deadline = secondsFromNow(network.limits.upstreamSeconds);
  for (const url of new Set(urls)) {
    const response = await fetchThroughEgress(network, url, { deadline });
    const { data } = schema.safeParse(response.status === 200 && (await readJson(response, network.limits)));
    if (data) return data;
  }
  return undefined;
}

/** Sends a request without a token, and reads the metadata address and the scope from the WWW-Authenticate header. */
async function fetchChallenge(address: string, { egress, limits }: Network) {
  const response = await egress.fetch(address, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    signal: AbortSignal.timeout(Math.ceil(limits.upstreamSeconds * 1000)),
    limitMb: 1,
  });
  await response.body?.cancel();
  const pairs = (response.headers.get("www-authenticate") ?? "").matchAll(/\b(\w+)=(?:"([^"]*)"|([^\s,]+))/g);
  const parameters = new Map([...pairs].map(([, name, quoted, bare]) => [name?.toLowerCase(), quoted ?? bare]));
  return { metadataUrl: httpUrl.safeParse(parameters.get("resource_metadata")).data, scope: parameters.get("scope") };
}

const trimmedPath = (url: string) => new URL(url).pathname.replace(/\/$/, "");
const wellKnown = (url: string, name: string, path = trimmedPath(url)) =>
  `${new URL(url).origin}/.well-known/${name}${path}`;

/**
 * Whether the resource contains the address. A server that named another server's resource would get tokens that work
 * there.
 */
const covers = (resource: string, address: string) =>
  new URL(resource).origin === new URL(address).origin &&
  `${trimmedPath(address)}/`.startsWith(`${trimmedPath(resource)}/`);

/** Returns the checked metadata of an MCP server's sign-in server, with the resource and the scope to ask for. */
export async function discoverSignIn(address: string, network: Network) {
  const { origin, protocol } = new URL(address);
  const { metadataUrl, scope } = await fetchChallenge(address, network);
  const usualUrls = [trimmedPath(address), ""].map((path) => wellKnown(address, "oauth-protected-resource", path));
  const metadata = await fetchFirst(metadataUrl ? [metadataUrl, ...usualUrls] : usualUrls, resourceSchema, network);
  if (metadata && !covers(metadata.resource, address))
    throw cannotSignIn(
      "The server's metadata is for another address than this connection's. Check the address.",
      metadata.resource,
    );

  // In the 2025-03-26 revision a server has no such metadata, and is its own sign-in server.
  const issuer = metadata?.authorization_servers[0] ?? origin;
  const serverUrls = [
    wellKnown(issuer, "oauth-authorization-server"),
    wellKnown(issuer, "openid-configuration"),
    `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`,
  ];
  const server = await fetchFirst(serverUrls, serverSchema, network);
  if (!server)
    throw cannotSignIn(
      "The server does not say where to sign in. Use a bearer token, or enter its OAuth addresses yourself.",
    );
  if (!isSameIssuer(server.issuer, issuer))
    throw cannotSignIn("The sign-in server's metadata names another issuer, so it is not trusted.", {
      expected: issuer,
      found: server.issuer,
    });
  if (!server.code_challenge_methods_supported?.includes("S256"))
    throw cannotSignIn("The sign-in server does not say that it supports PKCE with S256, which MCP requires.");
  const urls = [
    metadataUrl,
    issuer,
    server.authorization_endpoint,
    server.token_endpoint,
    server.registration_endpoint,
  ];
  if (protocol === "https:" && urls.some((url) => url && new URL(url).protocol !== "https:"))
    throw cannotSignIn("The server sends its sign-in to an address without https, so it is not trusted.");

  return { server, resource: metadata?.resource ?? address, scope: scope ?? metadata?.scopes_supported?.join(" ") };
}
