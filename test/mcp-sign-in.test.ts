import { hash } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { assistant } from "./support/assistant.ts";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { PASSWORD, withToken } from "./support/client.ts";
import { callTool, toolNames } from "./support/mcp.ts";
import { newOrganization, working } from "./support/organization.ts";
import { everythingIn, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { json, startSystem } from "./support/system.ts";

const folder = scratchFolder("authority");
writeFileSync(join(folder, "ca.crt"), inject("certificates").ca);
afterAll(() => rmSync(folder, { recursive: true }));

// The conformance suite goes through the same flow on SQLite.
const product = sharedProduct("postgres", {
  NODE_EXTRA_CA_CERTS: join(folder, "ca.crt"),
  COUNTERSIGN_LIMIT_UNUSED_CLIENTS: "2",
});
const open = sharedBrowser();

const BACK = "https://assistant.example.test/back";
const VERIFIER = "v".repeat(43);

async function send(path, body) {
  const response = await fetch(product.url + path, { method: "POST", body });
  return { status: response.status, ...(await response.json()) };
}
const form = (path, fields) => send(path, new URLSearchParams(fields));
const register = (metadata) => send("/oauth/register", JSON.stringify({ redirect_uris: [BACK], ...metadata }));

const queryOf = (parameters) =>
  String(
    new URLSearchParams({
      response_type: "code",
      redirect_uri: BACK,
      code_challenge: hash("sha256", VERIFIER, "base64url"),
      code_challenge_method: "S256",
      resource: `${product.url}/mcp`,
      ...parameters,
    }),
  );

/** A person has allowed a client, which now holds a code. */
async function allowed(org, parameters = {}) {
  const { client_id } = await register({ client_name: org.name });
  const { url } = await org.admin.post("/consent/allow", {
    query: queryOf({ client_id, ...parameters }),
    org: org.name,
  });
  const code = new URL(url).searchParams.get("code");
  const token = (fields) => form("/oauth/token", { client_id, ...fields });
  return {
    client_id,
    code,
    redeem: (fields) => token({ grant_type: "authorization_code", code, code_verifier: VERIFIER, ...fields }),
    refresh: ({ refresh_token }, fields) => token({ grant_type: "refresh_token", refresh_token, ...fields }),
  };
}

const statusAt = async (path, { access_token }) =>
  (
    await fetch(product.url + path, {
      method: "POST",
      headers: {
        authorization: `Bearer ${access_token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    })
  ).status;

test("the official client connects with only the URL, keeps its waiting write over a refresh, and is revoked in the console", async () => {
  const org = await working(product);
  await org.goLive("members", ["finance"]);
  const [writer, home] = [await org.member("writer"), await startSystem()];
  let page = null;
  const { client, kept } = await assistant(`${product.url}/mcp`, `${home.url}/back`, async (link) => {
    page = await open(link.href);
    await fill(page, { Email: writer.email, Password: PASSWORD });
    await press(page, "Sign in");
    await see(page, "<b>Desk</b> assistant");
    await see(page, "A program on this computer");
    await inspect(page, "consent");
    await press(page, "Allow");
    await page.waitForURL(`${home.url}/back?*`);
    return page.url();
  });
  expect((await callTool(client, "finance__getInvoice", { id: "7" })).output).toEqual({ id: "7", total: 119 });
  const pay = (amount) => callTool(client, "finance__pay", { body: { amount } });
  const [first, second] = [await pay(1), await pay(2)];

  const before = kept.tokens;
  await product.store.sql("update tokens set secret_expires_at = 1 where resource is not null");
  expect((await callTool(client, "get_write", { writeId: first.writeId })).status).toBe("pending");
  expect(kept.tokens.refresh_token).not.toBe(before.refresh_token);
  expect(await statusAt("/mcp", before)).toBe(401);
  expect((await org.approve(first)).body.status).toBe("sent");
  expect((await writer.get("/tokens")).items).toMatchObject([{ scope: "use", resource: "/mcp", state: "active" }]);

  await page.goto(`${product.url}${org.base}/settings?tab=tokens`);
  await see(page, `Signed in at /mcp, in ${org.name}`);
  await see(page, `countersign "${product.url}/mcp?org=${org.name}"`);
  await inspect(page, "signed-in-assistant");
  await press(page, "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await expect.poll(async () => (await org.write(second)).status).toBe("cancelled");
  await expect(pay(3)).rejects.toThrow();
  expect(org.system.writes()).toHaveLength(1);

  await page.goto(kept.link.href.replace("S256", "plain"));
  await see(page, "must use PKCE");
  await inspect(page, "consent-faulty");
  await page.goto(kept.link.href);
  await press(page, "Refuse");
  await page.waitForURL(`${home.url}/back?error=access_denied&*`);
});

test("a client that publishes its metadata signs in to /mcp/admin, for the organization in its address", async () => {
  const org = await newOrganization(product);
  const documents = {};
  const site = createServer(inject("certificates").server, ({ url }, response) =>
    url in documents
      ? json(response, 200, documents[url])
      : response.writeHead(302, { location: "/client.json" }).end(),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => site.close().closeAllConnections());
  const host = `localhost:${site.address().port}`;
  const clientMetadataUrl = `https://${host}/client.json`;
  const document = { client_id: clientMetadataUrl, client_name: "Published", redirect_uris: ["http://127.0.0.1/back"] };
  Object.assign(documents, { "/client.json": document, "/copy.json": document, "/page": "<html>" });

  const address = `${product.url.replace("127.0.0.1", "localhost")}/mcp/admin?org=${org.name}`;
  async function consent({ search }) {
    const query = search.slice(1);
    expect(await org.admin.post("/consent/inspect", { query })).toMatchObject({
      client: "Published",
      publisher: host,
      scope: "admin",
      org: org.name,
    });
    return (await org.admin.post("/consent/allow", { query })).url;
  }
  const { client, kept } = await assistant(address, "http://127.0.0.1:49152/back", consent, { clientMetadataUrl });
  expect(await toolNames(client)).toContain("org_admin");
  expect(await statusAt("/mcp", kept.tokens)).toBe(401);
  expect(await statusAt("/mcp/admin?org=first", kept.tokens)).toBe(404);

  for (const [client_id, reason] of [
    [`https://${host}/copy.json`, "names another client_id"],
    [`https://${host}/moved`, "answered 302"],
    [`https://${host}/page`, "other than a JSON object"],
    [`http://${host}/client.json`, "must start with https://"],
    [`${product.url.replace("http:", "https:")}/client.json`, "own address, which is always refused"],
  ]) {
    const { body } = await org.admin.request("POST", "/consent/inspect", { query: queryOf({ client_id }) });
    expect(body.message).toContain(reason);
  }
});

test("a token works only at the address that it is for, has that address's scope, and is stored only as a hash", async () => {
  const grant = await allowed(await newOrganization(product), { scope: "use admin offline_access" });
  expect((await grant.redeem({ resource: `${product.url}/mcp/admin` })).error).toBe("invalid_target");
  const tokens = await grant.redeem();
  expect(tokens).toMatchObject({ scope: "use", token_type: "Bearer", expires_in: 3600 });
  expect([await statusAt("/mcp", tokens), await statusAt("/mcp/admin", tokens)]).toEqual([200, 401]);
  expect(await withToken(product, tokens.access_token).code("GET", "/orgs")).toBe("unauthenticated");
  expect(await statusAt("/mcp", { access_token: tokens.refresh_token })).toBe(401);
  expect((await grant.refresh(tokens, { scope: "admin" })).scope).toBe("use");
  const stored = await everythingIn(product.store);
  for (const secret of [grant.code, tokens.access_token, ...tokens.refresh_token.split(".")])
    expect(stored).not.toContain(secret);
});

test("a code needs its client, its verifier and its address, expires, and ends the token if it comes twice", async () => {
  const org = await newOrganization(product);
  const grant = await allowed(org);
  for (const [fields, error] of [
    [{ code_verifier: "w".repeat(43) }, "invalid_grant"],
    [{ code_verifier: "" }, "invalid_request"],
    [{ client_id: "another" }, "invalid_grant"],
    [{ client_id: "nul\0" }, "invalid_request"],
    [{ redirect_uri: `${BACK}/2` }, "invalid_grant"],
    [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
  ])
    expect(await grant.redeem(fields)).toMatchObject({ status: 400, error });
  const tokens = await grant.redeem({ redirect_uri: BACK });
  expect(await statusAt("/mcp", tokens)).toBe(200);
  expect((await grant.redeem()).error).toBe("invalid_grant");
  expect(await statusAt("/mcp", tokens)).toBe(401);

  const late = await allowed(org);
  await product.store.sql(`update tokens set expires_at = 1 where name = '${org.name}'`);
  expect((await late.redeem()).error).toBe("invalid_grant");
});

test("refreshes that cross get one answer, an old refresh token ends the sign-in, and a client can sign out", async () => {
  const org = await newOrganization(product);
  const grant = await allowed(org);
  const first = await grant.redeem();
  const [second, ...same] = await Promise.all([1, 2, 3].map(() => grant.refresh(first)));
  expect(same).toEqual([second, second]);
  expect(await statusAt("/mcp", second)).toBe(200);
  await product.store.sql("update oauth_grants set rotated_at = 1");
  expect((await grant.refresh(first)).error).toBe("invalid_grant");
  expect([await statusAt("/mcp", second), (await grant.refresh(second)).error]).toEqual([401, "invalid_grant"]);
  expect((await org.log())[0]).toMatchObject({
    action: "token.revoke",
    detail: { reason: expect.stringContaining("twice") },
  });

  for (const kind of ["access_token", "refresh_token"]) {
    const { client_id, redeem } = await allowed(org);
    const tokens = await redeem();
    await form("/oauth/revoke", { client_id: "another", token: tokens[kind] });
    expect(await statusAt("/mcp", tokens)).toBe(200);
    expect((await form("/oauth/revoke", { client_id, token: tokens[kind] })).status).toBe(200);
    expect(await statusAt("/mcp", tokens)).toBe(401);
  }
});

test("a faulty request gives no code, and leads back only to an address that its client registered", async () => {
  const { client_id } = await register({ client_name: "Careless" });
  async function refusal(parameters, more = "") {
    const query = queryOf({ client_id, ...parameters }) + more;
    const { data } = (await product.admin.request("POST", "/consent/allow", { query })).body;
    return [data.error, data.returnUrl?.split("?")[0]];
  }
  expect(await refusal({ redirect_uri: `${BACK}/../elsewhere` })).toEqual(["invalid_request", undefined]);
  expect(await refusal({}, "&redirect_uri=https://elsewhere.example.test")).toEqual(["invalid_request", undefined]);
  expect(await refusal({ client_id: "unheard_of" })).toEqual(["invalid_client", undefined]);
  expect(await refusal({ code_challenge: "" })).toEqual(["invalid_request", BACK]);
  expect(await refusal({ response_type: "token" })).toEqual(["unsupported_response_type", BACK]);
  expect(await refusal({ resource: "https://elsewhere.example.test/mcp" })).toEqual(["invalid_target", BACK]);

  for (const address of ["javascript:alert(1)", "http://assistant.example.test/back", `${BACK}#part`, "back"])
    expect((await register({ redirect_uris: [address] })).error, address).toBe("invalid_redirect_uri");
  expect((await register({ redirect_uris: ["cursor://assistant/back"] })).status).toBe(201);
  expect((await register({ client_name: "x".repeat(70_000) })).status).toBe(413);
});

test("registrations that nobody allowed are capped, and push out none that somebody did", async () => {
  const { client_id } = await allowed(await newOrganization(product));
  for (const client_name of ["a", "b", "c", "d"]) await register({ client_name });
  expect(await product.store.sql("select id from oauth_clients where not allowed")).toHaveLength(2);
  expect(await product.admin.code("POST", "/consent/inspect", { query: queryOf({ client_id }) })).toBe("ok");
});
