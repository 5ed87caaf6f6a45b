import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { connected, KEY, newOrganization, working } from "./support/organization.ts";
import { ENGINES, everythingIn, warmProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";

const bearer = (token) => ({ type: "bearer", token });
const edit = (org, fields) => org.admin.ok("PATCH", org.finance, fields);
const pin = (org, value) =>
  org.admin.request("PUT", `${org.finance}/account-check`, {
    operation: "getInvoice",
    input: { id: "me" },
    path: "company",
    value,
  });

/** Each key is some company's. */
function keepsBooksOf(system, companies) {
  system.answer = ({ headers }, response) => {
    const company = companies[headers.authorization.slice("Bearer ".length)];
    json(response, company ? 200 : 401, { id: "INV-1", total: 1, company });
  };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

describe.each(ENGINES)("a connection's standing, on %s", (engine) => {
  const product = warmProduct(engine);

  test("a proof in the Test environment leaves Live alone, and agents always reach Live", async () => {
    const [org, sandbox] = [await connected(product), await startSystem()];
    const proof = { input: { body: { amount: 1 } }, environment: "test" };
    const enable = () => org.admin.request("POST", `${org.finance}/operations/pay/enable`, proof);
    expect((await enable()).body.message).toContain("has no Test environment");
    await edit(org, { test: { address: sandbox.url, credential: bearer("the-sandbox-key") } });
    expect((await org.approve((await enable()).body)).body).toMatchObject({ status: "sent", environment: "test" });
    expect(sandbox.received).toMatchObject([
      { url: "/payments", headers: { authorization: "Bearer the-sandbox-key" } },
    ]);
    expect(org.system.received).toEqual([]);

    await org.goLive("clerk", ["finance.pay"]);
    const call = { operation: "finance.pay", input: proof.input };
    const agent = await org.agentToken("clerk");
    expect(await agent.code("POST", `${org.base}/calls`, { ...call, environment: "test" })).toBe("invalid_input");
    const [live, waiting] = [await agent.post(`${org.base}/calls`, call), (await enable()).body];
    await edit(org, { test: null });
    expect([(await org.write(waiting)).status, (await org.approve(live)).body.status]).toEqual(["cancelled", "sent"]);
    expect([sandbox.received.length, org.system.received.length]).toEqual([1, 1]);
  });

  test("health follows real calls, and no write is approved while the credential is rejected", async () => {
    const org = await working(product);
    const write = await org.pay();
    const healthAfterRead = async () => (await org.read().then(() => org.admin.get(org.finance))).health;
    keepsBooksOf(org.system, {});
    expect(await healthAfterRead()).toBe("needs_sign_in");
    expect((await org.approve(write)).body.code).toBe("needs_sign_in");
    org.system.answerAsUsual();
    expect(await healthAfterRead()).toBe("ok");
    expect((await org.approve(write)).body.status).toBe("sent");
    await org.system.stop();
    expect(await healthAfterRead()).toBe("unreachable");
  });

  test("a read-only connection refuses writes and cancels those that wait, and only a person opens it again", async () => {
    const org = await working(product);
    const [write, token] = [await org.pay(), await org.token("admin")];
    await token.ok("PATCH", org.finance, { accessLevel: "read" });
    expect([(await org.write(write)).status, (await org.pay()).code, (await org.read()).status]).toEqual([
      "cancelled",
      "not_enabled",
      200,
    ]);
    for (const fields of [
      { accessLevel: "write" },
      { rateLimit: { calls: 1, seconds: 1 } },
      { successCondition: { path: "ok", equals: true } },
      { fixedParameters: [{ in: "query", name: "a", value: "b" }] },
      { proxy: org.system.url, credential: bearer(KEY) },
      { test: { address: org.system.url } },
    ])
      expect(await token.code("PATCH", org.finance, fields), Object.keys(fields)[0]).toBe("person_required");
  });

  test("a proxy whose password cannot be decoded is refused, and the connection goes on working", async () => {
    const org = await working(product);
    const proxy = org.system.url.replace("//", "//gate:100%sure@");
    const { body } = await org.admin.request("PATCH", org.finance, { proxy, credential: bearer(KEY) });
    expect([body.code, (await org.read()).status]).toEqual(["invalid_input", 200]);
    expect(body.message).toContain("%25");
  });

  test("a new key of the pinned account cancels nothing, and another account's stops the connection until accepted", async () => {
    const org = await working(product);
    keepsBooksOf(org.system, { [KEY]: "Acme", "acme-rotated": "Acme", "other-company": "Globex" });
    expect((await pin(org, "Globex")).body.message).toContain("does not give that value");
    expect((await pin(org, "Acme")).body.account).toEqual({ state: "passed" });
    const write = await org.pay();
    await edit(org, { credential: bearer("acme-rotated") });
    expect(await org.write(write)).toMatchObject({ status: "pending", account: "Acme" });

    expect((await edit(org, { credential: bearer("other-company") })).account).toEqual({
      state: "differs",
      found: "Globex",
    });
    org.system.received.length = 0;
    expect([(await org.read()).body.code, (await org.approve(write)).body.code]).toEqual(
      Array(2).fill("account_changed"),
    );
    expect(org.system.received).toEqual([]);
    const accept = (value) => org.admin.code("POST", `${org.finance}/account-check/accept`, { value });
    expect([await accept("Initech"), await accept("Globex")]).toEqual(["target_changed", "ok"]);
    expect([(await org.read()).status, (await org.write(write)).status]).toEqual([200, "cancelled"]);
  });

  test("an account check that could not run is tried again before the next call", async () => {
    const org = await working(product);
    keepsBooksOf(org.system, { [KEY]: "Acme" });
    await pin(org, "Acme");
    expect((await edit(org, { credential: bearer("not-yet-active") })).account.state).toBe("due");
    expect((await org.read()).body.code).toBe("account_changed");
    keepsBooksOf(org.system, { "not-yet-active": "Acme" });
    org.system.received.length = 0;
    expect((await org.read()).status).toBe(200);
    expect(org.system.received.map(({ url }) => url)).toEqual(["/invoices/me", "/invoices/INV-1"]);
  });

  test("a rate limit is shared by callers that race", async () => {
    const org = await working(product);
    await edit(org, { rateLimit: { calls: 3, seconds: 600 } });
    const answers = await Promise.all(Array.from({ length: 8 }, () => org.read()));
    expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 200, 200, 429, 429, 429, 429, 429]);
    expect(answers.find(({ status }) => status === 429).body.data.retryAfterSeconds).toBeGreaterThan(590);
    expect(org.system.received).toHaveLength(3);
  });

  if (engine === "sqlite") reachingASystem(product);
});

function reachingASystem(product) {
  const open = sharedBrowser();

  test("fixed parameters and several credential headers go with every request, and no caller sets them", async () => {
    const headers = [
      { name: "X-App", value: "the-app-key-1" },
      { name: "X-User", value: "the-user-key-2" },
    ];
    const org = await connected(product, { type: "headers", headers });
    await edit(org, {
      fixedParameters: [
        { in: "header", name: "Xero-Tenant-Id", value: "t-1" },
        { in: "query", name: "v", value: "2 b" },
      ],
    });
    const parameters = [{ name: "xero-tenant-id", in: "header", required: true, schema: { type: "string" } }];
    const { inputSchema } = await org.admin.ok("PUT", `${org.finance}/operations/tenant`, {
      method: "GET",
      path: "/t",
      parameters,
    });
    expect(inputSchema.required).toEqual([]);
    const enable = (input) => org.admin.code("POST", `${org.finance}/operations/tenant/enable`, { input });
    expect([await enable({ "xero-tenant-id": "t-2" }), await enable({})]).toEqual(["invalid_input", "ok"]);
    expect(org.system.received).toMatchObject([
      { url: "/t?v=2%20b", headers: { "xero-tenant-id": "t-1", "x-app": "the-app-key-1", "x-user": "the-user-key-2" } },
    ]);
  });

  test("an error under HTTP 200 fails a read and a write, and a write's answer that does not say is unknown", async () => {
    const org = await working(product);
    await edit(org, { successCondition: { path: "ok", equals: true } });
    async function outcomes(body, type = "application/json") {
      org.system.answer = (_request, response) =>
        response.writeHead(200, { "content-type": type }).end(JSON.stringify(body));
      const { body: read } = await org.read();
      return [read.status ?? read.data.cause, (await org.approve(await org.pay())).body.status];
    }
    expect(await outcomes({ ok: true })).toEqual(["succeeded", "sent"]);
    expect(await outcomes({ ok: false, error: "closed" })).toEqual(["reported_error", "failed"]);
    expect(await outcomes({ ok: false }, "Application/JSON")).toEqual(["reported_error", "failed"]);
    expect(await outcomes({})).toEqual(["reported_error", "unknown"]);
  });

  test("a private CA, a client certificate and a proxy reach a system that needs all three, and their secrets stay in", async () => {
    const { ca, server, certificate, key } = inject("certificates");
    const port = await listen(
      createTlsServer({ ...server, ca, requestCert: true }, (request, response) =>
        json(response, 200, { peer: request.socket.getPeerCertificate().subject.CN }),
      ),
    );
    const tunnels = [];
    const proxyPort = await listen(
      createServer().on("connect", ({ url, headers }, socket) => {
        tunnels.push([url, atob(headers["proxy-authorization"].slice("Basic ".length))]);
        const onward = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
        socket
          .on("error", () => {})
          .pipe(onward.on("error", () => {}))
          .pipe(socket);
        onTestFinished(() => void socket.destroy());
      }),
    );
    const org = await connected(product);
    const credential = bearer(KEY);
    await edit(org, { address: `https://localhost:${port}`, credential });
    const prove = async () =>
      (await org.admin.request("POST", `${org.finance}/operations/listInvoices/enable`, {})).body;
    expect((await prove()).message).toMatch(/certificate/);
    expect((await org.admin.request("PATCH", org.finance, { tls: { ca } })).body.message).toContain(
      "must be entered again",
    );
    await edit(org, { tls: { ca }, credential });
    expect((await prove()).code).toBe("upstream_failed");
    await edit(org, { tls: { ca, certificate, key }, credential });
    expect((await prove()).output).toEqual({ peer: "certified" });
    const shown = await edit(org, { proxy: `http://gate:proxy-secret@127.0.0.1:${proxyPort}`, credential });
    expect([(await prove()).output, tunnels]).toEqual([
      { peer: "certified" },
      [[`localhost:${port}`, "gate:proxy-secret"]],
    ]);
    const everything = JSON.stringify(shown) + (await everythingIn(product.store));
    expect(["proxy-secret", key.split("\n")[1]].filter((secret) => everything.includes(secret))).toEqual([]);
  });

  test("an admin sets all this up in the console, pins the account, and is stopped by a wrong one", async () => {
    const [org, system] = [await newOrganization(product), await startSystem()];
    keepsBooksOf(system, { [KEY]: "Acme", "other-company": "Globex" });
    const page = await open(`${product.url}${org.base}/new-connection`, org.admin);
    await fill(page, { Name: "Finance", Address: system.url, Token: KEY });
    await inspect(page, "new-connection");
    await press(page, "Create connection");
    await press(page, "Discover");
    await see(page, "Found 4 operations");
    const dialog = page.getByRole("dialog");
    async function inDialog(opener, values, submit = "Save") {
      await page.getByRole("button", { name: opener }).first().click();
      await fill(dialog, values);
      await press(dialog, submit);
      await dialog.waitFor({ state: "detached" });
    }
    await inDialog("Fixed parameters", { Name: "Tenant", Value: "t-1" });
    await inDialog("Access and limits", {
      "At most this many calls": "50",
      "Success needs this field": "total",
      "To have this value": "1",
    });
    await inDialog("Add a Test environment", { Address: system.url, Token: "the-sandbox-key" }, "Add");
    const finance = `${org.base}/connections/finance`;
    expect(await org.admin.get(finance)).toMatchObject({
      fixedParameters: [{ in: "header", name: "Tenant", value: "t-1" }],
      rateLimit: { calls: 50, seconds: 60 },
      successCondition: { path: "total", equals: 1 },
      test: { address: system.url },
    });

    await org.admin.post(`${finance}/operations/listInvoices/enable`);
    await follow(page, "Data preview");
    await press(page, "Run");
    await press(page, "Pin as the account check");
    await dialog.getByLabel("Value").selectOption("company");
    await press(dialog, "Pin");
    await dialog.waitFor({ state: "detached" });
    await follow(page, "Overview");
    await inDialog("Replace credential", { Token: "other-company" });
    await see(page, "The connection is stopped: it now reaches Globex");
    await inspect(page, "overview-stopped");
    await inDialog("Accept this account", {}, "Accept");
    await see(page, "Passed");
  });
}
