// Many writes at once: following and stopping a bulk approval, its rate limit, shared commits, and large contents.
import { describe, expect, test } from "vitest";
import { working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { withTwoSystems } from "./support/two-systems.ts";

describe.each(ENGINES)("on %s", (engine) => {
  const product = sharedProduct(engine);
  const begin = (org, writes) =>
    org.admin.post(`${org.base}/writes/decide`, {
      verdict: "approved",
      writes: writes.map(({ writeId, digest }) => ({ writeId, digest })),
      wait: false,
    });
  const progress = (org, batchId) => org.admin.get(`${org.base}/batches/${batchId}`);

  test("an approval that does not wait is answered at once, and another approver can follow and stop it", async () => {
    const org = await withTwoSystems(product);
    const slow = Promise.withResolvers();
    Object.assign(org.answers, { 3: 422, 5: slow.promise });
    const writes = await Array.fromAsync([1, 3, 5, 7, 9], (amount) => org.pay(amount));
    const { batchId, results } = await begin(org, writes);
    expect(results).toEqual(writes.map(({ writeId }) => ({ writeId })));
    await expect.poll(() => org.arrived).toEqual([1, 3, 5]);

    const colleague = await org.member("approver");
    const counts = {
      batchId,
      approvedBy: "admin@example.test",
      approvedAt: expect.any(String),
      total: 5,
      sent: 1,
      failed: 1,
      unknown: 0,
    };
    expect((await colleague.get(`${org.base}/batches`)).items).toEqual([{ ...counts, stopped: 0, stops: [], left: 3 }]);
    const other = await org.admin.post("/orgs", { name: `${org.name}_other` });
    expect(await org.admin.code("GET", `/orgs/${other.name}/batches/${batchId}`)).toBe("not_found");
    expect(await org.admin.post(`/orgs/${other.name}/batches/${batchId}/stop`)).toEqual({ stopped: [] });
    expect((await colleague.post(`${org.base}/batches/${batchId}/stop`)).stopped).toHaveLength(2);

    slow.resolve(201);
    const stops = [{ reason: "The approver stopped it before it was sent.", count: 2 }];
    const ended = { ...counts, sent: 2, stopped: 2, stops, left: 0 };
    await expect.poll(() => progress(org, batchId)).toEqual(ended);
    expect((await colleague.get(`${org.base}/writes?batchId=${batchId}&status=pending`)).items).toHaveLength(2);
    expect(org.arrived).toEqual([1, 3, 5]);

    await org.approveAll(writes.slice(3));
    expect((await colleague.get(`${org.base}/batches`)).items).toEqual([ended]);
    expect((await colleague.get(`${org.base}/writes?batchId=${batchId}`)).items).toHaveLength(5);
  });

  test("a batch that has ended keeps its counts when its writes are settled, asked for again and sent", async () => {
    const org = await withTwoSystems(product);
    Object.assign(org.answers, { 1: 422, 3: 503 });
    const writes = await Array.fromAsync([1, 3, 5], (amount) => org.pay(amount));
    const { batchId } = await begin(org, writes);
    await expect.poll(() => progress(org, batchId)).toMatchObject({ sent: 1, failed: 1, unknown: 1, left: 0 });
    const ended = await progress(org, batchId);
    org.answers[1] = 201;
    await org.act(writes[1], "settle", { outcome: "sent", reason: "It is in the books" });
    await org.approve(await org.admin.post(`${org.base}/writes/${writes[0].writeId}/requeue`));
    expect(org.arrived).toEqual([1, 3, 5, 1]);
    expect(await progress(org, batchId)).toEqual(ended);
  });

  test("the same large approval made twice at once is one batch, which is sent once and in order", async () => {
    const org = await working(product);
    const pay = "for (let amount = 0; amount < 60; amount++) await api.finance.pay({ body: { amount } })";
    const { writes } = await org.run(pay);
    const answers = await Promise.all([begin(org, writes), begin(org, writes)]);
    const [won, lost] = answers.toSorted((a, b) => Number(!a.batchId) - Number(!b.batchId));
    expect(lost).toEqual({
      results: writes.map(({ writeId }) => ({ writeId, error: expect.objectContaining({ code: "already_decided" }) })),
    });
    await expect.poll(async () => (await progress(org, won.batchId)).sent).toBe(60);
    expect(org.system.writes().map(({ body }) => JSON.parse(body).amount)).toEqual([...writes.keys()]);
  });

  test("a failure takes its run out of a batch, and the batch goes on at once on every connection", async () => {
    const org = await withTwoSystems(product);
    org.answers[1] = 422;
    const writes = [...(await org.runPaying(1, 2)), ...(await org.runPaying(4))];
    expect((await org.approveAll(writes)).map(({ write }) => write.status)).toEqual(["failed", "pending", "sent"]);
  });

  test("a batch stops on a system that fails three writes in a row, but not on one that rejects their contents", async () => {
    const org = await withTwoSystems(product);
    Object.assign(org.answers, { 1: 422, 3: 422, 5: 422, 7: 201, 9: 503, 11: 429, 13: 503 });
    const writes = await Array.fromAsync([1, 3, 5, 7, 9, 11, 13, 15, 17], (amount) => org.pay(amount));
    const results = await org.approveAll([...writes, ...(await org.runPaying(19, 2)), ...(await org.runPaying(4))]);
    expect(results.map(({ write }) => write.status).join(" ")).toBe(
      "failed failed failed sent unknown failed unknown pending pending pending pending sent",
    );
    expect(JSON.stringify(results[7].write)).toContain(
      "3 writes in a row to this system failed or had an unknown outcome",
    );
    await org.approveAll(writes.slice(7));
    expect(org.arrived).toEqual([1, 3, 5, 7, 9, 11, 13, 4, 15, 17]);
  });

  test("writes that share commits are each stored as sending before they arrive, and keep the policy's count", async () => {
    const org = await working(product);
    await org.admin.ok("PUT", `${org.base}/policy`, { name: "All", classes: ["high"], dailyCount: 8 });
    const stored = [];
    org.system.answer = async ({ body }, response) => {
      const key = `${org.name} ${JSON.parse(body).amount}`;
      stored.push(...(await product.store.sql(`select status from writes where operation_id = '${key}'`)));
      json(response, 201, {});
    };
    const amounts = [...Array(12).keys()];
    const calls = amounts.map((amount) => org.pay(amount, { operationId: `${org.name} ${amount}` }));
    const clash = calls[0].then(() => org.pay(99, { operationId: `${org.name} 0` }));
    const statuses = (await Promise.all(calls)).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([...Array(4).fill("pending"), ...Array(8).fill("sent")]);
    expect(stored.map(({ status }) => status)).toEqual(Array(8).fill("sending"));
    expect((await clash).code).toBe("operation_id_conflict");
  });

  test("a large write is cut short in lists, and is shown, asked for again and sent whole", async () => {
    const org = await working(product);
    const body = { amount: 1, lines: Array.from({ length: 30_000 }, (_unused, line) => ({ line })) };
    const write = (await org.call("pay", { body })).body;
    const [listed] = (await org.admin.get(`${org.base}/writes?status=pending`)).items;
    expect(listed).toMatchObject({ abridged: true, input: { body: { amount: 1 } } });
    expect(JSON.stringify(listed).length).toBeLessThan(5000);
    const whole = await org.write(write);
    expect([whole.abridged, whole.request.body]).toEqual([undefined, JSON.stringify(body)]);

    org.system.answer = (_request, response) => json(response, 422, {});
    await org.approve(write);
    await org.approve(await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`));
    expect(org.system.writes().map((sent) => sent.body)).toEqual(Array(2).fill(JSON.stringify(body)));

    await product.store.sql(`update writes set updated_at = 1 where id = '${write.writeId}'`);
    await org.admin.ok("PUT", `${org.base}/write-retention`, { days: 1 });
    await expect.poll(() => product.store.sql("select write_id from large_contents")).toEqual([]);
  });

  test("a batch takes one turn of a rate limit for each write, and a stopping node does not wait for a turn", async () => {
    const org = await working(product);
    await org.admin.ok("PATCH", org.finance, { rateLimit: { calls: 2, seconds: 25 } });
    const writes = await Array.fromAsync([1, 2, 3, 4], (amount) => org.pay(amount));
    await begin(org, writes);
    const turns = async () => Number((await product.store.sql("select sum(taken) as turns from rate_turns"))[0].turns);
    await expect.poll(turns).toBe(3);
    expect((await product.stop("SIGTERM")).code).toBe(0);
    const statuses = `select status from writes where id in (${writes.map(({ writeId }) => `'${writeId}'`)}) order by seq`;
    expect((await product.store.sql(statuses)).map(({ status }) => status)).toEqual([
      "sent",
      "sent",
      "approved",
      "approved",
    ]);
    expect([org.system.writes().length, await turns()]).toEqual([2, 3]);
  });
});
