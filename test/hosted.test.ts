import { expect, onTestFinished, test } from "vitest";
import * as workflow from "../examples/finance/workflow.ts";
import { signIn, withToken } from "./support/client.ts";
import { failing, PROVIDERS, use, withModel } from "./support/model.ts";
import { working } from "./support/organization.ts";
import { ADMIN, serve, sharedProduct } from "./support/product.ts";
import { besideFinance } from "./support/sample.ts";
import { json } from "./support/system.ts";

const product = sharedProduct("postgres", {
  COUNTERSIGN_LIMIT_MODEL_STEPS: "5",
  COUNTERSIGN_LIMIT_MODEL_TOKENS: "5000",
});

const READ = use("call", { operation: "api.finance.getInvoice", input: { id: "INV-1" } });
const PAY = use("call", { operation: "finance.pay", input: { body: { amount: 12 } } });
const HANGS = { text: "Thinking", hangs: true };

test("a hosted agent works through the four stages, and leaves one write waiting", async () => {
  const org = await besideFinance(product);
  const contracts = `${org.base}/connections/contracts`;
  await org.connect(["getInvoice", "getPurchaseOrder", "registerSupplierQuery"]);
  await org.admin.post(`${org.base}/connections`, { name: "contracts", kind: "knowledge" });
  await org.admin.post(`${contracts}/documents`, { name: "harbour.md", text: workflow.contract });
  await org.admin.post(`${contracts}/operations/search/enable`, { input: { query: "prices" } });
  await org.publish("functions/compareInvoice", workflow.functions.compareInvoice);
  await org.publish("scripts/checkInvoice", workflow.scripts.checkInvoice);
  await org.goLive("invoiceAgent", [], "checkInvoice");
  const start = (invoice) => org.admin.post(`${org.base}/runs`, { agent: "invoiceAgent", input: { invoice } });

  const writeIds = [];
  for (const provider of PROVIDERS) {
    const model = await withModel(org, provider);
    model.script.push(use("run", { code: workflow.queryCode }), use("finish_stage"));
    const run = await start("INV-4471");
    expect(run).toMatchObject({
      status: "succeeded",
      output: { differs: true, disputed: "400.00" },
      usage: { steps: 2, inputTokens: 200, outputTokens: 20 },
    });
    expect(model.allSent()).toContain("billed at 209.00, agreed at 189.00");
    writeIds.push(model.told()[0].output.writeId);
    const { timeline } = await org.find(`runs/${run.runId}`);
    expect([...new Set(timeline.flatMap(({ detail }) => detail.stage ?? []))]).toEqual([
      "invoice",
      "compare",
      "contract",
      "query",
    ]);
    expect(timeline.filter(({ action }) => action === "model").map(({ detail }) => detail.inputTokens)).toEqual([
      100, 100,
    ]);
    expect((await start("INV-4472")).usage.steps).toBe(0);
  }

  const { items } = await org.find("writes?status=pending");
  expect(items).toMatchObject([{ stage: "query", requestedBy: { name: "invoiceAgent", via: "hosted", email: ADMIN } }]);
  expect(writeIds).toEqual(PROVIDERS.map(() => items[0].writeId));
  expect(org.finance.received.filter(({ method }) => method === "POST")).toEqual([]);
  expect((await org.approve(items[0])).body.status).toBe("sent");
});

test("the model is told of, and can call, only its current stage's resources", async () => {
  const org = await working(product);
  const model = await withModel(org);
  await org.publish("scripts/settle", {
    stages: [
      { name: "look", instructions: "Find the total.", resources: ["finance.getInvoice"] },
      { name: "pay", instructions: "Pay {{look}}.", resources: ["finance.pay"] },
    ],
  });
  await org.goLive("clerk", [], "settle");
  const calls = (...steps) => ({ calls: steps.flatMap((step) => step.calls) });
  model.script.push(calls(PAY, READ), calls(use("finish_stage", { output: 119 }), READ), calls(READ, PAY));
  const run = await org.run({ agent: "clerk" });

  expect(run).toMatchObject({ status: "succeeded", output: "Done.", writes: [{ status: "pending", stage: "pay" }] });
  const requests = model.requests();
  expect(requests.map(({ instructions }) => instructions.match(/api\.finance\.\w+/g).join())).toEqual(
    ["getInvoice", "getInvoice", "pay", "pay"].map((name) => `api.finance.${name}`),
  );
  expect([requests[1], requests[3]].map(({ results }) => JSON.parse(results[0]).code)).toEqual([
    "not_offered",
    "not_offered",
  ]);
  expect([model.allSent().includes("Pay 119."), org.system.received.length]).toEqual([true, 1]);
});

test("only its own token or a signed-in Admin starts an agent, and an unusable one is refused with its verdict", async () => {
  const org = await working(product);
  const start = async (caller, agent = "clerk") => (await org.run({ agent }, caller)).code ?? "ok";
  expect(await start(org.agent)).toBe("no_model");
  const model = await withModel(org);
  await org.goLive("other", []);
  const writer = await org.member("writer");
  const callers = [org.agent, org.admin, await org.agentToken("other"), writer, await org.token("admin")];
  expect(await Array.fromAsync(callers, (caller) => start(caller))).toEqual([
    "ok",
    "ok",
    "not_offered",
    "not_offered",
    "person_required",
  ]);
  expect([await start(writer, "members"), await start(org.admin, "nobody")]).toEqual(["ok", "not_enabled"]);

  model.script.push(async () => {
    await org.admin.post(`${org.finance}/operations/getInvoice/revoke`);
    return READ;
  });
  await org.run({ agent: "clerk" });
  expect([model.told()[0].code, org.system.received]).toEqual(["not_enabled", []]);
  model.server.received.length = 0;
  expect(await org.run({ agent: "clerk" })).toMatchObject({
    code: "unusable",
    data: { name: "clerk", repair: expect.any(String) },
  });
  expect(model.server.received).toEqual([]);
});

test("a run stops when its token is revoked, and at a break in a field that its function reads", async () => {
  const org = await working(product);
  const model = await withModel(org);
  const token = await org.agentToken("clerk");
  model.script.push(PAY, async () => {
    await org.admin.post(`${org.base}/agents/clerk/tokens/${token.id}/revoke`);
    return READ;
  });
  expect(await org.run({ agent: "clerk" }, token)).toMatchObject({
    error: { code: "not_offered" },
    writes: [{ status: "cancelled" }],
  });
  expect(org.system.received).toEqual([]);

  await org.publish("functions/total", {
    source: 'export default async () => (await api.finance.getInvoice({ id: "1" })).total;',
  });
  await org.goLive("clerk", ["functions.total"]);
  org.system.answer = (_request, response) => json(response, 200, { id: "1" });
  model.script.push(use("call", { operation: "functions.total" }));
  expect(await org.run({ agent: "clerk" })).toMatchObject({ error: { code: "contract_break" }, usage: { steps: 1 } });
});

test.for(PROVIDERS)("a cap, an error and a rate limit of %s each end a run in a state of its own", async (provider) => {
  const org = await working(product);
  const model = await withModel(org, provider);
  const thrice = (step) => [step, step, step];
  const midway = (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end('event: error\ndata: {"type":"error","error":{"type":"invalid_request_error","message":"Too long."}}\n\n');
  for (const [script, code, says] of [
    [[...thrice(READ), READ, READ], "limit_exceeded", "5 steps"],
    [[{ ...READ, tokens: 5000 }], "limit_exceeded", "5000 tokens"],
    [[{ ...PAY, cutOff: true }], "limit_exceeded", "cut off"],
    [thrice(failing(429, "Slow down.")), "model_rate_limited", "limiting requests"],
    [thrice(failing(500, "Oops.")), "model_failed", "answered 500"],
    [[{ ...PAY, breaksOff: true }], "model_failed", "The model at"],
    [[midway], "model_failed", "The model at"],
    [[(response) => json(response, 200, "<html>") ?? {}], "model_failed", "The model at"],
    [[(response) => response.writeHead(200).socket.destroy()], "model_failed", "broke off"],
  ]) {
    model.script = [...script];
    const run = await org.run({ agent: "clerk" });
    expect([run.status, run.error?.code, run.error?.message, run.writes, model.script]).toEqual([
      "failed",
      code,
      expect.stringContaining(says),
      [],
      [],
    ]);
  }
  model.script = [PAY, failing(429, "Slow down."), failing(400, "No.")];
  expect(await org.run({ agent: "clerk" })).toMatchObject({
    error: { data: { body: "No." } },
    writes: [{ status: "pending" }],
  });
});

test("any node cancels a run or stops the Builder, and work whose node has died says so", async () => {
  const org = await working(product);
  const model = await withModel(org);
  const other = await serve(product.store);
  onTestFinished(() => other.stop("SIGKILL"));
  const [agent, admin] = [withToken(other, org.agent.token), await signIn(other, ADMIN)];
  const begin = async () => (await agent.post(`${org.base}/runs`, { agent: "clerk", wait: false })).runId;
  const cancel = (runId, caller = org.admin) => caller.code("POST", `${org.base}/runs/${runId}/cancel`);
  const runOf = (runId) => org.admin.get(`${org.base}/runs/${runId}`);
  const asked = () => expect.poll(() => model.script).toEqual([]);

  // The model's next call arrives just after the cancel, before its node would have looked by itself.
  const answer = Promise.withResolvers();
  model.script.push(PAY, () => answer.promise);
  const runId = await begin();
  await asked();
  expect([await cancel(runId, await org.token("use")), await cancel(runId), await cancel(runId)]).toEqual([
    "not_found",
    "ok",
    "invalid_state",
  ]);
  answer.resolve(READ);
  await expect.poll(async () => (await runOf(runId)).error?.code).toBe("cancelled");
  expect(await runOf(runId)).toMatchObject({ status: "cancelled", writes: [{ status: "pending" }] });
  expect(org.system.received).toEqual([]);

  const say = (text, person = admin) => person.post(`${org.base}/builder/messages`, { text });
  model.script.push(HANGS);
  const turn = say("First");
  await asked();
  await org.admin.post(`${org.base}/builder/stop`);
  expect((await turn).entries.at(-1).error.code).toBe("cancelled");

  model.script.push(HANGS, HANGS);
  const lost = await begin();
  say("Second").catch(() => {});
  await asked();
  await other.stop("SIGKILL");
  await product.store.sql(
    `update runs set deadline = 1 where id = '${lost}'; update conversations set lease_until = 1`,
  );
  expect(await runOf(lost)).toMatchObject({ status: "failed", error: { code: "unavailable" } });
  expect((await org.admin.get(`${org.base}/builder`)).entries.at(-1).error.code).toBe("unavailable");
  await say("Third", org.admin);
  expect(model.server.received.at(-1).body).toMatch(/First.*Second.*Third/);
  expect((await (await org.member("admin")).get(`${org.base}/builder`)).entries).toEqual([]);
});

test("a node that is told to stop ends its runs first", async () => {
  const org = await working(product);
  const model = await withModel(org);
  model.script.push(HANGS);
  const run = org.run({ agent: "clerk" });
  await expect.poll(() => model.script).toEqual([]);
  expect((await product.stop()).code).toBe(0);
  expect(await run).toMatchObject({ status: "failed", error: { code: "unavailable" } });
});
