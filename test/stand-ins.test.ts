// A test sends no write, and still runs the code that needs a write's output. Lineage and `guide` know of such code too.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { writeLineage } from "../src/platform/store/migrations/0018-write-lineage.ts";
import { openStore } from "../src/platform/store/open.ts";
import { deleteOldSamples } from "../src/shapes/samples.ts";
import { BILLS, connectBooks } from "./support/books.ts";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { withGoogle } from "./support/built-in.ts";
import { newDatabase } from "./support/database.ts";
import { startGmail } from "./support/gmail.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { describing, json, startSystem } from "./support/system.ts";

const object = (properties) => ({ type: "object", required: Object.keys(properties), properties });
const content = (schema) => ({ content: { "application/json": { schema } } });
const [TEXT, NUMBER] = [{ type: "string" }, { type: "integer" }];
const inPath = [{ name: "number", in: "path", required: true, schema: NUMBER }];
const DESK = describing({
  "/tickets": {
    post: {
      operationId: "createTicket",
      requestBody: content(object({ title: TEXT })),
      responses: { 201: content(object({ number: NUMBER, title: TEXT, owner: TEXT })) },
    },
  },
  "/tickets/{number}": { parameters: inPath, get: { operationId: "getTicket" } },
  "/tickets/{number}/comments": {
    parameters: inPath,
    post: { operationId: "comment", requestBody: content(object({ text: TEXT })) },
  },
});

const code = (body) => `export default async function () {\n${body}\n}`;
const CREATE = 'const ticket = await api.desk.createTicket({ body: { title: "Late" } });';
const WAITS = code(`${CREATE}\nreturn await writes.outcome(ticket);`);
const NUMBERED = code(`${CREATE}\nreturn (await writes.outcome(ticket)).number;`);
const supplying = (output, reference = "desk.createTicket") => [{ writeOutputs: { [reference]: output } }];
const commenting = (binding) => [
  { name: "create", call: "desk.createTicket", input: { body: { title: "Late" } } },
  { name: "comment", call: "desk.comment", input: { number: binding, body: { text: "On it" } } },
];
const PROVED = { number: 17, title: "A proof", owner: "[text]" };
const MADE_UP = { number: 1, title: "[text]", owner: "[text]" };

const open = sharedBrowser();

function withSaving(org) {
  const save = async (path, body) => (await org.admin.request("PUT", `${org.base}/${path}`, body)).body;
  const runTests = async (path) => (await org.admin.post(`${org.base}/${path}/test`)).results;
  async function tried(path, body) {
    await org.admin.ok("PUT", `${org.base}/${path}`, body);
    return runTests(path);
  }
  return { ...org, save, runTests, tried };
}

describe.each(ENGINES)("writes' outputs, on %s", (engine) => {
  const product = sharedProduct(engine);
  const onSqlite = (...args) => engine === "sqlite" && test(...args);

  /** The proof of `createTicket` opens ticket 17. `before` runs ahead of the proofs. */
  async function withDesk(before = async () => {}) {
    const [org, system] = [await newOrganization(product), await startSystem()];
    const desk = `${org.base}/connections/desk`;
    let number = 16;
    system.files["/openapi.json"] = DESK;
    system.answer = ({ url, body }, response) =>
      json(response, 200, url === "/tickets" ? { number: ++number, ...JSON.parse(body), owner: "Ada" } : { id: 1 });
    await org.admin.post(`${org.base}/connections`, { name: "desk", kind: "api", address: system.url });
    await org.admin.post(`${desk}/discover`);
    await before(org);
    const enable = (name, input) => org.admin.post(`${desk}/operations/${name}/enable`, { input });
    await org.approve(await enable("createTicket", { body: { title: "A proof" } }));
    await org.approve(await enable("comment", { number: 17, body: { text: "A proof" } }));
    await enable("getTicket", { number: 17 });
    system.received.length = 0;
    return { ...withSaving(org), system, desk, enable, responses: `${desk}/operations/createTicket/responses` };
  }

  /** Does what the hourly tidying does once every response that is kept now has grown too old. */
  async function letResponsesExpire() {
    const store = await openStore({
      data: product.store.data,
      databaseUrl: product.store.env.COUNTERSIGN_DATABASE_URL,
    });
    await deleteOldSamples(store.db, Date.now()).finally(store.close);
  }

  test("a proof's output stands in, also once responses have expired, until the organization keeps less", async () => {
    const [org, erased, unkept] = [await withDesk(), await withDesk(), await withDesk()];
    const [result] = await org.tried("functions/open", { source: WAITS });
    expect(result).toMatchObject({ passed: true, output: PROVED });
    expect(result.standIns).toEqual([{ operation: "desk.createTicket", source: "proof", output: PROVED }]);
    expect([org.system.received, (await org.admin.get(org.responses)).proof.output]).toEqual([[], PROVED]);

    await erased.admin.ok("DELETE", erased.responses);
    await unkept.admin.ok("PUT", `${unkept.base}/response-samples`, { enabled: false });
    await letResponsesExpire();
    expect((await org.admin.get(org.responses)).samples.succeeded).toEqual([]);
    expect((await org.runTests("functions/open"))[0].output).toEqual(PROVED);
    for (const other of [erased, unkept])
      expect(await other.tried("functions/open", { source: WAITS })).toMatchObject([
        { passed: true, standIns: [{ source: "shape", output: MADE_UP }] },
      ]);
  });

  test("a supplied output follows a renamed connection, and is exported under its name", async () => {
    const org = await withDesk();
    await org.publish("functions/open", { source: NUMBERED, tests: supplying({ number: 5 }) });
    await org.save("scripts/track", {
      stages: commenting("{{create.output.number}}"),
      tests: supplying({ number: 6 }),
    });
    await org.admin.ok("PATCH", org.desk, { name: "helpdesk" });

    const standIns = [{ operation: "helpdesk.createTicket", source: "supplied" }];
    expect(await org.runTests("functions/open")).toMatchObject([{ output: 5, standIns }]);
    expect(await org.runTests("scripts/track")).toMatchObject([{ writes: [{}, { input: { number: 6 } }], standIns }]);
    const { functions, scripts } = (await org.admin.get(`${org.base}/configuration`)).configuration;
    expect([await org.admin.get(`${org.base}/functions/open`), ...functions, ...scripts]).toMatchObject(
      [5, 5, 6].map((number) => ({ tests: supplying({ number }, "helpdesk.createTicket") })),
    );
  });

  onSqlite("a supplied output can be edited in exported files, and applied", async () => {
    const [org, folder] = [await withDesk(), scratchFolder("stand-ins")];
    onTestFinished(() => rmSync(folder, { recursive: true }));
    await org.publish("functions/open", { source: NUMBERED, tests: supplying({ number: 5 }) });
    const env = { COUNTERSIGN_TOKEN: (await org.token("admin")).token };
    const cli = (command) => countersign([command, folder, "--url", product.url, "--org", org.name], { env });
    await cli("export");
    const file = join(folder, "functions/open.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace("number: 5", "number: 6"));
    expect(await cli("apply")).toMatchObject({ code: 0, stderr: "" });
    expect(await org.runTests("functions/open")).toMatchObject([{ output: 6 }]);
  });

  test("an upgrade marks only the functions that may use `writes` to be analysed again", async () => {
    const org = await withDesk();
    await org.publish("functions/open", { source: NUMBERED });
    await org.publish("functions/plain", { source: code("return 1") });
    const ofOrg = `resource_id in (select r.id from resources r join organizations o on o.id = r.org_id where o.name = '${org.name}')`;
    await product.store.sql(`${writeLineage()[0]} and ${ofOrg}`);
    const marked = await product.store.sql(
      `select name from resources where id in (select resource_id from versions where needs_analysis = 1)`,
    );
    expect(marked).toEqual([{ name: "open" }]);
  });

  onSqlite(
    "an organization that keeps no responses, or erases its writes, has no copy of a proof's output",
    async () => {
      for (const [path, setting] of [
        ["response-samples", { enabled: false }],
        ["write-retention", { days: 30 }],
      ]) {
        const org = await withDesk(({ admin, base }) => admin.ok("PUT", `${base}/${path}`, setting));
        expect((await org.admin.get(org.responses)).proof).toBeUndefined();
        expect(await org.tried("functions/open", { source: WAITS })).toMatchObject([{ output: MADE_UP }]);
      }
    },
  );

  onSqlite("each test has its own stand-ins, which reach references, called functions and stages", async () => {
    const org = await withDesk();
    const chain = `${CREATE}\nawait api.desk.comment({ number: writes.ref(ticket, "number"), body: { text: "On it" } });`;
    await org.publish("functions/chain", { source: code(chain) });
    const numbers = (results) => results.map(({ writes, standIns }) => [writes[1]?.input.number, standIns[0].source]);
    const tests = [...supplying({ number: 5 }), {}];
    expect(numbers(await org.tried("functions/outer", { source: code("await functions.chain()"), tests }))).toEqual([
      [5, "supplied"],
      [17, "proof"],
    ]);
    const byStage = { ...tests[0], outputs: { create: { number: 6 } } };
    const stages = commenting("{{create.output.number}}");
    expect(numbers(await org.tried("scripts/track", { stages, tests: [byStage, ...tests] }))).toEqual([
      [6, "supplied"],
      [5, "supplied"],
      [17, "proof"],
    ]);
    expect(org.system.received).toEqual([]);
  });

  onSqlite(
    "a rolled-back proof's rows stand in for a statement's, and a built-in's declared fields for its own",
    async () => {
      const books = withSaving(await connectBooks(product, await newDatabase(BILLS)));
      await books.prove("add", "insert into bills (total) values (5) returning id, total", {}, { class: "low" });
      expect(
        await books.tried("functions/add", { source: code("return writes.outcome(await db.books.add({}))") }),
      ).toMatchObject([{ output: [{ id: 4, total: "5" }], standIns: [{ source: "proof" }] }]);
      const mail = withSaving(await withGoogle(product, "gmail", await startGmail()));
      const source = code('return (await writes.outcome(await gmail.createLabel({ name: "Late" }))).id');
      expect(await mail.tried("functions/label", { source })).toMatchObject([
        { output: "1", standIns: [{ source: "shape" }] },
      ]);
    },
  );

  onSqlite("a test says how to supply an output if nothing is known of it", async () => {
    const org = await withDesk();
    org.system.answer = (_request, response) => json(response, 500, {});
    await org.admin.ok("PUT", `${org.desk}/operations/close`, { method: "POST", path: "/close", class: "low" });
    const proof = await org.enable("close", {});
    await org.approve(proof);
    await org.admin.post(`${org.base}/writes/${proof.writeId}/settle`, { outcome: "sent" });
    const source = code("return writes.outcome(await api.desk.close({}))");
    const [{ passed, reason }] = await org.tried("functions/close", { source });
    expect([passed, reason]).toEqual([false, expect.stringContaining('writeOutputs: { "desk.close": … }')]);
    expect(await org.tried("functions/close", { source, tests: supplying(null, "desk.close") })).toMatchObject([
      { passed: true, output: null },
    ]);
  });

  onSqlite("a save checks the writes that a test names, and the fields that are read of a write", async () => {
    const org = await withDesk();
    const save = (source, tests) => org.save("functions/open", { source, tests });
    expect((await save(WAITS, supplying({}, "desk.createTiket"))).message).toContain("Did you mean desk.createTicket?");
    expect((await save(WAITS, supplying({}, "desk.getTicket"))).message).toContain("desk.getTicket is not a write");
    expect((await save(WAITS, supplying({}, "desk.comment"))).warnings).toMatchObject([{ code: "unused_output" }]);

    const absent = { code: "unknown_field", data: { fields: ["number", "title", "owner"] } };
    expect(await save(NUMBERED.replace(".number", ".numbr"))).toMatchObject(absent);
    expect(await save(code(`${CREATE}\nwrites.ref(ticket, "numbr")`))).toMatchObject(absent);
    expect(await org.save("scripts/track", { stages: commenting("{{create.output.numbr}}") })).toMatchObject(absent);
    expect((await org.save("scripts/track", { stages: commenting("{{create.output.number}}") })).warnings).toEqual([]);
    expect((await save(code(`${CREATE}\nreturn ticket.output.number`))).warnings).toEqual([
      { code: "unsent_output", line: 3, message: expect.stringMatching(/writes\.ref.*writes\.outcome/) },
    ]);
    const own = code(`${CREATE}\nconst writes = [ticket];\nreturn writes.map(({ status }) => status)`);
    expect([(await save(own)).warnings, (await org.runTests("functions/open"))[0].output]).toEqual([[], ["prepared"]]);
  });

  onSqlite("a break in a write's response names the readers of the field, and stops none of them", async () => {
    const org = await withDesk();
    await org.publish("functions/open", { source: code(`${CREATE}\nreturn ticket;`) });
    await org.publish("functions/numbered", {
      source: code("return (await writes.outcome(await functions.open())).number"),
    });
    await org.publish("scripts/track", { stages: commenting("{{create.output.number}}") });
    org.system.answer = (_request, response) => json(response, 200, { title: "Late", owner: "Ada" });
    await org.approve(
      await org.admin.post(`${org.desk}/operations/createTicket/preview`, { input: { body: { title: "Late" } } }),
    );

    const { items } = await org.admin.get(`${org.base}/monitor/resources`);
    const gone = "desk.createTicket no longer returns number.";
    expect(Object.fromEntries(items.map(({ name, status, warnings }) => [name, [status, ...warnings]]))).toEqual({
      members: ["usable"],
      open: ["usable", gone],
      numbered: ["usable", expect.stringContaining(`${gone} functions.numbered reads it on line 2`)],
      track: ["usable", expect.stringContaining(`${gone} scripts.track reads it at the stage comment`)],
    });
    const { readers } = (await org.admin.get(org.responses)).shape.find(({ path }) => path === "number");
    expect(readers.toSorted()).toEqual(["functions.numbered", "scripts.track"]);
    expect((await org.save("functions/other", { source: NUMBERED })).warnings).toMatchObject([
      { code: "contract_break" },
    ]);
  });

  onSqlite("guide shows a write's output, and its examples of a chain and of waiting run as they are", async () => {
    const org = await withDesk();
    await org.goLive("clerk", ["desk"]);
    const client = await mcpClient(product, (await org.agentToken("clerk")).token);
    const { signatures } = await callTool(client, "guide", { explain: "api.desk" });
    expect(signatures).toContain(
      "Promise<Write>; // its output, once sent: { number: number; title: string; owner: string }",
    );
    expect((await callTool(client, "guide", { explain: "writes" })).manual).toContain("write_not_sent");
    const { howToWork } = await callTool(client, "guide");
    const [chain, waiting] = Array.from(howToWork.matchAll(/`(const [^`]*writes\.[^`]*)`/g), ([, example]) => example);

    const { writes } = await callTool(client, "run", { code: chain });
    for (const write of writes) await org.approve(write);
    await expect.poll(() => org.system.received.map(({ url }) => url)).toEqual(["/tickets", "/tickets/18/comments"]);

    const run = await callTool(client, "run", { code: waiting });
    expect(run.status).toBe("waiting");
    await org.approve(run.writes[0]);
    expect(await callTool(client, "get_run", { runId: run.runId, waitSeconds: 50 })).toMatchObject({
      output: "Tracked in #19",
    });
  });

  onSqlite(
    "a person sees where a stand-in came from, supplies another, and binds a stage to a write's output",
    async () => {
      const org = await withDesk();
      await org.save("functions/open", { source: NUMBERED, tests: [{ expected: 5 }] });
      const page = await open(`${product.url}${org.base}/agents/functions/open`, org.admin);
      await press(page, "Test");
      await page.getByText("Stand-in for the output of desk.createTicket: from the operation's proof").click();
      await see(page, "1 of 1 test failed");
      await page.getByText("Other text shows as [text]").scrollIntoViewIfNeeded();
      await inspect(page, "stand-in");
      await press(page, "Supply the output of desk.createTicket");
      await fill(page, { number: "5" });
      await press(page, "Save and test");
      await see(page, "supplied by this test");
      await see(page, "1 test passed");
      await inspect(page, "stand-in-supplied");
      expect((await org.admin.get(`${org.base}/functions/open`)).tests).toMatchObject(
        supplying({ ...PROVED, number: 5 }),
      );

      await org.save("scripts/track", { stages: commenting(1) });
      await page.goto(`${org.base}/agents/scripts/track`);
      await page.getByLabel("Bind number").selectOption("create.output.number");
      await inspect(page, "write-binding");
      await press(page, "Save and test");
      await see(page, "from the operation's proof");
    },
  );
});
