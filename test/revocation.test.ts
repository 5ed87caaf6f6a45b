import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, withToken } from "./support/client.ts";
import { callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { ENGINES, serve, sharedProduct } from "./support/product.ts";
import { startSystem } from "./support/system.ts";

describe.each(ENGINES)("taking away, on %s", (engine) => {
  const product = sharedProduct(engine);

  const both = (verb) => (org) =>
    Promise.all(["getInvoice", "pay"].map((name) => org.admin.post(`${org.finance}/operations/${name}/${verb}`)));

  test.each([
    ["revoking", both("revoke"), "not_enabled", "enabled"],
    ["blocking", both("block"), "not_enabled", "enabled"],
    ["taking it from its holder", (org) => org.goLive("clerk", []), "not_offered", "offered"],
  ])(
    "%s stops a connected client's next call and cancels its waiting write",
    async (_case, takeAway, code, question) => {
      const org = await working(product);
      const client = await mcpClient(product, org.agent.token);
      expect((await callTool(client, "finance__getInvoice", { id: "1" })).status).toBe("succeeded");
      const write = await callTool(client, "finance__pay", { body: { amount: 12 } });

      await takeAway(org);
      for (const [name, input] of [
        ["finance__getInvoice", { id: "1" }],
        ["finance__pay", { body: { amount: 12 } }],
      ]) {
        expect(await client.callTool({ name, arguments: input })).toMatchObject({
          isError: true,
          structuredContent: { code, data: { question } },
        });
      }
      expect(await toolNames(client)).toEqual(["guide", "run", "get_write", "get_run"]);
      expect((await callTool(client, "get_write", { writeId: write.writeId })).status).toBe("cancelled");
      expect((await org.approve(write)).body.code).toBe("already_decided");
      expect(await org.admin.code("POST", `${org.base}/writes/${write.writeId}/requeue`)).toBe(code);
      expect(org.system.received).toHaveLength(1);
    },
  );

  test("revoking a token stops its next call and cancels its own waiting writes, and no other token's", async () => {
    const org = await working(product);
    const [mine, theirs] = [await org.pay(1), await org.pay(2, {}, await org.agentToken("clerk"))];
    await org.admin.post(`${org.base}/agents/clerk/tokens/${org.agent.id}/revoke`);
    expect((await org.read()).status).toBe(401);
    expect([(await org.write(mine)).status, (await org.write(theirs)).status]).toEqual(["cancelled", "pending"]);
  });

  test("a write whose token has expired meanwhile is cancelled instead of sent", async () => {
    const org = await working(product);
    const brief = await org.agentToken("clerk", { expiresAt: new Date(Date.now() + 2000).toISOString() });
    const write = await org.pay(1, {}, brief);
    await expect.poll(async () => (await org.read(brief)).status).toBe(401);
    expect((await org.approve(write)).body.code).toBe("not_offered");
    expect((await org.write(write)).status).toBe("cancelled");
    expect(org.system.writes()).toEqual([]);
  });

  test("a member's assistant holds what members holds, for as long as its person is a Writer", async () => {
    const org = await working(product);
    const writer = await org.member("writer");
    const assistant = await org.token("use", writer);
    expect((await org.read(assistant)).body.code).toBe("not_offered");
    await org.goLive("members", ["finance"]);
    expect((await org.read(assistant)).body.status).toBe("succeeded");
    const write = await org.pay(1, {}, assistant);

    await org.admin.ok("PATCH", `${org.base}/members/${writer.userId}`, { role: "approver" });
    expect((await org.read(assistant)).body.code).toBe("forbidden");
    expect((await callTool(await mcpClient(product, assistant.token), "finance__getInvoice", { id: "1" })).code).toBe(
      "not_offered",
    );
    expect((await org.write(write)).status).toBe("cancelled");
  });

  test("Disable refuses every call and holds waiting writes, and Enable undoes it wholly", async () => {
    const org = await working(product);
    const write = await org.pay();
    const before = await org.admin.get(`${org.finance}/operations`);
    await org.admin.post(`${org.finance}/disable`);
    const refusals = [
      await org.read(),
      await org.call("pay", { body: { amount: 1 } }),
      await org.approve(write),
      await org.admin.request("POST", `${org.finance}/operations/getInvoice/preview`, { input: { id: "1" } }),
      await org.admin.request("POST", `${org.finance}/operations/listInvoices/enable`),
      await org.admin.request("POST", `${org.finance}/discover`),
    ];
    expect(refusals.map(({ body }) => body.code)).toEqual(Array(6).fill("connection_disabled"));
    expect(await org.write(write)).toMatchObject({ status: "pending", paused: expect.stringContaining("is disabled") });
    expect(org.system.received).toEqual([]);

    await org.admin.post(`${org.finance}/enable`);
    expect(await org.admin.get(`${org.finance}/operations`)).toEqual(before);
    expect((await org.read()).body.status).toBe("succeeded");
    expect((await org.approve(write)).body.status).toBe("sent");
  });

  test("revoking while the connection is disabled still cancels", async () => {
    const org = await working(product);
    const write = await org.pay();
    await org.admin.post(`${org.finance}/disable`);
    await org.admin.post(`${org.finance}/operations/pay/revoke`);
    expect((await org.write(write)).status).toBe("cancelled");
  });

  test("a write that waits while the address changes is cancelled, and needs a new approval for the new target", async () => {
    const org = await working(product);
    const elsewhere = await startSystem();
    const write = await org.pay();
    await org.admin.ok("PATCH", org.finance, { address: elsewhere.url, credential: { type: "bearer", token: KEY } });
    expect(await org.write(write)).toMatchObject({
      status: "cancelled",
      reason: expect.stringContaining("address changed"),
    });

    const again = await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`);
    expect(again).toMatchObject({ writeId: write.writeId, request: { url: `${elsewhere.url}/payments` } });
    expect((await org.approve(write)).body.code).toBe("digest_mismatch");
    expect((await org.approve(again)).body.status).toBe("sent");
    expect([org.system.received.length, elsewhere.received.length]).toEqual([0, 1]);
  });

  test.each([
    [
      "a new credential",
      (org) => org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "another-account" } }),
    ],
    [
      "a new definition",
      (org) => org.admin.ok("PUT", `${org.finance}/operations/pay`, { method: "POST", path: "/refunds" }),
    ],
  ])("%s cancels waiting writes and leaves the operation enabled but untested", async (_case, change) => {
    const org = await working(product);
    const write = await org.pay();
    await change(org);
    expect((await org.write(write)).status).toBe("cancelled");
    expect(await org.admin.get(`${org.finance}/operations/pay`)).toMatchObject({ state: "enabled", tested: false });
  });

  test("changes that leave its ground alone cancel nothing", async () => {
    const org = await working(product);
    const write = await org.pay();
    await org.admin.ok("PUT", `${org.base}/agents/clerk`, { resources: [] });
    await org.goLive("clerk", ["finance.pay"]);
    await org.admin.post(`${org.finance}/discover`);
    await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
    await org.admin.ok("PATCH", org.finance, { name: "books", address: `${org.system.url}/` });
    expect(await org.write(write)).toMatchObject({
      status: "pending",
      money: true,
      operation: "books.pay",
      digest: write.digest,
    });
  });

  test("a node forgets an enabled operation that its store has lost by going back in time", async () => {
    const org = await working(product);
    expect((await org.read()).body.status).toBe("succeeded");
    const orgId = `(select id from organizations where name = '${org.name}')`;
    await product.store.sql(`update operations set state = 'candidate', changed_in = 1
    where connection_id in (select id from connections where org_id = ${orgId})`);
    await product.store.sql(`update organizations set revision = 2 where id = ${orgId}`);
    expect((await org.read()).body.code).toBe("not_enabled");
  });

  test("no write is left waiting by calls that race with a revocation", async () => {
    const org = await working(product);
    const calls = Array.from({ length: 30 }, (_unused, amount) => () => org.pay(amount));
    await Promise.all(
      calls.toSpliced(15, 0, () => org.admin.post(`${org.finance}/operations/pay/revoke`)).map((start) => start()),
    );
    expect((await org.admin.get(`${org.base}/writes?status=pending`)).items).toEqual([]);
  });
});

describe("two nodes on one PostgreSQL", () => {
  const env = { COUNTERSIGN_PUBLIC_URL: "http://localhost:4680" };
  const product = sharedProduct("postgres", env);

  test("approvals racing across them send once, and a revocation on one stops the next call on the other", async () => {
    const org = await working(product);
    const second = await serve(product.store, env);
    onTestFinished(() => second.stop("SIGKILL"));
    const [agent, admin] = [
      withToken(second, org.agent.token),
      clientOf(second, () => ({ cookie: org.admin.cookie, origin: product.publicUrl })),
    ];

    const write = await org.pay();
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_unused, index) => org.approve(write, index % 2 ? admin : org.admin)),
    );
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);
    expect(org.system.writes()).toHaveLength(1);

    expect((await org.read(agent)).body.status).toBe("succeeded");
    await org.admin.post(`${org.finance}/operations/getInvoice/revoke`);
    expect((await org.read(agent)).body.code).toBe("not_enabled");
  });
});
