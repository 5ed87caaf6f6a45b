// The MCP tasks extension (io.modelcontextprotocol/tasks), with the official client, which checks each answer's schema.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TASKS_EXTENSION_ID, TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ONE_ROUND, TWO_ROUNDS, withWaitingResources } from "./support/following.ts";
import { CLIENT_INFO, callTool } from "./support/mcp.ts";
import { BIN } from "./support/processes.ts";
import { warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const product = warmProduct("sqlite");

const overHttp = (headers) => (token) =>
  new StreamableHTTPClientTransport(new URL("/mcp", product.url), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    fetch: (url, init) =>
      fetch(url, { ...init, headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers } }),
  });
const TRANSPORTS = {
  "the fast path": overHttp({}),
  "the SDK's path": overHttp({ "content-type": "application/json; charset=utf-8" }),
  "the bridge": (token) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "mcp", "--url", product.url],
      env: { COUNTERSIGN_TOKEN: token },
    }),
};

async function connect(token, { transport = "the fast path", declares = true } = {}) {
  const tasks = new TasksClientExtension();
  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: "auto" }, extensions: declares ? [tasks] : [] });
  await client.connect(TRANSPORTS[transport](token));
  onTestFinished(() => client.close());
  const start = async (name, input) => (await tasks.callTool({ name, arguments: input })).task;
  const end = ({ taskId }) => tasks.waitFor(taskId, { pollIntervalMs: 25 });
  return { client, tasks, start, end };
}

const pendingOf = async (org) => (await org.admin.get(`${org.base}/writes?status=pending`)).items.reverse();

test.each(Object.keys(TRANSPORTS))(
  "on %s, a waiting run is a task only for a client that declares it",
  async (transport) => {
    const org = await withWaitingRuns(product);
    const { client, tasks, start, end } = await connect(org.agent.token, { transport });
    expect(client.getServerCapabilities().extensions).toEqual({ [TASKS_EXTENSION_ID]: {} });
    const noWait = await tasks.callTool({ name: "run", arguments: { code: "return 1" } });
    expect(noWait).toMatchObject({ kind: "result", result: { structuredContent: { output: 1 } } });

    const task = await start("run", { code: ONE_ROUND });
    const [write] = await pendingOf(org);
    const { resultType, content, _meta, ...working } = task;
    expect(working).toMatchObject({ status: "working", statusMessage: expect.stringContaining(write.approvalUrl) });
    await tasks.update(task.taskId, { unasked: { action: "accept" } });
    expect(await tasks.get(task.taskId)).toMatchObject(working);
    expect((await callTool(client, "get_run", { runId: write.runId })).status).toBe("waiting");
    await org.approve(write);
    const { status, result } = await end(task);
    expect([status, result.isError]).toEqual(["completed", undefined]);
    expect(result.structuredContent).toEqual({
      runId: write.runId,
      status: "succeeded",
      output: "PAY-1",
      writes: [expect.objectContaining({ writeId: write.writeId, status: "sent" })],
      logs: ["asked"],
    });
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    await expect(tasks.get("run_0")).rejects.toMatchObject({ code: -32602 });

    const usually = org.system.answer;
    org.system.answer = (_request, response) => json(response, 201, '{"id": 0.12345678901234567891}');
    const long = await start("run", { code: ONE_ROUND });
    await org.approveAll(await pendingOf(org));
    expect((await end(long)).result).toMatchObject({
      content: [{ text: expect.stringContaining('"output":0.12345678901234567891') }],
      structuredContent: { output: expect.any(Number) },
    });
    org.system.answer = usually;

    const plain = (await connect(org.agent.token, { transport, declares: false })).client;
    const answer = await plain.callTool({ name: "run", arguments: { code: ONE_ROUND } });
    expect([answer.isError, answer.structuredContent.status]).toEqual([undefined, "waiting"]);
    const { runId, writes } = answer.structuredContent;
    const following = callTool(plain, "get_run", { runId, waitSeconds: 50 });
    await org.approve(writes[0]);
    expect(await following).toMatchObject({ status: "succeeded", output: "PAY-1" });
  },
);

test("a task's result lists its writes briefly, and keeps a large output", async () => {
  const org = await withWaitingRuns(product);
  const { client, start, end } = await connect(org.agent.token);
  const task = await start("run", { code: ONE_ROUND.replace(/\.id;$/, ".id.repeat(10_000);") });
  const [{ writeId, digest }] = await pendingOf(org);
  await org.approve({ writeId, digest });
  const { output, writes, result } = (await end(task)).result.structuredContent;
  expect([output, writes]).toEqual([undefined, [{ writeId, status: "sent" }]]);
  const code = `return (await results.get("${result.id}")).length`;
  expect((await callTool(client, "run", { code })).output).toBe(50_000);
});

test("a task's message follows its rounds, and a failed run completes it with isError", async () => {
  const org = await withWaitingResources(product);
  const { tasks, start, end } = await connect(org.agent.token);
  const task = await start("run", { code: TWO_ROUNDS });
  const first = await pendingOf(org);
  const { url } = await org.admin.get(`${org.base}/plans/${first[0].runId}`);
  expect(task.statusMessage).toBe(`The run waits for a person to approve 2 writes: ${url}`);
  await org.approveAll(first);
  const [third] = await org.nextRound(first[0], 3);
  expect(await tasks.get(task.taskId)).toMatchObject({
    status: "working",
    statusMessage: expect.stringContaining(third.approvalUrl),
  });
  await org.refuse(third);
  expect(await end(task)).toMatchObject({
    status: "completed",
    result: { isError: true, structuredContent: { code: "write_not_sent", status: "failed" } },
  });

  const called = await start("functions__settle", { waits: true });
  await org.approveAll(await pendingOf(org));
  expect((await end(called)).result.structuredContent).toMatchObject({ status: "succeeded", output: { id: "PAY-7" } });
  const refused = await start("functions__settle", { waits: true });
  await org.refuse((await pendingOf(org))[0]);
  expect((await end(refused)).result).toMatchObject({
    isError: true,
    structuredContent: { code: "write_not_sent", data: { status: "refused", writes: [{ status: "refused" }] } },
  });
});

test("a script's task completes at the model's stage, and stays complete while the next one works", async () => {
  const org = await withWaitingResources(product);
  const { tasks, start, end } = await connect(org.agent.token);
  const first = await start("start_script", { input: { waits: true } });
  await org.approveAll(await pendingOf(org));
  const { runId, stage } = (await end(first)).result.structuredContent;
  expect(stage).toMatchObject({ name: "look", instructions: "Look at PAY-1." });

  const second = await start("finish_stage", { runId });
  await tasks.cancel(first.taskId);
  expect([(await tasks.get(first.taskId)).status, (await tasks.get(second.taskId)).status]).toEqual([
    "completed",
    "working",
  ]);
  await org.approveAll(await pendingOf(org));
  expect((await end(second)).result.structuredContent.output).toEqual({ paid: "PAY-3" });
});

test("only its own caller sees or cancels a task, and cancelling leaves its write pending", async () => {
  const org = await withWaitingRuns(product);
  const { tasks, start } = await connect(org.agent.token);
  const { taskId } = await start("run", { code: ONE_ROUND });
  const others = (await connect((await org.token("admin")).token)).tasks;
  for (const asked of [others.get(taskId), others.update(taskId, {}), others.cancel(taskId), tasks.get("no id\0")].map(
    (each) => each.catch((error) => error),
  ))
    expect(await asked).toMatchObject({ code: -32602 });
  expect((await tasks.get(taskId)).status).toBe("working");

  await Promise.all([tasks.cancel(taskId), tasks.cancel(taskId)]);
  expect(await tasks.get(taskId)).toMatchObject({ status: "cancelled", ttlMs: expect.any(Number) });
  expect(await pendingOf(org)).toHaveLength(1);
});

test("a request that does not declare the extension is told so, and an earlier revision is not offered it", async () => {
  const { agent } = await withWaitingRuns(product);
  const post = (method, params, headers) =>
    fetch(`${product.url}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${agent.token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  for (const method of ["tasks/get", "tasks/update", "tasks/cancel"]) {
    const headers = { "mcp-protocol-version": "2026-07-28", "mcp-method": method, "mcp-name": "run_0" };
    expect((await (await post(method, { taskId: "run_0", _meta }, headers)).json()).error).toMatchObject({
      code: -32021,
      data: { requiredCapabilities: { extensions: { [TASKS_EXTENSION_ID]: {} } } },
    });
  }
  const older = await post("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT_INFO });
  expect(await older.text()).toContain('"capabilities":{"tools":{}}');
});
