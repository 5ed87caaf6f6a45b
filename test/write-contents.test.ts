// What a write holds is never stored in the clear, and an organization can have it erased while the receipt stays.
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { startGmail } from "./support/gmail.ts";
import { GOOGLE_TOKEN } from "./support/google.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, everythingIn, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { json } from "./support/system.ts";

const PRIVATE = "Salary of March";
const DAY_MS = 86_400_000;
const SOON = { timeout: 15_000 };

const payment = (name) => ({ operationId: name, body: { amount: 1, memo: `${PRIVATE} ${name}` } });

/** Writes by the status that they have. The system repeats each one in its answer. */
async function writesInEveryState(org) {
  const ask = async (name) => (await org.call("pay", payment(name))).body;
  async function answered(write, status) {
    org.system.answer = ({ body }, response) => json(response, status, { got: body });
    return (await org.approve(write).finally(org.system.answerAsUsual)).body;
  }
  const run = await org.run(`return await api.finance.pay(${JSON.stringify(payment("sent"))})`);
  return {
    sent: await answered(run.output, 201),
    failed: await answered(await ask("failed"), 422),
    unknown: await answered(await ask("unknown"), 500),
    refused: await org.admin.post(`${org.base}/writes/${(await ask("refused")).writeId}/refuse`, { reason: "No" }),
    pending: await ask("pending"),
  };
}

const age = ({ store }, writes, days) =>
  store.sql(`update writes set updated_at = ${Date.now() - days * DAY_MS}
    where id in (${writes.map(({ writeId }) => `'${writeId}'`)})`);

const retain = (org, body, person = org.admin) => person.request("PUT", `${org.base}/write-retention`, body);

describe.each(ENGINES)("on %s", (engine) => {
  const product = sharedProduct(engine);

  test("no table holds a write's contents, or a hash of them that could be guessed", async () => {
    const org = await working(product);
    const writes = await writesInEveryState(org);
    await org.approve(
      await org.admin.post(`${org.finance}/operations/deleteInvoice/enable`, { input: { id: PRIVATE } }),
    );
    expect((await org.write(writes.sent)).input.body.memo).toBe(`${PRIVATE} sent`);

    const stored = await everythingIn(product.store);
    expect(stored).not.toMatch(/Salary/);
    const guess = JSON.stringify(["call", "live", "pay", { body: payment("pending").body }]);
    expect(stored).not.toContain(createHash("sha256").update(guess).digest("hex"));
    const { connections } = (await org.admin.get(`${org.base}/configuration`)).configuration;
    expect(connections[0].operations).toContainEqual(expect.objectContaining({ proofInput: { id: PRIVATE } }));
  });

  test("an erased write's answer leaves its operation's recent responses", async () => {
    const org = await working(product);
    const kept = async () => JSON.stringify(await org.admin.get(`${org.finance}/operations/pay/responses`));
    org.system.answer = (_request, response) => json(response, 201, { id: PRIVATE });
    const write = (await org.approve(await org.pay())).body;
    await expect.poll(kept, SOON).toContain(PRIVATE);
    await age(product, [write], 3);
    await product.store.sql(`update samples set at = at - ${4 * DAY_MS}`);
    expect(await kept()).toContain(PRIVATE);
    await retain(org, { days: 2 });
    await expect.poll(kept, SOON).not.toContain(PRIVATE);
  });

  test("the setting erases only its own organization's old, ended writes, whose receipts go on doing their work", async () => {
    const [org, other] = [await working(product), await working(product)];
    await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
    const writes = await writesInEveryState(org);
    const [recent, foreign] = [
      (await org.approve(await org.pay(2))).body,
      (await other.approve(await other.pay())).body,
    ];
    await age(product, [...Object.values(writes), foreign], 3);
    expect(await org.admin.get(`${org.base}/write-retention`)).toEqual({ days: null });

    expect((await retain(org, { days: 2 })).body).toEqual({ days: 2 });
    await expect.poll(async () => (await org.write(writes.sent)).erasedAt, SOON).toBeDefined();
    for (const { writeId, status, digest, operation, requestedBy, decision, attempts } of [
      writes.sent,
      writes.failed,
      writes.refused,
    ]) {
      const erased = await org.write({ writeId });
      expect(erased).toMatchObject({ status, digest, operation, requestedBy, decision });
      expect(erased.attempts?.map((attempt) => attempt.status)).toEqual(attempts?.map((attempt) => attempt.status));
      expect(erased.message).toContain("Its contents were erased");
      expect(JSON.stringify(erased)).not.toContain(PRIVATE);
    }
    expect(JSON.stringify(await org.admin.get(`${org.base}/runs/${writes.sent.runId}`))).not.toContain(PRIVATE);
    for (const kept of [writes.unknown, writes.pending, recent])
      expect((await org.write(kept)).input).toEqual(kept.input);
    expect((await other.write(foreign)).input).toEqual(foreign.input);
    expect(await org.log("search=writes.")).toMatchObject([
      { action: "writes.erase", detail: { writes: 3, days: 2 } },
      { action: "writes.retention", actor: { kind: "person" }, detail: { days: 2, before: null } },
    ]);

    const receipt = { writeId: writes.sent.writeId, status: "sent", erasedAt: expect.any(String) };
    expect((await org.call("pay", payment("sent"))).body).toMatchObject(receipt);
    const overMcp = await mcpClient(product, org.agent.token);
    expect(await callTool(overMcp, "finance__pay", payment("sent"))).toMatchObject(receipt);
    expect(await callTool(overMcp, "get_write", { writeId: receipt.writeId })).toMatchObject(receipt);
    expect((await org.call("pay", { ...payment("else"), operationId: "sent" })).body.code).toBe(
      "operation_id_conflict",
    );
    const twin = (await org.call("pay", { ...payment("sent"), operationId: "twin" })).body;
    expect((await org.approve(twin)).body.code).toBe("repeat_required");
    const putBack = await org.admin.request("POST", `${org.base}/writes/${writes.failed.writeId}/requeue`, {});
    expect(putBack.body).toMatchObject({ code: "invalid_state", data: { rule: "erased" } });
    expect((await org.approve(writes.pending)).body.status).toBe("sent");
  });
});

describe("the setting", () => {
  const product = sharedProduct("sqlite");
  const open = sharedBrowser();

  test("erases a mail and its attachment, which were never in the clear, from the store's file too", async () => {
    const [org, gmail] = [await newOrganization(product), await startGmail()];
    onTestFinished(gmail.stop);
    const credential = { type: "bearer", token: GOOGLE_TOKEN };
    await org.admin.post(`${org.base}/connections`, { name: "mail", kind: "gmail", address: gmail.url, credential });
    await org.admin.post(`${org.base}/connections/mail/turn-on`, { operations: ["send"] });
    await org.goLive("members", ["mail"]);
    const attachments = [{ filename: "Salary.pdf", contentType: "application/pdf", base64: btoa("%PDF".repeat(9000)) }];
    const input = { to: ["salary@acme.example"], subject: PRIVATE, body: PRIVATE, attachments };
    const mail = (await org.approve(await org.admin.post(`${org.base}/calls`, { operation: "mail.send", input }))).body;
    expect(mail.status).toBe("sent");
    expect(await everythingIn(product.store)).not.toMatch(/salary[ .@]/i);
    const [{ sealed }] = await product.store.sql(
      `select sealed from large_contents where write_id = '${mail.writeId}'`,
    );
    async function fileHoldsIt() {
      await product.store.sql("pragma wal_checkpoint(truncate)");
      const file = readFileSync(join(product.store.data, "countersign.db"));
      return [20_000, 30_000].some((start) => file.includes(sealed.slice(start, start + 40)));
    }
    expect(await fileHoldsIt()).toBe(true);

    await age(product, [mail], 2);
    await retain(org, { days: 1 });
    await expect.poll(async () => (await org.write(mail)).erasedAt, SOON).toBeDefined();
    expect(JSON.stringify(await org.write(mail))).not.toMatch(/salary/i);
    const attachment = `${org.base}/writes/${mail.writeId}/files/${mail.request.plan.files[0].digest}`;
    expect(await org.admin.code("GET", attachment)).toBe("not_found");
    expect(await fileHoldsIt()).toBe(false);
  });

  test("is a signed-in Admin's, which `apply` only points to, and no change overwrites one that it has not seen", async () => {
    const org = await working(product);
    const token = await org.token("admin");
    expect((await retain(org, { days: 1 }, token)).body.code).toBe("person_required");
    expect((await retain(org, { days: 1 }, await org.member("writer"))).body.code).toBe("forbidden");
    for (const days of [0, -1, "soon", undefined])
      expect((await retain(org, { days })).body.code).toBe("invalid_input");
    await retain(org, { days: 365, baseDays: null });
    expect((await retain(org, { days: 1, baseDays: null })).body.code).toBe("edit_conflict");

    const folder = scratchFolder("export");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const env = { COUNTERSIGN_TOKEN: token.token, FINANCE__TOKEN: KEY };
    const cli = (command) => countersign([command, folder, "--url", product.url, "--org", org.name], { env });
    await cli("export");
    const file = join(folder, "organization.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace("eraseWritesAfterDays: 365", "eraseWritesAfterDays: 1"));
    expect((await cli("apply")).stdout).toMatch(
      /Waits for a person:\s+Change the settings.*\+ eraseWritesAfterDays: 1\n/s,
    );
    expect(await token.get(`${org.base}/write-retention`)).toEqual({ days: 365 });
  });

  test("is made in Settings, and an erased write's page says so and offers no second try", async () => {
    const org = await working(product);
    const { failed } = await writesInEveryState(org);
    await age(product, [failed], 31);
    const page = await open(`${product.url}${org.base}/settings?tab=organization`, org.admin);
    await press(page, "Erase after some days");
    await page.getByLabel("Days after a write has ended").fill("30");
    await inspect(page, "write-retention-form");
    await press(page.getByRole("dialog"), "Save");
    await see(page, "The contents of ended writes are erased after 30 days");
    await inspect(page, "write-retention");

    await expect.poll(async () => (await org.write(failed)).erasedAt, SOON).toBeDefined();
    await page.goto(failed.approvalUrl);
    await see(page, "This receipt is kept");
    expect(await page.getByRole("button", { name: "Ask for approval again" }).count()).toBe(0);
    await inspect(page, "erased-write");
    await page.goto(`${product.url}${org.base}/approvals?tab=all`);
    await see(page, "Its contents were erased.");
    await inspect(page, "erased-in-list");
  });
});
