// One odd schema must not break a client's conversation, and must still bind the call.
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { withModel } from "./support/model.ts";
import { connected, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { describing } from "./support/system.ts";
import { faultsOfTools } from "./support/tool-rules.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite");

const TEXT = { type: "string" };
const LONG_NAME = "listEveryOpenInvoiceOfTheCustomerAccountGroupedByCostCentre";
const query = (name, schema) => ({ name, in: "query", schema });
const line = { type: "object", required: ["@type"], properties: { "@type": TEXT, meta: { type: "object" } } };
const order = { type: "object", properties: { lines: { type: "array", items: line }, notes: { type: "array" } } };
const ODD = describing({
  "/open": {
    get: {
      operationId: LONG_NAME,
      parameters: [
        query("$top", { type: "integer" }),
        query("filter[id]", TEXT),
        query("filter_id", TEXT),
        query("name", { ...TEXT, pattern: "^\\p{L}+$" }),
      ],
    },
  },
  "/orders": { post: { operationId: "order", requestBody: { content: { "application/json": { schema: order } } } } },
});

async function withOddSystem(grants = ["finance"]) {
  const org = await connected(product);
  org.system.files["/openapi.json"] = ODD;
  await org.admin.post(`${org.finance}/discover`);
  await org.admin.post(`${org.finance}/operations/${LONG_NAME}/enable`);
  await org.approve(await org.admin.post(`${org.finance}/operations/order/enable`, { input: { body: {} } }));
  await org.goLive("clerk", grants);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);
  const { tools } = await client.listTools();
  org.system.received.length = 0;
  const lastQuery = () => Object.fromEntries(new URL(org.system.received.at(-1).url, org.system.url).searchParams);
  return { ...org, client, tools, list: tools.find(({ name }) => name.startsWith("finance__list")), lastQuery };
}

test("a tool with odd keys and a long name is listed portably, and is called by either name with either keys", async () => {
  const { client, tools, list, lastQuery } = await withOddSystem();
  expect(faultsOfTools(tools)).toEqual([]);
  const [top, bracketed, plain] = Object.keys(list.inputSchema.properties);
  expect([top, plain]).toEqual(["top", "filter_id"]);
  const real = { $top: 5, "filter[id]": "A", filter_id: "B" };
  for (const name of [list.name, `finance__${LONG_NAME}`, `finance.${LONG_NAME}`])
    for (const input of [{ top: 5, [bracketed]: "A", filter_id: "B" }, real]) {
      expect((await callTool(client, name, input)).status).toBe("succeeded");
      expect(lastQuery()).toEqual({ ...real, $top: "5" });
    }
  expect((await callTool(client, "guide", { explain: list.name })).inputSchema.properties).toHaveProperty(["$top"]);
});

test("a write is held and sent with its real keys at every depth, and its free-form data as it was given", async () => {
  const org = await withOddSystem();
  const write = await callTool(org.client, "finance__order", { body: { lines: [{ type: "a", meta: { type: "b" } }] } });
  await org.approve(await org.write(write));
  expect(org.system.writes().map(({ body }) => body)).toEqual(['{"lines":[{"@type":"a","meta":{"type":"b"}}]}']);
  expect((await callTool(org.client, "finance__order", { body: { lines: [{}] } })).message).toMatch(
    /^body.lines.0.@type: is required.* In this tool, @type is named type.$/,
  );
});

test("the real schema and a grant's terms bind a renamed key, and the refusal names the listed one", async () => {
  const narrow = { properties: { $top: { maximum: 10 } } };
  const { client, list, system, lastQuery } = await withOddSystem([
    { name: `finance.${LONG_NAME}`, narrow, fixed: { filter_id: "ours" } },
  ]);
  expect(list.inputSchema.description).toContain(JSON.stringify(narrow));
  const refusals = await Array.fromAsync(
    [{ top: 11 }, { top: 1.5 }, { top: 1, $top: 11 }, { name: "R2D2" }, { filter_id: "theirs" }, { extra: 1 }],
    (input) => callTool(client, list.name, input),
  );
  expect(refusals).toMatchObject([
    { code: "not_offered", message: expect.stringMatching(/at most 10.* In this tool, \$top is named top.$/) },
    { code: "invalid_input", message: "$top: must be integer. In this tool, $top is named top." },
    { code: "invalid_input", message: "top: is this tool's name for $top. Give only one of the two." },
    { code: "invalid_input", message: expect.stringContaining("name: must match") },
    { code: "not_offered", message: expect.stringContaining("filter_id is fixed") },
    { code: "invalid_input", message: "extra: is not an input of this operation." },
  ]);
  expect(system.received).toEqual([]);
  await callTool(client, list.name, { top: 10, name: "Jörg" });
  expect(lastQuery()).toEqual({ $top: "10", name: "Jörg", filter_id: "ours" });
});

test("an MCP server's tool with anyOf at the top, and a function with an odd key, are listed portably and work", async () => {
  const org = await working(product);
  const server = await startToolServer();
  const choice = (key) => ({ properties: { [key]: TEXT }, required: [key], additionalProperties: false });
  server.tools[0].inputSchema = { type: "object", anyOf: [choice("$id"), choice("url")] };
  const books = `${org.base}/connections/books`;
  await org.admin.post(`${org.base}/connections`, { name: "books", kind: "mcp", address: server.url });
  await org.admin.post(`${books}/discover`);
  await org.admin.post(`${books}/operations/getInvoice/enable`, { input: { url: "a" }, class: "read" });
  await org.publish("functions/double", {
    source: "export default async (input: { $n: number; pair?: [string, number] }) => input.$n * 2",
    tests: [{ input: { $n: 1 } }],
  });
  await org.goLive("clerk", ["books.getInvoice", "functions.double"]);
  const client = await mcpClient(product, org.agent.token);
  const { tools } = await client.listTools();
  expect(faultsOfTools(tools)).toEqual([]);
  const { inputSchema } = tools.find(({ name }) => name === "books__getInvoice");
  expect([inputSchema.description, new Ajv2020().validate(inputSchema, { id: "7" })]).toEqual([
    "Give id, or url.",
    true,
  ]);
  await callTool(client, "books__getInvoice", { id: "7" });
  expect((await callTool(client, "books__getInvoice", { id: "7", url: "a" })).code).toBe("invalid_input");
  expect(server.calls.at(-1).arguments).toEqual({ $id: "7" });
  expect((await callTool(client, "functions__double", { n: 4 })).output).toBe(8);
});

test("the admin tools, and the tools that the Builder and a hosted agent send to a model, keep the rules", async () => {
  const org = await working(product);
  const model = await withModel(org, "anthropic");
  await org.admin.post(`${org.base}/builder/messages`, { text: "Hello" });
  await org.admin.post(`${org.base}/runs`, { agent: "clerk", input: {} });
  const sent = model.server.received.map(({ body }) =>
    JSON.parse(body).tools.map((tool) => ({ ...tool, inputSchema: tool.input_schema })),
  );
  const admin = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
  const lists = [...sent, (await admin.listTools()).tools];
  expect(lists.map((tools) => [tools.length > 2, faultsOfTools(tools)])).toEqual(Array(3).fill([true, []]));
});

test("guide has a manual for each topic that its overview names", async () => {
  const client = await mcpClient(product, (await working(product)).agent.token);
  expect((await callTool(client, "guide")).howToWork).toContain("more on writes, results, files or sandbox");
  const topics = { writes: "approvalUrl", results: "results.get(id)", files: "files.create", sandbox: "UTC" };
  for (const [explain, words] of Object.entries(topics))
    expect((await callTool(client, "guide", { explain })).manual).toContain(words);
});

test("guide's way to base64 and back works for any text, and guide names no AGENTS.md that is not there", async () => {
  const client = await mcpClient(product, (await working(product)).agent.token);
  const { howToWork, routeRule } = await callTool(client, "guide");
  expect(routeRule).not.toContain("AGENTS.md");
  for (const words of [
    "PDF, Word and Excel",
    "timeZone",
    "second approval",
    ".page(input)",
    "waits for all its writes",
  ])
    expect(howToWork).toContain(words);
  const [, there, back] = /to base64: `(.*?)`\. Back: `(.*?)`/.exec(howToWork);
  const text = "Müller, 119 € 😀";
  const code = `const text = "${text}"; const b64 = ${there}; return [b64, ${back}]`;
  expect((await callTool(client, "run", { code })).output).toEqual([Buffer.from(text).toString("base64"), text]);
});
