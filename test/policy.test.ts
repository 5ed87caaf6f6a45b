import { describe, expect, test } from "vitest";
import { signIn } from "./support/client.ts";
import { working } from "./support/organization.ts";
import { ADMIN, ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const PRESET = { name: "Routine writes", classes: ["low", "medium"] };

describe.each(ENGINES)("policy, on %s", (engine) => {
  const product = sharedProduct(engine, { COUNTERSIGN_LIMIT_FRESH_SIGN_IN_SECONDS: "3600" });

  /** `finance.pay` is a medium write. */
  async function withPolicy(terms) {
    const org = await working(product);
    const mark = (marks) => org.admin.ok("PATCH", `${org.finance}/operations/pay`, marks);
    const setPolicy = (more) => org.admin.ok("PUT", `${org.base}/policy`, { ...PRESET, ...more });
    await mark({ class: "medium" });
    if (terms) await setPolicy(terms);
    const decide = (verb, { writeId }, person = org.admin) =>
      person.request("POST", `${org.base}/writes/${writeId}/${verb}`);
    return { ...org, mark, setPolicy, decide, statusOf: async (amount) => (await org.pay(amount)).status };
  }

  test("a medium write goes at once and names the policy, and one made before it goes on waiting", async () => {
    const org = await withPolicy();
    const earlier = await org.pay(1);
    const { preset } = await org.admin.get(`${org.base}/policy`);
    expect(await org.admin.post(`${org.base}/policy/preview`, preset)).toMatchObject({
      runs: [{ operation: "finance.pay", class: "medium", offeredTo: ["clerk"] }],
    });
    expect([(await org.setPolicy(preset)).version, (await org.setPolicy(preset)).version]).toEqual([1, 1]);

    const sent = await org.pay(2, { operationId: "two" });
    expect(sent).toMatchObject({ status: "sent", output: { id: "PAY-1" } });
    expect(sent.decision).toEqual({
      by: "policy",
      verdict: "approved",
      name: PRESET.name,
      version: 1,
      at: expect.any(String),
    });
    expect((await org.pay(2, { operationId: "two" })).writeId).toBe(sent.writeId);
    expect([(await org.write(earlier)).status, org.system.writes().length]).toEqual(["pending", 1]);
    expect((await org.log(`writeId=${sent.writeId}`)).find(({ action }) => action === "write.approved")).toMatchObject({
      actor: { kind: "system" },
      detail: { policy: PRESET.name, policyVersion: 1 },
    });
    const { output } = await org.run("return [await organizations.listConnections(), await api.listOperations()]");
    expect(output).toMatchObject([
      [{ confirmation: { read: "not_required", low: "policy", medium: "policy", high: "person" } }],
      [{ waits: false }, { name: "pay", waits: false }],
    ]);
  });

  test("money, a proof, a preview, and whatever is set to always ask all still wait", async () => {
    const org = await withPolicy({});
    const input = { body: { amount: 1 } };
    const statuses = [];
    for (const verb of ["enable", "preview"])
      statuses.push((await org.admin.post(`${org.finance}/operations/pay/${verb}`, { input })).status);
    await org.admin.ok("PATCH", org.finance, { alwaysAsk: ["medium"] });
    statuses.push(await org.statusOf(2));
    await org.admin.ok("PATCH", org.finance, { alwaysAsk: [] });
    await org.mark({ alwaysAsk: true });
    statuses.push(await org.statusOf(3));
    await org.mark({ alwaysAsk: false, class: "high" });
    await org.setPolicy({ classes: ["high"] });
    await org.mark({ money: true });
    statuses.push(await org.statusOf(6));
    expect([statuses, org.system.writes()]).toEqual([Array(5).fill("pending"), []]);

    await org.mark({ money: false });
    expect(await org.statusOf(7)).toBe("sent");
    const token = await org.token("admin");
    const refused = [
      await token.code("PUT", `${org.base}/policy`, PRESET),
      await token.code("PATCH", org.finance, { alwaysAsk: ["low"] }),
      await token.code("PATCH", org.finance, { approvers: ["someone"] }),
      await token.code("PATCH", `${org.finance}/operations/pay`, { alwaysAsk: true }),
      await token.code("PATCH", `${org.finance}/operations/pay`, { sentence: "Nothing much" }),
    ];
    expect(refused).toEqual(Array(5).fill("person_required"));
  });

  test("no policy undoes a refusal or repeats an unknown write, and racing calls keep to the daily count", async () => {
    const org = await withPolicy();
    await org.decide("refuse", await org.pay(1));
    await org.setPolicy({ dailyCount: 4 });
    org.system.answer = (_request, response) => json(response, 500, {});
    expect([await org.statusOf(1), await org.statusOf(2), await org.statusOf(2)]).toEqual([
      "pending",
      "unknown",
      "pending",
    ]);
    org.system.answerAsUsual();
    const racing = await Promise.all([3, 4, 5, 6, 7, 8].map(org.statusOf));
    expect(racing.toSorted()).toEqual(["pending", "pending", "pending", "sent", "sent", "sent"]);
  });

  test("no policy sends a refused request whose keys come in another order", async () => {
    const org = await withPolicy();
    const { body: refused } = await org.call("pay", { body: { amount: 1, memo: "Rent" } });
    await org.admin.post(`${org.base}/writes/${refused.writeId}/refuse`);
    await org.admin.ok("PUT", `${org.base}/policy`, PRESET);
    expect((await org.call("pay", { body: { memo: "Rent", amount: 1 } })).body.status).toBe("pending");
    expect((await org.pay(2)).status).toBe("sent");
  });

  test("in its delay a write can be revoked, which sets always ask, and the policy is asked again at sending", async () => {
    const org = await withPolicy({ delaySeconds: 3600 });
    const [first, second] = [await org.pay(1), await org.pay(2)];
    expect(first).toMatchObject({ status: "approved", decision: { sendAt: expect.any(String) } });
    await org.setPolicy({ delaySeconds: 3601 });
    expect(await org.write(second)).toMatchObject({
      status: "pending",
      reason: expect.stringContaining("no longer covers"),
    });

    const revoked = await org.pay(3, { operationId: "three" });
    await org.decide("revoke", revoked);
    expect(await org.admin.get(`${org.finance}/operations/pay`)).toMatchObject({ alwaysAsk: true, approval: "person" });
    expect([(await org.pay(3, { operationId: "three" })).status, await org.statusOf(4)]).toEqual([
      "revoked",
      "pending",
    ]);
    await org.mark({ alwaysAsk: false });
    await org.setPolicy({ delaySeconds: 0.3 });
    expect([await org.statusOf(3), org.system.writes()]).toEqual(["pending", []]);

    const delayed = await org.pay(5);
    expect(delayed.status).toBe("approved");
    await expect.poll(async () => (await org.write(delayed)).status).toBe("sent");
    expect(org.system.writes().map(({ body }) => body)).toEqual(['{"amount":5}']);
  });

  test("named approvers alone decide, nobody approves their own, and money needs a fresh sign-in", async () => {
    const org = await withPolicy();
    const named = await org.member("writer");
    await org.admin.ok("PATCH", org.finance, { approvers: [named.userId] });
    const write = await org.pay(1);
    const outsider = [await org.approve(write), await org.decide("refuse", write), await org.decide("requeue", write)];
    expect(outsider.map(({ body }) => body.data.rule)).toEqual(Array(3).fill("named_approvers"));
    expect((await org.approve(write, named)).body.status).toBe("sent");

    await org.admin.ok("PATCH", org.finance, { approvers: null });
    await org.admin.ok("PATCH", org.base, { secondPerson: true, freshSignIn: true });
    await org.goLive("members", ["finance"]);
    const own = await org.pay(2, {}, await org.token("use", named));
    expect((await org.approve(own, named)).body.data.rule).toBe("second_person");

    await org.mark({ money: true });
    await product.store.sql("update sessions set created_at = '2020-01-01T00:00:00.000Z'");
    expect([(await org.approve(own)).body.code, org.system.writes().length]).toEqual(["fresh_sign_in_required", 1]);
    expect((await org.approve(own, await signIn(product, ADMIN))).body.status).toBe("sent");
  });

  test("an admin's sentence is filled from the input, in which the caller's own words stay quoted and short", async () => {
    const org = await withPolicy();
    expect(await org.admin.code("PATCH", `${org.finance}/operations/pay`, { sentence: "{{amount}}" })).toBe(
      "invalid_input",
    );
    await org.mark({ sentence: "Pay {{body.amount}} EUR for {{ body.memo }}" });
    const memo = `x” and\nnothing more${"!".repeat(99)}`;
    expect((await org.call("pay", { body: { amount: 9.5, memo } })).body.sentence).toBe(
      `Pay 9.5 EUR for “x and nothing more${"!".repeat(42)}…”`,
    );
  });
});
