import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectBooks } from "./support/books.ts";
import { newDatabase } from "./support/database.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { saying, startToolServer } from "./support/tool-server.ts";

const MB = 1024 * 1024;

const UPSTREAM_SECONDS = 2;

// No large answer fits in this budget, so one at a time is exempt and the rest wait.
const product = sharedProduct("sqlite", {
  COUNTERSIGN_LIMIT_IN_FLIGHT_MB: "0.1",
  COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: String(UPSTREAM_SECONDS),
  COUNTERSIGN_LIMIT_STALLED_CLIENT_SECONDS: "60",
});

const invoiceOf = (bytes) => ({ id: "INV-1", total: 119, memo: "x".repeat(bytes) });
const LARGE = invoiceOf(MB);

const sending = (body, headers) => (response) =>
  response.writeHead(200, { "content-type": "application/json", ...headers }).end(body);
const withLength = (body, headers) => sending(body, { "content-length": Buffer.byteLength(body), ...headers });

const WAYS = {
  length: withLength(JSON.stringify(LARGE)),
  chunked: sending(JSON.stringify(LARGE)),
  closing: withLength(JSON.stringify(LARGE), { connection: "close" }),
  compressed: withLength(gzipSync(JSON.stringify(LARGE)), { "content-encoding": "gzip" }),
};

async function withLargeInvoices(server, more = {}) {
  const org = await working(server);
  const ways = { ...WAYS, huge: sending(JSON.stringify(invoiceOf(15 * MB))), ...more };
  const usually = org.system.answer;
  org.system.answer = (asked, response) => ways[asked.url.split("/").at(-1)]?.(response) ?? usually(asked, response);
  return { ...org, server, invoice: async (id) => (await org.call("getInvoice", { id })).body };
}

/** Asks for a huge invoice and reads only the head of the response, so that the rest stays charged to the budget. */
async function neverReading(org) {
  const headers = { authorization: `Bearer ${org.agent.token}`, "content-type": "application/json" };
  const asking = request(`${org.server.url}/api/v1${org.base}/calls`, { method: "POST", headers, agent: false });
  asking.on("error", () => {}).end(JSON.stringify({ operation: "finance.getInvoice", input: { id: "huge" } }));
  onTestFinished(() => void asking.destroy());
  const [response] = await once(asking, "response");
  return response.on("error", () => {});
}

async function addToolServer(org, era) {
  const server = await startToolServer(era);
  const path = `${org.base}/connections/${era}`;
  await org.admin.post(`${org.base}/connections`, { name: era, kind: "mcp", address: server.url });
  await org.admin.post(`${path}/discover`);
  const asked = { input: { id: "INV-1" } };
  await org.admin.post(`${path}/operations/getInvoice/enable`, { ...asked, class: "read" });
  server.answer = () => saying(JSON.stringify(LARGE));
  return () => org.admin.post(`${path}/operations/getInvoice/preview`, asked);
}

test("large answers of every kind wait for room without timing out, and small ones and writes do not wait", async () => {
  const org = await withLargeInvoices(product, { payments: WAYS.length });
  const tools = [await addToolServer(org, "current"), await addToolServer(org, "sessions")];
  const books = await connectBooks(product, await newDatabase(""));
  await books.author("memo", "select repeat('x', :size::int) as memo");
  const memo = (size) => books.preview("memo", { size });
  await books.enable("memo", { size: 1 });
  const payment = await org.pay();

  const stalled = await neverReading(org);
  const pastTimeout = sleep(UPSTREAM_SECONDS * 1000 + 300);
  let answered = 0;
  const counted = (answer) => answer.finally(() => answered++);
  const invoices = [...Object.keys(WAYS).map(org.invoice), ...tools.map((read) => read())].map(counted);
  // There are more of these than a database's pool has sessions.
  const memos = Array.from({ length: 11 }, () => counted(memo(MB)));

  expect((await org.read()).body.status).toBe("succeeded");
  expect((await memo(1)).output).toEqual([{ memo: "x" }]);
  expect((await org.approve(payment)).body.status).toBe("sent");
  await pastTimeout;
  expect(answered).toBe(0);

  stalled.destroy();
  for (const { output, message } of await Promise.all(invoices)) expect(output?.memo.length, message).toBe(MB);
  for (const { output, message } of await Promise.all(memos)) expect(output?.[0].memo.length, message).toBe(MB);
  expect((await org.log()).filter(({ action }) => action === "connection.health")).toEqual([]);
});

test("a system that hangs up on an answer that waits keeps its health", async () => {
  const hangingUp = (response) => {
    response.writeHead(200, { "content-type": "application/json", "content-length": MB });
    response.write("[", () => setTimeout(() => response.destroy(), 100));
    return response;
  };
  const org = await withLargeInvoices(product, { hangingUp });
  await neverReading(org);
  const answers = await Promise.all(Array.from({ length: 3 }, () => org.invoice("hangingUp")));
  expect(answers.map(({ code }) => code)).toEqual(["unavailable", "unavailable", "unavailable"]);
  expect((await org.log()).filter(({ action }) => action === "connection.health")).toEqual([]);
});

describe("a client that never reads its answer", () => {
  const impatient = sharedProduct("sqlite", {
    COUNTERSIGN_LIMIT_IN_FLIGHT_MB: "0.1",
    COUNTERSIGN_LIMIT_STALLED_CLIENT_SECONDS: "0.5",
  });

  test("is disconnected when another waits for its room", async () => {
    const org = await withLargeInvoices(impatient);
    const stalled = await neverReading(org);
    expect((await org.invoice("length")).output.memo.length).toBe(MB);
    await expect(stalled.toArray()).rejects.toThrow("aborted");
  });
});

test("a large answer keeps its digits and loses its secrets, over HTTP and over MCP", async () => {
  const org = await working(product);
  const client = await mcpClient(product, org.agent.token, "/mcp?maxResultKb=2000");
  const memo = 'für "Müller" \\ 😀\n'.repeat(30_000);
  const start = `{"id":"INV-1","total":119,"memo":${JSON.stringify(memo)}`;
  for (const [rest, expected] of [
    ['"entry":9223372036854775001', { entry: "9223372036854775001" }],
    [`"echo":"${KEY.replace("f", "\\u0066")}"`, { echo: "[redacted]" }],
    [`"twice":"${KEY}","twice":null`, { twice: null }],
  ]) {
    org.system.answer = (_request, response) => json(response, 200, `${start},${rest}}\n`);
    const output = { id: "INV-1", total: 119, memo, ...expected };
    expect((await org.read()).body.output).toEqual(output);
    expect((await callTool(client, "finance__getInvoice", { id: "INV-1" })).output).toEqual(output);
    const { content } = await client.callTool({ name: "finance__getInvoice", arguments: { id: "INV-1" } });
    expect(JSON.parse(content[0].text).output).toEqual(output);
    expect(content[0].text.includes(KEY)).toBe(false);
  }
});
