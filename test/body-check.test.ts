// A person can relax the check of one operation's body, where its description refuses what the system accepts.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { connected, KEY, newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { warmProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { DESCRIPTION } from "./support/system.ts";

/** The description wants `amount` as a number. */
const AS_TEXT = { body: { amount: "12.50" } };

const setCheck = (org, bodyCheck, caller = org.admin, name = "pay") =>
  caller.request("PATCH", `${org.finance}/operations/${name}`, { bodyCheck });
const checkOf = async (org) => (await org.admin.get(`${org.finance}/operations/pay`)).bodyCheck;

describe.each(["sqlite", "postgres"])("on %s", (engine) => {
  const product = warmProduct(engine);

  test("the refusal links to the operation, where only a signed-in Admin relaxes the check, once in the log", async () => {
    const org = await working(product);
    const pageUrl = `${product.url}${org.finance}?tab=operations&operation=pay`;
    expect((await org.call("pay", AS_TEXT)).body).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(`an Admin can relax this operation's body check: ${pageUrl}`),
      data: { pageUrl, issues: [{ path: "body.amount" }] },
    });
    expect((await setCheck(org, "relaxed", await org.token("admin"))).body.code).toBe("person_required");
    for (const other of [org.agent, await org.member("writer")])
      expect((await setCheck(org, "relaxed", other)).status).toBe(403);
    expect((await setCheck(org, "relaxed", org.admin, "getInvoice")).body.code).toBe("invalid_input");
    expect(await checkOf(org)).toBe("strict");

    for (const _press of [1, 2]) expect((await setCheck(org, "relaxed")).body.bodyCheck).toBe("relaxed");
    const entries = (await org.log("kind=change")).filter(({ action }) => action === "operation.body_check");
    expect(entries).toMatchObject([{ subject: "finance.pay", detail: { bodyCheck: "relaxed" } }]);
    const report = await org.admin.get(`${org.base}/access-report`);
    expect(report.items.filter(({ bodyCheck }) => bodyCheck === "relaxed")).toMatchObject([
      { operation: "finance.pay" },
    ]);

    const write = (await org.call("pay", AS_TEXT)).body;
    expect(await org.write(write)).toMatchObject({ status: "pending", bodyUnchecked: true });
    expect(org.system.writes()).toEqual([]);
    expect((await org.approve(write)).body.status).toBe("sent");
    expect(org.system.writes()).toMatchObject([{ body: '{"amount":"12.50"}' }]);
  });

  test("a token makes the check strict again, which cancels only the waiting writes that needed it relaxed", async () => {
    const org = await working(product);
    const before = await org.pay(1);
    await setCheck(org, "relaxed");
    const [fitting, unchecked] = [await org.pay(2), await org.pay("3")];
    expect((await setCheck(org, "strict", await org.token("admin"))).body.bodyCheck).toBe("strict");
    expect(await org.write(unchecked)).toMatchObject({
      status: "cancelled",
      reason: expect.stringContaining("made strict"),
    });
    const again = await org.admin.request("POST", `${org.base}/writes/${unchecked.writeId}/requeue`);
    expect(again.body.code).toBe("invalid_input");
    for (const write of [before, fitting]) expect((await org.approve(write)).body.status).toBe("sent");
    expect(org.system.writes()).toHaveLength(2);
  });
});

describe("elsewhere", () => {
  const product = warmProduct("sqlite");
  const open = sharedBrowser();

  test("an agent's tool and types take the body, and its grant's terms still bind", async () => {
    const org = await working(product);
    const narrow = { properties: { body: { properties: { amount: { maximum: 500 } } } } };
    await org.goLive("clerk", [{ name: "finance.pay", fixed: { body: { memo: "Rent" } }, narrow }]);
    await setCheck(org, "relaxed");
    const client = await mcpClient(product, org.agent.token);
    const { inputSchema } = (await client.listTools()).tools.find(({ name }) => name === "finance__pay");
    expect(new Ajv2020({ strict: false }).validate(inputSchema, AS_TEXT)).toBe(true);
    expect(JSON.stringify(inputSchema)).not.toContain("memo");
    const explained = JSON.stringify(await callTool(client, "guide", { explain: "api.finance.pay" }));
    expect(explained).toContain("body?: { amount: number; entry?: number } | unknown");

    const { writeId } = await callTool(client, "finance__pay", AS_TEXT);
    expect(await callTool(client, "get_write", { writeId })).toMatchObject({
      status: "pending",
      input: { body: { amount: "12.50", memo: "Rent" } },
    });
    for (const body of [
      { amount: "9000" },
      { total: 9000 },
      [{ amount: 9000 }],
      '{"amount":9000}',
      { amount: 1, memo: 2 },
    ])
      expect(await callTool(client, "finance__pay", { body })).toMatchObject({ code: "not_offered" });
  });

  test("an Admin's assistant can make the check strict, and cannot relax it", async () => {
    const org = await working(product);
    await setCheck(org, "relaxed");
    const client = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
    const govern = (bodyCheck) => callTool(client, "govern_tool", { operation: "finance.pay", bodyCheck });
    await govern("strict");
    expect(await checkOf(org)).toBe("strict");
    expect((await govern("relaxed")).code).toBe("invalid_input");
    expect(await checkOf(org)).toBe("strict");
  });

  test("Discover keeps a relaxed check, and an operation that a token points at another route loses it", async () => {
    const org = await connected(product);
    await setCheck(org, "relaxed");
    const changed = structuredClone(DESCRIPTION);
    changed.paths["/payments"].post.requestBody.required = false;
    org.system.files["/openapi.json"] = changed;
    await org.admin.post(`${org.finance}/discover`);
    expect(await org.admin.get(`${org.finance}/operations/pay`)).toMatchObject({ version: 2, bodyCheck: "relaxed" });

    const { requestBody } = changed.paths["/payments"].post;
    await (await org.token("admin")).ok("PUT", `${org.finance}/operations/pay`, {
      method: "POST",
      path: "/payouts",
      requestBody,
    });
    expect(await checkOf(org)).toBe("strict");
  });

  test("export writes a relaxed check, and apply leaves relaxing to a person but tightens by itself", async () => {
    const from = await connected(product);
    await setCheck(from, "relaxed");
    await from.approve(await from.admin.post(`${from.finance}/operations/pay/enable`, { input: AS_TEXT }));
    const folder = scratchFolder("configuration");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    async function cli(command, org) {
      const env = { COUNTERSIGN_TOKEN: (await org.token("admin")).token, FINANCE__TOKEN: KEY };
      const result = await countersign([command, folder, "--url", product.url, "--org", org.name], { env });
      expect([result.code, result.stderr]).toEqual([0, ""]);
      return result.stdout;
    }
    await cli("export", from);
    const empty = await newOrganization(product);
    const to = { ...empty, finance: `${empty.base}/connections/finance` };
    expect(await cli("apply", to)).toContain("Relax the body check of finance.pay");
    expect(await checkOf(to)).toBe("strict");
    await setCheck(to, "relaxed");
    expect(await cli("apply", to)).toContain("Approve the proof of finance.pay");

    const file = join(folder, "connections/finance.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace(/ *bodyCheck: relaxed\n/, ""));
    expect(await cli("apply", from)).toContain("Make the body check of finance.pay strict");
    expect(await checkOf(from)).toBe("strict");
  });

  test("in the console, an Admin meets the refusal at the proof, relaxes the check and sends the same body", async () => {
    const org = await connected(product);
    const page = await open(`${product.url}${org.finance}?tab=operations&operation=pay`, org.admin);
    await press(page, "Edit as JSON");
    await page.getByLabel(/^Input/).fill(JSON.stringify(AS_TEXT));
    await page.getByLabel("No", { exact: true }).check();
    await press(page, "Ask for the proof");
    await page.getByRole("alert").getByRole("link", { name: "operation=pay" }).waitFor();
    await inspect(page, "body-refused");
    await press(page, "Relax the body check");
    await inspect(page, "body-relax");
    await press(page, "Relax");
    await see(page, "Relaxed: any body is sent");
    await page.getByRole("alert").waitFor({ state: "detached" });
    await inspect(page, "body-relaxed");
    await press(page, "Ask for the proof");
    await page.getByRole("link", { name: "Review it" }).click();
    await see(page, "This body does not meet the operation's description");
    await inspect(page, "body-approval");
    await org.approve((await org.admin.get(`${org.base}/writes`)).items[0]);
    expect(org.system.writes()).toMatchObject([{ body: '{"amount":"12.50"}' }]);

    await page.goto(`${org.base}/monitor?tab=access`);
    await see(page, "Body check relaxed");
    await inspect(page, "body-access");
    await page.goto(`${org.finance}?tab=operations&operation=pay`);
    await press(page, "Check the body again");
    await press(page, "Make it strict");
    await expect.poll(() => checkOf(org)).toBe("strict");
  });
});
