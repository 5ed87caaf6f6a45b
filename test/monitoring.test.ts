import { readFileSync } from "node:fs";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { Histogram, Registry } from "prom-client";
import { expect, test } from "vitest";
import { manyEntries, scrape, sharedCollector } from "./support/audit.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { connected, KEY, newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const collector = await sharedCollector();
const product = sharedProduct("sqlite", {
  COUNTERSIGN_OTLP_ENDPOINT: `${collector.url}/otlp/`,
  COUNTERSIGN_OTLP_HEADERS: "x-api-key=a%20b=c, x-team=finance",
  COUNTERSIGN_LIMIT_TRACE_SECONDS: "0.05",
});
const open = sharedBrowser();
const HOUR_MS = 3_600_000;

/** Two reads that work, two that fail, a refusal, and a write approved after an hour whose outcome is unknown. */
async function busy() {
  const org = await working(product);
  await Promise.all([org.read(), org.read(), org.call("madeUpByTheCaller", {})]);
  const write = await org.pay();
  await product.store.sql(`update log set at = at - ${HOUR_MS} where write_id = '${write.writeId}'`);
  org.system.answer = (request, response) => json(response, request.method === "GET" ? 429 : 500, {});
  await Promise.all([org.read(), org.read(), org.approve(write)]);
  org.system.answerAsUsual();
  return org;
}

test("the overview counts calls, times them and their approvals, and groups failures by cause", async () => {
  const org = await busy();
  const { total, steps, causes } = await org.admin.get(`${org.base}/monitor/overview`);
  expect(total).toMatchObject({
    calls: { total: 6, succeeded: 2, held: 1 },
    failures: { call: 2, refusal: 1, write: 1, run: 0 },
    latency: { count: 6 },
    approval: { count: 2, p95Ms: expect.closeTo(HOUR_MS, -5) },
  });
  expect([steps.length, steps.reduce((sum, { calls }) => sum + calls.total, 0)]).toEqual([24, 6]);
  expect(causes).toEqual([
    { kind: "call", cause: "rate_limited", count: 2, subjects: [{ subject: "finance.getInvoice", count: 2 }] },
    { kind: "refusal", cause: "not_enabled", count: 1, subjects: [{ subject: "finance", count: 1 }] },
    { kind: "write", cause: "system_error", count: 1, subjects: [{ subject: "finance.pay", count: 1 }] },
  ]);
  const month = await org.admin.get(`${org.base}/monitor/overview?range=30d&utcOffset=2`);
  expect([month.total, month.steps.length, month.from.slice(11, 16)]).toEqual([total, 30, "22:00"]);

  const even = await newOrganization(product);
  await product.store.sql(manyEntries(even, 100));
  const { latency } = (await even.admin.get(`${even.base}/monitor/overview`)).total;
  expect(latency, "1 to 100 ms").toEqual({
    count: 100,
    medianMs: expect.closeTo(50, -0.3),
    p95Ms: expect.closeTo(95, -0.3),
  });
});

test("metrics agree with the log, hold no caller's words, and show a token only its own organization", async () => {
  const org = await busy();
  const { text } = await scrape(product, (await org.token("admin")).token);
  const labels = `org="${org.name}",connection="finance"`;
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      `countersign_calls_total{${labels},outcome="succeeded"} 2`,
      `countersign_calls_total{${labels},outcome="refused"} 1`,
      `countersign_failures_total{${labels},kind="call",cause="rate_limited"} 2`,
      `countersign_write_steps_total{${labels},status="unknown"} 1`,
      `countersign_approval_wait_seconds_count{${labels}} 2`,
      `countersign_writes{org="${org.name}",status="unknown"} 1`,
      `countersign_log_seal_lag_seconds{org="${org.name}"} 0`,
    ]),
  );
  expect(new Set(text.match(/org="\w+"/g))).toEqual(new Set([`org="${org.name}"`]));
  expect(text).not.toMatch(/madeUpByTheCaller|process_/);

  const registry = new Registry();
  const buckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
  const expected = new Histogram({ name: "expected", help: "Expected", buckets, registers: [registry] });
  for (const { kind, action, outcome, durationMs } of await org.log()) {
    if (durationMs !== null && (kind === "write" || (action === "call" && /succeeded|failed/.test(outcome))))
      expected.observe(durationMs / 1000);
  }
  const bucketsIn = (all, name) => all.match(new RegExp(`(?<=${name}_bucket.*)le=.*`, "g"));
  expect(bucketsIn(text, "call_duration_seconds")).toEqual(bucketsIn(await registry.metrics(), "expected"));

  const writer = await org.token("admin", await org.member("writer"));
  for (const { token } of [org.agent, await org.token("use"), writer])
    expect((await scrape(product, token)).status).toBe(403);
  const everything = (await scrape(product)).text;
  expect(everything).toMatch(/org="first"[\s\S]*countersign_process_resident_memory_bytes \d+/);
  expect(everything.split("\n").filter((line) => !/^(# (HELP|TYPE) )?countersign_|^$/.test(line))).toEqual([]);
});

test("a collector that asks for a pause gets no request before it has passed, and then the same traces", async () => {
  const org = await working(product);
  Object.assign(collector, { status: 429, headers: { "retry-after": "2" }, refusedAt: [] });
  await org.read();
  await expect.poll(() => collector.refusedAt.length).toBeGreaterThan(0);
  const accepted = collector.requests.length;
  Object.assign(collector, { status: 200, headers: {} });
  await expect.poll(() => JSON.stringify(collector.requests.slice(accepted))).toMatch(/"clerk"/);
  expect(collector.requests[accepted].at).toBeGreaterThanOrEqual(collector.refusedAt[0] + 2000);
  collector.refusedAt = [];
});

test("a run and its write are one trace, which reaches a collector that was down, with no payload in it", async () => {
  const org = await working(product);
  collector.status = 503;
  const { runId, writes } = await org.run(`await api.finance.getInvoice({ id: "PRIVATE-1" });
    await api.finance.pay({ body: { amount: 5, memo: "PRIVATE-2" } }); throw new Error("PRIVATE-3")`);
  await org.approve(writes[0]);
  await org.call("PRIVATE4", {});
  await expect.poll(() => collector.refusedAt.length).toBeGreaterThan(0);
  collector.status = 200;

  const attributesOf = (span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value.stringValue]));
  const spansWhere = (name, value) =>
    collector.requests
      .flatMap(({ body }) => body.resourceSpans[0].scopeSpans[0].spans)
      .filter((span) => attributesOf(span)[name] === value);
  const ofOrg = () => spansWhere("countersign.organization", org.name);
  await expect.poll(() => ofOrg().at(-1)?.name).toBe("call");
  const spans = spansWhere("countersign.run.id", runId);
  const nameOf = (id) => spans.find(({ spanId }) => spanId === id)?.name;
  expect(spans.map(({ name, parentSpanId }) => [name, nameOf(parentSpanId)])).toEqual([
    ["call finance.getInvoice", "run code"],
    ["call finance.pay", "run code"],
    ["run code", undefined],
    ...["approved", "sending", "sent"].map((step) => [`write.${step} finance.pay`, "call finance.pay"]),
  ]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(JSON.stringify(collector.requests)).not.toMatch(new RegExp(`PRIVATE|${KEY}|example\\.test`));
  expect(collector.requests[0]).toMatchObject({
    url: "/otlp/v1/traces",
    headers: { "content-type": "application/json", "x-api-key": "a b=c", "x-team": "finance" },
  });

  // OpenTelemetry's own serializer, given the same facts, must write the same request.
  const [read, , root] = spans;
  const [ended, failed] = [(await org.log(`runId=${runId}`)).at(-1), await org.admin.get(`${org.base}/runs/${runId}`)];
  const hrTime = (ms) => [Math.floor(ms / 1000), Math.round((ms % 1000) * 1000) * 1000];
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  const resource = { attributes: { "service.name": "countersign", "service.version": version } };
  const official = (span, facts) => ({
    ...{ resource, instrumentationScope: { name: "countersign", version }, events: [], links: [] },
    ...{ name: span.name, attributes: attributesOf(span), spanContext: () => span, ...facts },
  });
  const request = JsonTraceSerializer.serializeRequest([
    official(read, {
      kind: SpanKind.CLIENT,
      status: { code: SpanStatusCode.UNSET },
      parentSpanContext: root,
      startTime: hrTime(Date.parse(ended.at) - ended.durationMs),
      endTime: hrTime(Date.parse(ended.at)),
    }),
    official(root, {
      kind: SpanKind.INTERNAL,
      status: { code: SpanStatusCode.ERROR },
      startTime: hrTime(Date.parse(failed.createdAt)),
      endTime: hrTime(Date.parse(failed.timeline.find(({ kind }) => kind === "run").at)),
    }),
  ]);
  const [sent] = collector.requests[0].body.resourceSpans;
  expect(JSON.parse(Buffer.from(request).toString())).toMatchObject({
    resourceSpans: [{ ...sent, scopeSpans: [{ ...sent.scopeSpans[0], spans: [read, root] }] }],
  });
  expect(`${root.traceId} ${root.spanId}`).toMatch(/^[0-9a-f]{32} [0-9a-f]{16}$/);
});

test("the first steps follow what has really been done, and search finds only what a role may see", async () => {
  const done = async ({ admin, base }) =>
    Object.entries((await admin.get(`${base}/first-run`)).done).flatMap(([step, isDone]) => (isDone ? [step] : []));
  expect([await done(await newOrganization(product)), await done(await connected(product))]).toEqual([[], ["connect"]]);
  const org = await working(product);
  expect(await done(org)).toEqual(["connect", "prove", "give"]);
  const write = await org.pay();
  expect(await done(org)).toEqual(["connect", "prove", "give", "client"]);
  await org.approve(write);
  expect(await done(org)).toContain("approve");

  const found = async (person, text) =>
    (await person.get(`${org.base}/search?text=${text}`)).items.map(({ name }) => name);
  expect(await found(org.admin, "fin invoice")).toEqual([
    "finance.getInvoice",
    "finance.deleteInvoice",
    "finance.listInvoices",
  ]);
  const reader = await org.member("reader");
  expect([await found(reader, ""), await found(reader, "pay")]).toEqual([["clerk", "members"], []]);
});

test("an auditor reads the charts, the log and the access report; an Admin has first steps and sets retention", async () => {
  const org = await busy();
  const markup = '<img src=x onerror="alert(1)">';
  await org.admin.ok("PUT", `${org.finance}/operations/odd`, { method: "GET", path: "/odd", summary: markup });
  await org.goLive("idle", ["finance.getInvoice"]);
  const page = await open(product.url + org.base, await org.member("auditor"));
  await page.getByRole("img", { name: "Calls: 6 calls" }).waitFor();
  await page.getByText("Show as a table").nth(1).click();
  await page.getByRole("table", { name: "Failures" }).waitFor();
  await inspect(page, "monitor-overview");

  await follow(page, "Rate limited");
  await expect.poll(() => page.getByRole("row", { name: /getInvoice/ }).count()).toBe(2);
  await press(page, "More filters");
  await fill(page, { Who: "nobody" });
  await press(page, "Apply");
  await see(page, "No entry matches");
  await page.getByRole("button", { name: /Remove the filter Who/ }).click();
  await see(page, "finance.getInvoice");
  await inspect(page, "monitor-log");
  const [file] = await Promise.all([page.waitForEvent("download"), follow(page, "Export as CSV")]);
  expect(
    readFileSync(await file.path(), "utf8")
      .trimEnd()
      .split("\r\n"),
  ).toHaveLength(3);
  await press(page, "Verify");
  await press(page, "Check");
  await see(page, "No sealed entry has been changed.");
  await inspect(page, "monitor-verify");
  await press(page, "Close");

  await product.store.sql(`update grant_uses set since = since - ${31 * 24 * HOUR_MS} where holder = 'idle'`);
  await page.keyboard.press("Control+k");
  await see(page, "Run log");
  expect(await page.getByRole("listbox").innerText()).not.toMatch(/Approvals|Members|New connection/);
  await inspect(page, "palette");
  await page.keyboard.type("access");
  await page.keyboard.press("Enter");
  await page.getByLabel("Show").selectOption("all");
  await see(page, markup);
  expect(await page.getByRole("listitem").filter({ hasText: "Unused for 30 days" }).innerText()).toMatch(/^idle/);
  await inspect(page, "monitor-access");
  await press(page, "Go to…");
  await page.keyboard.type("fin invoice");
  await page.getByRole("option", { name: /deleteInvoice/ }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/connections/finance?tab=operations&operation=deleteInvoice");

  const fresh = await connected(product);
  const admin = await open(`${product.url}${fresh.base}/monitor?tab=log`, fresh.admin);
  await press(admin, "Retention");
  await fill(admin, { Days: "90" });
  await press(admin, "Save");
  await see(admin, "Entries are kept for 90 days. Removal begins in 7 days.");
  await follow(admin, "Home");
  await see(admin, "1 of 5 done");
  await inspect(admin, "first-steps");
  await follow(admin, "Open the operations");
  await see(admin, "getInvoice");
});

test("a token reads no metrics while its organization is paused after a restore", async () => {
  const org = await newOrganization(product);
  const headers = { authorization: `Bearer ${(await org.token("admin")).token}` };
  const metrics = async () => (await fetch(`${product.url}/metrics`, { headers })).status;
  expect(await metrics()).toBe(200);
  await product.store.sql(`update organizations set paused = true, revision = revision + 1 where name = '${org.name}'`);
  expect(await metrics()).toBe(403);
});
