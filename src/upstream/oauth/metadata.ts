// Where an MCP server has people sign in: its own metadata (RFC 9728), then that of its sign-in server (RFC 8414, or
// OpenID discovery). None of these requests carries a credential.
import { z } from "zod";
import type { Egress } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import { httpUrl } from "../../platform/input.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import { jsonIn } from "./client.ts";

export interface Reach {
  egress: Egress;
  limits: Limits;
}

const names = z.array(z.string()).optional().catch(undefined);
const resourceSchema = z.object({
  resource: httpUrl,
  authorization_servers: z.tuple([httpUrl], z.unknown()),
  scopes_supported: names,
});
const serverSchema = z.object({
  issuer: z.string(),
  authorization_endpoint: httpUrl,
  token_endpoint: httpUrl,
  registration_endpoint: httpUrl.nullish(),
  scopes_supported: names,
  code_challenge_methods_supported: names,
  token_endpoint_auth_methods_supported: names,
  authorization_response_iss_parameter_supported: z.boolean().nullish(),
});
export type ServerMetadata = z.infer<typeof serverSchema>;

export const cannotSignIn = (message: string, body?: unknown) =>
  new CountersignError("upstream_failed", message, { cause: "no_sign_in", body });

async function firstOf<Found>(urls: string[], schema: z.ZodType<Found>, { egress, limits }: Reach) {
  const request = { method: "GET", headers: { accept: "application/json" }, writes: false, limitMb: 1 };
  const deadline = secondsFromNow(limits.upstreamSeconds);
  for (const url of new Set(urls)) {
    const result = await egress.exchange({ ...request, url: new URL(url), deadline });
    if (result.ended !== "answered") throw result.error;
    const { data } = schema.safeParse(result.response.status === 200 && jsonIn(result.response.body));
    if (data) return data;
  }
  return undefined;
}

/** What the server says to a request without a token. */
async function challengeOf(address: string, { egress, limits }: Reach) {
  const response = await egress.fetch(address, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    signal: AbortSignal.timeout(Math.ceil(limits.upstreamSeconds * 1000)),
    limitMb: 1,
  });
  await response.body?.cancel();
  const pairs = (response.headers.get("www-authenticate") ?? "").matchAll(/\b(\w+)=(?:"([^"]*)"|([^\s,]+))/g);
  const said = new Map([...pairs].map(([, name, quoted, bare]) => [name?.toLowerCase(), quoted ?? bare]));
  return { metadataUrl: httpUrl.safeParse(said.get("resource_metadata")).data, scope: said.get("scope") };
}

const pathOf = (url: string) => new URL(url).pathname.replace(/\/$/, "");
const wellKnown = (url: string, name: string, path = pathOf(url)) =>
  `${new URL(url).origin}/.well-known/${name}${path}`;

/** A server that named another's resource would be handed tokens that work there. */
const covers = (resource: string, address: string) =>
  new URL(resource).origin === new URL(address).origin && `${pathOf(address)}/`.startsWith(`${pathOf(resource)}/`);

export async function discoverSignIn(address: string, reach: Reach) {
  const { origin, protocol } = new URL(address);
  const { metadataUrl, scope } = await challengeOf(address, reach);
  const usual = [pathOf(address), ""].map((path) => wellKnown(address, "oauth-protected-resource", path));
  const own = await firstOf(metadataUrl ? [metadataUrl, ...usual] : usual, resourceSchema, reach);
  if (own && !covers(own.resource, address))
    throw cannotSignIn(
      "The server's metadata is for another address than this connection's. Check the address.",
      own.resource,
    );

  // In the 2025-03-26 revision a server has no such metadata, and is its own sign-in server.
  const issuer = own?.authorization_servers[0] ?? origin;
  const places = [
    wellKnown(issuer, "oauth-authorization-server"),
    wellKnown(issuer, "openid-configuration"),
    `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`,
  ];
  const server = await firstOf(places, serverSchema, reach);
  if (!server)
    throw cannotSignIn(
      "The server does not say where to sign in. Use a bearer token, or enter its OAuth addresses yourself.",
    );
  if (server.issuer !== issuer && (own || server.issuer !== `${origin}/`))
    throw cannotSignIn("The sign-in server's metadata names another issuer, so it is not trusted.", {
      expected: issuer,
      found: server.issuer,
    });
  if (!server.code_challenge_methods_supported?.includes("S256"))
    throw cannotSignIn("The sign-in server does not say that it supports PKCE with S256, which MCP requires.");
  const used = [
    metadataUrl,
    issuer,
    server.authorization_endpoint,
    server.token_endpoint,
    server.registration_endpoint,
  ];
  if (protocol === "https:" && used.some((url) => url && new URL(url).protocol !== "https:"))
    throw cannotSignIn("The server sends its sign-in to an address without https, so it is not trusted.");

  return { server, resource: own?.resource ?? address, scope: scope ?? own?.scopes_supported?.join(" ") };
}
