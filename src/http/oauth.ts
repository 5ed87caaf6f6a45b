// OAuth for MCP clients: the discovery metadata, and the routes that a client calls itself. The person consents in the
// console, at /oauth/authorize. These routes ignore cookies.

import { Hono } from "hono";
import type { Services } from "../actions/services.ts";
import { registerClient } from "../identity/oauth/clients.ts";
import { findClientToken, type Redeemed, redeemCode, redeemRefreshToken } from "../identity/oauth/grants.ts";
import { oauthRefusal, parseParameters } from "../identity/oauth/refusal.ts";
import { parseResource, type Resource, SCOPE_BY_RESOURCE } from "../identity/oauth/resources.ts";
import { ownOrigins } from "../identity/own-origins.ts";
import { endSignIn } from "../people/tokens.ts";
import { publicError } from "../platform/logger.ts";
import { type Env, type HttpContext, parseJsonBody, readBody } from "./request.ts";

const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
const MCP_PARAMETERS = ["org", "maxResultKb"];
const GRANT_TYPES = ["authorization_code", "refresh_token"];
/** 64 KB. These routes need no sign-in, and a valid request is far smaller. */
const MAX_BODY_MB = 0.0625;

/**
 * Rebuilds the address as the client wrote it, with its name for loopback and its query. A client accepts metadata
 * only for exactly the address that it was given.
 */
function addressAsCalled(http: HttpContext, publicUrl: string, path: string): string {
  const origin = ownOrigins(publicUrl).find((own) => new URL(own).host === http.req.header("host")) ?? publicUrl;
  const known = [...new URL(http.req.url).searchParams].filter(
    ([name, value]) => value && MCP_PARAMETERS.includes(name),
  );
  return `${origin}${path}${known.length > 0 ? `?${new URLSearchParams(known)}` : ""}`;
}

/** The `WWW-Authenticate` header for a refusal, which tells a client where to sign in (RFC 9728 section 5.1). */
export function challengeHeader(http: HttpContext, publicUrl: string, resource: Resource, error?: string) {
  const metadata = addressAsCalled(http, publicUrl, RESOURCE_METADATA + resource);
  const parameters = `scope="${SCOPE_BY_RESOURCE[resource]}", resource_metadata="${metadata}"`;
  return { "www-authenticate": `Bearer ${error ? `error="${error}", ` : ""}${parameters}` };
}

const serverMetadata = ({ publicUrl: issuer, clientDocuments }: Services) => ({
  issuer,
  authorization_endpoint: `${issuer}/oauth/authorize`,
  token_endpoint: `${issuer}/oauth/token`,
  registration_endpoint: `${issuer}/oauth/register`,
  revocation_endpoint: `${issuer}/oauth/revoke`,
  scopes_supported: Object.values(SCOPE_BY_RESOURCE),
  response_types_supported: ["code"],
  response_modes_supported: ["query"],
  grant_types_supported: GRANT_TYPES,
  code_challenge_methods_supported: ["S256"],
  token_endpoint_auth_methods_supported: ["none"],
  revocation_endpoint_auth_methods_supported: ["none"],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: clientDocuments === "on",
});

async function readForm(http: HttpContext) {
  const form = parseParameters((await readBody(http, MAX_BODY_MB)).toString());
  function required(name: string): string {
    const value = form[name];
    if (value) return value;
    throw oauthRefusal("invalid_request", `${name} is required, in a form-encoded body.`);
  }
  return { form, required };
}

export function oauthRoutes(services: Services): Hono<Env> {
  const { store, limits, publicUrl } = services;

  const resourceMetadata = (resource: Resource) => (http: HttpContext) =>
    http.json({
      resource: addressAsCalled(http, publicUrl, resource),
      resource_name: "Countersign",
      authorization_servers: [publicUrl],
      scopes_supported: [SCOPE_BY_RESOURCE[resource]],
      bearer_methods_supported: ["header"],
    });

  async function redeem(http: HttpContext): Promise<Redeemed> {
    const { form, required } = await readForm(http);
    const type = required("grant_type");
    if (!GRANT_TYPES.includes(type))
      throw oauthRefusal("unsupported_grant_type", `grant_type must be ${GRANT_TYPES.join(" or ")}.`);
    const presented = {
      secret: required(type === "refresh_token" ? type : "code"),
      clientId: required("client_id"),
      resource: form.resource ? parseResource(publicUrl, form.resource).resource : undefined,
    };
    if (type === "refresh_token") return store.transaction((tx) => redeemRefreshToken(tx, limits, presented));
    const proof = { verifier: required("code_verifier"), redirectUri: form.redirect_uri };
    return store.transaction((tx) => redeemCode(tx, limits, presented, proof));
  }

  return new Hono<Env>()
    .get(RESOURCE_METADATA, resourceMetadata("/mcp"))
    .get(`${RESOURCE_METADATA}/mcp`, resourceMetadata("/mcp"))
    .get(`${RESOURCE_METADATA}/mcp/admin`, resourceMetadata("/mcp/admin"))
    .get("/.well-known/oauth-authorization-server", (http) => http.json(serverMetadata(services)))
    .post("/oauth/register", async (http) => {
      const body = parseJsonBody(await readBody(http, MAX_BODY_MB), limits.jsonDepth);
      const client = await registerClient(store, limits, body);
      const registered = { client_id: client.id, client_name: client.name, redirect_uris: client.redirectUris };
      return http.json(
        { ...registered, token_endpoint_auth_method: "none", grant_types: GRANT_TYPES, response_types: ["code"] },
        201,
      );
    })
    .post("/oauth/token", async (http) => {
      const { token, secrets } = await redeem(http);
      if (!secrets) {
        await endSignIn(services, token, "Its code or refresh token was used twice.");
        throw oauthRefusal("invalid_grant", "The code or token was reused, so the sign-in has ended. Sign in again.");
      }
      return http.json({
        access_token: secrets.access,
        token_type: "Bearer",
        expires_in: Math.ceil(limits.oauthAccessSeconds),
        refresh_token: secrets.refresh,
        scope: token.scope,
      });
    })
    .post("/oauth/revoke", async (http) => {
      const { required } = await readForm(http);
      const token = await findClientToken(store.db, required("token"), required("client_id"));
      if (token) await endSignIn(services, token, "The client signed out.");
      // An unknown token gets the same answer (RFC 7009 section 2.2).
      return http.json({});
    })
    .onError((thrown, http) => {
      const { status, message, data } = publicError(thrown);
      const error = data.error ?? (status < 500 ? "invalid_request" : "server_error");
      return http.json({ error, error_description: message }, status);
    });
}
