import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { newDatabase } from "./support/database.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { describing, json, startSystem } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("postgres");

function newFolder(files = {}) {
  const path = scratchFolder("configuration");
  onTestFinished(() => rmSync(path, { recursive: true }));
  const folder = {
    path,
    read: () =>
      Object.fromEntries(
        globSync("**/*.*", { cwd: path }).map((file) => [file, readFileSync(join(path, file), "utf8")]),
      ),
    write(more) {
      for (const [file, text] of Object.entries(more)) {
        mkdirSync(dirname(join(path, file)), { recursive: true });
        writeFileSync(join(path, file), text);
      }
      return folder;
    },
  };
  return folder.write(files);
}

async function commandsFor(org, variables = {}) {
  const env = { COUNTERSIGN_TOKEN: (await org.token("admin")).token, FINANCE__TOKEN: KEY, ...variables };
  const cli = (...args) => countersign([...args, "--url", product.url, "--org", org.name], { env });
  return {
    cli,
    async exported(folder = newFolder()) {
      expect(await cli("export", folder.path)).toMatchObject({ code: 0 });
      return folder;
    },
    async apply(folder, ...flags) {
      const { code, stdout, stderr } = await cli("apply", folder.path, ...flags);
      expect([code, stderr]).toEqual([0, ""]);
      return stdout;
    },
    /** Every change, and every write, is in here. */
    history: async () =>
      JSON.stringify([await org.log("kind=change&limit=1000"), await org.admin.get(`${org.base}/writes`)]),
  };
}

const returning = (value) => `export default async function () {\n  return ${value};\n}\n`;

test("export, apply to an empty organization and export again give the same files, and applying again changes nothing, also from Windows", async () => {
  const from = await working(product);
  const put = (path, body) => from.admin.ok("PUT", `${from.base}/${path}`, body);
  await from.admin.ok("PATCH", from.finance, {
    rateLimit: { calls: 500, seconds: 1 },
    fixedParameters: [{ in: "header", name: "X-Tenant", value: "007" }],
    alwaysAsk: ["low"],
  });
  await from.admin.post(`${from.finance}/operations/getInvoice/enable`, { input: { id: "INV-1" } });
  await from.admin.post(`${from.finance}/operations/deleteInvoice/block`);
  await from.admin.ok("PATCH", `${from.finance}/operations/pay`, { money: true });
  await put("connections/finance/operations/getNote", { method: "GET", path: "/notes/{id}", summary: "Größe: no" });
  await put("response-samples", { enabled: false });
  await from.admin.post(`${from.base}/connections`, { name: "con", kind: "knowledge" });
  await from.admin.post(`${from.base}/connections/con/operations/search/enable`, { input: { query: "prices" } });
  const tests = [{ name: "no", input: { when: "2026-12-01", amount: "119.00" }, expected: 119 }];
  await from.publish("functions/total", {
    source: returning('(await api.finance.getInvoice({ id: "1" })).total'),
    tests,
  });
  await put("functions/Total", { source: returning("functions.total({})").replaceAll("\n", "\r\n") });
  await put("functions/aux", { source: returning('"Müller"') });
  await put("scripts/check", {
    stages: [
      { name: "sum", call: "functions.total" },
      { name: "ask", instructions: "First: {{sum}}\n  # then pay ", resources: ["finance.pay"] },
    ],
  });
  const resources = [{ name: "finance.getInvoice", fixed: { id: "1" } }, "finance.listInvoices", "con"];
  await put("agents/clerk", { instructions: "One\r\ntwo", resources, script: "check" });

  const source = await commandsFor(from);
  const first = await source.exported();
  const files = first.read();
  expect(
    Object.keys(files)
      .map((path) => path.replace(/-\w{6}\./, "-X."))
      .sort(),
  ).toEqual([
    "agents/clerk.yaml",
    "agents/members.yaml",
    "connections/con-X.yaml",
    "connections/finance.yaml",
    "functions/Total-X.ts",
    "functions/aux-X.ts",
    "functions/total-X.ts",
    "functions/total-X.yaml",
    "organization.yaml",
    "scripts/check.yaml",
  ]);
  expect(new Set(Object.keys(files).map((path) => path.toLowerCase())).size).toBe(10);
  expect(JSON.stringify(files)).not.toMatch(new RegExp(`${KEY}|${from.name}|\\b(con|op|res|wr)_\\w|T\\d\\d:`));

  const to = await newOrganization(product);
  const target = await commandsFor(to);
  const empty = await target.history();
  const planned = await target.apply(first, "--dry-run");
  expect(planned).toContain(`Would do:\n  Stop keeping recent responses`);
  expect(planned).toContain(`FINANCE__TOKEN is for ${from.system.url}`);
  expect(await target.history()).toBe(empty);

  const told = await target.apply(first);
  const [proof] = (await to.admin.get(`${to.base}/writes`)).items;
  expect(told).toContain(`Approve the proof of finance.pay, which is a real write in Live\n      ${proof.approvalUrl}`);
  expect(told).toContain(`Make functions.total live\n      ${product.url}/orgs/${to.name}/agents/functions/total`);
  expect([proof.status, from.system.writes()]).toEqual(["pending", []]);
  expect((await target.exported()).read()).toEqual(files);

  const windows = newFolder({ "Thumbs.db": "", "agents/desktop.ini": "" });
  for (const [path, text] of Object.entries(files))
    windows.write({ [path]: `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n` });
  const history = await Promise.all([target.history(), source.history()]);
  for (const said of await Promise.all([target.apply(first), target.apply(windows), source.apply(windows)]))
    expect(said).toMatch(/^No changes\./);
  expect(await Promise.all([target.history(), source.history()])).toEqual(history);

  await to.admin.post(`${to.base}/writes/${proof.writeId}/refuse`);
  expect(await target.apply(first)).toMatch(/^No changes\..*is refused, so it is not asked for again/s);
}, 120_000);

test("every kind of connection is exported with variables for its secrets, and once a person has taken the listed steps nothing waits or differs", async () => {
  const [from, to, system] = [await newOrganization(product), await newOrganization(product), await startSystem()];
  const database = await newDatabase("create table terms (days int); grant select on terms to :role");
  const approver = await from.member("approver");
  const [tools, images] = [await startToolServer("current"), await startSystem()];
  images.answer = (_request, response) => json(response, 200, { data: [] });
  const { ca, certificate, key } = inject("certificates");
  const headers = [{ name: "X-Key", value: "secret-one" }];
  const oauth = { type: "oauth2_client_credentials", tokenUrl: system.url, clientId: "us", clientSecret: "secret-two" };
  for (const connection of [
    { name: "terms", ...database.connection },
    {
      name: "unused",
      kind: "api",
      address: system.url,
      credential: oauth,
      tls: { ca, certificate, key },
      proxy: system.url.replace("//", "//u:secret-three@"),
    },
    { name: "books", kind: "api", address: system.url, credential: { type: "headers", headers } },
    {
      name: "tools",
      kind: "mcp",
      address: tools.url,
      test: { address: tools.url, credential: { type: "bearer", token: "secret-five" } },
    },
    { name: "pictures", kind: "images", address: images.url, credential: { type: "bearer", token: "secret-six" } },
  ])
    await from.admin.post(`${from.base}/connections`, connection);
  const node = { type: "object", properties: { next: { $ref: "#/components/schemas/Node" } } };
  const parameters = [
    { name: "ids", in: "query", explode: false, schema: { type: "array", items: { type: "integer" } } },
  ];
  const requestBody = { content: { "application/json": { schema: { $ref: "#/components/schemas/Node" } } } };
  const form = { type: "object", properties: { scan: { type: "string", format: "binary" }, note: { type: "string" } } };
  const put = {
    operationId: "attach",
    requestBody: { required: true, content: { "multipart/form-data": { schema: form } } },
  };
  const paths = {
    "/nodes": { get: { operationId: "find", parameters }, post: { operationId: "add", requestBody }, put },
  };
  const document = JSON.stringify(
    describing(paths, { servers: [{ url: "/v2" }], components: { schemas: { Node: node } } }),
  );
  await from.admin.post(`${from.base}/connections/books/discover`, { document });
  await from.admin.ok("PUT", `${from.base}/connections/terms/operations/days`, { sql: "select days\nfrom terms" });
  for (const name of ["add", "attach"])
    await from.admin.post(`${from.base}/connections/books/operations/${name}/block`);
  await from.admin.post(`${from.base}/connections/tools/discover`);
  async function takeSteps({ admin, base }) {
    await admin.post(`${base}/connections/tools/operations/getInvoice/enable`, { class: "read", input: { id: "1" } });
    await admin.post(`${base}/connections/pictures/turn-on`, { operations: ["generate"] });
    await admin.post(`${base}/connections/terms/operations/days/enable`);
    await admin.post(`${base}/connections/books/operations/find/enable`, { input: { ids: [1, 2] } });
    await admin.ok("PATCH", `${base}/connections/books`, { approvers: [approver.userId] });
    await admin.ok("PATCH", base, { agentsMd: "Use books.", secondPerson: true });
    await admin.ok("PUT", `${base}/policy`, { name: "Routine", classes: ["low"], dailyCount: 5 });
  }
  await takeSteps(from);

  const first = await (await commandsFor(from)).exported();
  expect(JSON.stringify(first.read())).not.toMatch(
    new RegExp(`secret-|PRIVATE KEY|${database.password}|${approver.userId}`),
  );
  const target = await commandsFor(to, {
    TERMS__USERNAME: database.role,
    TERMS__PASSWORD: database.password,
    UNUSED__CLIENT_SECRET: "secret-two",
    TOOLS__TEST_TOKEN: "secret-five",
    PICTURES__TOKEN: "secret-six",
    UNUSED__TLS_KEY: key,
    UNUSED__PROXY: system.url.replace("//", "//u:secret-three@"),
    BOOKS__KEY_1: "secret-four",
  });
  const [, waits] = (await target.apply(first)).split("Waits for a person:");
  expect(waits.match(/(?<=^ {2})\S.*/gm)).toEqual([
    "Change the settings",
    "Change AGENTS.md",
    "Set the policy",
    "Enable books.find",
    "Change approvers of books",
    "Enable pictures.generate",
    "Enable terms.days",
    "Enable tools.getInvoice",
  ]);

  const { url } = await to.admin.post(`${to.base}/invitations`, { email: approver.email, role: "approver" });
  await approver.post("/invitations/accept", { secret: url.split("#")[1] });
  await takeSteps(to);
  expect(system.received.map((request) => [request.url, request.headers["x-key"]])).toEqual([
    ["/v2/nodes?ids=1,2", "secret-one"],
    ["/v2/nodes?ids=1,2", "secret-four"],
  ]);
  const takenBy = async ({ admin, base }, name) => {
    const { inputSchema, call } = await admin.get(`${base}/connections/books/operations/${name}`);
    return [inputSchema, call.parameters, call.body];
  };
  for (const name of ["find", "add", "attach"]) expect(await takenBy(to, name)).toEqual(await takenBy(from, name));
  expect(await target.apply(first)).toBe("No changes.\n");
  expect((await target.exported()).read()).toEqual(first.read());
}, 120_000);

test("apply tightens and drafts, leaves loosening to a person, and deletes nothing", async () => {
  const org = await working(product);
  await org.admin.post(`${org.finance}/operations/deleteInvoice/block`);
  const { apply, exported, cli } = await commandsFor(org, { FINANCE__TOKEN: "a-new-key-7731" });
  const folder = newFolder({
    "connections/finance.yml": `kind: api
address: ${org.system.url}/
credential: { type: bearer, token: "\${FINANCE__TOKEN}" }
accessLevel: read
probeMinutes: null
operations:
  - { name: pay, state: revoked, class: low }
  - { name: deleteInvoice, state: enabled }
  - { name: listInvoices, state: enabled }
`,
    "connections/crm.yaml": `kind: mcp
address: ${org.system.url}
credential: { type: oauth2_authorization_code, clientId: us, authorizationUrl: "${org.system.url}", tokenUrl: "${org.system.url}" }
discover: true
operations: [{ name: find, state: enabled }]
`,
    "agents/reader.yaml": "resources: [finance]",
    "agents/seller.yaml": "resources: [crm.find]",
  });
  const told = await apply(folder, "--rotate-credentials");
  expect(told.match(/^ {0,2}\S.*/gm)).toEqual([
    "Done:",
    "  Create the connection crm",
    "  Allow only reads on finance",
    "  Rotate the credential of finance",
    "  Revoke finance.pay",
    "  Enable finance.listInvoices, by a real read",
    "  Save a draft of agents.reader",
    "Waits for a person:",
    "  Sign in to crm, or give it a new credential. Then apply again",
    "  Change probeMinutes of finance",
    "  Lower the class of finance.pay from high to low",
    "  Enable finance.deleteInvoice",
    "  Make agents.reader live",
    "  Apply again to save agents.seller",
    "On the server and not in the files, and left as it is:",
    "  finance.getInvoice (enabled)",
    "  agents.clerk",
  ]);
  expect((await org.read()).status).toBe(200);
  expect(org.system.received.at(-1).headers.authorization).toBe("Bearer a-new-key-7731");
  expect(await apply(folder)).toMatch(/^No changes\./);

  expect((await cli("export", folder.path)).stderr).toContain("so it is not an earlier export");
  await exported(folder.write({ "organization.yaml": "", "functions/gone.ts": "", "notes.txt": "mine" }));
  expect(Object.keys(folder.read()).filter((path) => /gone|notes|\.yml/.test(path))).toEqual(["notes.txt"]);
}, 120_000);

test("triggers are applied as a draft, named in words, and exported without a secret", async () => {
  const org = await working(product);
  org.system.answer = (_request, response) => json(response, 200, [{ id: "INV-1" }]);
  await org.admin.post(`${org.finance}/operations/listInvoices/enable`);
  const { apply, exported } = await commandsFor(org);
  const clerk = `${org.base}/agents/clerk`;
  const without = await exported();
  expect(JSON.stringify([without.read(), await org.admin.get(`${org.base}/configuration`)])).not.toContain("triggers");
  without.write({ "agents/members.yaml": "resources: []\ntriggers: []" });
  expect(await apply(without)).toMatch(/^No changes\./);
  const file = (schedule) => ({
    "agents/clerk.yaml": `resources: [finance.getInvoice, finance.listInvoices, finance.pay]
triggers:
  - name: everyMorning
    schedule: ${schedule}
    timeZone: Europe/Berlin
    input: { account: "007" }
  - name: issueOpened
    webhook: { match: { action: [opened, reopened], issue.locked: false } }
  - name: newInvoice
    poll: { call: finance.listInvoices, key: id, minutes: 600 }
`,
  });
  const folder = newFolder(file("0 8 * * 1-5"));
  const added = [
    "Adds the trigger everyMorning: At 08:00, Monday through Friday (Europe/Berlin)",
    'Adds the trigger issueOpened: For each signed delivery to its webhook in which action is "opened" or "reopened", and issue.locked is false',
    "Adds the trigger newInvoice: For each new id in finance.listInvoices, read every 600 minutes",
  ];
  const named = (told) => told.match(/\w+ the trigger .*/g);
  expect(named(await apply(folder, "--dry-run"))).toEqual(added);
  expect(named(await apply(folder))).toEqual(added);
  expect((await org.admin.get(`${clerk}/triggers`)).items).toEqual([]);

  await org.admin.post(`${clerk}/activate`, { version: 2 });
  const { secret, url } = await org.admin.post(`${clerk}/triggers/issueOpened/secret`);
  await org.admin.post(`${clerk}/triggers/everyMorning/pause`);
  const withTriggers = await exported();
  const text = JSON.stringify(withTriggers.read());
  expect([text.includes("0 8 * * 1-5"), text.includes(secret), text.includes(url)]).toEqual([true, false, false]);
  for (const told of await Promise.all([apply(folder), apply(withTriggers)])) expect(told).toMatch(/^No changes\./);

  expect(named(await apply(folder.write(file("30 9 * * *")), "--dry-run"))).toEqual([
    "Changes the trigger everyMorning: At 09:30 (Europe/Berlin)",
  ]);
  expect(named(await apply(without))).toEqual([
    "Removes the trigger everyMorning",
    "Removes the trigger issueOpened. Once this draft is live, its URL and secret stop working for good.",
    "Removes the trigger newInvoice",
  ]);
  expect((await org.admin.get(`${clerk}/triggers`)).items).toHaveLength(3);
}, 120_000);

test("every fault is told with its file and line before anything changes, and no secret is repeated", async () => {
  const org = await newOrganization(product);
  const { cli, history } = await commandsFor(org);
  const before = await history();
  const api = (rest) => `kind: api\naddress: http://127.0.0.1:1\n${rest}`;
  async function faultsOf(files) {
    const { path } = newFolder({ "connections/fine.yaml": "kind: knowledge", ...files });
    const { code, stderr } = await cli("apply", path);
    expect([code, stderr.includes("hunter2")]).toEqual([1, false]);
    return stderr.replaceAll(`${path}/`, "").trimEnd().split("\n");
  }
  const like = (...patterns) => [...patterns.map((pattern) => expect.stringMatching(pattern)), "Nothing was changed."];

  const [unreadable, unsound] = await Promise.all([
    faultsOf({
      "connections/a - Copy.yaml": "",
      "connections/b.yaml": api("credential: [hunter2\nkind: x"),
      "connections/c.yaml": api("operations:\n  - name: get\n    state: enabled\n    proofInput: { id: 007 }"),
      "connections/d.yaml": api("operations:\n  - name: get\n    state: on\nacessLevel: read"),
      "functions/old.ts": Buffer.from(returning('"Müller"'), "latin1"),
      "agents/bomb.yaml": "a: &a [1]\nb: [*a, *a]",
      "agents/often.yaml": "triggers:\n  - name: a\n    schedule: */5 * * * *\n    timeZone: UTC",
      "agents/wide.yaml": Buffer.from("resources: []", "utf16le"),
    }),
    faultsOf({
      "connections/a.yaml": api("credential:\n  type: bearer\n  token: hunter2"),
      "connections/b.yaml": api(`credential: { type: bearer, token: "\${NOT_SET}" }`),
      "connections/c.yaml": api(`credential: { type: bearer, token: "\${COUNTERSIGN_TOKEN}" }`),
      "connections/d.yaml": "kind: postgres\naddress: postgres://me:hunter2@127.0.0.1:1/books",
      "functions/broken.ts": returning("1 +* 2"),
      "functions/lost.ts": returning("api.a.getNothing({})"),
      "scripts/late.yaml": "stages:\n  - { name: a, call: functions.lost }\n  - { name: b, instructions: '{{c}}' }",
      "agents/clerk.yaml": "resources:\n  - functions.lost\n  - functions.lots",
      "agents/late.yaml": "triggers:\n  - name: a\n    schedule: 0 25 * * *\n    timeZone: UTC",
    }),
  ]);
  expect(unreadable).toEqual(
    like(
      /^connections\/a - Copy.yaml:1: is not named/,
      /^connections\/b.yaml:4: /,
      /^connections\/c.yaml:6: .*Put it in quotes/,
      /^connections\/d.yaml:5: operations.0.state: /,
      /^connections\/d.yaml:6: .*acessLevel/,
      /^functions\/old.ts:1: .*Save it as UTF-8/,
      /^agents\/bomb.yaml:2: aliases/,
      /^agents\/often.yaml:3: /,
      /^agents\/often.yaml:3: YAML cannot read this schedule without quotes/,
      /^agents\/wide.yaml:1: .*Save it as UTF-8/,
    ),
  );
  expect(unsound).toEqual(
    like(
      /^connections\/a.yaml:5: credential.token: must be a variable/,
      /^connections\/b.yaml:3: .*NOT_SET is not set/,
      /^connections\/c.yaml:3: .*Countersign's own/,
      /^connections\/d.yaml:2: address: holds a login/,
      /^functions\/broken.ts:2: /,
      /^functions\/lost.ts:2: a.getNothing is neither/,
      /^scripts\/late.yaml:3: .*neither input nor an earlier stage/,
      /^agents\/clerk.yaml:3: .*Did you mean functions.lost/,
      /^agents\/late.yaml:3: triggers.0.schedule: is not valid cron/,
    ),
  );
  expect(await history()).toBe(before);
});
