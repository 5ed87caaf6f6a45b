// A run's writes go in the order of their calls, whatever their connections, and none follows one that was not sent.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ENGINES, warmProduct } from "./support/product.ts";
import { withTwoSystems } from "./support/two-systems.ts";

describe.each(ENGINES)("a run's writes, on %s", (engine) => {
  const product = warmProduct(engine);
  const policy = (org, terms) =>
    org.admin.ok("PUT", `${org.base}/policy`, { name: "All", classes: ["high"], ...terms });

  test("they wait for a slow earlier one on another connection, and another run's write does not", async () => {
    const org = await withTwoSystems(product);
    const slow = Promise.withResolvers();
    org.answers[1] = slow.promise;
    const [other, run] = [await org.runPaying(10), await org.runPaying(1, 2, 3)];
    const approving = org.approveAll([...other, ...run].toReversed());
    await expect.poll(() => org.statusesOf([...other, ...run])).toEqual(["sent", "sending", "approved", "approved"]);
    slow.resolve(201);
    expect((await approving).map(({ write }) => write.status)).toEqual(["sent", "sent", "sent", "sent"]);
    expect(org.arrived.filter((amount) => amount !== 10)).toEqual([1, 2, 3]);
  });

  test("the rest wait again after one that failed or is unknown, and a person can still send them", async () => {
    const org = await withTwoSystems(product);
    Object.assign(org.answers, { 1: 422, 6: 500 });
    const writes = [...(await org.runPaying(1, 2, 3)), ...(await org.runPaying(5, 6, 7))];
    const results = (await org.approveAll(writes)).map(({ write }) => write);
    expect(results.map(({ status }) => status)).toEqual(["failed", "pending", "pending", "sent", "unknown", "pending"]);
    expect(results[1]).toMatchObject({
      reason: `An earlier write of its run (${writes[0].writeId}) was not sent.`,
      earlierNotSent: { writeId: writes[0].writeId, status: "failed" },
    });
    expect(results[5].reason).toContain("had an unknown outcome");
    expect(org.arrived).toEqual([1, 5, 6]);
    await org.approveAll(writes.slice(1, 3));
    expect(org.arrived).toEqual([1, 5, 6, 2, 3]);
  });

  test("the rest are left out of an approval that leaves out an earlier one", async () => {
    const org = await withTwoSystems(product);
    const [misread, refused] = [await org.runPaying(1, 2), await org.runPaying(3, 4)];
    await org.act(refused[0], "refuse");
    const results = await org.approveAll([misread[1], { ...misread[0], digest: "stale" }, ...refused]);
    expect(results.map(({ error }) => error.data.rule ?? error.code)).toEqual([
      "run_order",
      "digest_mismatch",
      "already_decided",
      "run_order",
    ]);
    expect([await org.statusesOf([misread[1], refused[1]]), org.arrived]).toEqual([["pending", "pending"], []]);
  });

  test.each([
    [201, "sent", [1, 2]],
    [422, "pending", [1]],
  ])(
    "one approved by itself waits for an earlier one that is being sent: after a %i it is %s",
    async (answer, status, arrived) => {
      const org = await withTwoSystems(product);
      const slow = Promise.withResolvers();
      org.answers[1] = slow.promise;
      const writes = await org.runPaying(1, 2);
      const first = org.approve(writes[0]);
      await expect.poll(() => org.arrived).toEqual([1]);
      const second = org.approve(writes[1]);
      await expect.poll(() => org.statusesOf(writes)).toEqual(["sending", "approved"]);
      slow.resolve(answer);
      await first;
      expect([(await second).body.status, org.arrived]).toEqual([status, arrived]);
    },
  );

  test("a policy sends nothing after a write that failed, waits for a person, or is found again unsent", async () => {
    const org = await withTwoSystems(product);
    await policy(org);
    org.answers[2] = 422;
    expect((await org.runPaying(1, 2, 3, 4)).map(({ status }) => status)).toEqual([
      "sent",
      "failed",
      "pending",
      "pending",
    ]);

    await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
    const [payment, mail] = await org.runPaying(5, 6);
    expect(mail).toMatchObject({ status: "pending", reason: expect.stringContaining("waiting for a person") });
    expect(org.arrived).toEqual([1, 2]);
    await org.approveAll([mail, payment]);

    const job = (amount) => `await api.finance.pay({ operationId: "seven", body: { amount: 7 } });
      return (await api.desk.pay({ body: { amount: ${amount} } })).status`;
    const { writes } = await org.run(job(8));
    expect((await org.run(job(10))).output).toBe("pending");
    await org.approve(writes[0]);
    expect((await org.run(job(12))).output).toBe("sent");
    expect(org.arrived).toEqual([1, 2, 5, 6, 7, 12]);
  });

  test.each([
    [201, ["sent", "sent"], [7, 8]],
    [422, ["failed", "pending"], [7]],
  ])(
    "a run that is tried again keeps its order behind the write that it repeats: %i",
    async (answer, ends, arrived) => {
      const org = await withTwoSystems(product);
      const first = 'await api.finance.pay({ operationId: "seven", body: { amount: 7 } });';
      await org.run(`${first} throw new Error("cut off")`);
      const { writes } = await org.run(`${first} await api.desk.pay({ body: { amount: 8 } })`);
      expect((await org.write(writes[1])).earlierNotSent).toEqual({ writeId: writes[0].writeId, status: "pending" });
      const leftOut = await org.approveAll([{ ...writes[0], digest: "stale" }, writes[1]]);
      expect(leftOut[1].error.data.rule).toBe("run_order");

      const slow = Promise.withResolvers();
      org.answers[7] = slow.promise;
      const approvals = [org.approve(writes[0])];
      await expect.poll(() => org.arrived).toEqual([7]);
      approvals.push(org.approve(writes[1]));
      await expect.poll(() => org.statusesOf(writes)).toEqual(["sending", "approved"]);
      slow.resolve(answer);
      await Promise.all(approvals);
      expect([await org.statusesOf(writes), org.arrived]).toEqual([ends, arrived]);
    },
  );

  test("a policy sends nothing after a write that was refused at its call", async () => {
    const org = await withTwoSystems(product);
    await policy(org);
    const { writes } = await org.run(`await Promise.allSettled([
      api.finance.pay({ body: { amount: "many" } }), api.desk.pay({ body: { amount: 2 } })])`);
    expect(writes).toMatchObject([{ status: "pending" }]);
    expect((await org.write(writes[0])).reason).toBe("An earlier call of its run (finance.pay) was refused.");
    expect(org.arrived).toEqual([]);
  });

  test("after a policy's delay they go in order too, with one that a person approved meanwhile", async () => {
    const org = await withTwoSystems(product);
    await policy(org, { delaySeconds: 1, dailyCount: 5 });
    Object.assign(org.answers, { 1: sleep(1500, 422), 5: sleep(1700, 201) });
    const writes = [...(await org.runPaying(1, 2, 3)), ...(await org.runPaying(5, 6, 8))];
    await org.approve(writes[5]);
    await expect.poll(() => org.statusesOf(writes)).toEqual(["failed", "pending", "pending", "sent", "sent", "sent"]);
    expect(org.arrived).toEqual([1, 5, 6, 8]);
  });

  test("one that must wait for a policy's long delay says so, and holds up no other run", async () => {
    const org = await withTwoSystems(product);
    await policy(org, { delaySeconds: 3600, dailyCount: 1 });
    const [[delayed, behind], [other]] = [await org.runPaying(1, 2), await org.runPaying(4)];
    expect((await org.approveAll([behind, other])).map(({ write }) => write)).toMatchObject([
      { status: "approved", reason: expect.stringContaining(delayed.writeId) },
      { status: "sent" },
    ]);
    await org.act(delayed, "revoke");
    expect([await org.statusesOf([behind]), org.arrived]).toEqual([["pending"], [4]]);
  });

  test("stopping an approval returns the writes that have not left, and no token can", async () => {
    const org = await withTwoSystems(product);
    const slow = Promise.withResolvers();
    org.answers[1] = slow.promise;
    const writes = [await org.pay(1), ...(await org.runPaying(3, 4))];
    const writeIds = writes.map(({ writeId }) => writeId);
    const approving = org.approveAll(writes);
    await expect.poll(() => org.arrived).toEqual([1]);
    expect(await org.agent.code("POST", `${org.base}/writes/stop`, { writeIds })).toBe("person_required");
    expect(await org.admin.post(`${org.base}/writes/stop`, { writeIds })).toEqual({ stopped: writeIds.slice(1) });
    slow.resolve(201);
    expect((await approving).map(({ write }) => write.status)).toEqual(["sent", "pending", "pending"]);
    expect(org.arrived).toEqual([1]);
  });
});
