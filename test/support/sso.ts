// A real OpenID provider for a suite. It must listen before the product starts, and learns the product's address after.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { afterAll, beforeAll, vi } from "vitest";
import { CLIENT } from "./oidc.ts";
import { sharedProduct } from "./product.ts";

const PAGE = '<!doctype html><title>Acme ID</title><form method="post"><button>It is me</button></form>';

export function productWithSso(engine, env = {}, { issuerSuffix = "" } = {}) {
  const server = createServer();
  const people = new Map();
  const sso = {
    /** The parameters of each request to sign in. */
    asked: [],
    /** Who is at the keyboard from now on. `ts` is when they last proved it. */
    is({ ts, ...claims }) {
      sso.login = { accountId: claims.sub ?? claims.email, ts };
      people.set(sso.login.accountId, { email_verified: true, ...claims, sub: sso.login.accountId });
    },
    /** Gives something truthy when it has answered a request itself. */
    intercept() {},
  };
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    // Another site than the product's 127.0.0.1, as far as cookies go.
    sso.url = `http://localhost:${server.address().port}`;
    Object.assign(env, {
      COUNTERSIGN_SSO_ISSUER: sso.url + issuerSuffix,
      COUNTERSIGN_SSO_CLIENT_ID: CLIENT.clientId,
      COUNTERSIGN_SSO_CLIENT_SECRET: CLIENT.clientSecret,
      COUNTERSIGN_SSO_NAME: "Acme ID",
    });
  });
  const product = sharedProduct(engine, env);
  beforeAll(() => {
    // It warns that its store and keys are not for production.
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const provider = new Provider(sso.url, {
      clients: [
        {
          client_id: CLIENT.clientId,
          client_secret: CLIENT.clientSecret,
          redirect_uris: [`${product.url}/api/auth/callback/sso`],
        },
      ],
      claims: { email: ["email", "email_verified", "xms_edov"], profile: ["name"] },
      pkce: { required: () => true },
      findAccount: (_context, accountId) => ({ accountId, claims: () => people.get(accountId) }),
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      features: { devInteractions: { enabled: false } },
    });
    warn.mockRestore();
    const handle = provider.callback();
    server.on("request", async (request, response) => {
      if (await sso.intercept(request, response)) return;
      if (!request.url.startsWith("/interaction/")) return handle(request, response);
      if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
      const { params } = await provider.interactionDetails(request, response);
      sso.asked.push(params);
      const grant = new provider.Grant({ accountId: sso.login.accountId, clientId: params.client_id });
      grant.addOIDCScope(params.scope);
      await provider.interactionFinished(request, response, {
        login: sso.login,
        consent: { grantId: await grant.save() },
      });
    });
  });
  afterAll(() => new Promise((closed) => server.close(closed).closeAllConnections()));
  return { product, sso };
}
