import { describe, expect, test } from "vitest";
import { callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { ENGINES, everythingIn, serve, sharedProduct } from "./support/product.ts";
import { DESCRIPTION, json } from "./support/system.ts";

const INVOICE = { id: "INV-1", total: 119, due_date: "2026-12-03", lines: [{ amount: 100 }, { amount: 19 }] };
const { due_date: _gone, ...WITHOUT } = INVOICE;
const reading = (body) => ({
  source: `export default async function () {\nconst invoice = await api.finance.getInvoice({ id: "INV-1" });\n${body}\n}`,
});
const using = (output) => ({ stages: [{ name: "terms", call: "functions.terms" }], output });

describe.each(ENGINES)("when a system changes, on %s", (engine) => {
  const product = sharedProduct(engine);

  /** `getInvoice` declares `due_date`, and has had one call: its proof. */
  async function watched() {
    const org = await working(product);
    const answers = (body, status = 200) => {
      org.system.answer = (_request, response) => json(response, status, body);
    };
    const description = structuredClone(DESCRIPTION);
    const { schema } = description.paths["/invoices/{id}"].get.responses[200].content["application/json"];
    schema.properties.due_date = { type: "string" };
    schema.required.push("due_date");
    description.paths["/v2/invoices/{id}"] = description.paths["/invoices/{id}"];
    delete description.paths["/invoices/{id}"];
    await org.admin.post(`${org.finance}/discover`, { document: JSON.stringify(description) });
    const operation = `${org.finance}/operations/getInvoice`;
    await org.admin.post(`${operation}/adopt`, { digest: (await org.admin.get(operation)).revised.digest });
    answers(INVOICE);
    await org.admin.post(`${operation}/enable`, { input: { id: "INV-1" } });
    const verdicts = async () => (await org.admin.get(`${org.base}/monitor/resources`)).items;
    return {
      ...org,
      answers,
      operation,
      verdicts,
      breaks: async () => (await org.admin.get(`${org.base}/monitor/breaks`)).items,
      unusable: async (status = "unusable") =>
        (await verdicts())
          .filter((each) => each.status === status)
          .map(({ name }) => name)
          .toSorted(),
    };
  }

  async function chained() {
    const org = await watched();
    await org.publish("functions/terms", reading("return { due: invoice.due_date, sum: invoice.total };"));
    await org.publish("functions/total", reading("return invoice.total;"));
    await org.publish("scripts/remind", using("{{terms.due}}"));
    await org.publish("scripts/tally", using("{{terms.sum}}"));
    await org.goLive("reminder", [], "remind");
    await org.goLive("counter", ["functions.total"], "tally");
    return org;
  }

  test("a field that vanishes makes exactly its readers unusable, each with its chain, and its return clears them", async () => {
    const org = await chained();
    const [reminder, counter] = [await org.agentToken("reminder"), await org.agentToken("counter")];
    org.answers(WITHOUT);
    expect((await org.read()).body).toMatchObject({
      status: "succeeded",
      breaks: [{ path: "due_date", kind: "missing" }],
    });
    expect(await org.unusable()).toEqual(["remind", "reminder", "terms"]);
    const { chain, reason } = (await org.verdicts()).find(({ name }) => name === "reminder");
    expect([reason, chain.map(({ name }) => name)]).toEqual([
      "finance.getInvoice no longer returns due_date.",
      ["finance.getInvoice", "due_date", "terms", "remind", "reminder"],
    ]);
    expect(await org.run({ script: "remind" }, reminder)).toMatchObject({ code: "unusable", data: { reason } });
    expect((await org.run({ script: "tally" }, counter)).output).toBe(119);

    const retests = async () =>
      (await org.log("kind=run"))
        .filter(({ actor }) => actor.kind === "system")
        .map(({ subject }) => subject)
        .toSorted();
    await expect.poll(retests).toEqual(["functions.terms", "functions.total", "scripts.remind", "scripts.tally"]);
    await org.read();
    org.answers(INVOICE);
    await org.admin.post(`${org.base}/monitor/check`);
    expect([await org.unusable(), (await org.run({ script: "remind" }, reminder)).output]).toEqual([[], "2026-12-03"]);
    expect([(await retests()).length, (await org.admin.get(org.operation)).tested]).toEqual([4, false]);
  });

  test("a run stops at the break, and a corrected function passes its tests, goes live and clears its chain", async () => {
    const org = await chained();
    org.answers({ ...WITHOUT, dueDate: "2026-12-03" });
    const stopped = await org.run({ script: "remind" }, await org.agentToken("reminder"));
    expect([stopped.status, stopped.error.code]).toEqual(["failed", "contract_break"]);
    expect((await org.verdicts()).find(({ name }) => name === "remind").repair).toContain(
      "dueDate, which looks like the same field: change functions.terms",
    );

    await expect(
      org.publish("functions/terms", reading("return { due: invoice.due_date ?? null, sum: 1 };")),
    ).rejects.toThrow("repair that first");
    await org.publish("functions/terms", reading("return { due: invoice.dueDate, sum: invoice.total };"));
    expect([await org.unusable(), (await org.breaks()).length]).toEqual([[], 1]);

    const accept = { path: "due_date", as: "changed" };
    expect(await (await org.token("admin")).code("POST", `${org.operation}/accept-shape`, accept)).toBe(
      "person_required",
    );
    await org.admin.post(`${org.operation}/accept-shape`, accept);
    await org.admin.post(`${org.operation}/preview`, { input: { id: "INV-1" } });
    expect(await org.admin.code("POST", `${org.base}/functions/terms/activate`, { version: 1 })).toBe("untested");
    expect([await org.breaks(), await org.unusable()]).toEqual([[], []]);
    const { body } = await org.admin.request("PUT", `${org.base}/functions/late`, reading("return invoice.due_date;"));
    expect(body.message).toContain("Did you mean dueDate?");
  });

  test("an undeclared field is established by its twentieth call, and only a real change raises a break", async () => {
    const org = await watched();
    const other = engine === "postgres" ? await serve(product.store) : product;
    const client = await mcpClient(other, org.agent.token);
    const call = async (body) => {
      org.answers(body);
      return (
        (await callTool(client, "finance__getInvoice", { id: "1" })).breaks?.map(
          ({ path, kind }) => `${kind} ${path}`,
        ) ?? []
      );
    };
    // The proof was the first call. `lines` goes after 19 calls, and `lines[].amount` is then in its twentieth.
    await call(INVOICE);
    await org.run('for (let i = 0; i < 17; i++) await api.finance.getInvoice({ id: "1" })');
    await org.admin.post(`${org.base}/monitor/check`);
    expect(await call({ ...INVOICE, lines: undefined })).toEqual([]);
    await call(INVOICE);
    expect(await call({ ...INVOICE, lines: [{ amount: 1 }, {}] })).toEqual(["missing lines[].amount"]);

    for (const same of [
      { ...INVOICE, fresh: 1 },
      { ...INVOICE, lines: [] },
      {},
      [],
      "null",
      { ...INVOICE, total: 0.5 },
      JSON.stringify(INVOICE).replace("119", "9223372036854775001"),
    ])
      expect(await call(same), JSON.stringify(same)).toEqual([]);
    org.answers(WITHOUT, 500);
    await org.read();
    await org.admin.ok("PATCH", org.finance, { test: { address: org.system.url } });
    org.answers(WITHOUT);
    await org.admin.post(`${org.operation}/preview`, { input: { id: "1" }, environment: "test" });
    expect(await org.breaks()).toEqual([]);

    expect(await call({ ...INVOICE, total: "119.00" })).toEqual(["retyped total"]);
    for (const total of [119, null, 119, null]) await call({ ...INVOICE, total });
    expect(await org.breaks()).toMatchObject([{ path: "total", proposal: "nullable" }]);
    await org.admin.post(`${org.operation}/accept-shape`, { path: "total", as: "nullable" });
    expect([await call({ ...INVOICE, total: null }), await org.breaks()]).toEqual([[], []]);
    if (other !== product) await other.stop("SIGKILL");
  });

  test("a save fails on a field known to be absent, and warns where the record is thin or the value cannot be followed", async () => {
    const org = await watched();
    const save = async (body) => (await org.admin.request("PUT", `${org.base}/functions/f`, body)).body;
    expect(await save(reading("return invoice.due_dat;"))).toMatchObject({
      code: "unknown_field",
      message: expect.stringMatching(/^Line 3: .*Did you mean due_date\?.*id, total, due_date, lines/),
    });
    const thin = reading("return invoice.lines.map((line) => line.tax);");
    expect((await save(thin)).warnings).toEqual([
      { code: "thin_record", line: 3, message: expect.stringContaining("in 1 call,") },
    ]);
    await org.run('for (let i = 0; i < 19; i++) await api.finance.getInvoice({ id: "1" })');
    expect((await save(thin)).code).toBe("unknown_field");
    org.answers({ ...INVOICE, lines: [{ amount: 1, tax: 1 }], notes: [] });
    await org.read();
    expect([(await save(thin)).warnings, (await save(reading("return invoice.notes?.[0]?.text;"))).warnings]).toEqual([
      [],
      [],
    ]);
    const unproved = { source: "export default async () => (await api.finance.listInvoices()).count" };
    expect((await save(unproved)).warnings.map(({ code }) => code)).toContain("untested");
    const script = { stages: [{ name: "a", call: "finance.getInvoice", input: { id: "1" } }], output: "{{a.nothing}}" };
    expect(await org.admin.code("PUT", `${org.base}/scripts/s`, script)).toBe("unknown_field");

    const computed = reading("return invoice[String(Date.now())] ?? null;");
    expect((await save(computed)).warnings).toMatchObject([{ code: "unfollowed", line: 3 }]);
    await org.publish("functions/f", computed);
    org.answers(WITHOUT);
    await org.read();
    expect((await org.verdicts()).find(({ name }) => name === "f")).toMatchObject({
      status: "usable",
      warnings: [expect.stringContaining("due_date")],
    });
  });

  test("Disable marks everything that uses the connection, and Archive needs the list as it now is", async () => {
    const org = await chained();
    const all = ["clerk", "counter", "remind", "reminder", "tally", "terms", "total"];
    await org.admin.post(`${org.finance}/disable`);
    expect(await org.unusable()).toEqual(all);
    await org.admin.post(`${org.finance}/enable`);
    await org.admin.post(`${org.finance}/operations/pay/revoke`);
    expect((await org.verdicts()).filter(({ reason }) => reason)).toMatchObject([
      { name: "clerk", reason: "finance.pay is revoked." },
    ]);
    await org.provePay();
    const write = await org.pay();

    const archive = async (confirm) => (await org.admin.request("POST", `${org.finance}/archive`, { confirm })).body;
    const first = await archive();
    expect([first.code, first.data.dependents]).toEqual([
      "has_dependents",
      expect.arrayContaining([{ kind: "agent", name: "reminder", via: "remind" }]),
    ]);
    await org.goLive("late", ["functions.total"]);
    const second = await archive(first.data.confirm);
    expect([second.code, second.data.dependents.length, (await org.read()).status]).toEqual(["has_dependents", 8, 200]);

    await archive(second.data.confirm);
    expect([(await org.read()).body.code, (await org.write(write)).status]).toEqual([
      "connection_archived",
      "cancelled",
    ]);
    expect(await product.store.sql(`select id from endpoints where address = '${org.system.url}'`)).toEqual([]);
    await org.admin.post(`${org.base}/connections`, {
      name: "finance",
      kind: "api",
      address: org.system.url,
      credential: { type: "bearer", token: KEY },
    });
    await org.admin.post(`${org.finance}/discover`);
    await org.admin.post(`${org.operation}/enable`, { input: { id: "1" } });
    expect([await org.unusable("broken"), (await org.read()).body.code]).toEqual([
      [...all, "late"].toSorted(),
      "not_offered",
    ]);
    expect((await org.admin.post(`${org.base}/functions/total/test`)).results[0].error.code).toBe(
      "connection_archived",
    );
    await org.publish("functions/total", reading("return invoice.total;"));
    expect(await org.unusable("usable")).toEqual(["late", "members", "total"]);
  });

  test("recent responses are kept by outcome without identifiers, and an admin's assistant turns that off and erases them", async () => {
    const org = await watched();
    const address = "payer@example.test";
    for (const [body, status] of [
      [{ ...INVOICE, note: `Ask ${address}`, owed: { [address]: 1 } }],
      [[]],
      [{ error: `${address} is closed` }, 409],
    ]) {
      org.answers(body, status);
      await org.read();
    }
    const admin = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
    const kept = () => callTool(admin, "org_admin", { verb: "get_response_samples", operation: "finance.getInvoice" });
    const { samples, shape, retentionDays } = await kept();
    expect([await toolNames(admin), retentionDays, samples.empty.length, samples.failed.length]).toEqual([
      expect.arrayContaining(["org_admin", "govern_tool"]),
      14,
      1,
      1,
    ]);
    expect(samples.succeeded[0].body).toMatchObject({ ...INVOICE, note: "Ask [email]" });
    expect(JSON.stringify([samples, shape, await org.log()]) + (await everythingIn(product.store))).not.toContain(
      address,
    );

    await callTool(admin, "org_admin", { verb: "set_response_samples", enabled: false });
    await callTool(admin, "govern_tool", { operation: "finance.getInvoice", eraseOutputSamples: true });
    org.answers({ ...INVOICE, fresh: true });
    await org.read();
    expect(await kept()).toMatchObject({
      enabled: false,
      samples: { succeeded: [], empty: [], failed: [] },
      shape: expect.arrayContaining([expect.objectContaining({ path: "fresh" })]),
    });
    expect(
      (await callTool(admin, "govern_tool", { operation: "finance.pay", class: "read", state: "revoked" })).code,
    ).toBe("person_required");
    expect((await callTool(admin, "govern_tool", { operation: "finance.pay", state: "blocked" })).state).toBe(
      "blocked",
    );
    await expect(mcpClient(product, org.agent.token, "/mcp/admin")).rejects.toThrow();
  });

  if (engine === "sqlite") {
    test("the repair names the resource whose source has the field, and not one that passes it along", async () => {
      const org = await watched();
      await org.publish("functions/load", reading("return invoice;"));
      await org.publish("functions/due", { source: "export default async ({ invoice }) => invoice?.due_date ?? null" });
      const load = { name: "invoice", call: "functions.load" };
      const direct = { stages: [load], output: "{{invoice.due_date}}" };
      await org.publish("scripts/direct", direct);
      await org.publish("scripts/handed", {
        stages: [load, { name: "due", call: "functions.due", input: { invoice: "{{invoice}}" } }],
      });
      org.answers({ ...INVOICE, due_date: 1796256000 });
      await org.read();
      await org.admin.post(`${org.operation}/accept-shape`, { path: "due_date", as: "changed" });
      const repairs = (await org.verdicts()).flatMap(({ repair }) => repair?.split(" ")[1] ?? []);
      expect(repairs.toSorted()).toEqual(["functions.due", "scripts.direct"]);
      await org.publish("scripts/direct", direct);
      expect(await org.unusable()).toEqual(["handed"]);
    });

    test("a field called length, a numeric key and a read that was saved as a write, are followed; a copy of all keys is not a read", async () => {
      const org = await watched();
      const whole = {
        ...INVOICE,
        "@odata.count": 1,
        box: { length: 1, width: 2 },
        payer: null,
        years: { 2026: { sum: 1 } },
      };
      org.answers(whole);
      await org.run('for (let i = 0; i < 19; i++) await api.finance.getInvoice({ id: "1" })');
      org.answers({ ...whole, payer: { name: "A" } });
      await org.read();
      const save = async (body) => (await org.admin.request("PUT", `${org.base}/functions/f`, reading(body))).body;
      expect((await save("return invoice.totl;")).code).toBe("unknown_field");
      expect((await save("return invoice.payer?.vat;")).warnings).toMatchObject([{ code: "thin_record" }]);

      await org.publish("functions/area", reading("return invoice.box.length * invoice.box.width;"));
      await org.publish("functions/year", reading("return invoice.years[2026].sum;"));
      await org.publish("functions/count", reading('return invoice["@odata.count"] + invoice.lines.length;'));
      await org.publish(
        "functions/copy",
        reading("return Object.fromEntries(Object.entries(invoice).filter(([, value]) => value !== null));"),
      );
      await org.admin.ok("PATCH", org.operation, { class: "low" });
      // While the operation is a write, its receipt has no such field.
      await org.publish("functions/early", reading("try { return invoice.due_date; } catch { return null; }"));
      await org.admin.ok("PATCH", org.operation, { class: "read" });
      org.answers({ ...whole, due_date: undefined });
      await org.read();
      expect(await org.unusable()).toEqual(["early"]);

      // `box` came after the proof, so it may be absent, but its own fields have never been.
      org.answers({ ...whole, box: { width: 2 }, years: { 2026: {} } });
      await org.read();
      expect(await org.unusable()).toEqual(["area", "year"]);
    });
  }

  // The schedule's round is a minute on PostgreSQL. The embedded store also does one when it starts.
  if (engine === "sqlite")
    test("an idle read is probed with its proof's input, unless probes are off", async () => {
      const [org, quiet] = [await watched(), await watched()];
      await quiet.admin.ok("PATCH", quiet.finance, { probeMinutes: null });
      for (const each of [org, quiet]) each.answers(WITHOUT);
      await product.stop();
      await product.store.sql(
        `update shapes set called_at = 0 where operation_id in (select o.id from operations o join endpoints e using (connection_id) where e.address in ('${org.system.url}', '${quiet.system.url}'))`,
      );
      await product.restart();
      await expect.poll(org.breaks).toMatchObject([{ path: "due_date" }]);
      expect([org.system.received.at(-1).url, await quiet.breaks()]).toEqual(["/v2/invoices/INV-1", []]);
    });
});
