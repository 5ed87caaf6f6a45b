// Signing a connection in at hosted providers, as each of them really answers.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { clientOf } from "./support/client.ts";
import { signInConnection } from "./support/oidc.ts";
import { connected, newOrganization } from "./support/organization.ts";
import { ENGINES, everythingIn, serve, sharedProduct } from "./support/product.ts";
import { APP, isBlocked, PROVIDERS, startProvider } from "./support/sign-in-providers.ts";
import { describing, json } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

/** The connection `finance`, to a system that takes only the provider's newest token. */
async function signedInAt(product, style, type = "authorization_code") {
  const provider = await startProvider(style);
  const signsIn = type === "authorization_code" && { authorizationUrl: `${provider.url}/authorize` };
  const credential = { type: `oauth2_${type}`, tokenUrl: `${provider.url}/token`, ...APP, ...signsIn };
  const org = await connected(product, credential);
  provider.api = org.system.url;
  org.system.answer = (request, response) =>
    json(response, provider.accepts(request) ? 200 : 401, { id: "1", total: 1 });
  const enable = async (name, input) =>
    (await org.admin.request("POST", `${org.finance}/operations/${name}/enable`, { input })).body;
  const signIn = () => signInConnection(org.admin, org.finance);
  const hold = () => enable("pay", { body: { amount: 1 } });
  return {
    ...org,
    provider,
    credential,
    signIn,
    finished: signsIn && (await signIn()),
    enable,
    hold,
    read: () => enable("getInvoice", { id: "1" }),
    view: () => org.admin.get(org.finance),
    /** Proves the write, and returns that many more of an agent's, all waiting. */
    async holdMany(count) {
      await org.approve(await hold());
      await org.goLive("clerk", ["finance"]);
      const agent = await org.agentToken("clerk");
      const call = (amount) =>
        agent.post(`${org.base}/calls`, { operation: "finance.pay", input: { body: { amount } } });
      return Array.fromAsync({ length: count }, (_, index) => call(index + 2));
    },
  };
}

describe.each(ENGINES)("on %s", (engine) => {
  const product = sharedProduct(engine);
  let secondNode = null;
  beforeAll(async () => {
    secondNode = engine === "postgres" ? await serve(product.store) : null;
  });
  afterAll(() => secondNode?.stop("SIGKILL"));

  describe("a token of unknown lifetime", () => {
    test.each(["authorization_code", "client_credentials"])(
      "from the grant %s is refreshed before a write, and not before a read",
      async (type) => {
        const org = await signedInAt(product, PROVIDERS.salesforce, type);
        await org.read();
        await org.read();
        expect(org.provider.grants).toHaveLength(1);
        for (const write of await org.holdMany(2)) {
          org.provider.endAccessToken();
          expect((await org.approve(write)).body.status).toBe("sent");
        }
        expect(org.system.writes()).toHaveLength(3);
      },
    );

    test("is refreshed once for writes that are approved together", async () => {
      const org = await signedInAt(product, PROVIDERS.salesforce);
      const writes = (await org.holdMany(5)).map(({ writeId, digest }) => ({ writeId, digest }));
      org.provider.endAccessToken();
      org.provider.grants.length = 0;
      const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes });
      expect(results.map(({ write }) => write.status)).toEqual(Array(5).fill("sent"));
      expect(org.provider.grants).toEqual(["refresh_token"]);
    });

    test("is not refreshed under a write that is on its way, on any node", async () => {
      const org = await signedInAt(product, PROVIDERS.salesforce);
      const writes = await org.holdMany(12);
      const { answer } = org.system;
      org.system.answer = (request, response) => setTimeout(answer, 40, request, response);
      org.provider.endAccessToken();
      const node = secondNode ?? product;
      const people = [org.admin, clientOf(node, () => ({ cookie: org.admin.cookie, origin: node.url }))];
      const statuses = await Promise.all(
        people.map((person, half) =>
          Array.fromAsync(
            writes.filter((_, index) => index % 2 === half),
            async (write) => (await org.approve(write, person)).body.status,
          ),
        ),
      );
      expect(statuses.flat()).toEqual(Array(12).fill("sent"));
    });

    test("that cannot be refreshed just now leaves the write waiting, to be approved again", async () => {
      const org = await signedInAt(product, PROVIDERS.salesforce);
      await org.read();
      const write = await org.hold();
      org.provider.refusal = [503, "<html>Down for maintenance</html>"];
      await org.approve(write);
      expect(await org.write(write)).toMatchObject({ status: "pending", reason: expect.stringContaining("503") });
      expect([(await org.view()).health, org.system.writes()]).toEqual(["failing", []]);
      org.provider.refusal = undefined;
      expect([(await org.approve(write)).body.status, (await org.view()).health]).toEqual(["sent", "ok"]);
    });

    test.each([
      ["came without a refresh token", PROVIDERS.github, undefined],
      ["came with one that its server does not take", PROVIDERS.salesforce, [400, { error: "unsupported_grant_type" }]],
    ])("goes on working if it %s", async (_name, style, refusal) => {
      const org = await signedInAt(product, style);
      org.provider.refusal = refusal;
      const [write] = await org.holdMany(1);
      expect([(await org.approve(write)).body.status, org.provider.grants]).toEqual(["sent", ["authorization_code"]]);
    });
  });

  test("Salesforce's instance becomes the address by one edit, with no second sign-in", async () => {
    const org = await signedInAt(product, PROVIDERS.salesforce);
    const { admin, finance, provider, system } = org;
    await admin.ok("PATCH", finance, { address: `${provider.url}/services/data`, credential: org.credential });
    const edit = { address: `${system.url}/services/data` };
    expect((await org.signIn()).signInOffers).toEqual([{ name: "instance_url", value: system.url, edit }]);
    const waiting = await org.hold();
    await org.read();
    expect((await org.view()).health).toBe("needs_sign_in");

    expect(await (await org.token("admin")).code("PATCH", finance, edit)).toBe("person_required");
    for (const refused of [{ address: "http://localhost:2" }, { ...edit, proxy: "http://localhost:2" }])
      expect((await admin.request("PATCH", finance, refused)).body.message).toContain("must be entered again");
    provider.grants.length = 0;
    expect(await admin.ok("PATCH", finance, edit)).toMatchObject({
      health: "unchecked",
      signInOffers: [{ edit: null }],
    });
    expect([(await org.write(waiting)).status, (await org.read()).state]).toEqual(["cancelled", "enabled"]);
    expect([system.received.at(-1).url, provider.grants]).toEqual(["/services/data/invoices/1", []]);

    provider.api = "https://acme.example.test";
    expect((await org.approve(await org.hold())).body.status).toBe("sent");
    expect((await org.view()).signInOffers[0].edit).toEqual({ address: `${provider.api}/services/data` });
    const everywhere = JSON.stringify([await org.view(), await org.log()]) + (await everythingIn(product.store));
    for (const secret of provider.issued) expect(everywhere).not.toContain(secret);

    expect((await admin.ok("PATCH", finance, { credential: org.credential })).signInOffers).toEqual([]);
  });
});

describe("on one node", () => {
  const product = sharedProduct("sqlite");
  const open = sharedBrowser();

  test("Slack's user token is used, and refreshed only when it has ended", async () => {
    const org = await signedInAt(product, PROVIDERS.slack);
    expect([(await org.approve(await org.hold())).body.status, org.provider.grants.length]).toEqual(["sent", 1]);
    org.provider.endAccessToken();
    expect([(await org.read()).state, org.provider.grants.at(-1)]).toEqual(["enabled", "refresh_token"]);
  });

  test.each([
    ["Supabase's 201", PROVIDERS.supabase],
    ["a token of unknown lifetime", PROVIDERS.salesforce],
  ])("an MCP server behind a firewall, which lists its issuer as Google does, works with %s", async (_name, style) => {
    const [server, provider, org] = [
      await startToolServer(),
      await startProvider(style),
      await newOrganization(product),
    ];
    provider.api = provider.url;
    const metadata = { resource: server.url, authorization_servers: [`${provider.url}/`] };
    const challenge = { "www-authenticate": `Bearer resource_metadata="${new URL("/about", server.url)}"` };
    server.intercept = (request, response) => {
      if (isBlocked(request, response)) return true;
      if (request.url === "/about") json(response, 200, metadata);
      else if (!provider.accepts(request)) response.writeHead(401, challenge).end();
      return response.headersSent;
    };
    const [credential, path] = [{ type: "oauth2_discovered" }, `${org.base}/connections/crm`];
    await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url, credential });
    provider.callback = { iss: provider.url };
    expect((await signInConnection(org.admin, path)).signInOffers).toEqual([]);
    await org.admin.post(`${path}/discover`);
    const write = await org.admin.post(`${path}/operations/pay/enable`, { input: { amount: 1 } });
    if (style === PROVIDERS.salesforce) provider.endAccessToken();
    expect((await org.approve(write)).body.status).toBe("sent");
  });

  test.each([
    ["Microsoft", 400, { error: "interaction_required", error_description: "AADSTS50076: …" }, "needs_sign_in"],
    ["HubSpot", 400, { status: "BAD_REFRESH_TOKEN", message: "missing or unknown refresh token" }, "needs_sign_in"],
    ["a provider with words of its own", 400, { error: "E1042" }, "failing"],
  ])("a refresh that %s refuses is shown in the health at once", async (_name, status, body, health) => {
    const org = await signedInAt(product, PROVIDERS.quickbooks);
    await org.read();
    org.provider.endAccessToken();
    org.provider.refusal = [status, body];
    await org.read();
    expect(await org.view()).toMatchObject({ health, healthReason: expect.stringContaining(Object.values(body)[0]) });
  });

  test("QuickBooks' realm fills the path parameter that the description names, and another company replaces it", async () => {
    const org = await signedInAt(product, PROVIDERS.quickbooks);
    const { admin, finance, provider, system } = org;
    const { realmId } = provider.callback;
    const inPath = (name, value) => ({ in: "path", name, value });
    expect(org.finished.signInOffers).toEqual([
      { name: "realmId", value: realmId, edit: { fixedParameters: [inPath("realmId", realmId)] } },
    ]);
    const parameters = [{ name: "companyid", in: "path", required: true, schema: { type: "string" } }];
    system.files["/openapi.json"] = describing({
      "/v3/company/{companyid}/preferences": { get: { operationId: "getPreferences", parameters } },
    });
    await admin.post(`${finance}/discover`);
    const version = { in: "query", name: "minorversion", value: "75" };
    await admin.ok("PATCH", finance, { fixedParameters: [version, inPath("realmId", realmId)] });
    const used = await admin.ok("PATCH", finance, (await org.view()).signInOffers[0].edit);
    expect([used.signInOffers[0].edit, (await org.enable("getPreferences", {})).state]).toEqual([null, "enabled"]);
    expect(system.received.at(-1).url).toBe(`/v3/company/${realmId}/preferences?minorversion=75`);

    provider.endAccessToken();
    await org.enable("getPreferences", {});
    expect([provider.grants.at(-1), (await org.view()).signInOffers[0].value]).toEqual(["refresh_token", realmId]);
    provider.callback = { realmId: "42", instance_url: "https://elsewhere.example.test" };
    expect((await org.signIn()).signInOffers).toEqual([
      {
        name: "realmId",
        value: "42",
        edit: { fixedParameters: [version, inPath("companyid", "42"), inPath("realmId", "42")] },
      },
    ]);
  });

  test("in the console, an Admin signs in and uses each offer with one press", async () => {
    const org = await signedInAt(product, { ...PROVIDERS.salesforce, callback: PROVIDERS.quickbooks.callback });
    const { admin, finance, provider, system } = org;
    await admin.ok("PATCH", finance, { address: provider.url, credential: org.credential });
    const page = await open(`${product.url}${finance}`, admin);
    await press(page, "Sign in");
    await see(page, "The sign-in gave instance_url");
    await inspect(page, "sign-in-offers");
    await page.getByRole("button", { name: "Use as the address" }).dblclick();
    await page.getByText("The sign-in gave instance_url").waitFor({ state: "detached" });
    await press(page, "Use realmId");
    await see(page, "Fixed path");
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await org.view()).toMatchObject({ address: system.url, fixedParameters: [{ name: "realmId" }] });
    expect((await org.read()).state).toBe("enabled");

    provider.callback = { realmId: "42" };
    await org.signIn();
    await page.reload();
    await see(page, `That is another account. Calls still name ${PROVIDERS.quickbooks.callback.realmId}.`);
    await inspect(page, "sign-in-other-account");
  });

  test("a write whose token was ended early fails with the advice to ask again, which works", async () => {
    const org = await signedInAt(product, PROVIDERS.quickbooks);
    const [write] = await org.holdMany(1);
    org.provider.endAccessToken();
    expect((await org.approve(write)).body).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining("Ask for approval again"), data: { status: 401 } },
    });
    const again = await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`);
    expect((await org.approve(again)).body.status).toBe("sent");
  });
});
