// OAuth against a real provider, and what several nodes on one store must agree on.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withToken } from "./support/client.ts";
import { allow, CLIENT, protect, signInConnection, startOidc } from "./support/oidc.ts";
import { connected, newOrganization } from "./support/organization.ts";
import { everythingIn, serve, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

const LIMITS = { COUNTERSIGN_LIMIT_RELIST_SECONDS: "1" };
const product = sharedProduct("postgres", LIMITS);

let node = null;
beforeAll(async () => {
  node = await serve(product.store, LIMITS);
});
afterAll(() => node?.stop("SIGKILL"));

/** The connection `finance`, to a system that takes only the provider's tokens, and echoes them. */
async function withProvider(type, changes) {
  const oidc = await startOidc(product);
  const signsIn = {
    authorizationUrl: `${oidc.url}/auth`,
    scope: "openid offline_access",
    parameters: { prompt: "consent" },
  };
  const org = await connected(product, {
    type: `oauth2_${type}`,
    tokenUrl: `${oidc.url}/token`,
    ...CLIENT,
    ...(type === "authorization_code" ? signsIn : { scope: "books" }),
    ...changes,
  });
  org.system.answer = async (request, response) =>
    json(response, (await oidc.accepts(request)) ? 200 : 401, {
      id: "1",
      total: 1,
      echo: request.headers.authorization,
    });
  const enable = async (name, input) =>
    (await org.admin.request("POST", `${org.finance}/operations/${name}/enable`, { input })).body;
  return {
    ...org,
    oidc,
    signIn: () => signInConnection(org.admin, org.finance),
    read: () => enable("getInvoice", { id: "1" }),
    hold: () => enable("pay", { body: { amount: 1 } }),
    health: async () => (await org.admin.get(org.finance)).health,
  };
}

const grantTypes = ({ grants }) => grants.map((grant) => grant.grant_type);

describe("an API", () => {
  test.each(["basic", "body"])(
    "client credentials in the %s form get one token, and another when it ends early",
    async (place) => {
      const org = await withProvider("client_credentials", { clientAuthentication: place });
      await org.read();
      expect((await org.read()).output.echo).toBe("Bearer [redacted]");
      expect(org.oidc.grants).toMatchObject([{ grant_type: "client_credentials", scope: "books" }]);
      await org.oidc.endAccessToken();
      expect((await org.read()).state).toBe("enabled");
      expect(org.oidc.grants).toHaveLength(2);
    },
  );

  test("a wrong client secret says so, stops no Discover of a public description, and sends nothing", async () => {
    const org = await withProvider("client_credentials", { clientSecret: "not-the-secret" });
    expect(await org.read()).toMatchObject({
      code: "needs_sign_in",
      message: expect.stringContaining("invalid_client"),
    });
    expect([await org.health(), org.system.received]).toEqual(["needs_sign_in", []]);
  });

  test("a sign-in with PKCE is finished once, and only by the person who began it", async () => {
    const org = await withProvider("authorization_code");
    expect((await org.read()).code).toBe("needs_sign_in");
    const token = await org.token("admin");
    expect(await token.code("POST", `${org.finance}/sign-in`, {})).toBe("person_required");

    const query = await allow((await org.admin.post(`${org.finance}/sign-in`)).url);
    const finish = (person) => person.code("POST", "/oauth/callback", { query });
    expect([await finish(token), await finish(await org.member("admin"))]).toEqual(["person_required", "not_found"]);
    expect((await Promise.all([finish(org.admin), finish(org.admin)])).sort()).toEqual(["not_found", "ok"]);
    expect(org.oidc.grants).toMatchObject([{ grant_type: "authorization_code", code_verifier: expect.any(String) }]);
    expect([(await org.read()).state, await org.health()]).toEqual(["enabled", "ok"]);
  });

  test("a refresh cancels no waiting write, an ended sign-in pauses it, and no token appears anywhere", async () => {
    const org = await withProvider("authorization_code");
    await org.signIn();
    const first = await org.hold();
    await org.oidc.endAccessToken();
    const seen = [await org.read(), (await org.approve(first)).body];
    expect(seen).toMatchObject([{ state: "enabled" }, { status: "sent" }]);
    expect(grantTypes(org.oidc)).toEqual(["authorization_code", "refresh_token"]);

    const second = await org.hold();
    await org.oidc.endSignIn();
    seen.push(await org.read(), (await org.approve(second)).body, await org.write(second));
    expect(seen.slice(2)).toMatchObject([{ code: "needs_sign_in" }, { code: "needs_sign_in" }, { status: "pending" }]);
    expect(await org.health()).toBe("needs_sign_in");
    await org.signIn();
    seen.push(await org.read(), await org.admin.get(org.finance), await org.log());
    expect(seen.slice(5, 7)).toMatchObject([{ state: "enabled" }, { health: "ok" }]);
    // With no account check, a new sign-in may be another account's.
    expect((await org.write(second)).status).toBe("cancelled");

    const everywhere = JSON.stringify(seen) + (await everythingIn(product.store)) + product.printed.stderr;
    const secrets = org.oidc.grants.flatMap((grant) => [grant.access_token, grant.refresh_token]);
    for (const secret of [...secrets, CLIENT.clientSecret]) expect(everywhere).not.toContain(secret);
  });

  test("eight calls over two nodes spend a refresh token once, and a 503 leaves it in place", async () => {
    const org = await withProvider("authorization_code");
    const { oidc } = org;
    await org.signIn();
    await org.read();
    await org.goLive("clerk", ["finance"]);
    const { token } = await org.agentToken("clerk");
    const read = (server) =>
      withToken(server, token).code("POST", `${org.base}/calls`, {
        operation: "finance.getInvoice",
        input: { id: "1" },
      });
    const eight = () => Promise.all([0, 1, 2, 3].flatMap(() => [read(product), read(node)]));
    // A slow provider keeps the window open in which a second refresh could begin.
    oidc.intercept = () => sleep(150);

    oidc.seconds = 2;
    await oidc.endAccessToken();
    expect(await eight()).toEqual(Array(8).fill("ok"));
    oidc.seconds = 600;
    await sleep(2000);
    org.system.received.length = 0;
    expect(await eight()).toEqual(Array(8).fill("ok"));
    expect(org.system.received).toHaveLength(8);
    expect(grantTypes(oidc)).toEqual(["authorization_code", "refresh_token", "refresh_token"]);

    await oidc.endAccessToken();
    oidc.intercept = (_request, response) => response.writeHead(503).end();
    expect([await read(node), await org.health()]).toEqual(["upstream_failed", "failing"]);
    oidc.intercept = () => {};
    expect([await read(product), await org.health(), oidc.refusals]).toEqual(["ok", "ok", []]);
  });
});

describe("an MCP server", () => {
  async function protectedServer(client) {
    const [server, oidc, org] = [await startToolServer(), await startOidc(product), await newOrganization(product)];
    const path = `${org.base}/connections/crm`;
    const credential = { type: "oauth2_discovered", ...client };
    await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url, credential });
    return {
      ...org,
      server,
      oidc,
      path,
      metadata: protect(server, oidc),
      signIn: () => signInConnection(org.admin, path),
      begin: async () => (await org.admin.request("POST", `${path}/sign-in`, {})).body,
      discover: () => org.admin.code("POST", `${path}/discover`, {}),
    };
  }

  test("a client is registered once for each issuer, and its tokens are for this server alone", async () => {
    const crm = await protectedServer();
    const { oidc, server } = crm;
    expect(await crm.discover()).toBe("needs_sign_in");
    await crm.begin();
    await crm.signIn();
    await oidc.endAccessToken();
    expect(await crm.discover()).toBe("ok");
    expect(oidc.grants).toMatchObject([
      { resource: server.url },
      { resource: server.url, grant_type: "refresh_token" },
    ]);
    await oidc.endSignIn();
    expect(await crm.discover()).toBe("needs_sign_in");
    await crm.signIn();
    expect(oidc.registered).toMatchObject([{ application_type: "native", token_endpoint_auth_method: "none" }]);

    const next = await startOidc(product);
    protect(server, next);
    await crm.signIn();
    expect([await crm.discover(), next.registered.length]).toEqual(["ok", 1]);
  });

  test("a client that was registered by hand is used, and is not shown to another issuer", async () => {
    const crm = await protectedServer(CLIENT);
    await crm.signIn();
    expect([await crm.discover(), crm.oidc.registered]).toEqual(["ok", []]);
    protect(crm.server, await startOidc(product));
    expect((await crm.begin()).message).toContain("now names another sign-in server");
  });

  test("without a challenge, the metadata is found at the well-known addresses", async () => {
    const crm = await protectedServer();
    const tried = [];
    crm.server.intercept = ({ url }, response) =>
      tried.push(url) && response.writeHead(url.endsWith("resource") ? 200 : 404).end(JSON.stringify(crm.metadata));
    expect(new URL((await crm.begin()).url).searchParams.get("scope")).toBe("books offline_access");
    expect(tried).toEqual([
      "/mcp",
      "/.well-known/oauth-protected-resource/mcp",
      "/.well-known/oauth-protected-resource",
    ]);
  });

  test("metadata that cannot be trusted, or an answer from another issuer, stops the sign-in with its reason", async () => {
    const crm = await protectedServer();
    const { oidc, metadata } = crm;
    for (const change of [(query) => query.delete("iss"), (query) => query.set("iss", `${oidc.url}/`)]) {
      const query = new URLSearchParams(await allow((await crm.begin()).url));
      change(query);
      const { body } = await crm.admin.request("POST", "/oauth/callback", { query: String(query) });
      expect(body.message).toContain("expected sign-in server");
    }
    expect(oidc.grants).toEqual([]);

    await crm.admin.ok("PATCH", crm.path, { credential: { type: "oauth2_discovered" } });
    const honest = await (await fetch(`${oidc.url}/.well-known/openid-configuration`)).json();
    for (const [change, reason] of [
      [{ issuer: `${oidc.url}/other` }, "another issuer"],
      [{ code_challenge_methods_supported: undefined }, "PKCE"],
      [{ authorization_endpoint: "javascript:void 0" }, "does not say where to sign in"],
      [{ registration_endpoint: undefined }, `Register ${product.url}/oauth/callback`],
    ]) {
      oidc.intercept = (_request, response) => response.end(JSON.stringify({ ...honest, ...change }));
      expect((await crm.begin()).message).toContain(reason);
    }
    metadata.resource = `${oidc.url}/mcp`;
    expect((await crm.begin()).message).toContain("for another address");
  });

  test("two nodes list it again on schedule, leave no trace while nothing changes, and suspend a changed tool once", async () => {
    const crm = await protectedServer();
    const { server, admin, path } = crm;
    await crm.signIn();
    await crm.discover();
    await admin.post(`${path}/operations/getInvoice/enable`, { input: { id: "1" }, class: "read" });
    const traces = async () => [
      await crm.log(),
      await product.store.sql(`select revision from organizations where name = '${crm.name}'`),
    ];
    const before = await traces();
    await expect.poll(() => server.listings).toBeGreaterThan(4);
    expect(await traces()).toEqual(before);

    server.tools[0].annotations.readOnlyHint = false;
    await expect.poll(async () => (await admin.get(`${path}/operations/getInvoice`)).state).toBe("suspended");
    expect((await crm.log()).slice(0, -before[0].length)).toMatchObject([{ detail: { suspended: ["getInvoice"] } }]);
  });
});
