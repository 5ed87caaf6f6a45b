import { describe, expect, test } from "vitest";
import { connected, newOrganization, working } from "./support/organization.ts";
import { ENGINES, warmProduct } from "./support/product.ts";
import { DESCRIPTION, describing, json, startSystem } from "./support/system.ts";

describe.each(ENGINES)("operations and agents, on %s", (engine) => {
  const product = warmProduct(engine);
  const operationsOf = async (org, query = "") => (await org.admin.get(`${org.finance}/operations?${query}`)).items;

  test("Discover lists candidates, all off, with their starting classes", async () => {
    const org = await connected(product);
    expect(await operationsOf(org)).toMatchObject([
      { name: "deleteInvoice", state: "candidate", class: "high", tested: false, offeredTo: [], approval: "person" },
      { name: "getInvoice", state: "candidate", class: "read", approval: "not_required" },
      { name: "listInvoices", state: "candidate", class: "read" },
      { name: "pay", state: "candidate", class: "high" },
    ]);
    expect((await operationsOf(org, "search=GET+invoices/")).map(({ name }) => name)).toEqual(["getInvoice"]);
    expect(await operationsOf(org, "search=%25")).toEqual([]);
    const first = await org.admin.get(`${org.finance}/operations?limit=3`);
    expect(await org.admin.get(`${org.finance}/operations?limit=3&cursor=${first.nextCursor}`)).toMatchObject({
      items: [{ name: "pay" }],
      nextCursor: null,
    });
  });

  test("with no URL it tries the usual addresses, and an address with no path takes the description's base path", async () => {
    const [org, system] = [await newOrganization(product), await startSystem()];
    system.files = {};
    system.answer = (_request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<html>An app</html>");
    for (const [name, path] of [
      ["bare", ""],
      ["based", "/own/"],
    ])
      await org.admin.post(`${org.base}/connections`, { name, kind: "api", address: system.url + path });
    expect((await org.admin.request("POST", `${org.base}/connections/bare/discover`)).body.message).toContain(
      "No OpenAPI description was found at the usual addresses",
    );

    system.files["/v3/api-docs"] = {
      ...DESCRIPTION,
      servers: [{ url: "https://elsewhere.example/api/{v}/", variables: { v: { default: "v2" } } }],
    };
    system.answer = ({ url }, response) => json(response, url.endsWith("/invoices") ? 200 : 404, { url });
    for (const [name, url] of [
      ["bare", "/api/v2/invoices"],
      ["based", "/own/invoices"],
    ]) {
      await org.admin.post(`${org.base}/connections/${name}/discover`);
      expect((await org.admin.post(`${org.base}/connections/${name}/operations/listInvoices/enable`)).output).toEqual({
        url,
      });
    }
  });

  test("run again, it shows what was added, changed and removed, keeps names, and leaves what is enabled as proved", async () => {
    const org = await working(product);
    const { "/payments": payments } = DESCRIPTION.paths;
    const document = JSON.stringify(
      describing({
        "/v2/payments": payments,
        "/orders": { get: { operationId: "listInvoices" } },
        "/invoices": { get: { operationId: "renamed" } },
      }),
    );
    expect(await org.admin.post(`${org.finance}/discover`, { document })).toMatchObject({
      added: ["listInvoices2"],
      changed: ["pay"],
      removed: expect.arrayContaining(["deleteInvoice", "getInvoice"]),
    });
    expect(await org.admin.post(`${org.finance}/discover`, { document })).toMatchObject({
      added: [],
      changed: [],
      removed: [],
    });
    expect(await operationsOf(org)).toMatchObject([
      { name: "getInvoice", state: "enabled", listed: false },
      { name: "listInvoices", route: "GET /invoices" },
      { name: "listInvoices2", route: "GET /orders" },
      { name: "pay", state: "enabled", route: "POST /payments", changed: true },
    ]);

    const { revised } = await org.admin.get(`${org.finance}/operations/pay`);
    expect(await org.admin.code("POST", `${org.finance}/operations/pay/adopt`, { digest: "stale" })).toBe(
      "target_changed",
    );
    expect(await org.admin.post(`${org.finance}/operations/pay/adopt`, { digest: revised.digest })).toMatchObject({
      route: "POST /v2/payments",
      tested: false,
    });
    expect((await org.pay()).request.url).toBe(`${org.system.url}/v2/payments`);
  });

  test("a search finds what is enabled now, while Discover and archiving change only their own connection", async () => {
    const org = await working(product);
    const other = `${org.base}/connections/other`;
    const found = async () =>
      (await org.admin.get(`${org.base}/signatures?search=invoice`)).items.map(({ reference }) => reference).sort();
    await org.admin.post(`${org.base}/connections`, { name: "other", kind: "api", address: org.system.url });
    await org.admin.post(`${other}/discover`);
    expect(await found()).toEqual(["finance.getInvoice"]);
    await org.admin.post(`${other}/operations/listInvoices/enable`);
    await org.admin.post(`${other}/discover`);
    expect(await found()).toEqual(["finance.getInvoice", "other.listInvoices"]);
    await org.admin.post(`${other}/archive`);
    expect(await found()).toEqual(["finance.getInvoice"]);
    expect((await org.read()).status).toBe(200);
  });

  test("a listing that failed, wholly or in part, removes nothing", async () => {
    const org = await connected(product);
    expect(await org.admin.code("POST", `${org.finance}/discover`, { document: '{"openapi": "3.0.0", "pa' })).toBe(
      "invalid_description",
    );
    const partial = JSON.stringify(describing({ "/invoices": { $ref: "other.yaml" }, "/new": { get: {} } }));
    expect(await org.admin.post(`${org.finance}/discover`, { document: partial })).toMatchObject({
      added: ["getNew"],
      removed: [],
      warnings: [expect.stringContaining("/invoices")],
    });
    expect(await operationsOf(org)).toHaveLength(5);
  });

  test.each([
    [401, "wrong_credential"],
    [403, "scope_too_narrow"],
    [404, "not_found"],
    [400, "bad_input"],
  ])("a proof answered with %i enables nothing, and names its cause as %s", async (status, cause) => {
    const org = await connected(product);
    org.system.answer = (_request, response) => json(response, status, { said: "no" });
    const { body } = await org.admin.request("POST", `${org.finance}/operations/listInvoices/enable`);
    expect(body).toMatchObject({ code: "upstream_failed", data: { status, cause, body: { said: "no" } } });
    expect(await operationsOf(org, "state=enabled")).toEqual([]);
  });

  test("a read is enabled by one real call, whose response wins over the description", async () => {
    const org = await connected(product);
    const enable = (body) =>
      org.admin.request("POST", `${org.finance}/operations/getInvoice/enable`, body).then((answer) => answer.body);
    expect(await enable({})).toMatchObject({ code: "invalid_input", message: "id: is required." });
    expect((await enable({ input: { id: "1" }, environment: "test" })).code).toBe("invalid_input");
    expect((await enable({ input: { id: "1" }, version: 7 })).code).toBe("target_changed");
    org.system.answer = (_request, response) => json(response, 200, { total: "119.00", extra: true });
    expect(await enable({ input: { id: "1" } })).toMatchObject({
      state: "enabled",
      output: { total: "119.00" },
      differences: [
        { path: "id", kind: "missing" },
        { path: "total", kind: "retyped", observed: ["string"] },
        { path: "extra", kind: "undeclared" },
      ],
    });
    expect(org.system.received).toHaveLength(1);
  });

  test("a write's proof is held, and enables only once it has been approved and accepted", async () => {
    const org = await connected(product);
    const ask = () =>
      org.admin.post(`${org.finance}/operations/pay/enable`, {
        input: { body: { amount: 1 } },
        class: "low",
        money: true,
      });
    const pay = () => org.admin.get(`${org.finance}/operations/pay`);
    const proof = await ask();
    expect(proof).toMatchObject({ status: "pending", purpose: "proof", class: "high", money: true });
    expect(org.system.received).toEqual([]);

    org.system.answer = (_request, response) => json(response, 422, {});
    await org.approve(proof);
    expect((await pay()).state).toBe("candidate");
    org.system.answerAsUsual();
    await org.approve(await ask());
    expect(await pay()).toMatchObject({ state: "enabled", tested: true, class: "high", money: true });
    expect(await org.admin.code("PATCH", `${org.finance}/operations/pay`, { class: "low" })).toBe("invalid_input");
    expect(await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { class: "low", money: false })).toMatchObject({
      class: "low",
      approval: "person",
    });
  });

  test("a proof that is under way when its operation is blocked enables nothing", async () => {
    const org = await connected(product);
    const path = `${org.finance}/operations/listInvoices`;
    org.system.answer = (_request, response) => org.admin.post(`${path}/block`).then(() => json(response, 200, []));
    expect(await org.admin.code("POST", `${path}/enable`)).toBe("target_changed");
    org.system.answerAsUsual();
    expect(await org.admin.code("POST", `${path}/enable`)).toBe("not_enabled");
    await org.admin.post(`${path}/unblock`);
    expect((await org.admin.post(`${path}/enable`)).state).toBe("enabled");
  });

  test("an authored operation is proved like any other, and redefining it resets its class", async () => {
    const org = await connected(product);
    const path = `${org.finance}/operations/search`;
    const definition = {
      method: "post",
      path: "/search/{year}",
      parameters: [{ name: "q", in: "query", required: true, schema: { type: "string" } }],
    };
    expect(await org.admin.ok("PUT", path, { ...definition, class: "read" })).toMatchObject({
      state: "candidate",
      class: "read",
      source: "authored",
    });
    await org.admin.post(`${path}/enable`, { input: { year: 2026, q: "a b&c" } });
    expect(org.system.received).toMatchObject([{ method: "POST", url: "/search/2026?q=a%20b%26c" }]);
    expect(await org.admin.ok("PUT", path, definition)).toMatchObject({
      state: "enabled",
      class: "high",
      tested: false,
    });
    for (const bad of ["search", "/a/../b", "https://other.example/x"])
      expect(await org.admin.code("PUT", path, { method: "GET", path: bad }), bad).toBe("invalid_input");
    expect((await org.admin.post(`${org.finance}/discover`)).removed).toEqual([]);
  });

  test("a preview skips only the second question, holds a write, and clears a lapse that ordinary calls do not", async () => {
    const org = await working(product);
    await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "a-rotated-key" } });
    const preview = (name, input) =>
      org.admin.request("POST", `${org.finance}/operations/${name}/preview`, { input }).then((answer) => answer.body);
    const tested = async () => (await org.admin.get(`${org.finance}/operations/getInvoice`)).tested;
    expect([(await org.read()).body.status, await tested()]).toEqual(["succeeded", false]);
    await org.goLive("clerk", []);
    expect([(await preview("getInvoice", { id: "1" })).status, await tested()]).toEqual(["succeeded", true]);
    expect((await preview("listInvoices")).code).toBe("not_enabled");
    expect((await preview("pay", { body: { amount: 1 } })).status).toBe("pending");
  });

  test("a version changes nothing until it is made live, and a whole connection never grows", async () => {
    const org = await working(product);
    await org.admin.post(`${org.finance}/operations/listInvoices/enable`);
    const list = async () => (await org.call("listInvoices", {})).body.code ?? "ok";
    expect(await list()).toBe("not_offered");

    const clerk = `${org.base}/agents/clerk`;
    const saved = await org.admin.ok("PUT", clerk, { resources: ["finance.listInvoices", "finance.deleteInvoice"] });
    expect(saved).toMatchObject({ version: 2, warnings: [{ code: "not_enabled" }] });
    expect(await org.admin.get(clerk)).toMatchObject({
      liveVersion: 1,
      gains: ["finance.deleteInvoice", "finance.listInvoices"],
      loses: ["finance.getInvoice", "finance.pay"],
    });
    expect(await list()).toBe("not_offered");
    expect(await org.admin.code("POST", `${clerk}/activate`, {})).toBe("invalid_input");
    expect(await org.admin.code("POST", `${clerk}/activate`, { version: 2 })).toBe("untested");
    await org.goLive("clerk", ["finance.listInvoices"]);
    expect([await list(), (await org.call("deleteInvoice", { id: "1" })).body.code]).toEqual(["ok", "not_enabled"]);
    await org.admin.post(`${clerk}/activate`, { version: 1 });
    expect(await list()).toBe("not_offered");
    expect(await org.admin.code("PUT", clerk, { resources: ["finance.noSuchThing"] })).toBe("invalid_input");
    expect(await org.admin.code("POST", `${org.base}/agents/members/tokens`)).toBe("invalid_input");
  });

  test("the log has every call with its three answers, refused ones too, every change, and no response body", async () => {
    const org = await working(product);
    org.system.answer = ({ method }, response) =>
      json(response, method === "GET" ? 200 : 422, { id: "from-the-body", total: 1 });
    await org.read();
    await org.call("listInvoices", {});
    await org.call("getInvoice", {});
    const write = await org.pay();
    await org.approve(write);
    await org.admin.post(`${org.finance}/disable`);

    const clerk = { kind: "agent", name: "clerk" };
    const entries = await org.log("limit=8");
    expect(entries.toReversed()).toMatchObject([
      {
        kind: "call",
        actor: clerk,
        subject: "finance.getInvoice",
        outcome: "succeeded",
        durationMs: expect.any(Number),
        answers: { enabled: "yes", offered: "yes", approved: "not_required" },
      },
      {
        outcome: "refused",
        answers: { enabled: "no", offered: "no", approved: null },
        detail: { code: "not_enabled" },
      },
      { outcome: "refused", answers: { enabled: "yes", offered: "yes" }, detail: { code: "invalid_input" } },
      { outcome: "pending", writeId: write.writeId, answers: { approved: "waiting" } },
      { action: "write.approved", actor: { kind: "person" }, detail: { digest: write.digest } },
      { action: "write.sending", answers: { enabled: "yes", offered: "yes", approved: "yes" } },
      { action: "write.failed" },
      { kind: "change", action: "connection.disable", subject: "finance" },
    ]);
    expect(JSON.stringify(entries)).not.toContain("from-the-body");
    expect((await org.log(`kind=change&cursor=${entries[0].id}`)).map(({ action }) => action)).toEqual([
      "token.issue",
      "agent.activate",
      "agent.save",
      "operation.enable",
      "operation.enable",
      "connection.discover",
      "connection.create",
      "member.add",
      "organization.create",
    ]);

    await org.admin.post(`${org.finance}/enable`);
    await Promise.all(Array.from({ length: 50 }, () => org.read()));
    expect(await org.log("search=getInvoice&outcome=succeeded")).toHaveLength(52);
  });

  test("bad input is refused with its cause", async () => {
    const org = await newOrganization(product);
    const good = { name: "finance", kind: "api", address: "https://finance.example" };
    const cases = [
      [{ name: "functions" }, "name: is reserved"],
      [{ name: "two__bars" }, "name: must be lower case words"],
      [{ address: undefined }, "address: is required"],
      [{ address: "file:///etc/hosts" }, "address: must be a URL"],
      [{ address: "not a url" }, "address: must be a URL"],
      [{ address: "https://me:secret@finance.example" }, "must not hold a user name or password"],
      [{ address: "https://finance.example/?key=1" }, "must not hold a query"],
      [{ credential: { type: "header", name: "Host", value: "x" } }, "credential.name: cannot carry a credential"],
      [{ adress: "typo" }, "adress"],
    ];
    for (const [fields, cause] of cases) {
      const { status, body } = await org.admin.request("POST", `${org.base}/connections`, { ...good, ...fields });
      expect([status, body]).toEqual([
        400,
        { code: "invalid_input", message: expect.stringContaining(cause), data: expect.any(Object) },
      ]);
    }
    const codes = [
      await org.admin.code("PUT", `${org.base}/agents/clerk`, { resources: [], instructions: "a\0b" }),
      await org.admin.code("GET", `${org.base}/connections/a%00b`),
      await org.admin.code("GET", `${org.base}/log?limit=1001`),
      await org.admin.code("GET", `${org.base}/log?cursor=abc`),
      await org.admin.code("POST", `${org.base}/connections`, "[1]"),
    ];
    expect(codes).toEqual(Array(5).fill("invalid_input"));
    await org.admin.post(`${org.base}/connections`, good);
    expect(await org.admin.code("POST", `${org.base}/connections`, good)).toBe("already_exists");
  });
});
