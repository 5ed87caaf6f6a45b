// Nothing is done twice by accident, and a write keeps every attempt to send it.
import { describe, expect, test } from "vitest";
import { newDatabase } from "./support/database.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { connected, newOrganization } from "./support/organization.ts";
import { ENGINES, warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { withTwoSystems } from "./support/two-systems.ts";

const DAY_MS = 24 * 3600 * 1000;

describe.each(ENGINES)("repeats and attempts, on %s", (engine) => {
  const product = warmProduct(engine);
  const markAsMoney = (org) => org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
  async function withMoney() {
    const org = await withTwoSystems(product);
    await markAsMoney(org);
    const repeat = (write, more) => org.act(write, "approve", { digest: write.digest, repeat: true, ...more });
    return { ...org, repeat };
  }

  test("a payment that is identical to one sent in the last 7 days is flagged, and goes only as a repeat", async () => {
    const org = await withMoney();
    const first = await org.pay(0, { body: { amount: 5, memo: "Rent" } });
    const second = await org.pay(0, { body: { memo: "Rent", amount: 5 } });
    expect(await org.write(second)).toMatchObject({ identicalTo: [{ status: "pending" }], needsRepeat: false });
    await org.approve(first);
    const identicalTo = [{ writeId: first.writeId, status: "sent" }];
    expect(await org.write(second)).toMatchObject({ identicalTo, needsRepeat: true });
    expect(await org.approve(second)).toMatchObject({
      status: 409,
      body: { code: "repeat_required", data: { identicalTo } },
    });
    expect(org.arrived).toEqual([5]);
    expect(await org.repeat(second)).toMatchObject({ status: "sent", decision: { repeat: true } });

    const third = await org.pay(0, { body: { amount: 5, memo: "Rent" } });
    expect((await org.repeat(third, { repeatOf: [first.writeId] })).code).toBe("repeat_required");
    const age = (days) =>
      product.store.sql(
        `update writes set updated_at = ${Date.now() - Math.round(days * DAY_MS)} where id in ('${first.writeId}', '${second.writeId}')`,
      );
    await age(6.9);
    expect((await org.write(third)).identicalTo).toHaveLength(2);
    await age(7.1);
    expect((await org.write(third)).identicalTo).toEqual([]);
    expect((await org.approve(third)).body.status).toBe("sent");
  });

  test("an amount is the same as a number and as text, and an account number's leading zero counts", async () => {
    const db = await newDatabase("create table payouts (amount numeric, account text); grant all on payouts to :role");
    const org = await newOrganization(product);
    await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection });
    const operation = `${org.base}/connections/books/operations/payOut`;
    await org.admin.ok("PUT", operation, { sql: "insert into payouts values (:amount, :account)" });
    await org.admin.post(`${operation}/enable`, { input: { amount: 1, account: "1" } });
    const payOut = (amount, account) => org.admin.post(`${operation}/preview`, { input: { amount, account } });
    const [first, twin] = [await payOut(12.5, "70"), await payOut("12.50", "70"), await payOut(12.5, "070")];
    expect((await org.admin.get(`${org.base}/writes/${first.writeId}`)).identicalTo).toEqual([
      { writeId: twin.writeId, status: "pending" },
    ]);
  });

  test("of identical payments that are approved together or at the same moment, one goes", async () => {
    const org = await withMoney();
    const together = [await org.pay(1), await org.pay(1), await org.pay(3)];
    const results = await org.approveAll(together.toReversed());
    expect(results.map(({ write, error }) => write?.status ?? error.code)).toEqual(["sent", "repeat_required", "sent"]);
    expect(results[1].error.message).toContain(together[0].writeId);

    const racing = await Array.fromAsync([7, 7, 7, 7], (amount) => org.pay(amount));
    const answers = await Promise.all(racing.map((write) => org.approve(write)));
    expect(answers.map(({ body }) => body.code ?? body.status).toSorted()).toEqual([
      ...Array(3).fill("repeat_required"),
      "sent",
    ]);
    expect(org.arrived).toEqual([1, 3, 7]);
  });

  test("an unknown payment makes a repeat of its twin until it is settled as failed, and other writes need no repeat", async () => {
    const org = await withMoney();
    org.answers[1] = 500;
    const [lost, twin] = [await org.pay(1), await org.pay(1)];
    await org.approve(lost);
    expect((await org.approve(twin)).body.code).toBe("repeat_required");
    await org.act(lost, "settle", { outcome: "failed" });
    delete org.answers[1];
    expect((await org.approve(twin)).body.status).toBe("sent");
    expect((await org.approve(await org.act(lost, "requeue"))).body.code).toBe("repeat_required");

    await org.approveAll([...(await org.runPaying(2)), ...(await org.runPaying(2))]);
    expect(org.arrived).toEqual([1, 1, 2, 2]);
  });

  test("a repeat is looked for again at sending, and one that a person confirmed stops neither write", async () => {
    const org = await withTwoSystems(product);
    const slow = Promise.withResolvers();
    org.answers[9] = slow.promise;
    const writes = await Array.fromAsync([9, 1, 1, 3], (amount) => org.pay(amount));
    const approving = org.approveAll(writes);
    await expect.poll(() => org.arrived).toEqual([9]);
    await markAsMoney(org);
    const overtaking = await org.pay(3);
    expect((await org.act(overtaking, "approve", { digest: overtaking.digest, repeat: true })).status).toBe("sent");
    slow.resolve(201);
    expect((await approving).map(({ write }) => write)).toMatchObject([
      { status: "sent" },
      { status: "sent" },
      { status: "pending", reason: expect.stringContaining(writes[1].writeId), needsRepeat: true },
      { status: "sent" },
    ]);
    expect(org.arrived).toEqual([9, 3, 1, 3]);
  });

  test("a policy's delayed write waits for a person when its twin has become unknown", async () => {
    const org = await withTwoSystems(product);
    await org.admin.ok("PUT", `${org.base}/policy`, { name: "All", classes: ["high"], delaySeconds: 1 });
    org.answers[1] = 500;
    const writes = [await org.pay(1), await org.pay(1)];
    await expect.poll(() => org.statusesOf(writes)).toEqual(["unknown", "pending"]);
    expect(org.arrived).toEqual([1]);
  });

  test("a receipt keeps every attempt, with the system's answer, and who settled it or put it back", async () => {
    const org = await withTwoSystems(product);
    const answering = (status) =>
      (org.system.answer = (_request, response) => json(response, status, { said: status }));
    const write = await org.pay(1);
    answering(500);
    await org.approve(write, await org.member("approver"));
    await org.act(write, "settle", { outcome: "failed", reason: "Not in the books" });
    const again = await org.act(write, "requeue");
    const admin = { name: "admin@example.test" };
    const first = {
      number: 1,
      status: "unknown",
      decision: { name: "The approver" },
      error: { data: { status: 500, body: { said: 500 } } },
      settlement: { ...admin, outcome: "failed", reason: "Not in the books" },
      requeuedBy: admin,
    };
    expect(again).toMatchObject({
      status: "pending",
      attempts: [first],
      reason: expect.stringContaining("asked for approval again"),
    });
    expect(again).not.toHaveProperty("error");

    answering(503);
    await org.approve(again);
    await org.act(write, "settle", { outcome: "sent" });
    const receipt = await callTool(await mcpClient(product, org.agent.token), "get_write", { writeId: write.writeId });
    expect(receipt).toMatchObject({
      status: "sent",
      message: "Countersign could not tell its outcome. admin@example.test settled it: it took effect.",
      attempts: [
        first,
        { status: "unknown", error: { data: { body: { said: 503 } } }, settlement: { outcome: "sent" } },
      ],
    });
    expect(receipt).not.toHaveProperty("error");

    // As when results expire.
    await product.store.sql(`update writes set sealed_result = null where id = '${write.writeId}'`);
    expect((await org.write(write)).attempts.map(({ error }) => [error.data.status, error.data.body])).toEqual([
      [500, undefined],
      [503, undefined],
    ]);
  });

  async function withProofs(...amounts) {
    const org = await connected(product);
    const pay = `${org.finance}/operations/pay`;
    const proofs = await Array.fromAsync(amounts, (amount) =>
      org.admin.post(`${pay}/enable`, { input: { body: { amount } } }),
    );
    const writes = proofs.map(({ writeId, digest }) => ({ writeId, digest }));
    const approveAll = () => org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes });
    const statuses = () => Array.fromAsync(proofs, async (proof) => (await org.write(proof)).status);
    return { ...org, proofs, approveAll, statuses, operation: () => org.admin.get(pay) };
  }

  test("an operation lists its waiting proofs, and once one is sent the others are cancelled", async () => {
    const org = await withProofs(1, 2, 3);
    expect((await org.operation()).waitingProofs).toEqual(
      org.proofs.map(({ writeId }) => ({ writeId, status: "pending" })),
    );
    await Promise.all(org.proofs.slice(0, 2).map((proof) => org.approve(proof)));
    expect((await org.statuses()).toSorted()).toEqual(["cancelled", "cancelled", "sent"]);
    expect(await org.operation()).toMatchObject({ state: "enabled", waitingProofs: [] });
    expect(org.system.writes()).toHaveLength(1);
  });

  test("an unknown proof holds the next one back, and enables its operation when it is settled as sent", async () => {
    const org = await withProofs(1, 2);
    org.system.answer = (_request, response) => json(response, 500, {});
    await org.approveAll();
    expect(await org.statuses()).toEqual(["unknown", "pending"]);
    await org.admin.post(`${org.base}/writes/${org.proofs[0].writeId}/settle`, { outcome: "sent" });
    expect(await org.operation()).toMatchObject({
      state: "enabled",
      tested: true,
      proof: { shape: [], differences: [] },
    });
    expect([await org.statuses(), org.system.writes().length]).toEqual([["sent", "cancelled"], 1]);
  });

  test("a proof that is settled as sent does not enable an operation that was blocked meanwhile", async () => {
    const org = await withProofs(1);
    org.system.answer = (_request, response) => json(response, 500, {});
    await org.approveAll();
    await org.admin.post(`${org.finance}/operations/pay/block`);
    await org.admin.post(`${org.base}/writes/${org.proofs[0].writeId}/settle`, { outcome: "sent" });
    expect((await org.operation()).state).toBe("blocked");
  });

  test("a database's write says how many rows it changed", async () => {
    const db = await newDatabase(`create table bills (id int, paid boolean); grant all on bills to :role;
      insert into bills values (1, false), (2, false), (2, false);`);
    const org = await newOrganization(product);
    await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection });
    async function sent(name, sql, id) {
      const operation = `${org.base}/connections/books/operations/${name}`;
      await org.admin.ok("PUT", operation, { sql });
      await org.admin.post(`${operation}/enable`, { input: { id: 1 } });
      return (await org.approve(await org.admin.post(`${operation}/preview`, { input: { id } }))).body;
    }
    const update = "update bills set paid = true where id = :id";
    expect(await sent("none", update, 9)).toMatchObject({
      status: "sent",
      rowCount: 0,
      message: "The statement ran, but it changed no row.",
    });
    expect(await sent("two", `${update} returning id`, 2)).toMatchObject({
      rowCount: 2,
      output: [{ id: 2 }, { id: 2 }],
    });
    expect((await sent("gone", "delete from bills where id = :id", 1)).rowCount).toBe(1);
    // PostgreSQL counts only the one row that this returns.
    const inWith = await sent("inWith", `with changed as (${update} returning id) select count(*) from changed`, 9);
    expect([inWith.status, inWith.rowCount]).toEqual(["sent", undefined]);
    expect(inWith.notes).toEqual([expect.stringContaining("does not say how many rows")]);
  });
});
