// An agent's Triggers tab and the go-live dialog, in the browser.
import { expect, test } from "vitest";
import { fromCron, toCron } from "../console/agents/triggers/cron.ts";
import { readValues, showValues } from "../console/agents/triggers/match-values.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";
import { deliver } from "./support/triggers.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

const MORNING = { name: "everyMorning", schedule: "0 8 * * 1-5", timeZone: "Europe/Berlin", input: { id: "INV-1" } };
const HOOK = { name: "issueOpened", webhook: {} };
const POLL = {
  name: "newInvoice",
  poll: { call: "finance.listInvoices", input: {}, items: "data", key: "id", minutes: 600 },
};

const card = (page, name) => page.getByRole("region", { name, exact: true });
const choose = (scope, label, option) => scope.getByLabel(label, { exact: true }).selectOption(option);

/** The agent clerk with a script that needs no model, a read that lists `org.invoices`, and these triggers live. */
async function withTriggers(triggers, laterStages = []) {
  const org = { ...(await working(product)), invoices: [{ total: 5, id: "INV-1" }] };
  org.system.answer = ({ url }, response) =>
    json(response, 200, url === "/invoices" ? { data: org.invoices } : { id: "INV-1", total: 119 });
  await org.admin.post(`${org.finance}/operations/listInvoices/enable`);
  await org.publish("scripts/look", {
    stages: [{ name: "invoice", call: "finance.getInvoice", input: { id: "{{input.id}}" } }, ...laterStages],
    tests: [{ input: { id: "INV-1" } }],
  });
  const clerk = `${org.base}/agents/clerk`;
  const save = (triggers) => org.admin.ok("PUT", clerk, { resources: ["finance"], script: "look", triggers });
  await org.admin.post(`${clerk}/activate`, { version: (await save(triggers)).version });
  return {
    ...org,
    save,
    drafted: async () => (await org.admin.get(clerk)).triggers,
    live: async () => (await org.admin.get(`${clerk}/triggers`)).items,
    tab: (tab, person = org.admin) => open(`${product.url}${clerk}?tab=${tab}`, person),
  };
}

test.for([
  ["0 8 * * 1-5", "weekdays"],
  ["30 23 * * *", "daily"],
  ["5 0 * * 0", "weekly"],
  ["0 9 28 * *", "monthly"],
  ["0 * * * *", "hourly"],
  ["*/10 * * * *", "minutes"],
  ["* * * * *", "minutes"],
  ["*/7 * * * *", "cron"],
  ["0 9 31 * *", "cron"],
  ["0 9 1 * 1", "cron"],
  ["0 9 1 6 *", "cron"],
  ["0 8,12 * * MON", "cron"],
])("the form opens %s as %s, and saves it unchanged", ([cron, repeats]) => {
  expect([fromCron(cron).repeats, toCron(fromCron(cron))]).toEqual([repeats, cron]);
});

test("a filter's values survive their field unchanged", () => {
  const values = ["opened", 3, "3", true, "true", "a, b", 'say "hi", then', "", " x", "007", "12345678901234567890"];
  expect(readValues(showValues(values))).toEqual(values);
});

test("forms add a schedule, a webhook and a poll without cron or JSON, and they fire only once the dialog has named them", async () => {
  const org = await withTriggers([]);
  const page = await org.tab("triggers");
  const dialog = page.getByRole("dialog");
  const save = async (name) => {
    await dialog.getByRole("button", { name: "Save as a draft" }).dblclick();
    await see(card(page, name), "Not live yet");
    await dialog.waitFor({ state: "detached" });
  };
  await see(page, "No trigger yet");
  await inspect(page, "triggers-empty");

  await press(page, "Add a trigger");
  const ownZone = await page.evaluate("Intl.DateTimeFormat().resolvedOptions().timeZone");
  await see(dialog, `At 08:00, Monday through Friday (${ownZone})`);
  await see(dialog, "The agent's script needs id");
  await choose(dialog, "Repeats", "Custom (cron)");
  await fill(dialog, { Name: MORNING.name, Cron: "0 25 * * *", id: "INV-1" });
  await see(dialog, "is not valid cron");
  await choose(dialog, "Repeats", "Every week");
  await choose(dialog, "On", "Friday");
  await choose(dialog, "Time zone", "Asia/Tokyo");
  await fill(dialog, { At: "17:30" });
  await see(dialog, /^Next: Fri,? \d+ .* at 17:30/);
  await inspect(page, "trigger-schedule-form");
  await save(MORNING.name);

  await press(page, "Add a trigger");
  await dialog.getByLabel("calls its webhook").check();
  await fill(dialog, { Name: MORNING.name });
  await see(dialog, "has a trigger of that name already");
  await fill(dialog, { Name: HOOK.name });
  await press(dialog, "Add a condition");
  await fill(dialog, { Field: "action", "Is one of": "opened, reopened" });
  await inspect(page, "trigger-webhook-form");
  await save(HOOK.name);

  await press(page, "Add a trigger");
  await dialog.getByLabel("returns a new item").check();
  await choose(dialog, "Read", "finance.listInvoices");
  await fill(dialog, { Name: POLL.name, "Minutes between looks": "600" });
  await expect.poll(() => dialog.getByLabel("Key", { exact: true }).inputValue(), { timeout: 15_000 }).toBe("id");
  await inspect(page, "trigger-poll-form");
  await save(POLL.name);
  expect(await org.drafted()).toEqual([
    { ...MORNING, schedule: "30 17 * * 5", timeZone: "Asia/Tokyo" },
    { ...HOOK, webhook: { match: { action: ["opened", "reopened"] } } },
    POLL,
  ]);
  expect(await org.live()).toEqual([]);

  await press(page, "Apply & make live");
  await see(card(dialog, "Triggers"), "At 17:30, only on Friday (Asia/Tokyo)");
  await see(card(dialog, "Triggers"), "For each new id in finance.listInvoices");
  await see(card(dialog, "Triggers"), 'in which action is "opened" or "reopened"');
  await press(page, "Make version 5 live");
  await dialog.waitFor({ state: "detached" });
  await see(card(page, POLL.name), "It saw 1 item");
  await see(card(page, HOOK.name), "Needs a secret");
  await inspect(page, "triggers-live");
});

test("an Admin runs, pauses and signs a trigger, and sees each firing; an Auditor only reads", async () => {
  const org = await withTriggers([MORNING, HOOK, POLL]);
  const page = await org.tab("triggers");
  const [morning, hook, poll] = [MORNING, HOOK, POLL].map(({ name }) => card(page, name));
  await press(morning, "Run now");
  await page.getByRole("button", { name: "Run it" }).dblclick();
  await see(morning, "Run by hand");
  await morning.getByRole("button", { name: "Pause" }).dblclick();
  await see(morning, "It starts nothing until it is unpaused");
  expect((await org.live())[0]).toMatchObject({ paused: true, firings: [{ cause: "run_now" }] });

  await see(poll, "It saw 1 item");
  org.invoices.push({ total: 7, id: "INV-2" });
  await press(poll, "Run now");
  await press(page, "Run it");
  await see(poll, "It found 1 new item.");

  await press(hook, "Set a secret");
  await org.admin.post(`${org.base}/agents/clerk/triggers/${HOOK.name}/secret`);
  await press(page, "Make a secret");
  await see(page, "They set a new secret");
  await inspect(page, "trigger-secret-conflict");
  expect((await org.live())[1].secretVersion).toBe(1);
  await press(page, "Keep my changes");
  await press(page, "Make a secret");
  const shown = (name) => hook.getByRole("figure", { name }).locator("pre").innerText();
  const [url, secret] = [await shown("The address"), await shown("The new secret")];
  const isTaken = async (secret, body) => (await deliver({ url, secret }, body)).status < 300;
  expect([await isTaken(secret, '{"id":"INV-3"}'), await isTaken(secret, '{"id":"INV-3"}')]).toEqual([true, true]);
  await press(hook, "Run now");
  await fill(page.getByRole("dialog"), { id: "INV-4" });
  await press(page, "Run it");
  await see(hook, "It repeats an earlier delivery.");
  await see(hook, "Run by hand");
  await hook.scrollIntoViewIfNeeded();
  await inspect(page, "trigger-secret");
  await expect.poll(() => org.system.received.map(({ url }) => url), { timeout: 15_000 }).toContain("/invoices/INV-4");

  await press(hook, "I have copied it");
  await press(hook, "Replace the secret");
  await see(page, "The present secret stops working at once");
  await page.getByLabel("as Stripe needs").check();
  await fill(page, { "Signing secret": "whsec_the-senders-own-secret" });
  await press(page, "Save the secret");
  await see(hook, "The secret is saved.");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await hook.innerText()).not.toContain("whsec_");
  expect([await isTaken("whsec_the-senders-own-secret", "{}"), await isTaken(secret, "{}")]).toEqual([true, false]);
  await see(hook, "1 delivery had no valid signature");
  await follow(page, "Home");
  await see(page, "1 trigger needs attention");
  await inspect(page, "home-failing-trigger");
  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await see(page, "everyMorning Paused");
  await see(page, "issueOpened Failing");
  await see(page, "and the script look");
  await inspect(page, "agents-with-triggers");
  await follow(page, MORNING.name);
  await press(morning, "Unpause");
  await see(morning, "Next: ");

  const audited = await org.tab("triggers", await org.member("auditor"));
  await see(card(audited, POLL.name), "New item");
  expect(
    await audited
      .getByRole("main")
      .getByRole("button", { name: /^(?!Copy|Show)/ })
      .count(),
  ).toBe(0);
  await follow(card(audited, POLL.name), "Open the run");
  await see(audited, "The trigger newInvoice");
});

test("a firing says which delivery it was and what became of its writes, and the approval names the trigger", async () => {
  const org = await withTriggers(
    [{ ...HOOK, webhook: { match: { action: "opened" } } }],
    [{ name: "pay", call: "finance.pay", input: { body: { amount: 1, memo: "{{input.id}}" } } }],
  );
  const hook = await org.admin.post(`${org.base}/agents/clerk/triggers/${HOOK.name}/secret`);
  for (const action of ["opened", "created", "edited"])
    await deliver(hook, { action, id: "INV-7", issue: { title: "Printer on fire" } });
  await deliver({ ...hook, secret: "a wrong one" }, {});
  const page = await org.tab("triggers");
  for (const text of ["2 deliveries", "Printer on fire", "Run ended", "1 write waiting", "Failing"])
    await see(page, text);
  await inspect(page, "trigger-firings");
  await press(card(page, HOOK.name), "Edit");
  await fill(page.getByRole("dialog"), { "Is one of": "opened, 3" });
  await press(page, "Save as a draft");
  await see(page, 'The draft changes it to: For each signed delivery to its webhook in which action is "opened" or 3');
  await follow(page, "1 write waiting");
  await see(page, "A plan by clerk");
  const [{ writeId }] = (await org.admin.get(`${org.base}/writes`)).items;
  await page.goto(`${product.url}${org.base}/approvals/${writeId}`);
  await see(page, HOOK.name);
});

test("failed deliveries are dismissed or run again from their rows, or run again together", async () => {
  const org = await withTriggers([HOOK]);
  const hook = await org.admin.post(`${org.base}/agents/clerk/triggers/${HOOK.name}/secret`);
  const { answer } = org.system;
  org.system.answer = (_request, response) => json(response, 404, {});
  for (const id of ["INV-1", "INV-2", "INV-3", "INV-4", "INV-5"]) await deliver(hook, { id });
  await expect.poll(async () => (await org.live())[0].unfinished).toBe(5);
  await org.admin.post(`${org.base}/agents/clerk/triggers/${HOOK.name}/pause`);
  const page = await open(`${product.url}${org.base}`, org.admin);
  await see(page, "It is paused. 5 firings are unfinished");
  await follow(page, `clerk.${HOOK.name}`);
  await press(page, "Unpause");
  const row = (id) => page.getByRole("listitem").filter({ hasText: `id ${id}` });
  await press(row("INV-1"), "Dismiss");
  await press(page.getByRole("dialog"), "Dismiss");
  await see(page, "Dismissed 1 firing.");
  await page.getByRole("button", { name: "Dismiss these 4" }).scrollIntoViewIfNeeded();
  await inspect(page, "trigger-failed-firings");

  org.system.answer = answer;
  await press(row("INV-2"), "Run again");
  await press(page, "Run it again");
  await press(page, "Run 3 failed runs again");
  await inspect(page, "trigger-run-again");
  await press(page, "Run them again");
  await see(page, "Queued 3 runs.");
  const runs = async () => (await org.live())[0].firings.map(({ runStatus }) => runStatus);
  await expect.poll(runs).toEqual([...Array(4).fill("succeeded"), ...Array(5).fill("failed")]);
  await see(page, "There are none.");
});

test("a draft's changes show against the live triggers, other tabs keep them, and a colleague's change is not overwritten", async () => {
  const org = await withTriggers([MORNING, HOOK, POLL]);
  const page = await org.tab("instructions");
  const dialog = page.getByRole("dialog");
  await fill(page, { Instructions: "Be brief." });
  await press(page, "Save as a draft");
  await see(page, "You are looking at version 3");
  expect(await org.drafted()).toEqual([MORNING, HOOK, POLL]);

  await follow(page, "Triggers");
  await press(card(page, MORNING.name), "Edit");
  await fill(dialog, { At: "09:15" });
  await org.save([{ ...MORNING, timeZone: "UTC" }, HOOK, POLL]);
  await press(dialog, "Save as a draft");
  await see(dialog, "Somebody changed the trigger everyMorning");
  await press(dialog, "Keep my changes");
  await press(dialog, "Save as a draft");
  await see(card(page, MORNING.name), "The draft changes it to: At 09:15, Monday through Friday (Europe/Berlin)");

  await press(card(page, HOOK.name), "Remove");
  await press(page, "Remove from the draft");
  await see(card(page, HOOK.name), "The draft removes this trigger");
  await inspect(page, "triggers-draft");
  await press(card(page, HOOK.name), "Put back");
  await card(page, HOOK.name).getByRole("button", { name: "Remove" }).waitFor();

  await follow(page, "Resources");
  await see(page, "removing that read removes the trigger too");
  await press(page, "Remove finance.listInvoices");
  await see(page, "The agent keeps these until this draft is live");
  expect(await org.drafted()).toEqual([{ ...MORNING, schedule: "15 9 * * 1-5" }, HOOK]);

  await press(page, "Apply & make live");
  const named = card(dialog, "Triggers").getByRole("listitem");
  await named.nth(2).waitFor();
  expect((await named.allInnerTexts()).map((text) => text.split("\n")[0])).toEqual([
    "everyMorning Changed",
    "newInvoice Removed",
    "issueOpened Stays",
  ]);
  await see(dialog.locator("ins"), '"15 9 * * 1-5"');
  await inspect(page, "go-live-triggers");
});

test("the playground runs a script that has no model's stage, although the organization has no model", async () => {
  const page = await (await withTriggers([])).tab("playground");
  await fill(page, { id: "INV-1" });
  await press(page, "Run");
  await see(page, "Succeeded");
  expect(await page.getByText("Add a model").count()).toBe(0);
});
