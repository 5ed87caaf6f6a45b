import { describe, expect, onTestFinished, test } from "vitest";
import { signIn } from "./support/client.ts";
import { ADMIN, ENGINES, everythingIn, serve, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const LIMITS = {
  COUNTERSIGN_LIMIT_LEASE_GRACE_SECONDS: "2",
  COUNTERSIGN_LIMIT_RUN_CALLS: "60",
  COUNTERSIGN_LIMIT_RUN_WAITS: "55",
  COUNTERSIGN_LIMIT_RUN_JOURNAL_MB: "1",
};
const PAY = "const pay = (amount, memo) => api.finance.pay({ body: { amount, memo } });";

describe.each(ENGINES)("a run that waits for writes, on %s", (engine) => {
  const product = sharedProduct(engine, LIMITS);

  /** Kills the node, and returns the Admin's client of the one that takes over: on PostgreSQL, one that was running already. */
  async function killNode() {
    const other = engine === "postgres" && (await serve(product.store, LIMITS));
    await (other ? product.stop("SIGKILL") : product.restart("SIGKILL"));
    if (!other) return product.admin;
    onTestFinished(async () => {
      await other.stop("SIGKILL");
      await product.restart();
    });
    return signIn(other, ADMIN);
  }

  test("25 waits under Promise.all are one round of approval, and so are the writes that follow them", async () => {
    const org = await withWaitingRuns(product);
    const run = await org.run(`${PAY}
      console.log("before");
      const ids = await Promise.all(Array.from({ length: 25 }, async (_, index) => {
        const { id } = await writes.outcome(await pay(index + 1));
        return (await writes.outcome(await pay(index + 101, id))).id;
      }));
      console.log("after");
      return ids;`);
    expect(run).toMatchObject({ status: "waiting", logs: ["before"] });
    expect(run.waitingFor).toEqual({ writes: run.writes.map(({ writeId }) => writeId) });
    expect(await org.look(run)).toMatchObject({ status: "waiting", waitingFor: run.waitingFor, logs: ["before"] });

    await org.approveAll(run.writes);
    const second = await org.nextRound(run, 50);
    expect(second.map(({ input }) => input.body)).toEqual(
      run.writes.map((_, index) => ({ amount: index + 101, memo: `PAY-${index + 1}` })),
    );
    await org.approveAll(second);
    const ended = await org.succeeded(run);
    expect(ended).toMatchObject({ output: second.map((_, index) => `PAY-${index + 101}`), logs: ["before", "after"] });
    expect(ended.timeline.filter(({ kind }) => kind === "run").map(({ action }) => action)).toEqual([
      ...["wait", "resume", "wait", "resume", "run"],
    ]);
    expect([ended.waitingFor, org.arrived.length]).toEqual([undefined, 50]);
    expect(await product.store.sql(`select 1 from run_journals where run_id = '${run.runId}'`)).toEqual([]);
  });

  test("after kill -9 it goes on elsewhere with the same clock, random numbers and digits, and repeats no read", async () => {
    const org = await withWaitingRuns(product);
    const paying = org.system.answer;
    org.system.answer = (request, response) =>
      request.method === "GET"
        ? json(response, 200, '{"id": "Kept-in-the-journal", "total": 0.12345678901234567891}')
        : paying(request, response);
    const run = await org.run(`${PAY}
      const invoice = await api.finance.getInvoice({ id: "INV-1" });
      const refusal = await api.finance.nothing().catch((error) => error.code);
      const drawn = [Date.now(), Math.random(), crypto.randomUUID()].join();
      const outputs = await Promise.all([1, 3, 5].map(async (amount) => writes.outcome(await pay(amount, drawn))));
      await api.finance.getInvoice({ id: "INV-2" });
      await pay(invoice.total, invoice.id);
      return { drawn, refusal, outputs };`);
    expect(run.waitingFor.writes).toHaveLength(3);
    expect(await everythingIn(product.store)).not.toContain("Kept-in-the-journal");

    const admin = await killNode();
    await Array.fromAsync(run.writes, (write) => org.approve(write, admin));
    const { output, writes } = await org.succeeded(run, admin);
    expect(output).toEqual({
      drawn: run.writes[0].input.body.memo,
      refusal: "not_enabled",
      outputs: [{ id: "PAY-1" }, { id: "PAY-3" }, { id: "PAY-5" }],
    });
    expect(org.reads()).toEqual(["/invoices/INV-1", "/invoices/INV-2"]);
    await org.approve(writes[3], admin);
    expect(org.system.writes()[3].body).toBe('{"amount":0.12345678901234567891,"memo":"Kept-in-the-journal"}');
  });

  test("a node that dies in the middle of a resumed run leaves no write to be held twice", async () => {
    const org = await withWaitingRuns(product);
    const [paying, reached] = [org.system.answer, Promise.withResolvers()];
    org.system.answer = (request, response) =>
      request.url.endsWith("HANGS") ? reached.resolve() : paying(request, response);
    const run = await org.run(`${PAY}
      await writes.outcome(await pay(1));
      await api.finance.getInvoice({ id: "INV-1" });
      const second = await pay(3, String(Date.now() + Math.random()));
      await api.finance.getInvoice({ id: "HANGS" });
      return second.writeId;`);
    await org.approve(run.writes[0]);
    await reached.promise;
    org.system.answer = paying;

    const { output, writes } = await org.succeeded(run, await killNode());
    expect(writes.map(({ input }) => input.body.amount)).toEqual([1, 3]);
    expect(output).toBe(writes[1].writeId);
    expect(org.reads()).toEqual(["/invoices/INV-1", "/invoices/HANGS", "/invoices/HANGS"]);
  });

  test("a write that ends unsent throws write_not_sent with its status, and an unknown one is waited through", async () => {
    const org = await withWaitingRuns(product);
    Object.assign(org.answers, { 5: 422, 7: 500 });
    const waitFor = (amount) =>
      org.run(
        `${PAY} return writes.outcome(await pay(${amount})).catch(({ code, data }) => [code, data.status, data.reason]);`,
      );
    const [refused, revoked, failed, unknown] = await Array.fromAsync([1, 3, 5, 7], waitFor);
    await org.act(refused.writes[0], "refuse", { reason: "Paid already" });
    await org.act(revoked.writes[0], "revoke", {});
    await org.approveAll([failed.writes[0]]);
    await org.approveAll([unknown.writes[0]]);
    expect((await org.succeeded(refused)).output).toEqual(["write_not_sent", "refused", "Paid already"]);
    expect((await org.succeeded(revoked)).output.slice(0, 2)).toEqual(["write_not_sent", "revoked"]);
    expect((await org.succeeded(failed)).output).toEqual(["write_not_sent", "failed", expect.stringContaining("422")]);

    expect(await org.look(unknown)).toMatchObject({ status: "waiting", writes: [{ status: "unknown" }] });
    await org.act(unknown.writes[0], "settle", { outcome: "sent", reason: "It is in the books" });
    expect(await org.succeeded(unknown)).toMatchObject({ output: null, logs: [expect.stringContaining("is null")] });
  });

  test("revoking its token ends it, and a resumed call passes the gate as things then stand", async () => {
    const org = await withWaitingRuns(product);
    const other = await org.agentToken("clerk");
    const code = (amount) => `${PAY}
      await writes.outcome(await pay(${amount})).catch(() => {});
      return api.finance.getInvoice({ id: "INV-1" });`;
    org.answers[1] = 500;
    const [revoked, narrowed] = [await org.run(code(1), other), await org.run(code(3))];
    // The write of the first run is unknown, so nothing but the revocation can wake that run.
    await org.approveAll(revoked.writes);
    await org.admin.post(`${org.base}/agents/clerk/tokens/${other.id}/revoke`);
    expect((await org.until(revoked, { status: "failed" })).error.message).toContain("was revoked");

    await org.goLive("clerk", ["finance.pay"]);
    await org.approveAll(narrowed.writes);
    expect((await org.until(narrowed, { status: "failed" })).error).toMatchObject({ code: "not_offered" });
    expect(org.reads()).toEqual([]);
  });

  test("a cancelled run stays ended when its write is approved, and only its caller or an Admin can cancel it", async () => {
    const org = await withWaitingRuns(product);
    const run = await org.run(`${PAY} await writes.outcome(await pay(1)); await pay(3);`);
    const cancel = async (caller) => (await caller.request("POST", `${org.base}/runs/${run.runId}/cancel`)).body;
    expect((await cancel(await org.member("writer"))).code).toBe("not_found");
    const twice = await Promise.all([cancel(org.agent), cancel(org.admin)]);
    expect(twice.map(({ status, code }) => code ?? status).sort()).toEqual(["cancelled", "invalid_state"]);

    const later = await org.run(`return writes.outcome(${JSON.stringify(run.writes[0].writeId)});`);
    await org.approveAll(run.writes);
    expect((await org.succeeded(later)).output).toEqual({ id: "PAY-1" });
    expect(await org.look(run)).toMatchObject({ status: "cancelled", writes: [{ status: "sent" }] });
  });

  if (engine === "postgres") return;

  test("reading the output of an unsent write throws, while returning and logging the write work", async () => {
    const org = await withWaitingRuns(product);
    const fine = await org.run(`${PAY}
      const write = await pay(1);
      console.log(write, writes.ref(write, "id"));
      return [write, { ...write }.status, (await writes.get(write.writeId)).status];`);
    expect(fine).toMatchObject({ status: "succeeded", output: [{ status: "pending" }, "pending", "pending"] });
    expect(fine.logs[0]).toMatch(/"status":"pending".* "the id that wr_\w+ returns"$/);

    for (const use of ["write.output?.id", "(await writes.get(write.writeId)).output"]) {
      const { error } = await org.run(`${PAY} const write = await pay(1);\nreturn ${use};`);
      expect(error.message).toMatch(/^Line 2: .*finance.pay has no output.*writes\.ref.*writes\.outcome/);
    }
  });

  test("a receipt or a promise that is taken for the system's answer throws, and puts no undefined into a write", async () => {
    const org = await withWaitingRuns(product);
    for (const [use, message] of [
      ["write.id", 'so it has no id. Pass a field to a later write with writes.ref(write, "id")'],
      ["writes.outcome(write).id", "A promise has no id. Await it first."],
      ['api.finance.getInvoice({ id: "INV-1" }).total', "A promise has no total."],
      ["writes.outcome(write)", "A promise has no value for text"],
      ["write", "finance.pay returns a write's receipt, which has no value for text"],
    ]) {
      const { error, writes } = await org.run(`${PAY} const write = await pay(1); await pay(3, "For #" + ${use});`);
      expect([error.message, writes.length]).toEqual([expect.stringContaining(message), 1]);
    }
    const optional = await org.run(`${PAY} const write = await pay(1); return [write.error, write.decision?.by];`);
    expect(optional.output).toEqual([null, null]);
  });

  test("a reference is a whole value, and JSON never makes one", async () => {
    const org = await withWaitingRuns(product);
    const using = (use) => org.run(`${PAY} const id = writes.ref(await pay(1), "id"); ${use}`);
    for (const use of [
      `pay(3, \`for \${id}\`)`,
      "pay(id + 1)",
      "pay(3, JSON.stringify(id))",
      "id.trim()",
      "return { id }",
    ]) {
      const { error, writes } = await using(use);
      expect([error.message, writes.length]).toEqual([expect.stringContaining("await writes.outcome(write)"), 1]);
    }
    const smuggled = await using('await pay(3, { toJSON: () => "for " + JSON.stringify(id) })');
    expect(smuggled.error.message).toContain("has a reference inside text");
    const foreign = await org.run(`${PAY} await pay(3, writes.ref("${smuggled.writes[0].writeId}", "id"));`);
    expect(foreign.error.message).toContain("no call of this run returned");
  });

  test("another caller's write is not found, and a mistaken argument is named", async () => {
    const org = await withWaitingRuns(product);
    await org.goLive("other", ["finance"]);
    const { writeId } = await org.pay(1, {}, await org.agentToken("other"));
    for (const method of ["get", "outcome"])
      expect((await org.run(`return writes.${method}("${writeId}")`)).error.code).toBe("not_found");
    expect((await org.run(`${PAY} await writes.outcome(pay(1))`)).error.message).toContain("Await the write first");
  });

  test("a race ends with its winner, and work that was not awaited still waits for its write", async () => {
    const org = await withWaitingRuns(product);
    const race = await org.run(`${PAY}
      const both = [await pay(1), await pay(3)];
      return Promise.race(both.map((write) => writes.outcome(write)));`);
    await org.approve(race.writes[1]);
    expect(await org.succeeded(race)).toMatchObject({ output: { id: "PAY-3" }, logs: [] });

    const loose = await org.run(`${PAY} Promise.race([writes.outcome(await pay(5))]).then(({ id }) => pay(7, id));`);
    await org.approveAll(loose.writes);
    expect((await org.succeeded(loose)).writes[1].input.body).toEqual({ amount: 7, memo: "PAY-5" });
  });

  test("waiting has its own limits: the number of waits, and the size of the journal", async () => {
    const org = await withWaitingRuns(product);
    const waits = await org.run(
      `${PAY} const write = await pay(1); await Promise.all(Array(56).fill(write).map(writes.outcome));`,
    );
    expect(waits.error).toMatchObject({ code: "limit_exceeded", data: { limit: "waits" } });

    org.system.answer = (_request, response) => json(response, 200, { id: "x".repeat(1_100_000), total: 1 });
    const large = await org.run(
      `${PAY} await api.finance.getInvoice({ id: "INV-1" }); await writes.outcome(await pay(3));`,
    );
    expect(large).toMatchObject({ status: "failed", error: { data: { limit: "journal" } }, writes: [{}] });
  });
});
