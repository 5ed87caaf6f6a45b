import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { json } from "./support/system.ts";

const product = sharedProduct("sqlite", {
  COUNTERSIGN_LIMIT_RUN_CPU_SECONDS: "1",
  COUNTERSIGN_LIMIT_RUN_MEMORY_MB: "8",
  COUNTERSIGN_LIMIT_RUN_CALLS: "60",
});

const READ = 'api.finance.getInvoice({ id: "INV-1" })';
const pay = (amount) => `api.finance.pay({ body: { amount: ${amount} } })`;

test("TypeScript runs with its calls in parallel, and what it prints comes back", async () => {
  const org = await working(product);
  const held = [];
  org.system.answer = ({ url }, response) => {
    held.push(() => json(response, 200, `{"id":"${url.split("/").at(-1)}","total":2,"entry":9223372036854775001}`));
    if (held.length === 3) for (const answer of held) answer();
  };
  const code = `interface Invoice { id: string; total: number }
    const all: Invoice[] = await Promise.all(["a", "b", "ü😀"].map((id) => api.finance.getInvoice({ id })));
    console.log("read", all.length, { first: all[0].id });
    return { totals: new Map<string, number>(all.map((each) => [decodeURIComponent(each.id), each.total])), entry: all[0].entry };`;
  const result = await callTool(await mcpClient(product, org.agent.token), "run", { code });
  expect(result).toEqual({
    runId: expect.any(String),
    status: "succeeded",
    output: { totals: { a: 2, b: 2, "ü😀": 2 }, entry: "9223372036854775001" },
    writes: [],
    logs: ['read 3 {"first":"a"}'],
  });
  expect((await org.log(`runId=${result.runId}`)).map(({ kind }) => kind)).toEqual(["run", "call", "call", "call"]);
});

test("a whole function that is given in place of a body is called, however its parameter is written", async () => {
  const org = await working(product);
  for (const code of [
    "async (input) => input.id",
    "async function (input) { return input.id; }",
    "async ({ id }) => id",
    "async (input: { id: string }): Promise<string> => { return input.id; }",
    "(input.id += ''); return [input].map((each) => each.id)[0];",
    "(async () => {})(); return input.id;",
  ])
    expect((await org.run({ code, input: { id: "INV-1" } })).output, code).toBe("INV-1");
});

test("an error has the user's own line, a mistyped name its near ones, and a refusal its code", async () => {
  const org = await working(product);
  const cases = [
    ["type A = {\r\n a: 1 };\r\nconst a: any = null;\r\na.b;", "code_failed", /^Line 4: TypeError/],
    ["\nconst a b", "code_failed", /^Line 2: SyntaxError/],
    [
      '\n\nawait api.finance.getInvoise({ id: "1" })',
      "not_enabled",
      /^Line 3: .*Did you mean api.finance.getInvoice\?/,
    ],
    ['await db.finance.getInvoice({ id: "1" })', "not_enabled", /Did you mean api.finance.getInvoice\?/],
    ["await apii.finance.pay()", "code_failed", /Did you mean api\?/],
    ["\nawait api.finance.getInvoice({})", "invalid_input", /^Line 2: id: is required/],
    [`await ${pay("Number('12,50')")}`, "code_failed", /"amount" is NaN/],
    [`return [${READ}]`, "code_failed", /is a promise/],
    ['throw Object.assign(new Error("x"), { code: "not_offered" })', "code_failed", /Error: x/],
  ];
  for (const [code, ...error] of cases)
    expect((await org.run(code)).error, code).toMatchObject({
      code: error[0],
      message: expect.stringMatching(error[1]),
    });
  expect(
    (await org.run("try { await api.finance.deleteInvoice({ id: 'a' }) } catch (e) { return e.code }")).output,
  ).toBe("not_enabled");
});

test("a run that fails, or does not await, still lists the writes that it left, in the order of its calls", async () => {
  const org = await working(product);
  const failed = await org.run(`await Promise.all([1, 2, 3].map((n) => ${pay("n")})); throw new Error("later")`);
  expect([failed.status, failed.writes.map(({ input, status }) => [input.body.amount, status])]).toEqual([
    "failed",
    [1, 2, 3].map((amount) => [amount, "pending"]),
  ]);
  expect((await org.run(`${pay(4)}; return 1`)).writes).toMatchObject([{ status: "pending" }]);
  expect(org.system.received).toEqual([]);
  await org.admin.post(`${org.base}/writes/decide`, {
    verdict: "approved",
    writes: failed.writes.toReversed().map(({ writeId, digest }) => ({ writeId, digest })),
  });
  expect(org.system.received.map(({ body }) => JSON.parse(body).amount)).toEqual([1, 2, 3]);
});

test("code that would never end, or would take everything, gets a clear error while other callers are served", async () => {
  const [org, other] = [await working(product), await working(product)];
  const cases = [
    ["for (;;) try { for (;;); } catch {}", /computed for more than 1 s/],
    ['const text = "x".repeat(2e6), part = "x".repeat(1e4) + "y"; for (;;) text.indexOf(part);', /computed for more/],
    ["const kept = []; for (;;) kept.push('x'.repeat(1e5) + kept.length)", /more than 8 MB of memory/],
    ["const kept = []; for (;;) try { kept.push({ a: [] }) } catch (e) { throw e }", /more than 8 MB of memory/],
    ["const f = () => f(); f()", /nested too deeply/],
    ["await new Promise(() => {})", /nothing can settle/],
    [`for (;;) ${READ}.catch(() => {})`, /more than 60 calls/],
    ["return 'x'.repeat(1.1e6)", /more than 1 MB/],
  ];
  const hostile = Promise.all(cases.map(([code]) => org.run(code)));
  const served = Array.fromAsync(Array(3), async () => (await other.run(`return (await ${READ}).total`)).output);
  expect(await Promise.race([served, hostile])).toEqual([119, 119, 119]);
  expect((await hostile).map(({ error }) => error.message)).toEqual(
    cases.map(([, message]) => expect.stringMatching(message)),
  );
  expect(org.system.received.filter(({ url }) => url.endsWith("INV-1")).length).toBeLessThanOrEqual(60);
  expect((await org.run(`/*${"x".repeat(210_000)}*/`)).code).toBe("limit_exceeded");
  expect((await org.run("for (let i = 0; i < 1e4; i++) console.log('x'.repeat(100))")).logs.at(-1)).toContain(
    "the log is full",
  );
});

describe("with little time", () => {
  const hurried = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_RUN_SECONDS: "1" });
  test("a run that waits on a slow system ends at its limit, whatever it catches", async () => {
    const org = await working(hurried);
    org.system.answer = (_request, response) => setTimeout(() => json(response, 200, {}), 300);
    expect((await org.run(`for (;;) await ${READ}.catch(() => {})`)).error.message).toContain("took more than 1 s");
  });
});

test("code reaches no host object, and nothing survives from one run to the next", async () => {
  const org = await working(product);
  const reach = `const error = await api.finance.nothing().catch((e) => e);
    const outer = [this, error, console.log, await ${READ}].map((value) => Object(value).constructor.constructor("return globalThis")());
    return [outer.every((found) => found === globalThis), typeof process, typeof require, typeof fetch, await import("node:fs").then(() => "imported", () => "refused")];`;
  expect((await org.run(reach)).output).toEqual([true, "undefined", "undefined", "undefined", "refused"]);

  const look = `const seen = [typeof left, [].left, typeof Symbol.for("k").left, new Uint8Array(200000).some(Boolean)];
    globalThis.left = Array.prototype.left = Symbol.prototype.left = "secret"; new Uint8Array(200000).fill(7);
    return { seen, random: Math.random() };`;
  const outputs = await Array.fromAsync(Array(4), async () => (await org.run(look)).output);
  expect(outputs.map(({ seen }) => seen)).toEqual(Array(4).fill(["undefined", null, "undefined", false]));
  expect(new Set(outputs.map(({ random }) => random)).size).toBe(4);
});

test("the command line calls and runs, and fails when the run does", async () => {
  const org = await working(product);
  const folder = scratchFolder("code");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(
    join(folder, "job.ts"),
    "\uFEFFconst é: string = input.id;\r\nreturn (await api.finance.getInvoice({ id: é })).total;\r\n",
  );
  const env = { COUNTERSIGN_URL: product.url, COUNTERSIGN_TOKEN: org.agent.token };
  const results = await Promise.all(
    [
      ["call", "finance.getInvoice", '{"id": "INV-1"}'],
      ["run", join(folder, "job.ts"), "--input", '{"id": "INV-1"}', "--org", org.name],
      ["run", "--code", "null.a"],
      ["call", "finance.deleteInvoice"],
    ].map((args) => countersign(args, { env })),
  );
  expect(results.map(({ code, stdout }) => [code, JSON.parse(stdout)])).toMatchObject([
    [0, { output: { total: 119 } }],
    [0, { output: 119 }],
    [1, { status: "failed" }],
    [1, { code: "not_enabled" }],
  ]);
  expect(await countersign(["run", "--code", " "], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing to run"),
  });
});
