// A limit that an admin has written binds, and going live says what becomes of it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { warmProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { besideFinance } from "./support/sample.ts";

const product = warmProduct("sqlite");

const atMost = (maximum, field = "amount") => ({
  required: ["body"],
  properties: { body: { required: [field], properties: { [field]: { maximum } } } },
});
const pay = (narrow, rest = {}) => ({ name: "finance.pay", narrow, ...rest });
const staged = (resources) => ({
  stages: [{ name: "pay", instructions: "Pay it.", resources }],
  tests: [{ outputs: { pay: "done" } }],
});
const payer = (argument) => ({
  source: `export default async function (input: { ${argument}: number }) { return input.${argument}; }`,
  tests: [{ input: { [argument]: 1 } }],
});

test("the example in docs/agents/agents.md binds on the sample system", async () => {
  const org = await besideFinance(product);
  const { admin, base } = org;
  await org.connect();
  const input = { id: "INV-4471", body: { amount: "4950.00" } };
  await org.approve(await admin.post(`${base}/connections/finance/operations/payInvoice/enable`, { input }));
  const example = JSON.parse(/```json\n(.*?)```/s.exec(readFileSync("docs/agents/agents.md", "utf8"))[1]);
  expect(await admin.ok("PUT", `${base}/agents/payer`, { resources: [example] })).toEqual({ version: 1, warnings: [] });
  await admin.post(`${base}/agents/payer/activate`, { version: 1 });
  const agent = await org.agentToken("payer");
  const call = async (given) =>
    (await agent.request("POST", `${base}/calls`, { operation: "finance.payInvoice", input: given })).body;

  for (const refused of [
    { body: { amount: "1000.01" } },
    { body: {} },
    {},
    { id: "INV-4471", body: { amount: "1.00" } },
  ])
    expect((await call(refused)).code).toBe("not_offered");
  const write = await call({ body: { amount: "645.00" } });
  expect(write).toMatchObject({ status: "pending", input: { id: "INV-4472" } });
  expect((await org.approve(write)).body.status).toBe("sent");
});

test("every way to save refuses terms that bind nothing or can never hold", async () => {
  const org = await working(product);
  const { admin, base } = org;
  await org.publish("functions/echo", payer("amount"));
  const typo = pay(atMost(500, "amout"));
  const refusals = [
    ["agents/clerk", { resources: [typo] }, "resources: finance.pay has no argument body.amout. Did you mean amount?"],
    ["agents/members", { resources: [typo] }, "body.amout"],
    ["scripts/paying", staged([typo]), "stages.0.resources: finance.pay has no argument body.amout"],
    [
      "agents/clerk",
      { resources: [{ name: "finance", narrow: atMost(5) }] },
      "finance.getInvoice has no argument body",
    ],
    ["agents/clerk", { resources: [{ name: "functions.echo", fixed: { amout: 1 } }] }, "has no argument amout"],
    ["agents/clerk", { resources: [{ name: "functions.echo", fixed: { amount: "1" } }] }, "must be number"],
    ["agents/clerk", { resources: [pay(atMost(5), { fixed: { body: { amount: 6 } } })] }, "break its own narrow"],
    ["agents/clerk", { resources: [{ name: "finance", rateLimit: { calls: 1, seconds: 1 } }, "finance"] }, "twice"],
  ];
  for (const [path, body, message] of refusals)
    expect((await admin.request("PUT", `${base}/${path}`, body)).body).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(message),
    });

  const { token } = await org.token("admin");
  const assistant = await mcpClient(product, token, "/mcp/admin");
  expect(await callTool(assistant, "draft", { name: "paying", script: staged([typo]) })).toMatchObject({
    code: "invalid_input",
  });

  const folder = scratchFolder("terms");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "agents"));
  writeFileSync(join(folder, "agents", "clerk.yaml"), JSON.stringify({ resources: [typo] }));
  const env = { COUNTERSIGN_URL: product.url, COUNTERSIGN_TOKEN: token };
  const { code, stdout, stderr } = await countersign(["apply", folder, "--org", org.name], { env });
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("has no argument body.amout")]);
  expect((await admin.get(`${base}/agents/clerk`)).latestVersion).toBe(1);
});

test("terms that stop binding are told before a function goes live, and in Monitor until they are repaired", async () => {
  const org = await working(product);
  const { admin, base } = org;
  const capped = (name) => ({ name, narrow: { properties: { amount: { maximum: 5 } } } });
  for (const name of ["one", "two"]) await org.publish(`functions/${name}`, payer("amount"));
  await org.goLive("clerk", [capped("functions.one"), capped("functions.two")]);
  const warnings = async () =>
    (await admin.get(`${base}/monitor/resources`)).items.find(({ name }) => name === "clerk").warnings;
  expect(await warnings()).toEqual([]);

  await admin.ok("PUT", `${base}/functions/one`, payer("total"));
  expect((await admin.get(`${base}/functions/one/activation`)).limits).toMatchObject([
    { holder: "clerk", change: "lifted", message: expect.stringContaining("functions.one has no argument amount") },
  ]);
  for (const name of ["one", "two"]) await org.publish(`functions/${name}`, payer("total"));
  expect(await warnings()).toEqual(
    ["one", "two"].map((name) => expect.stringContaining(`functions.${name} has no argument`)),
  );

  const save = (resources) => admin.request("PUT", `${base}/agents/clerk`, { resources });
  expect((await save([capped("functions.one"), capped("functions.two")])).body.code).toBe("invalid_input");
  // One of two can be repaired by itself, as the console does it.
  expect((await save(["functions.one", capped("functions.two")])).body.warnings).toMatchObject([
    { code: "faulty_terms" },
  ]);
  await org.goLive("clerk", ["functions.one"]);
  expect(await warnings()).toEqual([]);
});

test("the preview names each changed limit, and exactly the writes that going live then cancels", async () => {
  const org = await working(product);
  const { admin, base } = org;
  const preview = (version) => admin.get(`${base}/agents/clerk/activation?version=${version}`);
  const messages = async (version) => (await preview(version)).limits.map(({ message }) => message);
  await org.goLive("clerk", [pay(atMost(500), { rateLimit: { calls: 9, seconds: 60 } })]);
  await org.goLive("other", ["finance.pay"]);
  const [own, others] = [await org.pay(1), await org.pay(2, {}, await org.agentToken("other"))];

  expect(await messages(1)).toEqual([
    "finance.pay: the limit “body.amount is at most 500” is lifted.",
    "finance.pay: the limit “at most 9 calls in 60 s” is lifted.",
  ]);
  expect((await preview(1)).cancels).toEqual({ count: 0, writes: [] });

  await admin.ok("PUT", `${base}/agents/clerk`, {
    resources: [pay(atMost(900), { rateLimit: { calls: 3, seconds: 60 } })],
  });
  expect(await messages(3)).toEqual([
    "finance.pay: the limit “body.amount is at most 500” is loosened to “body.amount is at most 900”.",
    "finance.pay: the limit “at most 9 calls in 60 s” is tightened to “at most 3 calls in 60 s”.",
  ]);
  expect((await preview(3)).cancels).toMatchObject({
    count: 1,
    writes: [{ writeId: own.writeId, operation: "finance.pay" }],
  });
  expect((await org.write(own)).status).toBe("pending");
  await admin.post(`${base}/agents/clerk/activate`, { version: 3 });
  expect([(await org.write(own)).status, (await org.write(others)).status]).toEqual(["cancelled", "pending"]);
});

test("a limit that is lifted through a stage or a changed script, or does not bind a function, is told too", async () => {
  const org = await working(product);
  const { admin, base } = org;
  const limitsOf = async (path) => (await admin.get(`${base}/${path}/activation`)).limits.map(({ message }) => message);
  const lifted = (where) => [`finance.pay, ${where}: the limit “body.amount is at most 500” is lifted.`];
  await org.publish("scripts/careful", staged([pay(atMost(500))]));
  await org.publish("scripts/free", staged(["finance.pay"]));
  await org.goLive("clerk", [pay(atMost(500))], "careful");
  expect((await admin.get(`${base}/agents/clerk`)).limitWarnings).toEqual([]);

  await admin.ok("PUT", `${base}/scripts/careful`, staged(["finance.pay"]));
  expect(await limitsOf("scripts/careful")).toEqual(lifted("at the stage pay of scripts.careful"));

  await admin.ok("PUT", `${base}/agents/clerk`, { resources: [pay(atMost(500))], script: "free" });
  expect(await limitsOf("agents/clerk")).toEqual(lifted("at the stage pay of scripts.free"));
  expect((await admin.get(`${base}/agents/clerk`)).limitWarnings).toEqual([
    expect.stringMatching(/^clerk holds more of finance.pay at the stage pay of scripts.free than its own terms allow/),
  ]);

  await org.publish("functions/helper", payer("amount"));
  await org.goLive("clerk", [pay(atMost(500)), "functions.helper"]);
  const source = "export default async function () { return api.finance.pay({ body: { amount: 900 } }); }";
  await admin.ok("PUT", `${base}/functions/helper`, { source });
  expect((await admin.get(`${base}/functions/helper/activation`)).limits).toMatchObject([
    {
      change: "unbound",
      message: expect.stringMatching(/^functions.helper calls finance.pay.*at most 500.*do not bind/),
    },
  ]);
});
