// Numbers are written and read as text here, because JSON.parse would round them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseJson } from "../src/platform/json.ts";
import { newDatabase } from "./support/database.ts";
import { CLIENT_INFO } from "./support/mcp.ts";
import { PROVIDERS, use, withModel } from "./support/model.ts";
import { body, posting } from "./support/operations.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { BIN, countersign } from "./support/processes.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { json } from "./support/system.ts";
import { saying, startToolServer } from "./support/tool-server.ts";

const LONG = "99999999999999.99";
/** Its neighbour, which rounds to the same double. */
const TWIN = "99999999999999.98";
const long = JSON.rawJSON(LONG);

const products = Object.fromEntries(ENGINES.map((engine) => [engine, sharedProduct(engine)]));
const product = products.sqlite;

async function textFrom(server, { token, cookie }, path, sent, headers = {}) {
  const response = await fetch(server.url + (path === "/mcp" ? path : `/api/v1${path}`), {
    method: sent ? "POST" : "GET",
    headers: {
      "content-type": "application/json",
      ...(token ? { authorization: `Bearer ${token}` } : { cookie, origin: server.url }),
      ...headers,
    },
    body: JSON.stringify(sent),
  });
  return response.text();
}

async function reading(fields, server = product) {
  const org = await working(server);
  org.system.answer = (request, response) =>
    json(response, 200, request.method === "GET" ? `{"id":"INV-1",${fields}}` : `{"booked":${LONG}}`);
  const ask = (path, sent, caller = org.agent) => textFrom(server, caller, org.base + path, sent);
  return {
    ...org,
    ask,
    sentBodies: () => org.system.writes().map((sent) => sent.body),
    /** The output of code that has read the invoice as `r`. */
    async outputOf(code) {
      const answer = await ask("/runs", { code: `const r = await api.finance.getInvoice({ id: "1" }); ${code}` });
      return /"output":(.*?),"(writes|logs)"/.exec(answer)?.[1] ?? answer;
    },
  };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("a long decimal is read, held, shown, sent and answered with its digits, and is a number in a shape", async () => {
    const org = await reading(`"total":${LONG}`, products[engine]);
    const read = await org.ask("/calls", { operation: "finance.getInvoice", input: { id: "1" } });
    expect(read).toContain(`"total":${LONG}}`);
    const operation = `/connections/finance/operations/getInvoice`;
    expect((await org.admin.get(org.base + operation)).breaks).toEqual([]);
    expect(await org.ask(`${operation}/responses`, undefined, org.admin)).toContain(`"total":${LONG}}`);

    await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { sentence: "Pay {{body.amount}} EUR" });
    const write = await org.pay(long, { operationId: "pay-1" });
    const twin = await org.pay(JSON.rawJSON(TWIN));
    expect(await org.write(twin)).toMatchObject({ identicalTo: [] });
    expect(await org.pay(JSON.rawJSON(TWIN), { operationId: "pay-1" })).toMatchObject({ code: expect.any(String) });
    expect(await org.pay(long, { operationId: "pay-1" })).toMatchObject({ writeId: write.writeId });
    expect((await org.approve(write)).body.status).toBe("sent");
    expect(org.sentBodies()).toEqual([`{"amount":${LONG}}`]);
    const shown = await org.ask(`/writes/${write.writeId}`, undefined, org.admin);
    for (const part of [`"body":{"amount":${LONG}}`, `Pay ${LONG} EUR`, `"booked":${LONG}`])
      expect(shown).toContain(part);
  });

  test("a grant's terms bind on the exact value", async () => {
    const org = await working(products[engine]);
    const narrow = { properties: { body: { properties: { amount: { maximum: 500 } } } } };
    await org.goLive("clerk", [{ name: "finance.pay", narrow }]);
    expect(await org.pay(JSON.rawJSON("500.00000000000000001"))).toMatchObject({ code: "not_offered" });
    expect(await org.pay(JSON.rawJSON("499.99999999999999999"))).toMatchObject({ status: "pending" });
    await org.goLive("clerk", [{ name: "finance.pay", fixed: { body: { amount: long } } }]);
    expect(await org.pay(JSON.rawJSON(TWIN))).toMatchObject({ code: "not_offered" });
    await org.approve((await org.call("pay", {})).body);
    expect(org.system.writes().map((sent) => sent.body)).toEqual([`{"amount":${LONG}}`]);
  });
});

test("a long decimal keeps its digits in every place of a request", async () => {
  const number = { type: "number" };
  const parameters = ["path", "query", "header", "cookie"].map((place) => ({ name: place, in: place, schema: number }));
  const amount = parseJson(LONG, 1);
  const inParameters = await posting({ parameters }, { path: "/x/{path}" });
  expect(inParameters({ path: amount, query: amount, header: amount, cookie: amount })).toMatchObject({
    url: `https://books.test/x/${LONG}?query=${LONG}`,
    headers: { header: LONG, cookie: `cookie=${LONG}` },
  });
  const inBody = async (mediaType, value = { amount }) =>
    (await posting(body(mediaType, { type: "object", properties: { amount: number } })))({ body: value }).body;
  expect(await inBody("application/x-www-form-urlencoded")).toBe(`amount=${LONG}`);
  expect(await inBody("multipart/form-data")).toContain(`name="amount"\r\n\r\n${LONG}\r\n`);
  const untyped = '{"number":9007199254740993,"text":"9007199254740993"}';
  expect(await inBody("application/json", parseJson(untyped, 2))).toBe(untyped);
});

test("an authored operation keeps a long bound", async () => {
  const org = await working(product);
  const parameters = [{ name: "amount", in: "query", schema: { type: "number", maximum: long } }];
  const quote = `${org.finance}/operations/quote`;
  await org.admin.ok("PUT", quote, { method: "GET", path: "/quote", parameters });
  expect(await org.admin.code("POST", `${quote}/enable`, { input: { amount: 1e14 } })).toBe("invalid_input");
  await org.admin.post(`${quote}/enable`, { input: { amount: long } });
  expect(org.system.received).toMatchObject([{ url: `/quote?amount=${LONG}` }]);
});

test("code passes a long decimal on with its digits, and calculates with it as a number", async () => {
  const org = await reading(`"total":${LONG},"fine":1.000000000000000001,"old":19.989999999999998`);
  expect(await org.outputOf("return [typeof r.total, r.total > 1e13, Math.round(r.total / 1e12), r.fine > 1]")).toBe(
    '["number",true,100,true]',
  );
  expect(
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is code for the sandbox
    await org.outputOf("const { total } = structuredClone({ ...r }); return [total, -total, `Pay ${total}.`, r.fine]"),
  ).toBe(`[${LONG},-${LONG},"Pay ${LONG}.",1.000000000000000001]`);
  expect(await org.outputOf("return [[r].length, Math.round(r.fine), r.old === 19.99]")).toBe("[1,1,true]");

  expect(await org.ask("/runs", { code: `\`\`\`ts\nasync function () { return ${LONG} }\n\`\`\`` })).toContain(
    `"output":${LONG}`,
  );

  await org.publish("functions/settle", {
    source: "export default async function ({ amount }) { await api.finance.pay({ body: { amount } }); return amount }",
    tests: [{ name: "long", input: { amount: long } }],
  });
  await org.goLive("clerk", ["finance", "functions.settle"]);
  const run = await org.run(`const { total } = await api.finance.getInvoice({ id: "1" });
    await functions.settle({ amount: total });
    await api.finance.pay({ body: { amount: 12_345_678_901_234.567891, entry: 9007199254740993 } });
    console.log(total);`);
  expect(run.logs).toEqual([LONG]);
  for (const write of run.writes) await org.approve(await org.write(write));
  expect(org.sentBodies()).toEqual([`{"amount":${LONG}}`, '{"amount":12345678901234.567891,"entry":9007199254740993}']);
});

test("numbers that round to the same double each keep their own digits in code, and their order", async () => {
  const close = ["0.10000000000000000002", "0.1", "0.09999999999999999999", "0.10000000000000000001"];
  const org = await reading(`"total":${LONG},"twin":${TWIN},"text":"${TWIN}","close":[${close}]`);
  expect(await org.outputOf("return { a: r.twin, b: r.total, c: r.text, d: r.total > r.twin }")).toBe(
    `{"a":${TWIN},"b":${LONG},"c":"${TWIN}","d":true}`,
  );
  expect(await org.outputOf("return r.close.sort((a, b) => a - b)")).toBe(`[${close.toSorted()}]`);
  const answers = [LONG, TWIN, "99999999999999.985"];
  org.system.answer = (request, response) =>
    json(response, 200, `{"id":"1","total":${answers[request.url.at(-1) - 1]}}`);
  const next = (id) => `(await api.finance.getInvoice({ id: "${id}" })).total`;
  expect(await org.outputOf(`return [r.total, ${next(2)}, ${next(3)}]`)).toBe(`[${answers}]`);
});

test("a script binds a long decimal as a number and in text, and export and apply keep one", async () => {
  const org = await reading(`"total":${LONG}`);
  const stages = [
    { name: "read", call: "finance.getInvoice", input: { id: "1" } },
    { name: "pay", call: "finance.pay", input: { body: { amount: "{{read.total}}", memo: "Of {{read.total}}" } } },
  ];
  await org.publish("scripts/settle", { stages, output: { limit: long }, tests: [{ name: "usual", input: {} }] });
  await org.goLive("clerk", [], "settle");
  const answer = await org.ask("/runs", { script: "settle" });
  expect(answer).toContain(`"output":{"limit":${LONG}}`);
  await org.approve(await org.write(JSON.parse(answer).writes[0]));
  expect(org.sentBodies()).toEqual([`{"amount":${LONG},"memo":"Of ${LONG}"}`]);

  const folder = scratchFolder("digits");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { COUNTERSIGN_TOKEN: (await org.token("admin")).token, FINANCE__TOKEN: KEY };
  const cli = (...args) => countersign([...args, "--url", product.url, "--org", org.name], { env });
  await cli("export", folder);
  const file = join(folder, "scripts/settle.yaml");
  expect(readFileSync(file, "utf8")).toContain(`limit: ${LONG}\n`);
  writeFileSync(file, readFileSync(file, "utf8").replace(LONG, "+099999999999999.985"));
  expect(await cli("apply", folder)).toMatchObject({ code: 0 });
  expect(await org.ask("/scripts/settle", undefined, org.admin)).toContain('"limit":99999999999999.985');
});

test("MCP keeps the digits both ways: in a plain call, through the SDK and through the bridge", async () => {
  const org = await reading(`"total":${LONG}`);
  const env = { ...process.env, COUNTERSIGN_TOKEN: org.agent.token };
  const bridge = spawn(process.execPath, [BIN, "mcp", "--url", product.url], { env });
  onTestFinished(() => bridge.kill());
  const lines = createInterface(bridge.stdout);
  const accept = "application/json, text/event-stream";
  const overHttp = (headers) => (message) => textFrom(product, org.agent, "/mcp", message, { accept, ...headers });
  async function overBridge(message) {
    bridge.stdin.write(`${JSON.stringify(message)}\n`);
    return (await once(lines, "line"))[0];
  }
  const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
  await overBridge(rpc("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT_INFO }));

  for (const ask of [overHttp({ "mcp-protocol-version": "2025-11-25" }), overHttp({}), overBridge]) {
    const read = await ask(rpc("tools/call", { name: "finance__getInvoice", arguments: { id: "1" } }));
    expect(read).toContain(`"total":${LONG}}`);
    expect(read).toContain(`\\"total\\":${LONG}}`);
    const held = await ask(rpc("tools/call", { name: "finance__pay", arguments: { body: { amount: long } } }));
    const [, writeId] = /"writeId":"([\w-]+)"/.exec(held);
    expect((await org.write({ writeId })).request.body).toBe(`{"amount":${LONG}}`);
  }
  const printed = await countersign(["call", "finance.pay", `{"body":{"amount":${LONG}}}`, "--url", product.url], {
    env,
  });
  expect(printed.stdout).toContain(`"amount": ${LONG}`);
});

test("an MCP server is sent the digits, and its answer keeps them", async () => {
  const [org, server] = [await newOrganization(product), await startToolServer()];
  const tools = `${org.base}/connections/tools`;
  await org.admin.post(`${org.base}/connections`, { name: "tools", kind: "mcp", address: server.url });
  await org.admin.post(`${tools}/discover`);
  const received = [];
  server.intercept = async (request, response) => {
    if (request.headers["mcp-method"] !== "tools/call") return false;
    received.push(await text(request));
    const result = { ...saying("Paid"), resultType: "complete", structuredContent: { paid: long } };
    json(response, 200, { jsonrpc: "2.0", id: JSON.parse(received[0]).id, result });
    return true;
  };
  const proof = await org.admin.post(`${tools}/operations/pay/enable`, { input: { amount: long }, class: "high" });
  await org.approve(proof);
  expect(received).toEqual([expect.stringContaining(`"arguments":{"amount":${LONG}}`)]);
  expect(await textFrom(product, org.admin, `${org.base}/writes/${proof.writeId}`)).toContain(`"paid":${LONG}`);
});

test.each(PROVIDERS)("a hosted agent's model at %s writes and reads the digits", async (provider) => {
  const org = await reading(`"total":${LONG}`);
  const model = await withModel(org, provider);
  model.script.push(use("call", { operation: "finance.pay", input: { body: { amount: long } } }));
  const { writes } = await org.admin.post(`${org.base}/runs`, { agent: "clerk", input: {} });
  expect((await org.write(writes[0])).request.body).toBe(`{"amount":${LONG}}`);
  expect(model.allSent()).toContain(LONG);
  expect(model.allSent()).not.toContain(TWIN);
});

test("Postgres is given the digits in numeric, a list and jsonb, also by code and by a write that was put back", async () => {
  const db =
    await newDatabase(`create table entries (total numeric, parts numeric[], doc jsonb, closed boolean default true);
    grant all on entries to :role`);
  const org = await newOrganization(product);
  const books = `${org.base}/connections/books`;
  await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection });
  const doc = `{"id":9007199254740993,"due":${LONG},"text":"9007199254740995"}`;
  const input = {
    total: long,
    parts: [long],
    doc: JSON.parse(doc, (_key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value)),
  };
  for (const [name, sql, proof] of [
    ["add", "insert into entries (total, parts, doc) values (:total, :parts, :doc)", input],
    ["list", "select total, parts, doc from entries", {}],
  ]) {
    await org.admin.ok("PUT", `${books}/operations/${name}`, { sql });
    await org.admin.post(`${books}/operations/${name}/enable`, { input: proof });
  }
  await org.goLive("clerk", ["books"]);
  const agent = await org.agentToken("clerk");
  const write = await agent.post(`${org.base}/calls`, { operation: "books.add", input });
  await db.sql("alter table entries add constraint open check (not closed)");
  expect((await org.approve(write)).body.status).toBe("failed");
  await db.sql("alter table entries drop constraint open");
  await org.approve(await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`));

  const listed = await textFrom(product, agent, `${org.base}/calls`, { operation: "books.list", input: {} });
  expect(listed).toContain(`"total":"${LONG}","parts":["${LONG}"],"doc":{"id":"9007199254740993","due":${LONG},`);
  const code = "const [row] = await db.books.list(); await db.books.add({ ...row, doc: { ...row.doc } })";
  await org.approve(await org.write((await agent.post(`${org.base}/runs`, { code })).writes[0]));
  const stored = { total: LONG, parts: `{${LONG}}`, doc: doc.replace(/[:,]/g, "$& ") };
  expect(await db.sql("select total, parts::text, doc::text from entries")).toEqual([stored, stored]);
});
