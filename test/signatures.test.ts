// What a model is told of its operations, and the mistakes in a call that are caught before it runs.
import { rmSync } from "node:fs";
import { parse } from "@babel/parser";
import { expect, onTestFinished, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { withBuiltIn, withGoogle } from "./support/built-in.ts";
import { newDatabase } from "./support/database.ts";
import { startGmail } from "./support/gmail.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { describing, json, startSystem } from "./support/system.ts";
import { saying, startToolServer } from "./support/tool-server.ts";
import { withTwoSystems } from "./support/two-systems.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

const text = { type: "string" };
const object = (properties) => ({ type: "object", properties });
const inJson = (schema) => ({ content: { "application/json": { schema } } });
const running = (body) => `export default async function ({ id }: { id: string }) {\n${body}\n}`;

/** Throws unless the signatures are TypeScript, once each operation is written as a declared function. */
function asTypeScript(signatures) {
  parse(signatures.replace(/^[\w.$]+(?=\(input: )/gm, "declare function call"), { plugins: ["typescript"] });
  return signatures;
}

const signatureOf = async (org, reference) =>
  asTypeScript((await org.admin.get(`${org.base}/signatures/${reference}`)).signature);
const save = async (org, path, body) => (await org.admin.request("PUT", `${org.base}/${path}`, body)).body;

/** An organization whose connection `shop` has these paths, and answers with `answer()`. */
async function withShop(paths, answer) {
  const [org, system] = [await newOrganization(product), await startSystem()];
  system.files["/openapi.json"] = describing(paths);
  system.answer = (_request, response) => json(response, 200, answer());
  await org.admin.post(`${org.base}/connections`, { name: "shop", kind: "api", address: system.url });
  await org.admin.post(`${org.base}/connections/shop/discover`);
  const enable = (name, input = {}) =>
    org.admin.post(`${org.base}/connections/shop/operations/${name}/enable`, { input });
  return { ...org, enable };
}

test("a null and an empty list are filled from the description until a response shows them, for a read and a write", async () => {
  const responses = { 200: inJson(object({ due: text, tags: { type: "array", items: text }, po: text })) };
  let answer = { due: null, tags: [] };
  const org = await withShop(
    { "/o": { get: { operationId: "get", responses }, post: { operationId: "add", responses } } },
    () => answer,
  );
  await org.enable("get");
  await org.approve(await org.enable("add"));
  const type =
    "{ due: string /* not yet seen */ | null; tags: string[] /* not yet seen */; po?: string /* not yet seen */ }";
  expect(await signatureOf(org, "shop.get")).toContain(`Promise<${type}>`);
  expect(await signatureOf(org, "shop.add")).toContain(`Promise<Write>; // its output, once sent: ${type}`);

  answer = { due: 7, tags: ["a"] };
  await org.goLive("clerk", ["shop"]);
  const agent = await org.agentToken("clerk");
  const read = () => agent.post(`${org.base}/calls`, { operation: "shop.get", input: {} });
  await Promise.all(Array.from({ length: 20 }, read));
  await expect.poll(() => signatureOf(org, "shop.get")).toContain("Promise<{ due: number | null; tags: string[] }>");
});

test("a Postgres column's type and an MCP tool's output schema fill what the proof left open", async () => {
  const org = await newOrganization(product);
  const database = await newDatabase(
    "create table terms (days int not null, note text); grant select on terms to :role",
  );
  const tools = await startToolServer();
  tools.tools[0].outputSchema = object({ due: { type: ["string", "null"] } });
  tools.answer = () => saying("{}", { structuredContent: { due: null } });
  const at = `${org.base}/connections`;
  await org.admin.post(at, { name: "terms", ...database.connection });
  await org.admin.ok("PUT", `${at}/terms/operations/all`, { sql: "select days, note from terms", class: "read" });
  await org.admin.post(`${at}/terms/operations/all/enable`, { input: {} });
  await org.admin.post(at, { name: "tools", kind: "mcp", address: tools.url });
  await org.admin.post(`${at}/tools/discover`);
  await org.admin.post(`${at}/tools/operations/getInvoice/enable`, { input: { id: "1" }, class: "read" });
  expect(await signatureOf(org, "terms.all")).toMatch(
    /Promise<{ days: number.*; note: string \| null }\[\] \/\* not yet seen/,
  );
  expect(await signatureOf(org, "tools.getInvoice")).toContain("Promise<{ due: string /* not yet seen */ | null }>");
});

test("a function that returns writes shows Write, and none of a test's own fields", async () => {
  const org = await working(product);
  const source = running(
    "const pay = () => api.finance.pay({ body: { amount: 1 } }); return { one: await pay(), all: [await pay()] };",
  );
  await org.publish("functions/pays", { source, tests: [{ input: { id: "1" } }] });
  const { signature, outputFields } = await org.admin.get(`${org.base}/signatures/functions.pays`);
  expect(asTypeScript(signature)).toMatch(/Promise<{ one: Write; all: Write\[\] }>;\ntype Write = /);
  expect(outputFields.map(({ path }) => path).filter((path) => path.startsWith("one."))).toEqual([
    "one.writeId",
    "one.status",
    "one.approvalUrl",
  ]);
});

test("a hosted agent is told the date, and sees every nested input of the built-ins", async () => {
  const sevdesk = await startSevdesk();
  const instructionsIn = async (org) => {
    const model = await withModel(org);
    await org.admin.post(`${org.base}/runs`, { agent: "clerk" });
    return model.requests()[0].instructions;
  };
  const before = new Date().toISOString().slice(0, 10);
  const books = await instructionsIn(await withBuiltIn(product, sevdesk.connection));
  const mail = await instructionsIn(await withGoogle(product, "gmail", await startGmail()));
  expect([before, new Date().toISOString().slice(0, 10)]).toContain(
    /Today is \w+, (\S+), in the time zone UTC/.exec(books)[1],
  );
  expect(books).toMatch(/sevdesk\.createInvoice\w*\(input: .*positions: .*quantity/);
  expect(mail).toMatch(/gmail\.send\(input: .*attachments\?: FileHandle\[\]/);
  expect(mail).toMatch(/gmail\.getAttachment\(.*Promise<FileHandle>[\s\S]*declare const files/);
  for (const instructions of [books, mail]) {
    expect(asTypeScript(instructions.split("# What you hold\n")[1].split("\n\n")[0])).not.toMatch(/Omitted|object\[\]/);
    expect(instructions).toContain("results.get(id)");
  }
});

test("a huge signature is bounded and says so, and guide, a stage and a hosted agent with one operation get the rest", async () => {
  const section = (n) => object(Object.fromEntries(Array.from({ length: 60 }, (_, m) => [`field_${n}_${m}`, text])));
  const body = object(Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`part${n}`, section(n)])));
  const org = await withShop({ "/o": { post: { operationId: "add", requestBody: inJson(body) } } }, () => ({}));
  await org.approve(await org.enable("add"));
  await org.goLive("clerk", ["shop"]);
  const guide = async (agent, input) =>
    callTool(await mcpClient(product, (await org.agentToken(agent)).token), "guide", input);
  const part = "api.shop.add.input.body.part59";
  for (const input of [{ explain: "api.shop.add" }, { search: "add" }]) {
    const answer = await guide("clerk", input);
    expect(JSON.stringify(answer).length).toBeLessThan(17_000);
    expect(asTypeScript(answer.signatures)).toMatch(
      /part59\?: Omitted[\s\S]*left out for length. For more, call guide/,
    );
  }
  expect(asTypeScript((await guide("clerk", { explain: part })).signatures)).toContain("field_59_59?: string");
  expect((await guide("clerk", { explain: `${part}.none` })).code).toBe("not_found");

  const model = await withModel(org);
  model.script.push(use("search", { query: part }));
  await org.admin.post(`${org.base}/runs`, { agent: "clerk" });
  const [first, second] = model.requests();
  expect([first.instructions, second.instructions]).toEqual([
    expect.stringContaining("call search"),
    first.instructions,
  ]);
  expect(model.told()[0].output).toContain("field_59_59?: string");

  await org.publish("scripts/adding", {
    stages: [{ name: "add", instructions: "Add.", resources: ["shop.add"] }],
    tests: [{ outputs: { add: 1 } }],
  });
  await org.goLive("staged", [], "adding");
  expect((await guide("staged", { explain: part })).code).toBe("not_found");
  await callTool(await mcpClient(product, (await org.agentToken("staged")).token), "start_script", {});
  expect((await guide("staged", { explain: part })).signatures).toContain("field_59_59?: string");
});

test("a reused operationId names the caller's earlier write, with advice for its status, and never another caller's", async () => {
  const org = await withTwoSystems(product);
  const reuse = (operationId, caller) => org.pay(99, { operationId }, caller);
  const [sent, unknown, failed, refused, pending] = await Array.fromAsync([1, 2, 3, 4, 5], (n) =>
    org.pay(n, { operationId: `id-${n}` }),
  );
  Object.assign(org.answers, { 2: 500, 3: 422 });
  for (const write of [sent, unknown, failed]) await org.approve(write);
  await org.act(refused, "refuse", { digest: refused.digest });
  for (const [{ writeId, operationId }, status, advice] of [
    [sent, "sent", "would do it twice"],
    [unknown, "unknown", "Do not ask for it again under any operationId"],
    [failed, "failed", "had no effect"],
    [refused, "refused", "address their reason"],
    [pending, "pending", "have a person refuse it first"],
  ]) {
    const { code, message, data } = await reuse(operationId);
    expect([code, data]).toMatchObject([
      "operation_id_conflict",
      { writeId, status, operation: "finance.pay", differs: ["body.amount"] },
    ]);
    expect(message).toMatch(new RegExp(`${writeId}.*${status}.*body.amount.*${advice}`));
  }
  await org.goLive("other", ["finance"]);
  const ofOther = await reuse("id-5", await org.agentToken("other"));
  expect(ofOther.code).toBe("operation_id_conflict");
  expect(JSON.stringify(ofOther)).not.toMatch(/wr_|pending|clerk|finance\.pay|amount/);
});

test("a save refuses a call that is certain to go wrong, in a function or a stage, and warns of one that may", async () => {
  const org = await working(product);
  const saving = (body) => save(org, "functions/f", { source: running(body) });
  expect(await saving("return api.finance.getInvoice({\nidd: id })")).toMatchObject({
    code: "invalid_input",
    data: { issues: [{ line: 3, message: expect.stringContaining("has no input idd. Did you mean id?") }] },
  });
  expect((await saving("return api.finance.getInvoice({ id }).total")).message).toContain(
    "Line 2: api.finance.getInvoice is not awaited",
  );
  expect((await saving("return api.finance.pay({ body: { amont: 1 } })")).message).toContain("Did you mean amount?");
  expect(
    (await saving('return api.finance.pay({ body: { amount: 1, mmo: "" }, operationId: id })')).warnings,
  ).toMatchObject([{ code: "unknown_input", line: 2 }]);
  const stage = (call, input) => save(org, "scripts/s", { stages: [{ name: "get", call, input }] });
  expect((await stage("finance.getInvoice", { idd: "{{input.id}}" })).message).toContain(
    "Stage get: finance.getInvoice has no input idd.",
  );
  expect((await stage("finance.getInvoice", "{{input}}")).warnings).toEqual([]);

  await org.publish("functions/echo", { source: running("return id"), tests: [{ input: { id: "1" } }] });
  expect((await saving("return functions.echo({ idd: id })")).code).toBe("invalid_input");
  expect((await stage("functions.echo", { id: "1", extra: 1 })).warnings).toMatchObject([
    { code: "unknown_input", stage: "get" },
  ]);
  await save(org, "functions/echo", { source: "export default ({ idd }: { idd: string }) => idd" });
  expect((await saving("return functions.echo({ idd: id })")).warnings).toMatchObject([{ code: "unknown_input" }]);

  await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { bodyCheck: "relaxed" });
  expect((await saving("return api.finance.pay({ body: { amont: 1 } })")).warnings).toEqual([]);
});

test("an export that holds such a mistake still applies, with a warning", async () => {
  const [from, to] = [await working(product), await working(product)];
  await save(from, "functions/old", {
    source: running("return id ? 1 : api.finance.getInvoice({ idd: id })"),
    tests: [{ input: { id: "1" } }],
    keepMistakes: true,
  });
  await from.admin.post(`${from.base}/functions/old/test`);
  await from.admin.post(`${from.base}/functions/old/activate`, { version: 1 });
  const folder = scratchFolder("signatures");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  async function cli(org, command) {
    const env = { COUNTERSIGN_TOKEN: (await org.token("admin")).token, FINANCE__TOKEN: KEY };
    return countersign([command, folder, "--url", product.url, "--org", org.name], { env });
  }
  await cli(from, "export");
  expect(await cli(to, "apply")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Warning at line 2: api.finance.getInvoice has no input idd"),
  });
});

test("the console shows a wrong name and a missing await on their lines, and a stage's mistake in that stage", async () => {
  const org = await working(product);
  await save(org, "functions/total", { source: running("return id") });
  const page = await open(`${product.url}${org.base}/agents/functions/total`, org.admin);
  const editor = page.getByRole("textbox", { name: "Source" });
  await editor.press("ControlOrMeta+a");
  await page.keyboard.insertText(
    running(
      "  await api.finance.getInvoice({ idd: id });\n  const invoice = api.finance.getInvoice({ id });\n  return invoice.total;",
    ),
  );
  await editor.press("ControlOrMeta+s");
  await see(editor, "is not awaited");
  expect(await editor.innerText()).toMatch(
    /idd: id }\);\s+Error: [^\n]*no input idd[\s\S]*\({ id }\);\s+Error: [^\n]*not awaited/,
  );
  await inspect(page, "function-call-mistakes");

  await save(org, "scripts/check", {
    stages: [{ name: "get", call: "finance.getInvoice", input: { idd: "1" } }],
    keepMistakes: true,
  });
  await page.goto(`${product.url}${org.base}/agents/scripts/check`);
  await page.getByLabel("What it does").fill("Gets an invoice.");
  await press(page, "Save as a draft");
  await see(page.getByRole("region", { name: "Stage 1" }), "has no input idd");
  await inspect(page, "script-call-mistake");
});
