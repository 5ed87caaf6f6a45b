// What a model is told: short answers for writes and runs, and large outputs that are kept for results.get.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { assistant } from "./support/assistant.ts";
import { CLIENT_INFO, callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { KEY, working } from "./support/organization.ts";
import { BIN, countersign } from "./support/processes.ts";
import { everythingIn, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { saying, startToolServer } from "./support/tool-server.ts";

const LIMITS = { COUNTERSIGN_LIMIT_KEPT_RESULTS_MB: "2" };
const product = sharedProduct("sqlite", LIMITS);

const KB = 1024;
const sizeOf = (answer) => Buffer.byteLength(JSON.stringify(answer));

const MEMO = "Lieferung für Müller";
const LINES = Array.from({ length: 2000 }, (_, number) => ({ number, memo: MEMO }));
const LARGE = { id: "large", total: 119, lines: LINES };
const READ_LARGE = 'await api.finance.getInvoice({ id: "large" })';

const paying = (count) =>
  `await Promise.all(Array.from({ length: ${count} }, (_, n) => api.finance.pay({ body: { amount: n + 1 } })))`;

/** As `working`, with an MCP client. `bodies` has an invoice's body by its id, and a payment's answer by its amount. */
async function withClient(server = product) {
  const org = await working(server);
  const bodies = { large: [200, LARGE] };
  const usually = org.system.answer;
  org.system.answer = (request, response) => {
    const key = request.method === "GET" ? request.url.split("/").at(-1) : JSON.parse(request.body).amount;
    return bodies[key] ? json(response, ...bodies[key]) : usually(request, response);
  };
  const client = await mcpClient(server, org.agent.token);
  const tool = (name, input) => callTool(client, name, input);
  const code = (source, more) => tool("run", { code: source, ...more });
  const refuse = async (write, reason) =>
    org.admin.post(`${org.base}/writes/${write.writeId}/refuse`, { digest: (await org.write(write)).digest, reason });
  return {
    ...org,
    ...{ bodies, tool, code, refuse },
    readLarge: () => tool("finance__getInvoice", { id: "large" }),
    /** Counts the lines of a kept invoice, or gives the code of the refusal. */
    async count({ id }, more) {
      const run = await code(`return (await results.get("${id}")).lines.length`, more);
      return run.code ?? run.output;
    },
  };
}

const idIn = (note) => /results\.get\("(res_\w+)"\)/.exec(note)[1];

describe("writes", () => {
  test("a write answers with its id, operation, status, link and advice, and later its output, error or decision", async () => {
    const org = await withClient();
    org.bodies[2] = [422, { reason: "No such account" }];
    const pay = (amount) => org.tool("finance__pay", { body: { amount }, operationId: `pay-${amount}` });
    const [sent, failed, refused] = [await pay(1), await pay(2), await pay(3)];
    const { writeId, approvalUrl, message } = await org.write(sent);
    expect(sent).toEqual({ writeId, operation: "finance.pay", status: "pending", approvalUrl, message });
    expect(await org.tool("get_write", { writeId })).toMatchObject({ input: { body: { amount: 1 } }, class: "high" });

    await org.approve(sent);
    await org.approve(failed);
    await org.refuse(refused, "Too much");
    const repeated = expect.stringContaining("operationId was used before");
    expect(await pay(1)).toMatchObject({ writeId, status: "sent", output: { id: "PAY-1" }, message: repeated });
    expect(JSON.stringify((await pay(2)).error)).toContain("No such account");
    expect((await pay(3)).decision).toMatchObject({ verdict: "refused", reason: "Too much" });
  });

  test.each([
    ["nothing", `${paying(25)}; return null`],
    ["their receipts", `return ${paying(25)}`],
    ["their receipts inside objects", `return { paid: { all: (${paying(25)}).map((write, n) => ({ n, write })) } }`],
    ["nothing, but prints them", `for (const write of ${paying(25)}) console.log(JSON.stringify(write, null, 2))`],
  ])("25 writes answer in under 3 KB with one link, when the code returns %s", async (_what, source) => {
    const org = await withClient();
    const run = await org.code(source);
    const whole = await org.admin.get(`${org.base}/runs/${run.runId}`);
    expect(run.writes).toEqual(whole.writes.map(({ writeId }) => ({ writeId, status: "pending" })));
    expect([run.writes.length, run.approvalUrl, run.planUrl]).toEqual([25, whole.planUrl, undefined]);
    expect(sizeOf(run)).toBeLessThan(3 * KB);
    expect(await org.tool("get_run", { runId: run.runId })).toEqual(run);
  });

  test("a function's and a script's writes are listed in the same way, also when they fail or wait", async () => {
    const org = await withClient();
    await org.publish("functions/payAll", {
      source: `export default async function (input: { ending?: string }) {
        const made = ${paying(25)};
        if (input.ending === "fail") throw new Error("Stopped");
        return input.ending === "wait" ? Promise.all(made.map((write) => writes.outcome(write))) : made;
      }`,
      tests: [{ input: {} }],
    });
    const stages = [
      { name: "first", call: "finance.pay", input: { body: { amount: 1 } } },
      { name: "look", instructions: "Look." },
      { name: "rest", call: "functions.payAll" },
    ];
    await org.publish("scripts/paying", { stages, tests: [{ input: {} }] });
    await org.goLive("clerk", ["functions.payAll"], "paying");

    const started = await org.tool("start_script");
    expect(started.approvalUrl).toBe((await org.write(started.writes[0])).approvalUrl);
    const failed = await org.tool("functions__payAll", { ending: "fail" });
    for (const answer of [
      await org.tool("functions__payAll"),
      await org.tool("functions__payAll", { ending: "wait" }),
      failed.data,
      await org.tool("finish_stage", { runId: started.runId }),
    ]) {
      expect(answer.writes.at(24)).toEqual({ writeId: expect.any(String), status: "pending" });
      expect(answer.approvalUrl).toContain(`/plans/${answer.runId}`);
      expect(sizeOf(answer)).toBeLessThan(3 * KB);
    }
  });

  test("a run says why a write was not sent, which is unknown, and which was a repeat", async () => {
    const org = await withClient();
    org.bodies[2] = [500, {}];
    const source = `for (const amount of [1, 2, 3]) await api.finance.pay({ body: { amount }, operationId: "n" + amount });`;
    const { runId, writes } = await org.code(source);
    await org.approve(writes[0]);
    await org.refuse(writes[2], "Wrong supplier");
    await org.approve(writes[1]);
    const { writeNotes, approvalUrl } = await org.tool("get_run", { runId });
    expect(writeNotes[0]).toMatch(new RegExp(`^${writes[1].writeId} \\(unknown\\): .*Do not repeat it`));
    expect(writeNotes).toContain(`${writes[2].writeId} (refused): Wrong supplier`);
    expect(approvalUrl).toContain(writes[1].writeId);
    const again = await org.code('await api.finance.pay({ body: { amount: 1 }, operationId: "n1" })');
    expect(again.writeNotes).toEqual([expect.stringContaining("operationId was used before")]);
  });

  test("get_run waits for all the writes of a run that has ended, or until one of them is unknown", async () => {
    const org = await withClient();
    const follow = ({ runId }, waitSeconds = 50) => org.tool("get_run", { runId, waitSeconds });
    const run = await org.code(`${paying(2)}; return null`);
    expect(run.next).toMatch(/^Only the code succeeded.*get_run with waitSeconds waits for all writes/);
    const all = follow(run);
    await org.approve(run.writes[0]);
    expect((await follow(run, 0.3)).writes).toMatchObject([{ status: "sent" }, { status: "pending" }]);
    expect((await org.agent.get(`${org.base}/runs/${run.runId}?waitSeconds=50`)).status).toBe("succeeded");
    await org.refuse(run.writes[1], "Paid already");
    expect(await all).toMatchObject({
      writes: [{ status: "sent" }, { status: "refused" }],
      writeNotes: [expect.stringContaining("Paid already")],
      next: "Only the code succeeded.",
    });

    org.bodies[7] = [500, {}];
    const other = await org.code("for (const amount of [7, 8]) await api.finance.pay({ body: { amount } });");
    const untilUnknown = follow(other);
    await follow(other, 0.2);
    await org.approve(other.writes[0]);
    for (const answer of [await untilUnknown, await follow(other)])
      expect(answer).toMatchObject({
        writes: [{ status: "unknown" }, { status: "pending" }],
        next: expect.stringContaining("must settle"),
      });
  });

  test("get_run first gives the link of a write that a run made after its wait, and only then waits for it", async () => {
    const org = await withClient();
    const { runId, writes } = await org.code(
      `await writes.outcome((${paying(1)})[0]); await api.finance.pay({ body: { amount: 2 } })`,
    );
    const follow = (waitSeconds = 50) => org.tool("get_run", { runId, waitSeconds });
    await org.approve(writes[0]);
    await org.agent.get(`${org.base}/runs/${runId}?waitSeconds=50`);
    const first = await follow();
    expect(first.approvalUrl).toContain(first.writes[1].writeId);
    const second = follow();
    await follow(0.2);
    await org.approve(first.writes[1]);
    expect((await second).writes).toMatchObject([{ status: "sent" }, { status: "sent" }]);
  });

  test("a run's answer has one link, also when its code returns and prints a few receipts", async () => {
    const org = await withClient();
    const earlier = await org.pay(9);
    const lookUp = `await writes.get("${earlier.writeId}")`;
    for (const source of [
      `return ${paying(3)}`,
      `const made = ${paying(1)}; console.log(made); return [...made, ${lookUp}]`,
      `return [${lookUp}]`,
    ]) {
      const run = await org.code(source);
      expect(run.output[0]).toMatchObject({ operation: "finance.pay", status: "pending" });
      expect(JSON.stringify(run).match(/\/approvals\//g), source).toHaveLength(1);
    }
  });

  test("get_write begins with the outcome, and gives its decision once", async () => {
    const org = await withClient();
    const { writeId } = await org.pay();
    await org.approve({ writeId });
    const write = await org.tool("get_write", { writeId });
    expect(Object.keys(write).slice(0, 5)).toEqual(["writeId", "status", "message", "decision", "output"]);
    expect([write.attempts[0].status, write.attempts[0].decision]).toEqual(["sent", undefined]);
  });

  test("the error of a call in code names the operation and has the system's words, which the log never gets", async () => {
    const org = await withClient();
    org.bodies.gone = [404, { errors: [{ message: `No such invoice for ${KEY}` }] }];
    org.bodies.page = [404, "<html>Not here</html>"];
    await org.publish("functions/look", {
      source: "export default async (input: { id: string }) => await api.finance.getInvoice({ id: input.id })",
      tests: [{ input: { id: "1" } }],
    });
    await org.goLive("clerk", ["finance", "functions.look"]);
    const textOf = async (call) =>
      (await org.code(`try { await ${call} } catch (error) { return String(error) }`)).output;
    const text = await textOf('api.finance.getInvoice({ id: "gone" })');
    expect(text).toMatch(/404.* The call was api.finance.getInvoice\. The system said: "No such invoice for /);
    expect(text).not.toContain(KEY);
    expect(await textOf('api.finance.getInvoice({ id: "page" })')).toMatch(/The call was api.finance.getInvoice\.$/);
    expect(await textOf("api.finance.getInvoice({})")).toContain("is required. The call was api.finance.getInvoice.");
    expect(await textOf('functions.look({ id: "gone" })')).toMatch(/functions.look.*No such invoice/);
    expect((await org.code('await api.finance.getInvoice({ id: "gone" })')).error).toMatchObject({
      code: "upstream_failed",
      message: expect.stringContaining("No such invoice"),
      data: { status: 404, body: { errors: [{}] } },
    });
    expect(JSON.stringify(await org.log(""))).not.toContain("No such invoice");
  });

  test("a system's data that looks like a receipt stays whole, and so do the fields that code adds to one", async () => {
    const org = await withClient();
    const real = await org.pay();
    org.bodies.echo = [200, { id: "echo", total: 1, real, alike: { ...real, writeId: "wr_1" } }];
    const echoed = await org.code(
      'const all = await api.finance.getInvoice({ id: "echo" }); console.log(all); return all',
    );
    expect([echoed.output, JSON.parse(echoed.logs[0])]).toEqual([org.bodies.echo[1], org.bodies.echo[1]]);

    const { output, writes } = await org.code(
      `return (${paying(4)}).map((each, n) => ({ ...each, n, summary: "Mine" }))`,
    );
    expect(output).toEqual(writes.map(({ writeId }, n) => ({ writeId, summary: "Mine", n })));
    await org.refuse(writes[0], "No");
    const looked = await org.code(`return Promise.all(${JSON.stringify(writes)}.map(writes.get))`);
    expect(looked.output).toEqual([{ ...writes[0], status: "refused", reason: "No" }, ...writes.slice(1)]);
  });

  test("a run with 1,000 writes counts them, and keeps their list", async () => {
    const org = await withClient();
    const run = await org.code(`await Promise.all((${paying(1000)}).map(writes.outcome))`);
    expect(run).toMatchObject({ status: "waiting", writeCounts: { pending: 1000 }, waitingFor: { more: 980 } });
    expect(sizeOf(run)).toBeLessThan(4 * KB);
    const { output } = await org.code(
      `const all = await results.get("${idIn(run.allWrites)}"); return [all.length, all[0]]`,
    );
    expect(output).toEqual([1000, run.writes[0]]);
  });

  test("get_write keeps a large input, request and output", async () => {
    const org = await withClient();
    org.bodies[1] = [201, LARGE];
    const memo = "m".repeat(20 * KB);
    const { writeId } = await org.tool("finance__pay", { body: { amount: 1, memo } });
    const pending = await org.tool("get_write", { writeId });
    expect(sizeOf(pending)).toBeLessThan(4 * KB);
    expect((await org.code(`return (await results.get("${idIn(pending.input)}")).body.memo`)).output).toBe(memo);
    await org.approve({ writeId });
    const sent = await org.tool("get_write", { writeId });
    expect([sent.status, sent.output, await org.count(sent.result)]).toEqual(["sent", undefined, 2000]);
    expect(sizeOf(sent)).toBeLessThan(4 * KB);
  });
});

describe("a large output", () => {
  test("is kept, and results.get gives all of it without calling the system, also after a wait", async () => {
    const org = await withClient();
    const text = JSON.stringify(LARGE).replace("{", '{"entry":9223372036854775001,"amount":99999999999999.99,');
    org.bodies.large = [200, text];
    const answer = await org.readLarge();
    const { id } = answer.result;
    expect(answer).toEqual({
      status: "succeeded",
      result: {
        id,
        bytes: Buffer.byteLength(text) + 2,
        shape:
          "{ entry: string; amount: number; id: string; total: number; lines: Array<{ number: number; memo: string }> /* 2000 items */ }",
        preview: expect.stringMatching(/^Only a part: .*9223372036854775001.*99999999999999.99.*…19\d\d more\]\}$/),
      },
      next: expect.stringContaining(`results.get("${id}")`),
    });
    expect(sizeOf(answer)).toBeLessThan(4 * KB);
    expect((await org.read()).body.result).toBeUndefined();
    org.system.received.length = 0;

    const { runId, writes } = await org.code(`const { amount, entry } = await results.get("${id}");
      await writes.outcome(await api.finance.pay({ body: { amount, memo: entry } }));
      return { lines: (await results.get("${id}")).lines }`);
    await org.approve(writes[0]);
    const ended = await org.tool("get_run", { runId, waitSeconds: 30 });
    expect(await org.count(ended.result)).toBe(2000);
    expect(org.system.received.map(({ body }) => body)).toEqual([
      expect.stringContaining('"amount":99999999999999.99'),
    ]);
    expect((await org.admin.get(`${org.base}/runs/${runId}`)).output).toEqual({ lines: LINES });
    expect((await org.log(`runId=${runId}`)).filter(({ subject }) => subject === id)).toMatchObject(
      Array(2).fill({ action: "result", outcome: "succeeded", detail: { operations: ["finance.getInvoice"] } }),
    );
    await org.goLive("clerk", ["finance.pay"]);
    expect(await org.count(ended.result)).toBe("not_offered");
  });

  test("begins above 32 KB of UTF-8, and large logs are kept beside it", async () => {
    const org = await withClient();
    expect((await org.code(`return "ü".repeat(${16 * KB - 1})`)).output).toHaveLength(16 * KB - 1);
    expect((await org.code(`return "ü".repeat(${16 * KB})`)).result.bytes).toBe(32 * KB + 2);
    const both = await org.code(`console.log("l".repeat(50_000));
      return Array.from({ length: 50 }, () => Object.fromEntries(Array.from({ length: 190 }, (_, n) => ["ü" + n, "😀"])))`);
    expect(sizeOf(both)).toBeLessThan(4 * KB);
    expect((await org.code(`return (await results.get("${idIn(both.logs[0])}"))[0].length`)).output).toBe(50_000);
  });

  test("that an MCP server sends beside its output is kept too, and an error that was cut says so", async () => {
    const [org, server] = [await withClient(), await startToolServer()];
    const crm = `${org.base}/connections/crm`;
    await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url });
    await org.admin.post(`${crm}/discover`);
    await org.admin.post(`${crm}/operations/getInvoice/enable`, { input: { id: "1" }, class: "read" });
    await org.goLive("clerk", ["crm"]);
    const text = "t".repeat(100 * KB);
    const holdsText = async (note) =>
      (await org.code(`return JSON.stringify(await results.get("${idIn(note)}")).includes("t".repeat(${text.length}))`))
        .output;

    server.answer = () => saying(text, { structuredContent: { total: 119 } });
    const read = await org.tool("crm__getInvoice", { id: "1" });
    expect([read.output, await holdsText(read.content)]).toEqual([{ total: 119 }, true]);
    server.answer = () => saying(text, { isError: true });
    const failed = await org.tool("crm__getInvoice", { id: "1" });
    expect([failed.code, failed.data.body.at(-1)]).toEqual(["upstream_failed", "…"]);
    expect(Math.max(sizeOf(read), sizeOf(failed))).toBeLessThan(4 * KB);
    expect((await org.code('throw new Error("e".repeat(5000))')).message).toContain("cut from 5007 characters");
  });

  test("is only for the same caller in the same organization, with any of its tokens", async () => {
    const [org, other] = [await withClient(), await withClient()];
    const { result } = await org.readLarge();
    await org.goLive("second", ["finance"]);
    await org.goLive("members", ["finance"]);
    const get = async ({ id }, caller, where = org) => {
      const run = await where.run(`return (await results.get("${id}")).lines.length`, caller);
      return run.error?.code ?? run.output;
    };
    expect(await get(result, await org.agentToken("clerk"))).toBe(2000);
    for (const caller of [await org.agentToken("second"), org.admin])
      expect(await get(result, caller)).toBe("not_found");
    expect(await other.count(result)).toBe("not_found");

    const member = await mcpClient(product, (await org.token("use")).token);
    const own = (await callTool(member, "finance__getInvoice", { id: "large" })).result;
    expect(await get(own, await org.token("use"))).toBe(2000);
    expect(await get(own, await org.member("writer"))).toBe("not_found");
    expect(await get(own, await other.token("use"), other)).toBe("not_found");
    expect((await org.code("return results.get({})")).code).toBe("invalid_input");
  });

  test("is given only while the caller holds all that fed it, under the same terms", async () => {
    const org = await withClient();
    const source = `export default async function () { return ${READ_LARGE}; }`;
    await org.publish("functions/fetchLarge", { source, tests: [{ input: {} }] });
    await org.goLive("clerk", ["finance", "functions.fetchLarge"]);
    const answers = [
      await org.readLarge(),
      await org.code(`return ${READ_LARGE}`),
      await org.tool("functions__fetchLarge"),
    ];
    const counts = () => Array.fromAsync(answers, ({ result }) => org.count(result));

    await org.admin.post(`${org.finance}/disable`);
    expect(await counts()).toEqual(Array(3).fill("connection_disabled"));
    await org.admin.post(`${org.finance}/enable`);
    await org.goLive("clerk", ["functions.fetchLarge"]);
    expect(await counts()).toEqual(["not_offered", "not_offered", 2000]);
    await org.goLive("clerk", [{ name: "finance.getInvoice", fixed: { id: "INV-1" } }]);
    expect(await counts()).toEqual(Array(3).fill("not_offered"));
    await org.goLive("clerk", ["finance", "functions.fetchLarge"]);
    expect(await counts()).toEqual([2000, 2000, 2000]);
    await org.admin.post(`${org.finance}/operations/getInvoice/revoke`);
    expect(await counts()).toEqual(Array(3).fill("not_enabled"));
    expect((await org.log()).find(({ action }) => action === "result").outcome).toBe("refused");
  });

  test("of a stage's own resource ends with the stage, and a script's output and bound values stay with the script", async () => {
    const org = await withClient();
    const stages = [
      { name: "invoice", call: "finance.getInvoice", input: { id: "large" } },
      { name: "look", resources: ["finance.getInvoice"], instructions: "Check {{invoice}} against {{invoice.total}}." },
    ];
    await org.publish("scripts/checking", { stages, output: "{{invoice}}", tests: [{ input: {} }] });
    await org.goLive("clerk", [], "checking");
    const { runId, stage } = await org.tool("start_script");
    expect(stage.instructions).toMatch(/^Check \[Countersign left out \d+ KB here\..*\] against 119\.$/);
    expect((await org.tool("get_run", { runId })).stage).toEqual(stage);
    expect(await org.count({ id: idIn(stage.instructions) })).toBe(2000);

    const { result, next } = await org.code(`return ${READ_LARGE}`, { runId });
    expect(next).toContain("with the same runId");
    expect([await org.count(result, { runId }), await org.count(result)]).toEqual([2000, "not_offered"]);
    const ended = await org.tool("finish_stage", { runId });
    expect([await org.count(ended.result), await org.count(result)]).toEqual([2000, "not_offered"]);
    await org.goLive("clerk", []);
    expect(await org.count(ended.result)).toBe("not_offered");
  });

  test("that cannot be kept says so, and is not taken for a failure", async () => {
    const org = await withClient();
    await product.store.sql(`create trigger no_room before insert on results begin select raise(abort, 'full'); end`);
    onTestFinished(() => product.store.sql("drop trigger no_room"));
    const { status, result, next } = await org.readLarge();
    expect([status, Object.keys(result)]).toEqual(["succeeded", ["bytes", "shape", "preview"]]);
    expect(next).toContain("could not be kept");
  });
});

async function storesResultsSafely(server) {
  const org = await withClient(server);
  const rows = (where) => server.store.sql(`select id from results where ${where}`);
  const { result } = await org.readLarge();
  expect((await org.readLarge()).result.id).toBe(result.id);
  expect(await everythingIn(server.store)).not.toContain(MEMO);
  await server.store.sql(`update results set expires_at = 1 where id = '${result.id}'`);
  expect(await org.count(result)).toBe("not_found");

  const nearly1Mb = async (letter) => (await org.code(`return { lines: "${letter}".repeat(900_000) }`)).result;
  const kept = [await nearly1Mb("a"), await nearly1Mb("b"), await nearly1Mb("c")];
  expect(await Array.fromAsync(kept, (each) => org.count(each))).toEqual(["not_found", 900_000, 900_000]);

  org.bodies[1] = [201, LARGE];
  const run = await org.code(`await api.finance.pay({ body: { amount: 1 } }); return ${READ_LARGE}`);
  const [{ writeId }] = run.writes;
  await org.approve({ writeId });
  const write = await org.tool("get_write", { writeId });
  const ofBoth = `id in ('${run.result.id}', '${write.result.id}')`;
  expect(await rows(ofBoth)).toHaveLength(2);
  await server.store.sql(`update writes set updated_at = 1 where id = '${writeId}'`);
  await org.admin.ok("PUT", `${org.base}/write-retention`, { days: 1 });
  await expect.poll(() => rows(ofBoth)).toEqual([]);
}

const STORED = "results are encrypted, expire, make room for newer ones, and are erased with their write";
test(STORED, () => storesResultsSafely(product));

describe("on postgres", () => {
  const onPostgres = sharedProduct("postgres", LIMITS);
  test(STORED, () => storesResultsSafely(onPostgres));
});

describe("maxResultKb", () => {
  const read = (client) => callTool(client, "finance__getInvoice", { id: "large" });

  test("changes the size, also beside org, after an OAuth sign-in, and through the bridge", async () => {
    const org = await withClient();
    await org.goLive("members", ["finance"]);
    const small = await mcpClient(product, org.agent.token, "/mcp?maxResultKb=1");
    expect((await callTool(small, "run", { code: 'return "x".repeat(2000)' })).result.bytes).toBe(2002);

    const address = `${product.url}/mcp?maxResultKb=200&org=${org.name}`;
    const { client } = await assistant(address, "https://assistant.example.test/back", async (link) => {
      expect(link.searchParams.get("resource")).toBe(address);
      return (await org.admin.post("/consent/allow", { query: link.search.slice(1), org: org.name })).url;
    });
    expect((await read(client)).output).toEqual(LARGE);

    const bridged = new Client(CLIENT_INFO);
    const args = [BIN, "mcp", "--url", product.url, "--max-result-kb", "200"];
    const env = { COUNTERSIGN_TOKEN: org.agent.token };
    await bridged.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    onTestFinished(() => bridged.close());
    expect((await read(bridged)).output).toEqual(LARGE);
  });

  test("refuses a bad value, and /mcp/admin, by name", async () => {
    const { token } = await (await working(product)).token("admin");
    const paths = ["0", "-1", "1.5", "big", "", "1000001"].map((size) => `/mcp?maxResultKb=${size}`);
    for (const path of [...paths, "/mcp/admin?maxResultKb=64"]) {
      const response = await fetch(product.url + path, {
        method: "POST",
        headers: { authorization: `Bearer ${token}` },
      });
      expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining("maxResultKb")]);
    }
    expect((await countersign(["mcp", "--max-result-kb", "big"])).stderr).toContain("a whole number of kilobytes");
  });
});

test("a hosted agent gets the same short answers from call, run and wait_for_writes, and nothing is cut", async () => {
  const org = await withClient();
  const model = await withModel(org);
  org.bodies[1] = [201, LARGE];
  model.script = [
    use("call", { operation: "api.finance.getInvoice", input: { id: "large" } }),
    () => use("run", { code: `return (await results.get("${model.told()[0].result.id}")).lines.length` }),
    use("run", { code: `return ${paying(25)}` }),
    use("run", { code: `${paying(25)}; throw new Error("Stopped")` }),
    use("run", { code: 'console.log("l".repeat(30_000)); return "o".repeat(30_000)' }),
    use("call", { operation: "api.finance.pay", input: { body: { amount: 1 } } }),
    () => use("wait_for_writes", { writeIds: [model.told()[5].output.writeId, model.told()[2].output[1]] }),
    () => use("run", { code: `return (await results.get("${model.told()[6].result.id}"))[0].output.lines.length` }),
  ];
  const { runId } = await org.run({ agent: "clerk" });
  const [refused, sent] = [model.told()[2].output[1], model.told()[5].output.writeId];
  await org.refuse({ writeId: refused }, "Paid already");
  await org.approve({ writeId: sent });
  await expect.poll(async () => (await org.tool("get_run", { runId })).status).toBe("succeeded");

  const [read, counted, many, failed, both, one, waited, afterWait] = model.told();
  expect([read.output, counted, afterWait]).toEqual([undefined, { output: 2000 }, { output: 2000 }]);
  for (const answer of [many, failed.data]) {
    expect([answer.writes.length, answer.approvalUrl]).toEqual([25, expect.stringContaining(`/plans/${runId}`)]);
    expect(sizeOf(answer)).toBeLessThan(3 * KB);
  }
  expect([both.output.length, both.logs[0].length]).toEqual([30_000, 30_000]);
  expect(Object.keys(one.output)).toEqual(["writeId", "operation", "status", "approvalUrl", "message"]);
  expect(waited).toMatchObject({
    writeCounts: { sent: 1, refused: 1 },
    writeNotes: [`${refused} (refused): Paid already`],
  });
  expect(Math.max(sizeOf(read), sizeOf(waited))).toBeLessThan(4 * KB);
});
