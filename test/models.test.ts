// What the providers of models require of a conversation, and the ways in which their answers end.
import { describe, expect, test } from "vitest";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { failing, MODEL_KEY, PROVIDERS, startModel, use, withModel } from "./support/model.ts";
import { newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite", {
  COUNTERSIGN_LIMIT_CONVERSATION_KB: "8",
  COUNTERSIGN_LIMIT_LISTED_TOOLS: "2",
});
const open = sharedBrowser();

const READ = use("call", { operation: "api.finance.getInvoice", input: { id: "INV-1" } });
const PAY = use("call", { operation: "finance.pay", input: { body: { amount: 12 } } });
const LOOK = use("inspect", { kind: "connection", name: "finance" });
const DONE = { kind: "text", text: "Done." };

/** Sends the Builder a message, and returns the last entry of its answer. */
const say = async (org, text, connection) =>
  (await org.admin.post(`${org.base}/builder/messages`, { text, connection })).entries.at(-1);
const reasoningSent = (model) => model.requests().map(({ reasoning }) => reasoning);

test("the stand-in for Claude refuses a thinking block whose system prompt, tools or earlier message has changed", async () => {
  const org = await working(product);
  const model = await withModel(org);
  model.script.push(READ);
  await org.run({ agent: "clerk" });
  const { body } = model.server.received[1];
  const resend = async (from, to) =>
    (await fetch(`${model.setting.address}/messages`, { method: "POST", body: body.replace(from, to) })).status;
  expect(await resend("", "")).toBe(200);
  for (const text of ["You are an agent", "Calls one of", "Follow your"]) expect(await resend(text, "X")).toBe(400);
  expect(model.rejected).toEqual(Array(3).fill(expect.stringContaining("bound to a different conversation")));
});

describe.each(["anthropic", "openai"])("the reasoning of a model at %s", (provider) => {
  test("goes back while nothing before it changes, and is left out once the Builder has made a connection", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    model.script.push({ text: "Which system?" }, use("create_connection", { name: "crm", kind: "knowledge" }));
    await say(org, "Hello");
    await say(org, "Connect the CRM");
    model.script.push({ ...use("inspect", { kind: "connection", name: "crm" }), thinking: "redacted" });
    expect(await say(org, "Go on")).toEqual(DONE);
    await say(org, "And here?", "finance");
    await say(org, "And back here?");
    await say(org, "Thanks");
    expect([reasoningSent(model), model.rejected]).toEqual([[0, 1, 2, 0, 1, 0, 0, 1], []]);
    expect(model.requests().at(-1).results).toHaveLength(2);
  });

  test("is left out once the Builder's oldest messages are dropped", async () => {
    const org = await newOrganization(product);
    const model = await withModel(org, provider);
    for (const word of ["first ", "second ", "third ", "fourth "])
      expect(await say(org, word.repeat(500))).toEqual(DONE);
    expect([reasoningSent(model), model.rejected]).toEqual([[0, 1, 2, 0], []]);
    expect(model.server.received.at(-1).body).not.toContain("first first");
  });

  test("is left out of a hosted run once its operations and tools change, or its history holds a new secret", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    const readAfter = (change) => () => change().then(() => READ);
    const credential = { type: "bearer", token: "soon-to-be-a-secret" };
    model.script.push(
      READ,
      readAfter(async () => {
        await org.admin.post(`${org.finance}/operations/listInvoices/enable`, { input: {} });
        await org.goLive("clerk", ["finance"]);
      }),
      READ,
      readAfter(() =>
        org.admin.post(`${org.base}/connections`, { name: "crm", kind: "api", address: org.system.url, credential }),
      ),
      READ,
    );
    const run = await org.run({ agent: "clerk", input: { message: `Look for ${credential.token}` } });
    expect([run.status, reasoningSent(model), model.rejected]).toEqual(["succeeded", [0, 1, 0, 1, 0, 1], []]);
    expect(model.requests().map(({ tools }) => tools.includes("search"))).toEqual([
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
    expect(model.server.received.at(-1).body).not.toContain(credential.token);
  });

  test("is left out after a change of model or key", async () => {
    const org = await newOrganization(product);
    const model = await withModel(org, provider);
    for (const change of [{}, {}, { model: "next" }, {}, { key: "the-key-of-another-account" }]) {
      await org.admin.ok("PUT", `${org.base}/model`, { ...model.setting, ...change });
      await say(org, "Hello");
    }
    expect([reasoningSent(model), model.rejected]).toEqual([[0, 1, 0, 0, 0], []]);
  });

  test("stays out once a gateway has spoiled it, at the cost of one request", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    const { answer } = model.server;
    model.server.answer = (request, response) => {
      if (model.server.received.length === 1) return answer(request, response);
      const headers = { authorization: "Bearer another-account" };
      return answer({ ...request, headers, body: request.body.replace("You are an agent", "Be safe.") }, response);
    };
    model.script.push(READ, READ);
    expect(await org.run({ agent: "clerk" })).toMatchObject({ status: "succeeded", usage: { steps: 3 } });
    expect([reasoningSent(model), model.rejected.length]).toEqual([[0, 1, 0, 1], 1]);
  });
});

test("thinking that holds a secret is left out, and a model that does not think needs no option", async () => {
  const org = await working(product);
  const model = await withModel(org);
  model.script.push({ ...READ, thinking: `Is it ${MODEL_KEY}?` }, { ...READ, thinking: null }, READ);
  expect((await org.run({ agent: "clerk" })).status).toBe("succeeded");
  expect([reasoningSent(model), model.rejected]).toEqual([[0, 0, 0, 1], []]);
  expect(JSON.stringify(model.server.received)).not.toMatch(/block_binding|thinking-binding|"origin/);
});

test.for([
  ["anthropic", [0, 0, 1, 2]],
  ["openai_compatible", [0, 1, 2]],
])("a server in the format of %s that needs all its thinking back gets it", async ([provider, sent]) => {
  const org = await working(product);
  const model = await withModel(org, provider);
  const needsIt = failing(400, "The `content[].thinking` in the thinking mode must be passed back to the API.");
  const { answer } = model.server;
  model.server.answer = (request, response) => {
    // Such a server checks no signature, and so is shown none.
    const body = JSON.parse(request.body);
    for (const message of body.messages)
      if (Array.isArray(message.content)) message.content = message.content.filter(({ type }) => type !== "thinking");
    const isMissing = model.server.received.length > 1 && reasoningSent(model).at(-1) === 0;
    return isMissing ? needsIt(response) : answer({ ...request, body: JSON.stringify(body) }, response);
  };
  model.script.push({ text: "Hello.", thinking: "Greet." }, { ...LOOK, thinking: "Look." });
  await say(org, "Hello");
  expect([await say(org, "And here?", "finance"), reasoningSent(model)]).toEqual([DONE, sent]);
});

test("a conversation goes on through every change of provider, whatever names and ids the last model used", async () => {
  const org = await newOrganization(product);
  for (const [turn, index] of [1, 0, 2, 1, 2, 0, 1].entries()) {
    const model = await withModel(org, PROVIDERS[index]);
    const isLax = model.setting.provider === "openai_compatible";
    const id = isLax ? `functions.inspect:${"0".repeat(60)}` : undefined;
    model.script.push({ thinking: "Hm.", text: isLax && "\n\n", calls: [["api.finance.pay", {}, id]] });
    expect([await say(org, "Go on"), model.rejected]).toEqual([DONE, []]);
    expect(reasoningSent(model)).toEqual([0, 1]);
    expect(model.requests()[0].results.length).toBeGreaterThanOrEqual(Math.min(turn, 3));
  }
});

test("OpenAI's current models get their tools on /responses, and are asked to store nothing", async () => {
  const org = await working(product);
  const model = await withModel(org);
  async function runWith(change) {
    await org.admin.ok("PUT", `${org.base}/model`, { ...model.setting, model: "gpt-5.6", ...change });
    return org.run({ agent: "clerk" });
  }
  expect((await runWith({ provider: "openai_compatible" })).error).toMatchObject({
    message: expect.stringContaining("Choose the provider OpenAI"),
    data: { cause: "wrong_provider" },
  });

  model.script.push({ text: "I will pay.", ...PAY });
  const run = await runWith({ provider: "openai", address: `${model.setting.address}/responses` });
  expect(run).toMatchObject({ status: "succeeded", output: "Done.", writes: [{ status: "pending" }] });
  await say(org, "Hello");
  const sent = model.server.received.slice(1).map(({ url, body }) => ({ url, ...JSON.parse(body) }));
  expect(sent).toMatchObject(
    Array(3).fill({ url: "/v1/responses", stream: true, store: false, include: ["reasoning.encrypted_content"] }),
  );
  expect([reasoningSent(model), JSON.stringify(product.printed).includes("AI SDK")]).toEqual([[0, 0, 1, 0], false]);
});

test("a setting that names OpenAI's own address as a compatible server is saved as `openai`, with its key", async () => {
  const org = await newOrganization(product);
  const save = (change) =>
    org.admin.ok("PUT", `${org.base}/model`, { provider: "openai_compatible", model: "m", ...change });
  const saved = { provider: "openai", address: "https://api.openai.com/v1", model: "m", hasKey: true };
  expect(await save({ key: MODEL_KEY })).toEqual(saved);
  expect(await save({ provider: "openai" })).toEqual(saved);
  expect(await save({ address: "https://API.openai.com:443/v1/chat/completions" })).toEqual(saved);
  const providerAt = async (address) => (await save({ address, key: null })).provider;
  expect(await providerAt("https://eu.api.openai.com/v1")).toBe("openai");
  expect(await providerAt("https://api.openai.com.example.test/api.openai.com/v1")).toBe("openai_compatible");
});

describe.each(PROVIDERS)("through %s", (provider) => {
  const REFUSAL = "I cannot help with that.";

  test("a refusal, a filtered, unfinished or empty answer fails a run and a script's stage, and calls nothing", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    await org.publish("scripts/settle", {
      stages: [
        { name: "look", instructions: "Find the total.", resources: ["finance.pay"] },
        { name: "pay", instructions: "Pay {{look}}.", resources: ["finance.pay"] },
      ],
    });
    await org.goLive("scripted", [], "settle");
    for (const agent of ["clerk", "scripted"])
      for (const [step, data] of [
        [{ refusal: REFUSAL }, { cause: "refused", body: REFUSAL }],
        [{ refusal: REFUSAL, ...PAY }, { cause: "refused" }],
        [{ filtered: true }, { cause: "refused" }],
        [{ filtered: true, text: "The total is", ...PAY }, { cause: "refused" }],
        [{ reason: "abort", text: "The total is", ...PAY }, { cause: "unfinished" }],
        [{}, { cause: "empty" }],
        [{ text: "\n\n" }, { cause: "empty" }],
      ]) {
        model.script = [step];
        const run = await org.run({ agent }, org.admin);
        expect(run, JSON.stringify(step)).toMatchObject({
          ...{ status: "failed", error: { code: "model_failed", data }, writes: [] },
          usage: { steps: 1, inputTokens: 100 },
        });
        const { timeline } = await org.admin.get(`${org.base}/runs/${run.runId}`);
        expect(timeline.filter(({ action }) => action === "model")).toMatchObject([{ outcome: "failed" }]);
      }
    model.script = [{ refusal: REFUSAL }];
    expect(await org.admin.code("POST", `${org.base}/model/test`)).toBe("model_failed");
  });

  test("a model that says nothing after a tool's result is asked once more", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    model.script = [READ, {}, { text: "It is 119." }];
    expect(await org.run({ agent: "clerk" })).toMatchObject({ status: "succeeded", output: "It is 119." });
    model.script = [PAY, {}, {}];
    expect(await org.run({ agent: "clerk" })).toMatchObject({
      ...{ status: "failed", error: { data: { cause: "empty" } } },
      writes: [{ status: "pending" }],
    });
  });

  test("the Builder shows a refusal, and does not send the refused exchange again", async () => {
    const org = await working(product);
    const model = await withModel(org, provider);
    await say(org, "Hello");
    model.script.push(LOOK, { refusal: REFUSAL });
    expect(await say(org, "Something forbidden")).toMatchObject({
      kind: "problem",
      error: { data: { body: REFUSAL } },
    });
    expect([await say(org, "Something else"), model.rejected]).toEqual([DONE, []]);
    expect(model.server.received.at(-1).body).toMatch(/^(?!.*Something forbidden).*Hello.*Something else/);
  });
});

test("a paused answer is continued, a full context is named, and another word for an ordinary end is accepted", async () => {
  const org = await working(product);
  const claude = await withModel(org);
  claude.script = [{ text: "The total", reason: "pause_turn" }, { text: " is 119." }];
  expect(await org.run({ agent: "clerk" })).toMatchObject({ status: "succeeded", output: "The total is 119." });
  claude.script = [{ ...PAY, reason: "model_context_window_exceeded" }];
  expect(await org.run({ agent: "clerk" })).toMatchObject({
    error: { code: "limit_exceeded", message: expect.stringContaining("context is full") },
    writes: [],
  });
  (await withModel(org, "openai_compatible")).script = [{ text: "119", reason: "eos" }];
  expect(await org.run({ agent: "clerk" })).toMatchObject({ status: "succeeded", output: "119" });
});

test("a spent quota and a filtered request are named, and not tried again", async () => {
  const org = await working(product);
  const inStream = (event) => (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number: 0 })}\n\n`);
  const quota = { type: "insufficient_quota", code: "credit_balance_exhausted" };
  const spendLimit = { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } };
  const flagged = { error: { code: "invalid_prompt", message: "Flagged." } };
  for (const [provider, step, code, cause] of [
    ["openai", failing(429, "No credit.", quota), "model_rate_limited", "quota"],
    ["openai", inStream({ type: "error", error: { ...quota, message: "No credit." } }), "model_rate_limited", "quota"],
    ["anthropic", failing(429, "Over the limit.", spendLimit), "model_rate_limited", "quota"],
    ["anthropic", failing(400, "Your credit balance is too low."), "model_failed", "quota"],
    ["openai", inStream({ type: "response.failed", response: flagged }), "model_failed", "refused"],
    ["openai_compatible", failing(400, "Filtered.", { code: "content_filter" }), "model_failed", "refused"],
    ["anthropic", failing(400, "Output blocked by content filtering policy"), "model_failed", "refused"],
  ]) {
    const model = await withModel(org, provider);
    model.script.push(step);
    const { error } = await org.run({ agent: "clerk" });
    expect([provider, error?.code, error?.data.cause, model.server.received.length]).toEqual([
      provider,
      code,
      cause,
      1,
    ]);
  }
});

test("in the console, an Admin chooses OpenAI, and sees a refusal with its reason", async () => {
  const org = await working(product);
  const model = await startModel("openai");
  const page = await open(`${product.url}${org.base}/settings?tab=model`, org.admin);
  await press(page, "Add a model");
  await page.getByLabel("Provider").selectOption({ label: "OpenAI" });
  expect(await page.getByLabel("Address").inputValue()).toBe("https://api.openai.com/v1");
  await inspect(page, "settings-model-openai");
  await fill(page, { Address: model.setting.address, Model: "gpt-5.6", Key: MODEL_KEY });
  await press(page, "Save");
  model.script.push(use("ready"), { refusal: "I cannot help with that." });
  await press(page, "Test");
  await see(page, "it can use tools");

  await page.goto(`${org.base}/agents/clerk?tab=playground`);
  await fill(page, { Task: "Pay INV-1" });
  await press(page, "Run");
  await see(page, "refused the request");
  await inspect(page, "playground-refusal");
});
