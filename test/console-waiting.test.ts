import { expect, test } from "vitest";
import { follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { ONE_ROUND, TWO_ROUNDS, withWaitingResources } from "./support/following.ts";
import { use, withModel } from "./support/model.ts";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

test("Monitor shows what a run waits for, and follows it through its rounds to its end", async () => {
  const org = await withWaitingRuns(product);
  await org.run("return 1");
  const run = await org.run(TWO_ROUNDS);
  const page = await open(`${product.url}${org.base}/monitor?tab=runs`, org.admin);
  await see(page, "for 2 × finance.pay, pending");
  await inspect(page, "runs-waiting");
  await page.getByLabel("Status").selectOption("waiting");
  await expect.poll(() => page.getByRole("link", { name: "Code" }).count()).toBe(1);

  await follow(page, "Code");
  await see(page, "waiting for the outcome of 2 writes");
  await see(page, "clerk wants to make a payment in finance");
  await org.approveAll(run.writes);
  await see(page, "waiting for the outcome of 1 write");
  await see(page, "Waited for 2 writes, and went on");
  await inspect(page, "run-waiting");
  await follow(page, "Review and approve");
  await page.waitForURL(`**/plans/${run.runId}`);
  await page.goBack();
  await org.approveAll(await org.nextRound(run, 3));
  await see(page, "PAY-5");
  expect(await page.getByRole("heading", { name: "Waiting for" }).count()).toBe(0);
});

test("a run that waits for a write or at a stage can be cancelled, and its pending write stays", async () => {
  const org = await withWaitingResources(product);
  const [code, script] = [await org.run(ONE_ROUND), await org.run({ script: "twice", input: { waits: true } })];
  await org.approveAll(script.writes);
  await org.until(script, { stage: "look" });
  const page = await open(`${product.url}${org.base}/monitor/runs/${script.runId}`, org.admin);
  await see(page, "waiting for the model to finish the stage look");
  await inspect(page, "run-at-stage");
  for (const { runId } of [script, code]) {
    await page.goto(`${org.base}/monitor/runs/${runId}`);
    await press(page, "Cancel the run…");
    await see(page.getByRole("dialog"), "Its pending writes stay");
    if (runId === code.runId) await inspect(page, "run-cancel");
    await press(page.getByRole("dialog"), "Cancel the run");
    await see(page, "The run was cancelled.");
    expect(await page.getByText("Waiting", { exact: true }).count()).toBe(0);
  }
  await see(page, /^Waited for 1 write$/);
  expect(await org.statusesOf(code.writes)).toEqual(["pending"]);
});

test("the Playground shows that a hosted run waits, and its answer once it has gone on", async () => {
  const org = await withWaitingRuns(product);
  const model = await withModel(org);
  model.script = [use("run", { code: ONE_ROUND }), { text: "The invoice is paid." }];
  const page = await open(`${product.url}${org.base}/agents/clerk?tab=playground`, org.admin);
  await press(page, "Run");
  await see(page, "waiting for the outcome of 1 write");
  await inspect(page, "playground-waiting");
  await org.approveAll((await org.admin.get(`${org.base}/writes?status=pending`)).items);
  await see(page, "The invoice is paid.");
});

test("a triggered run names its trigger in the list, on its page and in the log", async () => {
  const org = await working(product);
  await org.publish("scripts/look", {
    stages: [{ name: "read", call: "finance.getInvoice", input: { id: "INV-1" } }],
    tests: [{ input: {} }],
  });
  const triggers = [{ name: "morning", schedule: "0 8 1 1 *", timeZone: "UTC" }];
  const { version } = await org.admin.ok("PUT", `${org.base}/agents/clerk`, {
    resources: [],
    script: "look",
    triggers,
  });
  await org.admin.post(`${org.base}/agents/clerk/activate`, { version });
  await org.admin.post(`${org.base}/agents/clerk/triggers/morning/run`);
  const page = await open(`${product.url}${org.base}/monitor?tab=runs`, org.admin);
  await see(page, `clerk, by ${org.admin.email} with the trigger morning`);
  await follow(page, "agents.clerk");
  await see(page, `${org.admin.email}, with the trigger morning, ran version`);
  await follow(page, "In the log");
  await see(page, `clerk, by ${org.admin.email} with the trigger morning`);
  await inspect(page, "log-of-trigger");
});
