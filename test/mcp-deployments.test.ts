// MCP servers as they are deployed: behind a load balancer, slow, or short of capacity.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { everythingIn, sharedProduct } from "./support/product.ts";
import { ERAS, saying, startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "2" });

async function connect({ url }, credential) {
  const org = await newOrganization(product);
  const path = `${org.base}/connections/crm`;
  await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: url, credential });
  const post = async (action, body) => (await org.admin.request("POST", `${path}/${action}`, body)).body;
  return {
    ...org,
    path,
    found: await post("discover", {}),
    read: () => post("operations/getInvoice/enable", { input: { id: "INV-1" }, class: "read" }),
    pay: async () => (await org.approve(await post("operations/pay/enable", { input: { amount: 1 } }))).body,
  };
}

/** Two nodes that share nothing, behind a balancer that takes turns. Like AWS's, it renews two cookies on each answer. */
async function balanced(era, { sticky }) {
  const nodes = [await startToolServer(era), await startToolServer(era)];
  const cookies = [];
  let [turn, answers] = [0, 0];
  const balancer = createServer((request, response) => {
    cookies.push(request.headers.cookie);
    const node = Number(/AWSALB=node(\d)/.exec(request.headers.cookie)?.[1] ?? turn++ % 2);
    const { method, headers } = request;
    const forwarded = forward(new URL(request.url, nodes[node].url), { method, headers }, (answer) => {
      const cookie = `node${node}-sticky-${++answers}; Expires=${new Date(Date.now() + 3_600_000).toUTCString()}; Path=/`;
      const set = [`AWSALBCORS=${cookie}; SameSite=None`, `AWSALB=${cookie}`, "ended=1; Max-Age=0"];
      response.writeHead(answer.statusCode, { ...answer.headers, ...(sticky && { "set-cookie": set }) }).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => balancer.close().closeAllConnections());
  const url = Object.assign(new URL(nodes[0].url), { port: balancer.address().port }).href;
  return { url, cookies, writes: () => nodes.flatMap((node) => node.writes()) };
}

describe.each(["sessions", "sse"])("behind a load balancer, with %s", (era) => {
  test("its sticky cookies are returned beside a cookie credential, and are not stored or shared", async () => {
    const server = await balanced(era, { sticky: true });
    const crm = await connect(server, { type: "header", name: "Cookie", value: "key=the-cookie-key" });
    expect(crm.found).toMatchObject({ found: 2 });
    expect(await crm.read()).toMatchObject({ state: "enabled" });
    expect(await crm.pay()).toMatchObject({ status: "sent" });
    expect(server.writes()).toHaveLength(1);
    expect(server.cookies.at(-1)).toMatch(
      /^key=the-cookie-key; AWSALBCORS=node\d-sticky-\d+; AWSALB=node\d-sticky-\d+$/,
    );
    expect(await everythingIn(product.store)).not.toContain("-sticky-");

    const sent = server.cookies.length;
    await connect(server);
    expect(server.cookies.slice(sent)).toContain(undefined);
  });

  test("without sticky sessions, Discover names the balancer", async () => {
    const { found } = await connect(await balanced(era, { sticky: false }));
    expect(found).toMatchObject({ data: { cause: "session_lost" }, message: expect.stringContaining("sticky") });
  });
});

describe.each(ERAS)("in the era %s", (era) => {
  test("a call that times out is cancelled at the server, and a write stays unknown", async () => {
    const server = await startToolServer(era);
    const crm = await connect(server);
    const cancelled = [];
    server.answer = async ({ name }, signal) => {
      await once(signal, "abort");
      cancelled.push(name);
      return saying("Too late");
    };
    const [read, write] = await Promise.all([crm.read(), crm.pay()]);
    expect([read.data.cause, write.status]).toEqual(["timeout", "unknown"]);
    await expect.poll(() => cancelled.toSorted()).toEqual(["getInvoice", "pay"]);
    expect(server.calls).toHaveLength(2);
  });

  test("Retry-After reaches the caller, and nothing is tried again", async () => {
    const server = await startToolServer(era);
    const crm = await connect(server);
    let refused = 0;
    server.intercept = ({ method }, response) =>
      method === "POST" && ++refused && response.writeHead(429, { "retry-after": "17" }).end();
    expect((await crm.read()).data).toMatchObject({ cause: "rate_limited", retryAfterSeconds: 17 });
    expect(refused).toBe(1);
  });
});

test("what a tool says beside its structured output reaches the caller of a read and of a write, without the key", async () => {
  const server = await startToolServer();
  const token = "the-crm-token-91c2";
  const crm = await connect(server, { type: "bearer", token });
  await crm.read();
  await crm.pay();
  await crm.goLive("clerk", ["crm"]);
  const client = await mcpClient(product, (await crm.agentToken("clerk")).token);
  const guide = JSON.stringify(await callTool(client, "guide", { explain: "crm.getInvoice" }));
  expect(guide).toContain("/** Gives one invoice with its total. */");
  const structuredContent = { total: 119 };
  const mirror = saying(JSON.stringify(structuredContent), { structuredContent });
  server.answer = () => mirror;
  expect(await callTool(client, "crm__getInvoice", { id: "INV-1" })).not.toHaveProperty("content");

  const picture = { type: "image", mimeType: "image/png", data: btoa("pixels") };
  const warning = { type: "text", text: `This supplier is blocked, says ${token}.` };
  server.answer = () => ({ structuredContent, content: [warning, ...mirror.content, picture] });
  const expected = {
    output: structuredContent,
    content: [{ text: "This supplier is blocked, says [redacted]." }, { type: "image", file: { size: 6 } }],
  };
  expect(await callTool(client, "crm__getInvoice", { id: "INV-1" })).toMatchObject(expected);
  const write = await callTool(client, "crm__pay", { amount: 5 });
  await crm.approve(write);
  expect(await crm.write(write)).toMatchObject({ status: "sent", ...expected });
});
