// A verdict says what would really go wrong: no less, and no more.
import { describe, expect, test } from "vitest";
import { follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { connected } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const INVOICE = { id: "INV-1", total: 119, due_date: "2026-12-03", payer: { name: "Ada" }, byId: { 1319: { sum: 1 } } };
const { due_date: _gone, ...WITHOUT } = INVOICE;
const code = (body) => ({ source: `export default async function (input) {\n${body}\n}` });
const reading = (body) => code(`const invoice = await api.finance.getInvoice({ id: "INV-1" });\n${body}`);
const usingTerms = (output) => ({ stages: [{ name: "terms", call: "functions.terms" }], output });
const TERMS = reading("return { due: invoice.due_date, sum: invoice.total };");
const TERMS_WITHOUT_DUE = reading("return { sum: invoice.total };");

const open = sharedBrowser();

describe.each(ENGINES)("verdicts, on %s", (engine) => {
  const product = sharedProduct(engine);
  const onSqlite = (...args) => engine === "sqlite" && test(...args);

  /** All the fields of INVOICE are established, and the agent `clerk` holds `getInvoice`. */
  async function watched() {
    const org = await connected(product);
    const operation = `${org.finance}/operations/getInvoice`;
    const answers = (body, status = 200) => {
      org.system.answer = (_request, response) => json(response, status, body);
    };
    answers(INVOICE);
    await org.admin.post(`${operation}/enable`, { input: { id: "INV-1" } });
    await org.goLive("clerk", ["finance"]);
    const clerk = await org.agentToken("clerk");
    const run = async (body, caller) => (await caller.request("POST", `${org.base}/runs`, body)).body;
    await run({ code: 'for (let i = 0; i < 20; i++) await api.finance.getInvoice({ id: "INV-1" })' }, clerk);
    const verdicts = async () => (await org.admin.get(`${org.base}/monitor/resources`)).items;
    const named = async (wanted) =>
      (await verdicts())
        .filter(wanted)
        .map(({ name }) => name)
        .toSorted();
    return {
      ...org,
      operation,
      answers,
      run,
      read: (id = "INV-1") =>
        clerk.request("POST", `${org.base}/calls`, { operation: "finance.getInvoice", input: { id } }),
      verdict: async (name) => (await verdicts()).find((each) => each.name === name),
      unusable: () => named(({ status }) => status === "unusable"),
      warned: () => named(({ status, warnings }) => status === "usable" && warnings.length > 0),
      save: async (path, body) => (await org.admin.request("PUT", `${org.base}/${path}`, body)).body,
      test: (path, version) => org.admin.post(`${org.base}/${path}/test`, { version }),
      activate: async (path, version) =>
        (await org.admin.request("POST", `${org.base}/${path}/activate`, { version })).body,
      start: async (name, caller) =>
        (await caller.request("POST", `${org.base}/calls`, { operation: `functions.${name}`, input: {} })).body,
    };
  }

  async function chained() {
    const org = await watched();
    await org.publish("functions/terms", TERMS);
    await org.publish(
      "functions/letter",
      code('const terms = await functions.terms();\nreturn { text: "Due on " + terms.due, sum: terms.sum };'),
    );
    await org.publish("functions/post", code("return (await functions.letter()).text;"));
    await org.publish("functions/tally", code("return (await functions.letter()).sum;"));
    await org.publish("scripts/remind", usingTerms("{{terms.due}}"));
    await org.goLive("reminder", [], "remind");
    await org.goLive("writer", ["functions.post", "functions.tally"]);
    return org;
  }
  const READERS = ["letter", "post", "remind", "reminder", "writer"];

  test("dropping an output names its readers first, then makes them unusable until it is back", async () => {
    const org = await chained();
    const writer = await org.agentToken("writer");
    const { version } = await org.save("functions/terms", TERMS_WITHOUT_DUE);
    await org.test("functions/terms");
    const { wouldBreak, toRun } = await org.admin.get(`${org.base}/functions/terms/activation`);
    expect([wouldBreak.map(({ name }) => name).toSorted(), toRun, await org.unusable()]).toEqual([READERS, [], []]);

    await org.activate("functions/terms", version);
    expect(await org.unusable()).toEqual(READERS);
    const { reason, repair, chain } = await org.verdict("writer");
    expect([reason, chain.map(({ name }) => name)]).toEqual([
      "functions.terms does not return due.",
      ["terms", "due", "letter", "post", "writer"],
    ]);
    expect(repair).toMatch(/^Change functions.letter to work without due/);
    expect([(await org.start("post", writer)).code, (await org.start("tally", writer)).output]).toEqual([
      "unusable",
      119,
    ]);
    expect((await org.run({ script: "remind" }, await org.agentToken("reminder"))).code).toBe("unusable");

    expect((await org.admin.get(`${org.base}/functions/terms/activation?version=1`)).wouldBreak).toEqual([]);
    await org.activate("functions/terms", 1);
    expect([await org.unusable(), (await org.start("post", writer)).output]).toEqual([[], "Due on 2026-12-03"]);
  });

  onSqlite("a reader is stopped by each way of dropping an output, and not by a branch that no test took", async () => {
    const org = await watched();
    const named = "return { id: invoice.id, total: invoice.total }";
    const cases = [
      [
        "return [invoice].map(({ total }) => ({ total }))",
        "return { items: [invoice].map(({ total }) => ({ total })) }",
        "unusable",
        ".map((each) => each.total)",
      ],
      ["return invoice", "const { total, ...rest } = invoice; return rest", "unusable"],
      ["return invoice", "return { ...invoice, total: undefined }", "unusable"],
      [named, "return { id: invoice.id, total: undefined }", "unusable"],
      [named, "return { ...invoice.payer, inner: { total: invoice.total } }", "unusable"],
      [named, "if (!input.whole) return { id: invoice.id }; return invoice", "usable"],
      [named, "const out = { id: invoice.id }; if (input.whole) out.total = 1; return out", "usable"],
      [named, "if (input.whole) return { total: 1 }; return { id: invoice.id }", "usable"],
    ];
    for (const [n, [before, after, status, read = ".total"]] of cases.entries()) {
      await org.publish(`functions/giver${n}`, reading(before));
      await org.publish(`functions/taker${n}`, code(`return (await functions.giver${n}({ whole: true }))${read}`));
      await org.publish(`functions/giver${n}`, reading(after));
      expect.soft((await org.verdict(`taker${n}`)).status, after).toBe(status);
    }
  });

  test("an output is lost too when the function passes on something that lacks it", async () => {
    const org = await chained();
    for (const [result, lost] of [
      ["{ ...invoice, sum: invoice.total }", READERS],
      ["JSON.parse(JSON.stringify({ sum: invoice.total }))", READERS],
      ["JSON.parse(JSON.stringify({ due: invoice.due_date, sum: 1 }))", []],
      ["invoice", [...READERS, "tally"].toSorted()],
    ]) {
      const { version } = await org.save("functions/terms", reading(`return ${result}`));
      await org.test("functions/terms");
      const { wouldBreak } = await org.admin.get(`${org.base}/functions/terms/activation`);
      if (lost.length > 0 && (await org.unusable()).length === 0)
        expect(wouldBreak.map(({ name }) => name).toSorted(), result).toEqual(lost);
      await org.activate("functions/terms", version);
      expect(await org.unusable(), result).toEqual(lost);
    }
    expect((await org.save("functions/late", code("return (await functions.terms()).due;"))).code).toBe(
      "unknown_field",
    );
    await org.activate("functions/terms", 1);
    expect(await org.unusable()).toEqual([]);
  });

  onSqlite(
    "a column that a new statement or a new Discover leaves out stops its readers until it is back",
    async () => {
      const db = await newDatabase(`create table bills (id int, due date); grant all on bills to :role;
      insert into bills values (1, '2026-12-03');`);
      const org = await watched();
      const books = `${org.base}/connections/books`;
      await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection });
      const prove = (name) => org.admin.post(`${books}/operations/${name}/enable`, { input: {} });
      async function define(sql) {
        await org.admin.ok("PUT", `${books}/operations/first`, { sql });
        await prove("first");
      }
      await define("select id, due from bills");
      await org.admin.post(`${books}/discover`);
      await prove("listBills");
      await org.publish("functions/authored", code("return 'Due ' + (await db.books.first())[0].due"));
      await org.publish("functions/listed", code("return 'Due ' + (await db.books.listBills())[0].due"));
      await org.publish("functions/spared", code("return (await db.books.listBills())[0].id"));

      for (const [sql, stopped] of [
        ["select id from bills", ["authored"]],
        ["select id from bills order by id", ["authored"]],
        ["select due, id from bills", []],
      ]) {
        await org.admin.ok("PUT", `${books}/operations/first`, { sql });
        expect(await org.unusable(), sql).toEqual(stopped);
        await prove("first");
        expect(await org.unusable(), sql).toEqual(stopped);
      }
      await define("select id, current_date as due from bills");
      await db.sql("alter table bills drop column due");
      await org.admin.post(`${books}/discover`);
      const { revised } = await org.admin.get(`${books}/operations/listBills`);
      await org.admin.post(`${books}/operations/listBills/adopt`, { digest: revised.digest });
      expect(await org.unusable()).toEqual(["listed"]);
      expect((await org.verdict("listed")).reason).toBe("books.listBills no longer returns [].due.");
    },
  );

  onSqlite(
    "a read of an output that is not returned fails the save, and a draft that has it must go first",
    async () => {
      const org = await watched();
      await org.publish("functions/terms", TERMS);
      expect(await org.save("functions/late", code("return (await functions.terms()).dues;"))).toMatchObject({
        code: "unknown_field",
        message: "Line 2: functions.terms does not return dues. Did you mean due? It returns due, sum.",
        data: { fields: ["due", "sum"] },
      });
      const asks = { stages: [...usingTerms().stages, { name: "ask", instructions: "Ask {{terms.payer?}}" }] };
      expect((await org.save("scripts/ask", asks)).message).toMatch(
        /^Stage ask: functions.terms does not return payer/,
      );

      await org.save("functions/terms", reading("return { payer: invoice.payer.name };"));
      expect((await org.save("scripts/ask", asks)).warnings).toMatchObject([{ code: "draft_output", stage: "ask" }]);
      expect((await org.test("scripts/ask")).passed).toBe(true);
      expect((await org.activate("scripts/ask", 1)).message).toContain("functions.terms does not return payer");
      await org.test("functions/terms");
      await org.activate("functions/terms", 2);
      expect((await org.activate("scripts/ask", 1)).version).toBe(1);
    },
  );

  onSqlite("a script that waits at a stage stops when a later stage has lost its output or its field", async () => {
    const org = await watched();
    await org.publish("functions/terms", TERMS);
    const stages = [{ name: "think", instructions: "Think" }, ...usingTerms().stages];
    await org.publish("scripts/remind", { stages, output: "Due on {{terms.due?}}" });
    await org.goLive("reminder", [], "remind");
    const reminder = await org.agentToken("reminder");
    const [first, second] = [
      await org.run({ script: "remind" }, reminder),
      await org.run({ script: "remind" }, reminder),
    ];
    const finish = async ({ runId }) => (await reminder.post(`${org.base}/runs/${runId}/finish-stage`, {})).error;

    org.answers(WITHOUT);
    await org.read();
    await org.admin.post(`${org.operation}/accept-shape`, { path: "due_date", as: "changed" });
    expect(await finish(first)).toMatchObject({ code: "contract_break", data: { path: "due_date" } });
    await org.publish("functions/terms", TERMS_WITHOUT_DUE);
    expect(await finish(second)).toMatchObject({ code: "contract_break", data: { path: "due" } });
  });

  test("after a field has gone for good, nothing that reads it goes live, whatever its test says", async () => {
    const org = await watched();
    await org.publish("functions/terms", TERMS);
    await org.publish("functions/load", reading("return invoice;"));
    await org.publish("functions/held", reading("return invoice.due_date ?? null;"));
    await org.goLive("holder", ["functions.held"]);
    await org.publish("functions/terms", TERMS_WITHOUT_DUE);
    const drafts = {
      "functions/direct": reading('return invoice.due_date ?? "none";'),
      "functions/through": code('return (await functions.load()).due_date ?? "none";'),
      "scripts/bound": { stages: [{ name: "invoice", call: "functions.load" }], output: "{{invoice.due_date?}}" },
    };
    for (const [path, body] of Object.entries(drafts)) await org.save(path, body);
    await org.save("agents/newcomer", { resources: ["functions.held"] });
    org.answers(WITHOUT);
    await org.read();
    await org.admin.post(`${org.operation}/accept-shape`, { path: "due_date", as: "changed" });

    for (const path of [...Object.keys(drafts), "functions/terms", "agents/newcomer"]) {
      expect((await org.test(path, 1)).passed, path).toBe(true);
      expect(await org.activate(path, 1), path).toMatchObject({
        code: "untested",
        data: {
          toRun: [{ name: "finance.getInvoice", advice: expect.stringContaining("no longer returns due_date") }],
        },
      });
    }
    await org.publish("functions/direct", reading("return invoice.total;"));
    await org.goLive("holder", ["functions.held", "functions.direct"]);

    org.answers(INVOICE);
    await org.read();
    expect((await org.activate("agents/newcomer", 1)).version).toBe(1);
  });

  test("a null stops only the readers that do not allow for it, and a missing field stops them all", async () => {
    const org = await watched();
    await org.publish("functions/terms", TERMS);
    await org.publish("functions/lenient", reading('return invoice.due_date ?? "none";'));
    await org.publish("functions/strict", reading('const { due_date = "none" } = invoice; return "Due " + due_date;'));
    await org.publish("functions/onward", code('return (await functions.terms()).due ?? "none";'));
    await org.publish("scripts/remind", usingTerms("Due {{terms.due?}}"));
    await org.goLive("reminder", ["functions.lenient", "functions.onward"], "remind");
    await org.goLive("stickler", ["functions.strict"]);
    const [reminder, stickler] = [await org.agentToken("reminder"), await org.agentToken("stickler")];

    org.answers({ ...INVOICE, due_date: null });
    expect((await org.start("strict", stickler)).code).toBe("contract_break");
    expect([
      (await org.start("lenient", reminder)).output,
      (await org.start("onward", reminder)).output,
      (await org.run({ script: "remind" }, reminder)).output,
      (await org.start("strict", stickler)).code,
    ]).toEqual(["none", "none", "Due ", "unusable"]);
    expect([await org.unusable(), await org.warned()]).toEqual([
      ["stickler", "strict", "terms"],
      ["clerk", "lenient", "onward", "remind", "reminder"],
    ]);
    expect((await org.verdict("strict")).repair).toMatch(/^Change functions.strict to allow for a null in due_date/);
    await expect(org.publish("functions/strict", reading("return String(invoice.due_date);"))).rejects.toThrow(
      "repair that first",
    );
    await org.publish("functions/strict", reading('return "Due " + (invoice.due_date ?? "never");'));
    expect(await org.unusable()).toEqual(["terms"]);

    const all = ["lenient", "onward", "remind", "reminder", "stickler", "strict", "terms"];
    for (const next of [{ ...INVOICE, due_date: 1796256000 }, WITHOUT]) {
      org.answers({ ...INVOICE, due_date: null });
      await org.read();
      org.answers(next);
      expect((await org.start("lenient", reminder)).code).toBe("contract_break");
      expect(await org.unusable()).toEqual(all);
      org.answers(INVOICE);
      await org.read();
    }
  });

  onSqlite("a null parent, and an empty map written as a list", async () => {
    const org = await watched();
    await org.publish("functions/lenient", reading("return invoice.payer?.name ?? null;"));
    await org.publish("functions/strict", reading('return invoice.payer.name ?? "nobody";'));
    await org.publish("functions/sums", reading("return Object.values(invoice.byId).map(({ sum }) => sum);"));
    org.answers({ ...INVOICE, payer: null, byId: [] });
    expect((await org.read()).body.breaks.map(({ path }) => path)).toEqual(["payer"]);
    expect([await org.unusable(), await org.warned()]).toEqual([["strict"], ["clerk", "lenient"]]);
    const { shape } = await org.admin.get(`${org.operation}/responses`);
    expect(shape.find(({ path }) => path === "byId").types).toEqual(["object"]);
  });

  test("while reads fail, each dependent has a warning, which goes when a read works", async () => {
    const org = await chained();
    await org.publish("functions/apart", code("return 1;"));
    const dependents = ["clerk", "letter", "post", "remind", "reminder", "tally", "terms", "writer"];
    const webPage = (_request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<html></html>");
    for (const [fail, calls, warning] of [
      [() => org.answers({}, 401), 1, "The connection finance needs a sign-in or a new credential."],
      [() => Object.assign(org.system, { answer: webPage }), 1, "The connection finance is failing."],
      [() => org.answers({}, 404), 3, "Calls of finance.getInvoice are failing."],
    ]) {
      fail();
      for (let call = 0; call < calls; call++) {
        expect(await org.warned()).toEqual([]);
        await org.read();
      }
      expect([await org.warned(), await org.unusable()]).toEqual([dependents, []]);
      const { verdict } = await org.admin.get(`${org.base}/agents/reminder`);
      expect(verdict.warnings).toEqual([expect.stringContaining(warning)]);
      org.answers(INVOICE);
      await org.read();
    }

    org.answers({}, 404);
    for (const id of ["A", "B", "C"]) await org.read(id);
    expect(await org.warned()).toEqual([]);
    org.answers({}, 403);
    await org.admin.post(`${org.base}/monitor/check`);
    expect(await org.warned()).toEqual(dependents);
  });

  test("versions that an earlier release stored are analysed again when the server starts", async () => {
    const org = await chained();
    await org.publish("functions/lenient", reading('return invoice.due_date ?? "none";'));
    await product.stop();
    const stored = await product.store.sql(
      `select resource_id, version, cast(body as text) as text from versions where resource_id in
        (select r.id from resources r join organizations o on o.id = r.org_id where o.name = '${org.name}' and kind <> 'agent')`,
    );
    for (const { resource_id, version, text } of stored) {
      const body = JSON.stringify(JSON.parse(text), (key, value) =>
        ["nulls", "named", "complete", "closed"].includes(key) ? undefined : value,
      );
      await product.store.sql(
        `update versions set needs_analysis = 1, body = '${body}' where resource_id = '${resource_id}' and version = ${version}`,
      );
    }
    await product.restart();
    org.answers({ ...INVOICE, due_date: null });
    await org.read();
    expect(await org.unusable()).toEqual(["letter", "post", "remind", "reminder", "terms", "writer"]);
    await org.publish("functions/terms", TERMS_WITHOUT_DUE);
    expect([await org.unusable(), (await org.verdict("post")).reason]).toEqual([
      READERS,
      "functions.terms does not return due.",
    ]);
  });

  onSqlite("the console names who would break, draws the chain, and shows a warning on each dependent", async () => {
    const org = await chained();
    org.answers(WITHOUT);
    await org.read();
    await org.save("functions/terms", TERMS_WITHOUT_DUE);
    await org.test("functions/terms");
    const page = await open(`${product.url}${org.base}/agents/functions/terms`, org.admin);
    await press(page, "Make live");
    for (const line of [
      "This makes 5 live resources unusable",
      "Function letter reads due on line 3.",
      "Script remind reads due.",
      "Agent reminder runs scripts.remind.",
    ])
      await see(page.getByRole("dialog"), line);
    await inspect(page, "would-break");
    await press(page, "Make version 2 live");
    await see(page, "Version 2 is live.");

    org.answers({}, 401);
    await org.read();
    await page.goto(`${product.url}${org.base}/monitor?tab=resources`);
    await see(page, "Change functions.letter to work without due");
    await inspect(page, "absent-output");
    const warned = page.getByRole("row", { name: /^clerk/ });
    await see(warned, "The connection finance needs a sign-in");
    await warned.scrollIntoViewIfNeeded();
    await inspect(page, "monitor-warnings");
    await page.goto(`${product.url}${org.base}/agents`);
    await see(page.getByRole("row", { name: /^clerk/ }), "Has warnings");
    await inspect(page, "agents-with-warnings");
    await follow(page, "clerk");
    await see(page.getByRole("status"), "The connection finance needs a sign-in");
    await inspect(page, "agent-warning");
  });
});
