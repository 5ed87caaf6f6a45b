import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OlderHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { CLIENT_INFO, callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { BIN, countersign } from "./support/processes.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_LISTED_TOOLS: "4" });

async function connect(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}
const bridged = (token) => ({
  command: process.execPath,
  args: [BIN, "mcp", "--url", product.url],
  env: { COUNTERSIGN_TOKEN: token },
});

const CLIENTS = {
  "the current client": (token) => mcpClient(product, token),
  "the older client": (token) =>
    connect(
      new OlderClient(CLIENT_INFO),
      new OlderHttp(new URL("/mcp", product.url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
    ),
  "the current client through the bridge": (token) =>
    connect(
      new Client(CLIENT_INFO, { versionNegotiation: { mode: "auto" } }),
      new StdioClientTransport(bridged(token)),
    ),
  "the older client through the bridge": (token) =>
    connect(new OlderClient(CLIENT_INFO), new OlderStdio(bridged(token))),
};

test.each(Object.keys(CLIENTS))("%s lists, reads, writes and is refused", async (name) => {
  const org = await working(product);
  const client = await CLIENTS[name](org.agent.token);
  const { tools } = await client.listTools();
  expect(tools).toMatchObject([
    { name: "guide" },
    { name: "run" },
    { name: "get_write" },
    { name: "get_run" },
    { name: "finance__getInvoice", annotations: { readOnlyHint: true }, inputSchema: { required: ["id"] } },
    {
      name: "finance__pay",
      annotations: { readOnlyHint: false },
      inputSchema: { properties: { operationId: { type: "string" } } },
    },
  ]);

  const read = await client.callTool({ name: "finance__getInvoice", arguments: { id: "INV-7" } });
  expect(read.structuredContent).toEqual({ status: "succeeded", output: { id: "INV-7", total: 119 } });
  expect(JSON.parse(read.content[0].text)).toEqual(read.structuredContent);
  const write = await callTool(client, "finance__pay", { body: { amount: 3 } });
  expect(write.status).toBe("pending");
  await org.approve(write);
  expect((await callTool(client, "get_write", { writeId: write.writeId })).status).toBe("sent");

  const refused = await client.callTool({ name: "finance__pay", arguments: { body: { amount: "3" }, extra: 1 } });
  expect(refused).toMatchObject({
    isError: true,
    structuredContent: {
      code: "invalid_input",
      message: expect.stringMatching(
        /^extra: is not an input of this operation; body.amount: must be number. If the description is wrong/,
      ),
    },
  });
  expect((await callTool(client, "finance__deleteInvoice", { id: "1" })).code).toBe("not_enabled");
  await expect(client.callTool({ name: "approve", arguments: {} })).rejects.toMatchObject({ code: -32602 });
  expect(org.system.writes()).toHaveLength(1);
});

const post = (headers, body) =>
  fetch(`${product.url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body }),
  });

test("the current client gets the current revision, and each earlier one is agreed to", async () => {
  const { token } = (await working(product)).agent;
  expect((await mcpClient(product, token)).getNegotiatedProtocolVersion()).toBe("2026-07-28");
  for (const protocolVersion of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
    const response = await post(
      { authorization: `Bearer ${token}` },
      { method: "initialize", params: { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO } },
    );
    expect(await response.text()).toContain(`"protocolVersion":"${protocolVersion}"`);
  }
});

test("it takes only a valid token, and no request from another site", async () => {
  const org = await working(product);
  const list = { method: "tools/list" };
  const authorization = `Bearer ${org.agent.token}`;
  const answers = [
    await post({}, list),
    await post({ authorization: "Bearer cs_agent_wrong" }, list),
    await post({ cookie: org.admin.cookie, origin: product.url }, list),
    await post({ authorization, origin: "https://other.example" }, list),
    await post({ authorization }, "{not json"),
    await fetch(`${product.url}/mcp`, { headers: { authorization, accept: "text/event-stream" } }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 403, 400, 405]);
  expect(answers[1].headers.get("www-authenticate")).toBe(
    `Bearer error="invalid_token", scope="use", resource_metadata="${product.url}/.well-known/oauth-protected-resource/mcp"`,
  );
});

test("a call whose headers disagree with its body, or that names an unknown revision, reaches no system", async () => {
  const org = await working(product);
  const call = (headers, revision = "2026-07-28") => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": revision,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const usual = {
      authorization: `Bearer ${org.agent.token}`,
      "mcp-protocol-version": revision,
      "mcp-method": "tools/call",
      "mcp-name": "finance__getInvoice",
    };
    return post(
      { ...usual, ...headers },
      { method: "tools/call", params: { name: "finance__getInvoice", arguments: { id: "1" }, _meta } },
    );
  };
  const answers = [
    await call({ "mcp-name": "guide" }),
    await call({ "mcp-method": "tools/list" }),
    await call({}, "2099-01-01"),
    await call({ "content-type": "text/plain" }),
  ];
  expect(await Array.fromAsync(answers, async (answer) => [answer.status, (await answer.json()).error.code])).toEqual([
    [400, -32020],
    [400, -32020],
    [400, -32022],
    [415, -32000],
  ]);
  expect(org.system.received).toEqual([]);
  expect(await (await call({})).json()).toMatchObject({
    id: 1,
    result: { resultType: "complete", structuredContent: { status: "succeeded" } },
  });
});

test("guide gives the AGENTS.md, the live instructions and what the caller holds", async () => {
  const org = await working(product);
  await org.admin.ok("PATCH", org.base, { agentsMd: "Use finance for invoices." });
  const { version } = await org.admin.ok("PUT", `${org.base}/agents/clerk`, {
    instructions: "Be exact.",
    resources: ["finance"],
  });
  await org.admin.post(`${org.base}/agents/clerk/activate`, { version });
  await org.admin.ok("PUT", `${org.base}/agents/clerk`, { instructions: "Only a draft.", resources: [] });
  const client = await mcpClient(product, org.agent.token);
  expect(await callTool(client, "guide")).toMatchObject({
    agentsMd: "Use finance for invoices.",
    routeRule: expect.stringContaining("AGENTS.md"),
    instructions: "Be exact.",
    operations: [
      { name: "finance.getInvoice", waitsForApproval: false },
      { name: "finance.pay", call: "api.finance.pay", waitsForApproval: true },
    ],
  });
  const { manual, signatures } = await callTool(client, "guide", { explain: "api.finance" });
  expect(manual).toContain("api.listSources()");
  expect(signatures).toContain(
    "api.finance.getInvoice(input: { id: string }): Promise<{ id: string; total: number }>;",
  );
  expect(signatures).toContain(
    "api.finance.pay(input: { body: { amount: number; memo?: string; entry?: number }; operationId?: string }): Promise<Write>;",
  );
  for (const explain of ["api.finance.pay", "finance.pay", "finance__pay"]) {
    const one = await callTool(client, "guide", { explain });
    expect([one.manual, one.inputSchema.required]).toEqual([undefined, ["body"]]);
  }
  expect((await callTool(client, "guide", { search: "payment" })).operations).toMatchObject([{ name: "finance.pay" }]);
  expect((await callTool(client, "guide", { explain: "api.finanse" })).message).toContain("Did you mean api.finance?");
});

test("long or odd names become distinct tool names of at most 46 characters, and past the limit none is listed", async () => {
  const org = await working(product);
  const names = [`a${"x".repeat(70)}One`, `a${"x".repeat(70)}Two`, "b$price", "zebra"];
  for (const [index, name] of names.entries()) {
    await org.admin.ok("PUT", `${org.finance}/operations/${name}`, { method: "GET", path: `/things/${index}` });
    await org.admin.post(`${org.finance}/operations/${name}/enable`);
  }
  await org.goLive(
    "clerk",
    names.map((name) => `finance.${name}`),
  );
  const client = await mcpClient(product, org.agent.token);
  const listed = (await toolNames(client)).slice(4);
  await org.goLive("clerk", ["finance"]);
  expect(await toolNames(client)).toEqual(["guide", "run", "get_write", "get_run"]);
  expect(listed).toEqual(Array(4).fill(expect.stringMatching(/^[\w-]{1,46}$/)));
  expect(await Array.fromAsync(listed, async (tool) => (await callTool(client, tool)).output.id)).toEqual([
    "0",
    "1",
    "2",
    "3",
  ]);
});

test("a member of several organizations gets the tools of the one that the address names", async () => {
  const org = await working(product);
  await org.goLive("members", ["finance.getInvoice"]);
  const { token } = await org.admin.post("/tokens", { scope: "use" });
  const everywhere = await mcpClient(product, token);
  expect(await toolNames(everywhere)).not.toContain("finance__getInvoice");
  expect((await callTool(everywhere, "guide")).organizations).toContainEqual({
    name: org.name,
    role: "admin",
    mayCall: true,
  });
  const here = await mcpClient(product, token, `/mcp?org=${org.name}`);
  expect((await callTool(here, "finance__getInvoice", { id: "1" })).status).toBe("succeeded");
});

test("the bridge keeps a large integer's digits, and waits for a call as long as the server does", async () => {
  const org = await working(product);
  // Once the bridge reads its input, the SDK's usual minute passes at once.
  const hurry = `const later = setTimeout;
    globalThis.setTimeout = (run, ms, ...rest) => later(run, ms === 6e4 && process.stdin.readableDidRead ? 0 : ms, ...rest)`;
  const { command, args, env } = bridged(org.agent.token);
  const bridge = spawn(command, ["--import", `data:text/javascript,${encodeURIComponent(hurry)}`, ...args], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => bridge.kill());
  const lines = createInterface(bridge.stdout);
  async function ask(method, params) {
    bridge.stdin.write(`{"jsonrpc":"2.0","id":"${method}","method":"${method}","params":${params}}\n`);
    return JSON.parse((await once(lines, "line"))[0]);
  }
  await ask("initialize", JSON.stringify({ protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT_INFO }));
  const memo = "€".repeat(50_000);
  const body = `{"amount":1,"entry":9223372036854775001,"memo":"${memo}"}`;
  const answer = await ask("tools/call", `{"name":"finance__pay","arguments":{"body":${body}}}`);
  expect(answer.error).toBeUndefined();
  await org.approve(answer.result.structuredContent);
  expect(org.system.writes().map((sent) => sent.body.replace(memo, ""))).toEqual([body.replace(memo, "")]);
});

test("the bridge passes on any call that the server takes, and goes on after one that is too large", async () => {
  const org = await working(product);
  const client = await CLIENTS["the current client through the bridge"](org.agent.token);
  const pay = (memo) => callTool(client, "finance__pay", { body: { amount: 1, memo } });
  // This is 6 MB of JSON, and twice that when it is escaped again.
  const quotes = '"'.repeat(3_000_000);
  await org.approve(await pay(quotes));
  expect(org.system.writes().map(({ body }) => JSON.parse(body).memo === quotes)).toEqual([true]);

  for (const length of [11_000_000, 40_000_000])
    await expect(pay("a".repeat(length))).rejects.toThrow("larger than the limit of 10 MB");
  expect((await callTool(client, "finance__getInvoice", { id: "1" })).status).toBe("succeeded");
});

test("the bridge says what is wrong on standard error, and keeps standard output for the protocol", async () => {
  const bridge = (token) => countersign(["mcp", "--url", product.url], { env: { COUNTERSIGN_TOKEN: token } });
  expect(await bridge("")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("Set COUNTERSIGN_TOKEN"),
  });
  expect(await bridge("cs_agent_wrong")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("revoked or expired"),
  });
  expect(await bridge((await working(product)).agent.token)).toMatchObject({ code: 0, stdout: "" });
});

test("the id of another organization's run is answered as one that does not exist", async () => {
  const [ours, theirs] = [await working(product), await working(product)];
  const client = await mcpClient(product, (await ours.token("use", await ours.member("writer"))).token);
  for (const runId of ["run_0", (await theirs.run("return 1")).runId])
    expect(await callTool(client, "finish_stage", { runId })).toMatchObject({
      code: "not_offered",
      message: expect.stringContaining(`You have no run ${runId}.`),
    });
});
