// A real OpenID provider, and a person who signs in at it. Its refresh tokens work once.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { onTestFinished, vi } from "vitest";
import { json } from "./system.ts";

export const CLIENT = { clientId: "countersign", clientSecret: "the client+secret/7f3a:9%" };
const SCOPES = ["openid", "offline_access", "books"];
const PAGE = '<!doctype html><title>Sign in</title><form method="post"><button>Allow</button></form>';

async function consent(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  const grant = new provider.Grant({ accountId: "finance", clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, "books");
  const result = { login: { accountId: "finance" }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

export async function startOidc(product) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((closed) => server.close(closed).closeAllConnections()));
  const url = `http://127.0.0.1:${server.address().port}`;
  // It warns that its store and keys are not for production.
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [`${product.url}/oauth/callback`],
        grant_types: ["authorization_code", "refresh_token", "client_credentials"],
      },
    ],
    scopes: SCOPES,
    pkce: { required: () => true },
    rotateRefreshToken: true,
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      AccessToken: () => oidc.seconds,
      ClientCredentials: () => oidc.seconds,
      RefreshToken: 600,
      Grant: 600,
      IdToken: 600,
      Interaction: 600,
      Session: 600,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: () => ({ scope: "books", accessTokenFormat: "opaque" }),
      },
    },
  });
  warn.mockRestore();
  const find = async (token) => (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token);

  const oidc = {
    url,
    /** How long the next access token lasts. */
    seconds: 600,
    /** Each token request that worked: its parameters, and the tokens that it got. */
    grants: [],
    refusals: [],
    registered: [],
    /** Gives something truthy when it has answered a request itself. */
    intercept() {},
    /** As a system asks it. With an audience, the token must be for that. */
    async accepts({ headers }, audience) {
      const token = await find(headers.authorization?.replace("Bearer ", "") ?? "");
      return Boolean(token) && token.aud === audience;
    },
    endAccessToken: async () => (await find(oidc.grants.at(-1).access_token)).destroy(),
    async endSignIn() {
      await oidc.endAccessToken();
      await (await provider.RefreshToken.find(oidc.grants.at(-1).refresh_token)).destroy();
    },
  };
  provider.on("grant.success", (context) => oidc.grants.push({ ...context.oidc.params, ...context.body }));
  provider.on("grant.error", (_context, error) => oidc.refusals.push(error.error));
  provider.on("registration_create.success", (context) => oidc.registered.push(context.body));
  const handle = provider.callback();
  server.on("request", async (request, response) => {
    if (await oidc.intercept(request, response)) return;
    await (request.url.startsWith("/interaction/") ? consent(provider, request, response) : handle(request, response));
  });
  return oidc;
}

/** Goes through the provider's pages as a browser would. Gives the query that it sends the browser back with. */
export async function allow(start) {
  const cookies = new Map();
  let url = new URL(start);
  while (url.origin === new URL(start).origin) {
    const response = await fetch(url, {
      method: url.pathname.startsWith("/interaction/") ? "POST" : "GET",
      headers: { cookie: [...cookies.values()].join("; ") },
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0]);
    if (!response.headers.has("location")) throw new Error(`The provider answered: ${await response.text()}`);
    url = new URL(response.headers.get("location"), url);
  }
  return url.search.slice(1);
}

export async function signInConnection(admin, connectionPath) {
  const { url } = await admin.post(`${connectionPath}/sign-in`);
  return admin.post("/oauth/callback", { query: await allow(url) });
}

/** Makes a tool server want this provider's tokens. Gives the metadata that it publishes, which a test may change. */
export function protect(server, oidc) {
  const metadata = { resource: server.url, authorization_servers: [oidc.url], scopes_supported: ["books"] };
  const challenge = `Bearer error="invalid_token", resource_metadata="${new URL("/about", server.url)}"`;
  server.intercept = async (request, response) => {
    if (request.url === "/about") json(response, 200, metadata);
    else if (!(await oidc.accepts(request, server.url)))
      response.writeHead(401, { "www-authenticate": challenge }).end();
    return response.headersSent;
  };
  return metadata;
}
