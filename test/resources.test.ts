import { describe, expect, test } from "vitest";
import { callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const READ = 'api.finance.getInvoice({ id: "INV-1" })';
const PAY = "api.finance.pay({ body: { amount: 5 } })";
const module = (body) => ({ source: `export default async function (input) {\n${body}\n}` });

const SETTLE = {
  source: `/** Pays an invoice's total. */
export default async function ({ id }: { id: string; memo?: string }) {
  const { finance } = api;
  const { total } = await finance.getInvoice({ id });
  return { total, status: (await finance.pay({ body: { amount: total } })).status };
}`,
  tests: [{ input: { id: "INV-1" }, expected: { total: 119, status: "prepared" } }],
};

const CHECK = {
  stages: [
    { name: "invoice", call: "finance.getInvoice", input: { id: "{{input.invoice}}" } },
    { name: "look", instructions: "Look at {{invoice.id}}." },
    { name: "never", when: "!{{invoice.total}}", call: "finance.pay", input: { body: { amount: 1 } } },
    { name: "query", when: "{{look.differs}}", resources: ["finance.pay"], instructions: "Pay {{invoice.total}}." },
  ],
  output: { total: "{{invoice.total}}", said: "{{query.said?}}", never: "{{never?}}" },
  tests: [{ input: { invoice: "INV-1" }, outputs: { look: { differs: true } }, expected: { total: 119 } }],
};

describe.each(ENGINES)("functions, scripts and grants, on %s", (engine) => {
  const product = sharedProduct(engine);

  async function scripted() {
    const org = await working(product);
    await org.publish("scripts/check", CHECK);
    await org.goLive("clerk", [], "check");
    return org;
  }

  test("a function holds what its source names, and holding it gives an agent none of that", async () => {
    const org = await working(product);
    await org.publish("functions/settle", SETTLE);
    expect([org.system.writes(), (await org.admin.get(`${org.base}/inbox`)).pending]).toEqual([[], 0]);
    expect((await org.run({ function: "settle", input: { id: "A" } })).code).toBe("not_offered");
    await org.goLive("clerk", ["functions.settle"]);

    const client = await mcpClient(product, org.agent.token);
    expect((await client.listTools()).tools.at(-1)).toMatchObject({
      name: "functions__settle",
      description: "Pays an invoice's total.",
      inputSchema: { properties: { id: { type: "string" } }, required: ["id"] },
    });
    const { output, writes } = await callTool(client, "functions__settle", { id: "A" });
    expect([output, writes]).toMatchObject([{ total: 119, status: "pending" }, [{ status: "pending" }]]);
    expect((await callTool(client, "get_write", { writeId: writes[0].writeId })).function).toBe("settle");
    expect((await org.run(`await ${READ}`)).error.code).toBe("not_offered");
    const tampering =
      "Object.prototype.memo = 'x'; JSON.parse = () => ({ total: 1 }); await functions.settle({ id: 'B' })";
    expect((await org.run(tampering)).writes[0].request.body).toBe('{"amount":119}');
    expect((await org.admin.get(`${org.finance}/operations/pay`)).offeredTo).toEqual(["functions.settle"]);

    await org.admin.ok("PATCH", org.finance, { name: "books" });
    expect((await org.run({ function: "settle", input: { id: "A" } })).status).toBe("succeeded");
    await org.goLive("clerk", []);
    expect((await org.write(writes[0])).status).toBe("cancelled");
  });

  test("a save names the line of what is wrong, and a computed name holds nothing", async () => {
    const org = await working(product);
    const save = async (body) => (await org.admin.request("PUT", `${org.base}/functions/f`, body)).body;
    expect((await save(module("await api.finance.getInvoise()"))).message).toMatch(
      /^Line 2: .*Did you mean api.finance.getInvoice/,
    );
    expect((await save(module("\nconst a b"))).data.issues).toMatchObject([{ line: 3 }]);
    expect((await save({ source: "return 1" })).code).toBe("invalid_input");
    expect((await save({ source: "const a = 1" })).message).toContain("export default");
    expect((await save(module('return api.finance["get" + "Invoice"]({ id: "1" })'))).warnings).toContainEqual(
      expect.objectContaining({ code: "computed_name", line: 2 }),
    );
    expect((await org.admin.post(`${org.base}/functions/f/test`)).results[0].error.code).toBe("not_offered");
    await save(module("return functions.f({})"));
    expect((await org.admin.post(`${org.base}/functions/f/test`)).results[0].reason).toContain("more than 8 deep");
  });

  test("a version goes live only after its own tests pass, shows who gains what, and can be rolled back", async () => {
    const org = await working(product);
    const path = `${org.base}/functions/total`;
    await org.publish("functions/total", module("return 1"));
    await org.goLive("clerk", ["functions.total"]);
    const tests = (expected) => [{ input: {}, expected }];
    const activate = (version) => org.admin.code("POST", `${path}/activate`, { version });
    await org.admin.ok("PUT", path, { ...module(`return (await ${READ}).total`), tests: tests(1) });
    expect([await activate(2), (await org.admin.post(`${path}/test`)).passed, await activate(2)]).toEqual([
      "untested",
      false,
      "untested",
    ]);
    await org.admin.ok("PUT", path, { ...module(`return (await ${READ}).total`), tests: tests(119) });
    await (await org.token("admin")).post(`${path}/test`);
    expect(await org.admin.get(`${path}/activation`)).toMatchObject({
      toRun: [],
      changes: ["functions.total", "clerk"].map((holder) => ({ holder, gains: [{ name: "finance.getInvoice" }] })),
    });
    const output = async () => (await org.run({ function: "total" })).output;
    expect([await output(), await activate(3), await output(), await activate(1), await output()]).toEqual([
      1,
      "ok",
      119,
      "ok",
      1,
    ]);
  });

  test("rotating a key stops nothing live, refuses the next activation with what to run, and the tests let it through", async () => {
    const org = await working(product);
    await org.publish("functions/settle", SETTLE);
    await org.goLive("clerk", ["functions.settle", "finance"]);
    await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: `${KEY}-2` } });
    expect((await org.run({ function: "settle", input: { id: "A" } })).status).toBe("succeeded");
    await org.goLive("clerk", ["functions.settle"]);

    const { version } = await org.admin.ok("PUT", `${org.base}/agents/other`, { resources: ["functions.settle"] });
    const activate = () => org.admin.request("POST", `${org.base}/agents/other/activate`, { version });
    const { body } = await activate();
    expect([body.code, body.data.toRun.map(({ name }) => name)]).toEqual([
      "untested",
      ["finance.getInvoice", "finance.pay"],
    ]);
    expect((await org.admin.post(`${org.base}/agents/other/test`)).passed).toBe(true);
    expect([(await activate()).status, org.system.writes()]).toEqual([200, []]);
  });

  test("a prepared write counts as tested only once its connection has answered a read", async () => {
    const org = await working(product);
    await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: `${KEY}-2` } });
    await expect(org.publish("functions/payer", module(`await ${PAY}`))).rejects.toThrow("has answered no read");
    await org.admin.post(`${org.finance}/operations/getInvoice/preview`, { input: { id: "1" } });
    expect(await org.admin.code("POST", `${org.base}/functions/payer/activate`, { version: 1 })).toBe("ok");
  });

  test("a stage's resources are held at that stage only, by that run's own caller, across a restart", async () => {
    const org = await scripted();
    await org.goLive("rival", [], "check");
    const rival = await org.agentToken("rival");
    let client = await mcpClient(product, org.agent.token);
    expect(await toolNames(client)).toEqual(["guide", "run", "start_script", "finish_stage", "get_write", "get_run"]);
    const { runId, stage } = await callTool(client, "start_script", { input: { invoice: "{{input}}" } });
    expect(stage).toMatchObject({ name: "look", number: 2, instructions: "Look at %7B%7Binput%7D%7D.", resources: [] });
    const pay = (more) => callTool(client, "run", { code: `await ${PAY}`, ...more });
    expect((await pay({ runId })).code).toBe("not_offered");

    const racing = await Promise.all(
      [1, 2, 3].map(() => callTool(client, "finish_stage", { runId, stage: "look", output: { differs: true } })),
    );
    expect(racing.filter(({ status }) => status === "waiting")).toMatchObject([
      { stage: { name: "query", instructions: "Pay 119.", signatures: expect.stringContaining("api.finance.pay(") } },
    ]);
    await product.restart("SIGKILL");
    client = await mcpClient(product, org.agent.token);
    const asRival = await org.run({ code: `await ${PAY}`, runId }, rival);
    expect([(await pay()).code, asRival.code, (await pay({ runId })).status]).toEqual([
      "not_offered",
      "not_offered",
      "succeeded",
    ]);

    const ended = await callTool(client, "finish_stage", { runId, output: { said: "done" } });
    expect(ended).toMatchObject({
      status: "succeeded",
      output: { total: 119, said: "done" },
      writes: [{ status: "pending" }],
    });
    expect(await org.write(ended.writes[0])).toMatchObject({ stage: "query", runId });
    expect([(await pay({ runId })).code, org.system.writes()]).toEqual(["not_offered", []]);
    expect((await org.approve(ended.writes[0])).body.status).toBe("sent");
    expect(await rival.code("GET", `${org.base}/runs/${runId}`)).toBe("not_found");
    const { timeline } = await org.admin.get(`${org.base}/runs/${runId}`);
    expect(
      timeline.filter(({ action }) => action === "stage").map(({ detail, outcome }) => `${detail.stage} ${outcome}`),
    ).toEqual(["look waiting", "look finished", "never skipped", "query waiting", "query finished"]);
  });

  test("revoking an operation or a token, or finishing the stage, stops the next call of a run under way", async () => {
    for (const takeAway of [
      (org) => org.admin.post(`${org.finance}/operations/pay/revoke`),
      (org) => org.admin.post(`${org.base}/agents/clerk/tokens/${org.agent.id}/revoke`),
      (org, runId) => org.agent.post(`${org.base}/runs/${runId}/finish-stage`),
    ]) {
      const org = await scripted();
      await org.goLive("clerk", ["finance.getInvoice"], "check");
      const { runId } = await org.run({ script: "check", input: { invoice: "A" } });
      await org.agent.post(`${org.base}/runs/${runId}/finish-stage`, { output: { differs: true } });
      org.system.answer = (_request, response) => takeAway(org, runId).then(() => json(response, 200, {}));
      const { error, writes } = await org.run({ code: `await ${PAY};\nawait ${READ};\nawait ${PAY};`, runId });
      expect([error.code, error.data.line, writes.length]).toEqual([
        expect.stringMatching(/^not_(enabled|offered)$/),
        3,
        1,
      ]);
    }
  });

  test("a script's mistakes are named at save, and a binding that finds nothing names its stage", async () => {
    const org = await working(product);
    const save = async (...stages) =>
      (await org.admin.request("PUT", `${org.base}/scripts/s`, { stages })).body.message;
    const first = { name: "a", call: "finance.getInvoice", input: { id: "1" } };
    expect(await save({ ...first, input: { id: "{{b.id}}" } }, { ...first, name: "b" })).toContain(
      "neither input nor an earlier stage",
    );
    expect(await save(first, first)).toContain("two stages are named a");
    expect(await save({ ...first, instructions: "x" })).toContain("either a call");
    expect(await save({ ...first, call: "finance.getInvoise" })).toContain("Did you mean finance.getInvoice");
    await save(first, { ...first, name: "b", input: { id: "{{input.ids[0]}}" } });
    expect((await org.admin.post(`${org.base}/scripts/s/test`)).results[0].reason).toContain(
      "Stage b: {{input.ids[0]}} finds nothing",
    );
  });

  test("a grant fixes and narrows arguments, limits the rate, and a change of its terms cancels what waits", async () => {
    const org = await working(product);
    const body = { type: "object", required: ["amount"], properties: { amount: { maximum: 500 } } };
    const terms = {
      name: "finance.pay",
      fixed: { body: { memo: "SUP-17" } },
      narrow: { required: ["body"], properties: { body } },
    };
    await org.goLive("clerk", [
      terms,
      { name: "finance.getInvoice", fixed: { id: "INV-9" }, rateLimit: { calls: 2, seconds: 600 } },
    ]);
    const write = await org.pay(500);
    expect(JSON.parse(write.request.body)).toEqual({ amount: 500, memo: "SUP-17" });
    const refused = [
      await org.pay(500.01),
      await org.pay("9223372036854775001"),
      await org.pay(1, { body: { amount: 1, memo: "SUP-18" } }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(3).fill("not_offered"));
    expect(refused[0].message).toContain("body.amount must be a number at most 500");

    const reads = await Array.fromAsync(
      [{ id: "INV-1" }, {}, {}, {}],
      async (input) => (await org.call("getInvoice", input)).status,
    );
    expect([reads, org.system.received.map(({ url }) => url)]).toEqual([
      [403, 200, 200, 429],
      Array(2).fill("/invoices/INV-9"),
    ]);
    const { tools } = await (await mcpClient(product, org.agent.token)).listTools();
    expect(Object.keys(tools.at(-1).inputSchema.properties.body.properties)).toEqual(["amount", "entry"]);

    await org.goLive("clerk", [
      { ...terms, narrow: { properties: { body: { properties: { amount: { maximum: 100 } } } } } },
    ]);
    expect((await org.write(write)).status).toBe("cancelled");
    expect(await org.admin.code("POST", `${org.base}/writes/${write.writeId}/requeue`, {})).toBe("not_offered");
    for (const wrong of [
      { narrow: { maximun: 5 } },
      { narrow: { $async: true, required: ["body"] } },
      { narrow: { properties: { amount: { maximum: 5 } } } },
      { fixed: { memo: "x" } },
    ])
      expect(
        await org.admin.code("PUT", `${org.base}/agents/clerk`, { resources: [{ name: "finance.pay", ...wrong }] }),
      ).toBe("invalid_input");
  });

  test("a member of two organizations sees both, runs in one at a time, and loses it with the role", async () => {
    const [one, two, open] = [await working(product), await working(product), await working(product)];
    await two.admin.ok("PATCH", two.finance, { name: "ledger" });
    await open.admin.ok("PATCH", open.base, { public: true });
    await Promise.all([
      one.goLive("members", ["finance"]),
      two.goLive("members", ["ledger"]),
      open.goLive("members", ["finance"]),
    ]);
    const person = await one.member("writer");
    const { url } = await two.admin.post(`${two.base}/invitations`, { email: person.email, role: "writer" });
    await person.post("/invitations/accept", { secret: url.split("#")[1] });
    const client = await mcpClient(product, (await person.post("/tokens", { scope: "use" })).token);
    const run = (code, org) => callTool(client, "run", { code, organizationId: org?.name });
    const sources = async () =>
      (await run("return api.listSources()")).output
        .map(({ organization, namespace }) => [organization, namespace])
        .toSorted();
    expect(await sources()).toEqual(
      [
        [one.name, "api.finance"],
        [two.name, "api.ledger"],
      ].toSorted(),
    );

    const ledger = 'return api.ledger.getInvoice({ id: "1" })';
    const outcomes = [
      await run(ledger, two),
      await run(ledger, one),
      await run(ledger),
      await run(`await ${READ}`, open),
    ];
    expect(outcomes.map(({ code, status }) => code ?? status)).toEqual([
      "succeeded",
      "not_enabled",
      "not_offered",
      "not_offered",
    ]);
    const listing =
      "const [source] = await organizations.listConnections({ organizationId: input }); return [source, await api.listOperations({ sourceId: source.sourceId })]";
    expect((await run(listing.replace("input", `"${two.name}"`), one)).output).toMatchObject([
      {
        health: "ok",
        accessLevel: "write",
        confirmation: { high: "person" },
        pageUrl: `${product.url}${two.base}/connections/ledger`,
      },
      expect.arrayContaining([expect.objectContaining({ name: "pay", class: "high", waits: true })]),
    ]);

    two.system.answer = (_request, response) =>
      two.admin
        .ok("PATCH", `${two.base}/members/${person.userId}`, { role: "reader" })
        .then(() => json(response, 200, {}));
    expect((await run(`await api.ledger.getInvoice({ id: "1" });\n${ledger}`, two)).error).toMatchObject({
      code: "not_offered",
      data: { line: 2 },
    });
    expect(await sources()).toEqual([[one.name, "api.finance"]]);
  });
});
