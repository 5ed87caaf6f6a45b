import { expect, test } from "vitest";
import { signIn } from "./support/client.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { PROVIDERS, use, withModel } from "./support/model.ts";
import { countersign } from "./support/processes.ts";
import { ADMIN, sharedProduct } from "./support/product.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const product = sharedProduct("sqlite");

const settle = (prefix) => `export default async function ({ amount }) {
  const { id } = await writes.outcome(await api.finance.pay({ body: { amount } }));
  return "${prefix}" + id;
}`;
const PAY = (amount) => use("call", { operation: "api.finance.pay", input: { body: { amount } } });
const payStage = (name, amount, memo) => ({ name, call: "finance.pay", input: { body: { amount, memo } } });
const STAND_INS = [{ input: {}, writeOutputs: { "finance.pay": { id: "PAY-0" } } }];

async function withFunction() {
  const org = await withWaitingRuns(product);
  await org.publishFunction("settle", settle("old "), { amount: 1 });
  await org.goLive("clerk", ["functions.settle"]);
  return org;
}

test("25 functions that wait are one round, and each goes on as the version that it began with", async () => {
  const org = await withFunction();
  const run = await org.run(
    "return Promise.all(Array.from({ length: 25 }, (_, n) => functions.settle({ amount: n + 1 })));",
  );
  expect(run.waitingFor.writes).toHaveLength(25);
  await org.publishFunction("settle", settle("new "), { amount: 1 });
  await product.restart("SIGKILL");

  await org.approveAll(run.writes);
  const { output, timeline } = await org.succeeded(run);
  expect(output).toEqual(run.writes.map((_, index) => `old PAY-${index + 1}`));
  expect(timeline.filter(({ subject }) => subject === "functions.settle").map(({ outcome }) => outcome)).toEqual(
    Array(25).fill("succeeded"),
  );
});

test("a function that is called as a tool waits as a run, which ends when the function is taken away", async () => {
  const org = await withFunction();
  const client = await mcpClient(product, org.agent.token);
  const [kept, lost] = await Array.fromAsync([1, 3], (amount) => callTool(client, "functions__settle", { amount }));
  expect(kept).toMatchObject({ status: "waiting", waitingFor: { writes: [kept.writes[0].writeId] } });
  await org.approve(kept.writes[0]);
  expect((await org.succeeded(kept)).output).toBe("old PAY-1");

  const catching = await org.run('return functions.settle({ amount: 5 }).catch(() => "caught");');
  await org.goLive("clerk", ["finance.getInvoice"]);
  for (const run of [lost, catching])
    expect((await org.until(run, { status: "failed" })).error.code).toBe("not_offered");
  expect(org.arrived).toEqual([1]);
});

test("a write that a function returns has no output yet, and a function takes no reference", async () => {
  const org = await withFunction();
  await org.publishFunction(
    "open",
    "export default async () => ({ made: await api.finance.pay({ body: { amount: 1 } }) });",
  );
  await org.goLive("clerk", ["functions.open", "functions.settle"]);
  const opening = "const { made } = await functions.open({});";
  expect((await org.run(`${opening} return made.output;`)).error.message).toContain("has no output");
  const passed = await org.run(`${opening} await functions.settle({ amount: writes.ref(made, "id") });`);
  expect(passed.error.message).toContain("amount: is a reference, which only a write takes");
});

test("a script waits for the write whose output a binding reads, and repeats no stage", async () => {
  const org = await withWaitingRuns(product);
  await org.publish("scripts/close", {
    stages: [
      { name: "invoice", call: "finance.getInvoice", input: { id: "INV-1" } },
      payStage("first", 1),
      payStage("second", 3, "After {{first.output.id}} for {{invoice.id}}"),
      { name: "check", instructions: "Check {{second.output.id}}.", resources: ["finance.pay"] },
    ],
    output: ["{{first.status}}", "{{check}}"],
    tests: STAND_INS,
  });
  await org.goLive("clerk", [], "close");
  org.system.received.length = 0;
  const run = await org.run({ script: "close" });
  expect(run).toMatchObject({ status: "waiting", waitingFor: { writes: [run.writes[0].writeId] } });
  const finish = async () =>
    (await org.agent.request("POST", `${org.base}/runs/${run.runId}/finish-stage`, { output: "ok" })).body;
  expect((await finish()).message).toContain("It goes on by itself");

  await org.approveAll(run.writes);
  const [second] = await org.nextRound(run, 2);
  expect(second.input.body.memo).toBe("After PAY-1 for INV-1");
  await org.approveAll([second]);
  await org.until(run, { status: "waiting", stage: "check" });

  const code = `const { id } = await writes.outcome(await api.finance.pay({ body: { amount: 5 } }));
    return (await api.finance.pay({ body: { amount: 7, memo: id } })).stage;`;
  const inStage = await org.run({ code, runId: run.runId });
  expect(inStage).toMatchObject({ status: "waiting", writes: [{ runId: run.runId }] });
  await org.approveAll(inStage.writes);
  expect((await org.succeeded(inStage)).output).toBe("check");
  expect((await finish()).output).toEqual(["sent", "ok"]);
  expect(org.reads()).toHaveLength(1);
});

test("a binding that takes a write's receipt for its answer fails the test, even if it is optional", async () => {
  const org = await withWaitingRuns(product);
  const stages = [payStage("first", 1), payStage("second", 3, "For #{{first.id?}}")];
  await expect(org.publish("scripts/close", { stages })).rejects.toThrow("Did you mean {{first.output.id}}");
  const comparing = [{ ...payStage("first", 1), when: '{{input.action == "opened"?}}' }];
  await expect(org.publish("scripts/close", { stages: comparing })).rejects.toThrow("a binding is only a path");
});

test("code and a script that need the output of a write that a person settled say why there is none", async () => {
  const org = await withWaitingRuns(product);
  const stages = [payStage("first", 1), payStage("second", 5, "{{first.output.id}}")];
  await org.publish("scripts/close", { stages, tests: STAND_INS });
  await org.goLive("clerk", ["finance"], "close");
  Object.assign(org.answers, { 1: 500, 3: 500 });
  const code = "const { id } = await writes.outcome(await api.finance.pay({ body: { amount: 3 } }));";
  for (const run of [await org.run({ script: "close" }), await org.run(code)]) {
    await org.approveAll(run.writes);
    await org.act(run.writes[0], "settle", { outcome: "sent", reason: "It is in the books" });
    expect((await org.until(run, { status: "failed" })).error.message).toContain(
      "took effect, but a person settled it",
    );
  }
});

test("a refused write fails its script unless the binding is optional, and a waiting script can be cancelled", async () => {
  const org = await withWaitingRuns(product);
  const stages = [
    payStage("first", 1),
    { ...payStage("second", 3), when: "{{first.output.id?}}" },
    { name: "check", when: "{{input.check?}}", instructions: "Check." },
  ];
  await org.publish("scripts/close", { stages, output: "{{first.output.id}}", tests: STAND_INS });
  await org.goLive("clerk", [], "close");
  const [failing, atStage, cancelled] = await Array.fromAsync([{}, { check: true }, {}], (input) =>
    org.run({ script: "close", input }),
  );
  for (const { writes } of [failing, atStage]) await org.act(writes[0], "refuse", { reason: "Not this one" });
  expect(await org.until(failing, { status: "failed" })).toMatchObject({
    error: { code: "write_not_sent", message: expect.stringContaining("Not this one"), data: { status: "refused" } },
    writes: [{}],
  });
  await org.until(atStage, { stage: "check" });
  const code = `await writes.outcome("${cancelled.writes[0].writeId}"); console.log("went on");`;
  const inStage = await org.run({ code, runId: atStage.runId });
  for (const run of [atStage, cancelled]) {
    await org.agent.post(`${org.base}/runs/${run.runId}/cancel`);
    expect(await org.look(run)).toMatchObject({ status: "cancelled", stage: null });
  }
  await org.approveAll(cancelled.writes);
  expect((await org.until(inStage, { status: "cancelled" })).logs).toEqual([]);
});

test("a hosted agent is woken, after a crash too, with the outcomes and the reasons of refusals", async () => {
  const org = await withWaitingRuns(product);
  const started = await Array.fromAsync(PROVIDERS, async (provider) => {
    const model = await withModel(org, provider);
    const waitForBoth = () => ({
      calls: [
        ["call", { operation: "api.finance.getInvoice", input: { id: "INV-1" } }],
        ["wait_for_writes", { writeIds: model.told().map(({ output }) => output.writeId) }],
        ["call", { operation: "api.finance.getInvoice", input: { id: "INV-2" } }],
      ],
    });
    model.script.push(PAY(1), PAY(3), waitForBoth, { text: "One was paid." });
    const run = await org.run({ agent: "clerk", input: { message: "Pay both." } });
    expect(run).toMatchObject({ status: "waiting", waitingFor: { writes: [expect.any(String), expect.any(String)] } });
    expect((await org.look(run)).transcript.at(-1)).toMatchObject({ title: "Wait for 2 writes", status: "waiting" });
    return { run, model };
  });
  await product.restart("SIGKILL");

  for (const { run, model } of started) {
    await org.admin.ok("PUT", `${org.base}/model`, model.setting);
    await org.approve(run.writes[0]);
    await org.until(run, { status: "waiting", waitingFor: { writes: [run.writes[1].writeId] } });
    await org.act(run.writes[1], "refuse", { reason: "Too much" });
    const { output, usage, transcript } = await org.succeeded(run);
    expect([output, usage.steps, model.rejected]).toEqual(["One was paid.", 4, []]);
    expect(model.told()[3].output).toMatchObject([
      { status: "sent", output: { id: "PAY-1" } },
      { status: "refused", reason: "Too much" },
    ]);
    expect(transcript.map(({ status, text }) => status ?? text)).toEqual([
      "held",
      "held",
      "succeeded",
      "refused",
      "succeeded",
      output,
    ]);
  }
  expect(org.reads().toSorted()).toEqual([...Array(3).fill("/invoices/INV-1"), ...Array(3).fill("/invoices/INV-2")]);
});

test("a hosted script waits in its stages and in its model's code, and needs no model without a model's stage", async () => {
  const org = await withWaitingRuns(product);
  const stages = [payStage("first", 1), payStage("second", 3, "{{first.output.id}}")];
  await org.publish("scripts/close", { stages, output: "{{second.output.id}}", tests: STAND_INS });
  await org.goLive("clerk", [], "close");
  const plain = await org.run({ agent: "clerk" });
  await org.approveAll(plain.writes);
  await org.approveAll(await org.nextRound(plain, 2));
  expect((await org.succeeded(plain)).output).toBe("PAY-3");

  const check = { name: "check", instructions: "Follow up {{first.output.id}}.", resources: ["finance.pay"] };
  await org.publish("scripts/close", { stages: [stages[0], check], tests: STAND_INS });
  const model = await withModel(org);
  const code = 'console.log("once"); return writes.outcome(await api.finance.pay({ body: { amount: 5 } }));';
  model.script.push(use("run", { code }), () => use("finish_stage", { output: model.told()[0].output }));
  const run = await org.run({ agent: "clerk" });
  await org.approveAll(run.writes);
  await org.approveAll(await org.nextRound(run, 2));
  expect(await org.succeeded(run)).toMatchObject({ output: { id: "PAY-5" }, logs: ["once"] });
  expect(model.allSent()).toContain("Follow up PAY-1.");
  expect(org.arrived).toEqual([1, 3, 1, 5]);
});

test("a restored run stays waiting while its organization is paused, and no policy approves its further writes", async () => {
  const org = await withWaitingRuns(product);
  await org.admin.ok("PATCH", `${org.desk}/operations/pay`, { class: "low" });
  await org.admin.ok("PUT", `${org.base}/policy`, { name: "Routine", classes: ["low"] });
  const code = (amount) => `await writes.outcome(await api.finance.pay({ body: { amount: ${amount} } }));
    return api.desk.pay({ body: { amount: ${amount + 1} } });`;
  const [usual, restored] = [await org.run(code(1)), await org.run(code(3))];
  await org.approveAll(usual.writes);
  expect((await org.succeeded(usual)).output.status).toBe("sent");

  await product.stop("SIGTERM");
  expect((await countersign(["restore", "--in-place"], { env: product.store.env })).code).toBe(0);
  await product.restart();
  const admin = await signIn(product, ADMIN);
  await admin.post(`${org.base}/writes/${restored.writes[0].writeId}/settle`, {
    outcome: "sent",
    reason: "It is there",
  });
  await product.restart();
  expect((await org.look(restored, admin)).status).toBe("waiting");
  await admin.post(`${org.base}/resume`);
  expect((await org.succeeded(restored, admin)).output).toMatchObject({
    status: "pending",
    reason: expect.stringContaining("restored from a backup"),
  });
  product.admin = admin;
});
