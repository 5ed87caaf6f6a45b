import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { download, manyEntries, scrape } from "./support/audit.ts";
import { clientOf } from "./support/client.ts";
import { newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, serve, sharedProduct } from "./support/product.ts";

const MOMENT_IN_DAYS = 1e-9;
const DAY_MS = 86_400_000;

describe.each(ENGINES)("the log and the access report, on %s", (engine) => {
  const product = sharedProduct(engine, {
    COUNTERSIGN_LIMIT_LOG_RETENTION_MIN_DAYS: String(MOMENT_IN_DAYS),
    COUNTERSIGN_LIMIT_LOG_RETENTION_NOTICE_SECONDS: "0.001",
  });
  const sql = (statement) => product.store.sql(statement);
  const of = (org) => `org_id = (select id from organizations where name = '${org.name}')`;

  /** The overview takes in the newest entries before it answers, as the job does each minute. */
  const seal = (org) =>
    expect.poll(() => org.admin.get(`${org.base}/monitor/overview`)).toMatchObject({ behind: false });
  const verify = (org, anchor) => org.admin.post(`${org.base}/log/verify`, { anchor });
  const findings = async (org, anchor) => (await verify(org, anchor)).findings.map(({ message }) => message);
  const verifyCommand = (...args) => countersign(["log", "verify", ...args], { env: product.store.env });
  const retain = (org, days) => org.admin.ok("PUT", `${org.base}/log/retention`, { days });

  /** Three checkpoints. The second has a gap in its ids, where another organization wrote. */
  async function sealed() {
    const org = await newOrganization(product);
    await seal(org);
    await sql(manyEntries(org, 9, "n between 4 and 6"));
    await seal(org);
    await sql(manyEntries(org, 2));
    await seal(org);
    const ids = (await org.log("kind=call")).map(({ id }) => id).reverse();
    return { ...org, ids };
  }

  test("each filter and the search narrow the log, and an export has the same entries", async () => {
    const org = await working(product);
    const { runId } = await org.run('await api.finance.getInvoice({ id: "Rechnung_100%" })');
    const write = await org.pay();
    await org.admin.post(`${org.base}/writes/${write.writeId}/refuse`, { reason: "=Zu früh" });
    await org.call("nothing", {});
    const found = async (query) => (await org.log(query)).map(({ action, outcome }) => `${action} ${outcome}`);

    expect(await found("actor=CLERK")).toEqual(["call refused", "call pending", "run succeeded", "call succeeded"]);
    expect(await found("actor=admin@example&kind=write&outcome=refused")).toEqual(["write.refused refused"]);
    expect(await found("connection=finance&actor=clerk")).toEqual(["call refused", "call pending", "call succeeded"]);
    expect(await found("connection=fin")).toEqual([]);
    expect(await found("operation=finance.pay&actor=clerk")).toEqual(["call pending"]);
    expect(await found(`runId=${runId}`)).toEqual(["run succeeded", "call succeeded"]);
    expect(await found(`writeId=${write.writeId}`)).toEqual(["write.refused refused", "call pending"]);
    expect(await found("search=früh pay")).toEqual(["write.refused refused"]);
    expect(await found("search=rechnung_100%25")).toEqual(["call succeeded"]);
    expect(await found("search=rechnung_1_0")).toEqual([]);
    const all = await org.log();
    const { at } = all[3];
    expect(await org.log(`from=${at}`)).toEqual(all.filter((entry) => entry.at >= at));
    expect(await org.log(`from=2020-01-01&to=${at}`)).toEqual(all.filter((entry) => entry.at < at));
    expect((await org.admin.request("GET", `${org.base}/log?from=yesterday`)).body.message).toMatch(/^from: must be/);

    const lines = await download(product, org.admin, `${org.base}/log/export?format=jsonl`);
    expect(lines.text.trimEnd().split("\n").map(JSON.parse)).toEqual(all);
    const csv = await download(product, org.admin, `${org.base}/log/export?format=csv&search=früh`);
    expect(csv.headers.get("content-disposition")).toMatch(/^attachment.*-log-.*\.csv$/);
    expect(csv.text).toMatch(/^\uFEFF"Entry","Time",.*\r\n\d+,"[^"]+","write","write.refused",.*""=Zu früh"".*}"\r\n$/);

    await sql(manyEntries(org, 5200));
    expect(await found("search=früh")).toEqual(["write.refused refused"]);
    const long = await download(product, org.admin, `${org.base}/log/export?format=jsonl`);
    expect([long.headers.get("content-length"), new Set(long.text.trimEnd().split("\n")).size]).toEqual([
      null,
      all.length + 5200,
    ]);
  });

  test("verify names an altered, a removed and an inserted entry", async () => {
    const org = await sealed();
    const before = await verifyCommand("--org", org.name);
    expect(before).toMatchObject({ code: 0, stdout: expect.stringMatching(/: intact\n.*Not sealed yet: 0/) });

    const [altered, removed, beforeGap] = org.ids;
    await sql(`update log set detail = '{"code":"x"}' where id = ${altered}`);
    await sql(`delete from log where id = ${removed}`);
    await sql(`update log set ${of(org)} where id = ${beforeGap + 1}`);
    const after = await verifyCommand("--org", org.name);
    expect([after.code, after.stdout.split("\n").slice(0, 4)]).toEqual([
      2,
      [
        `${org.name}: NOT INTACT`,
        `  Entry ${altered} was altered.`,
        `  Entry ${beforeGap + 1} was inserted.`,
        `  Entry ${removed} was removed.`,
      ],
    ]);
  });

  test("changing the seals to match is found too, and the server does not seal over it", async () => {
    const edited = await sealed();
    await sql(
      `update log_checkpoints set body = replace(body, '"entries"', '"entries" ') where ${of(edited)} and seq = 2`,
    );
    expect(await findings(edited)).toEqual(["Checkpoint 2 was altered, or belongs to another chain."]);

    const cut = await sealed();
    await sql(`delete from log where ${of(cut)} and id > ${cut.ids[5]}`);
    await sql(`delete from log_checkpoints where ${of(cut)} and seq = 3`);
    expect(await findings(cut)).toEqual([expect.stringMatching(/^Checkpoint 3 was removed/)]);

    await sql(`delete from log_chains where ${of(cut)}`);
    expect((await cut.admin.get(`${cut.base}/monitor/overview`)).behind).toBe(true);
    expect(await findings(cut)).toEqual([expect.stringMatching(/^The record of where the chain begins/)]);
  });

  test("only an anchor kept elsewhere shows a log whose seals were all removed", async () => {
    const org = await sealed();
    const { anchor } = await verify(org);
    await sql(manyEntries(org, 1));
    await seal(org);
    expect(await findings(org, anchor)).toEqual([]);

    await sql(`delete from log where id = ${org.ids[0]}`);
    for (const table of ["log_checkpoints", "log_chains"]) await sql(`delete from ${table} where ${of(org)}`);
    await seal(org);
    expect(await findings(org)).toEqual([]);
    expect(await findings(org, anchor)).toEqual([expect.stringMatching(/rolled back or sealed again/)]);
  });

  test("retention leaves the log intact and the last uses known, and stops at an entry that was tampered with", async () => {
    const [org, tampered] = [await working(product), await sealed()];
    await org.read();
    await sql(`update log set outcome = 'failed' where id = ${tampered.ids[0]}`);
    const report = await org.admin.get(`${org.base}/access-report?search=getInvoice`);
    const count = (await org.log()).length;
    expect(await org.admin.code("PUT", `${org.base}/log/retention`, { days: 0 })).toBe("invalid_input");
    for (const one of [org, tampered]) await retain(one, MOMENT_IN_DAYS);

    await expect.poll(async () => (await verify(org)).pruned).toBeGreaterThanOrEqual(count);
    await expect.poll(() => product.printed.stderr).toContain("Retention has stopped");
    expect(await org.log("kind=call")).toEqual([]);
    expect((await org.log())[0]).toMatchObject({ action: "log.prune", actor: { kind: "system" } });
    expect(await findings(org)).toEqual([]);
    expect(await org.admin.get(`${org.base}/access-report?search=getInvoice`)).toEqual(report);
    expect(report.items[0].lastUsedAt).not.toBeNull();
    expect(await findings(tampered)).toEqual([`Entry ${tampered.ids[0]} was altered.`]);

    await retain(tampered, 400);
    await sql(`update log_chains set body = replace(body, '"days":400', '"days":1') where ${of(tampered)}`);
    expect(await tampered.admin.code("GET", `${tampered.base}/log/retention`)).toBe("invalid_state");
  });

  test("the access report says who holds each operation, through what, and which grants lie unused", async () => {
    const org = await working(product);
    const source = 'export default async function () { return (await api.finance.getInvoice({ id: "A" })).total }';
    await org.publish("functions/total", { source, tests: [{ input: {} }] });
    const stages = [{ name: "look", call: "finance.getInvoice", input: { id: "B" } }];
    await org.publish("scripts/check", { stages, tests: [{ input: {} }] });
    await org.goLive("helper", ["functions.total"], "check");
    const helper = await org.agentToken("helper");
    const report = async (query = "") => (await org.admin.get(`${org.base}/access-report?${query}`)).items;
    const unused = async () =>
      (await report("only=unused")).flatMap(({ operation, grants }) =>
        grants.filter((grant) => grant.unused).map(({ holder }) => `${holder} ${operation}`),
      );
    expect(await unused()).toEqual([]);

    await sql(`update grant_uses set since = since - ${31 * DAY_MS} where ${of(org)}`);
    await org.run({ function: "total", input: {} }, helper);
    await org.call("getInvoice", {});
    await org.admin.post(`${org.finance}/operations/getInvoice/preview`, { input: { id: "C" } });
    await org.pay();
    expect(await unused()).toEqual(["clerk finance.getInvoice", "scripts.check.look finance.getInvoice"]);
    await org.run({ script: "check", input: {} }, helper);
    expect(await unused()).toEqual(["clerk finance.getInvoice"]);

    await org.admin.ok("PUT", `${org.finance}/operations/odd`, { method: "GET", path: "/odd", summary: "=1+1" });
    await org.admin.ok("PATCH", org.finance, { name: "books", accessLevel: "read" });
    const used = expect.any(String);
    const rows = await report();
    expect(rows).toMatchObject([
      { operation: "books.deleteInvoice", enabled: false, state: "candidate", grants: [], lastUsedAt: null },
      {
        operation: "books.getInvoice",
        enabled: true,
        approval: "not_required",
        lastUsedAt: used,
        grants: [
          { holder: "clerk", agents: ["clerk"], lastUsedAt: null },
          { holder: "functions.total", agents: ["helper"], lastUsedAt: used },
          { holder: "scripts.check.look", agents: ["helper"], lastUsedAt: used },
        ],
      },
      { operation: "books.listInvoices" },
      { operation: "books.odd" },
      { operation: "books.pay", enabled: false, state: "reads_only", approval: "person", lastUsedAt: used },
      { operation: "functions.total", grants: [{ holder: "helper", lastUsedAt: used }] },
    ]);
    const { nextCursor } = await org.admin.get(`${org.base}/access-report?limit=2`);
    expect(await report(`cursor=${nextCursor}`)).toEqual(rows.slice(2));

    const lines = (await download(product, org.admin, `${org.base}/access-report/export?format=csv`)).text.split(
      "\r\n",
    );
    expect(lines).toHaveLength(10);
    expect(lines[2]).toMatch(/^"books.getInvoice","Get an invoice","read",.*"clerk","clerk","","[^"]+",,"yes",/);
    expect(lines[6]).toMatch(/^"books.odd","'=1\+1",/);
  });

  if (engine === "sqlite") {
    test("a server that is stopped seals its last entries", async () => {
      const org = await newOrganization(product);
      await product.stop();
      expect((await verifyCommand("--org", org.name)).stdout).toMatch(
        /intact\n.*Checked: [1-9]\d*\. Not sealed yet: 0/,
      );
      expect(await verifyCommand("--org", "nobody")).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/no organization named/),
      });
    });
    return;
  }

  test("an entry that commits after a later one is sealed in its place", async () => {
    const org = await sealed();
    const slow = new pg.Client(product.store.env.COUNTERSIGN_DATABASE_URL);
    await slow.connect();
    onTestFinished(() => slow.end());
    await slow.query(`begin; ${manyEntries(org, 1)}`);
    await sql(manyEntries(org, 1));
    expect((await org.admin.get(`${org.base}/monitor/overview`)).behind).toBe(true);
    await slow.query("commit");
    await seal(org);
    expect(await verify(org)).toMatchObject({ intact: true, unsealed: 0, checked: (await org.log()).length });
  });

  test("a node's next scrape shows each change that another node made, also if that node sealed it first", async () => {
    const other = await serve(product.store);
    onTestFinished(() => other.stop("SIGKILL"));
    const org = await working(product);
    const { token } = await org.token("admin");
    async function shown() {
      const [here, there] = [await scrape(product, token), await scrape(other, token)];
      expect(there.text).toBe(here.text);
      return there.text.replaceAll(`org="${org.name}",`, "");
    }
    expect(await shown()).toContain('writes{status="pending"} 0\n');
    await org.read();
    expect(await shown()).toContain('calls_total{connection="finance",outcome="succeeded"} 1\n');
    await org.pay();
    expect(await shown()).toContain('writes{status="pending"} 1\n');
    await org.admin.post(`${org.finance}/disable`);
    expect(await shown()).toContain('resources{status="unusable"} 1\n');
    await sql(`update log_chains set body = body || ' ' where ${of(org)}`);
    expect((await scrape(other, token)).text).toMatch(/^countersign_log_seal_lag_seconds\S+ (?!0$)/m);
  });

  test("two nodes take each entry once; on a team's server metrics need a token, and a shorter retention waits", async () => {
    const env = {
      COUNTERSIGN_PUBLIC_URL: "http://countersign.example.test",
      COUNTERSIGN_METRICS_TOKEN: "the-operator",
    };
    const other = await serve(product.store, env);
    onTestFinished(() => other.stop("SIGKILL"));
    const org = await newOrganization(product);
    await sql(manyEntries(org, 3000));
    const { token } = await org.token("admin");
    await Promise.all([seal(org), scrape(other, token), scrape(other, token), scrape(product, token)]);
    expect(await verify(org)).toMatchObject({ intact: true, unsealed: 0 });
    const counted = `countersign_calls_total{org="${org.name}",connection="",outcome="succeeded"} 3000\n`;
    expect((await scrape(other, "the-operator")).text).toContain(counted);
    expect([(await scrape(other)).status, (await scrape(other, "the-operato")).status]).toEqual([401, 401]);

    const admin = clientOf(other, () => ({ cookie: org.admin.cookie, origin: env.COUNTERSIGN_PUBLIC_URL }));
    expect(await admin.code("PUT", `${org.base}/log/retention`, { days: 29 })).toBe("invalid_input");
    const { from } = await admin.ok("PUT", `${org.base}/log/retention`, { days: 30 });
    expect(Math.round((Date.parse(from) - Date.now()) / DAY_MS)).toBe(7);
    expect((await retain(org, 60)).from).toBe(from);
  });
});
