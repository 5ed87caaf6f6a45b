// In the console, no form overwrites a change that it has not seen, and going live says what it does.
import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

const atMost = (maximum) => ({
  name: "finance.pay",
  narrow: {
    type: "object",
    required: ["body"],
    properties: { body: { type: "object", required: ["amount"], properties: { amount: { maximum } } } },
  },
});
const CONFLICT = "while you were editing, so nothing was saved";

test("an agent's page keeps a colleague's limit, and its dialog says what going live does", async () => {
  const org = await working(product);
  const { admin, base } = org;
  const clerk = `${base}/agents/clerk`;
  const page = await open(`${product.url}${clerk}?tab=instructions`, admin);
  const dialog = page.getByRole("dialog");
  await fill(page, { Instructions: "Be brief." });
  await org.goLive("clerk", [atMost(500)]);
  await press(page, "Save as a draft");
  await see(page, "You are looking at version 3");
  expect(await admin.get(clerk)).toMatchObject({ instructions: "Be brief.", resources: [atMost(500)] });

  await fill(page, { Instructions: "Be kind." });
  await admin.ok("PUT", clerk, { instructions: "Be exact.", resources: [atMost(900)] });
  await press(page, "Save as a draft");
  await see(page, CONFLICT);
  await see(page.locator("ins"), "Be exact.");
  expect(await page.getByLabel("Instructions").inputValue()).toBe("Be kind.");
  await inspect(page, "edit-conflict-text");

  await org.pay(12);
  await press(page, "Apply & make live");
  await see(dialog, "“body.amount is at most 500” is loosened to “body.amount is at most 900”");
  await see(dialog, "This cancels 1 waiting write");
  await see(dialog, "Your unsaved edits on this page are not included in version 4");
  expect(await dialog.innerText()).not.toContain("Nobody gains");
  await inspect(page, "go-live-limits");
  await org.pay(13);
  await press(dialog, "Make version 4 live");
  await see(dialog, "has changed since you opened this dialog, so nothing went live");
  await see(dialog, "This cancels 2 waiting writes");
  await inspect(page, "go-live-changed");
  await press(dialog, "Cancel");
  await press(page, "Keep my changes");
  await press(page, "Save as a draft");
  await see(page, "You are looking at version 5");

  await press(page, "Discard draft");
  await inspect(page, "discard-draft");
  await press(dialog, "Discard version 5");
  await expect.poll(() => page.getByLabel("Instructions").inputValue()).toBe("");

  await follow(page, "Resources");
  await press(page, "Terms");
  await fill(dialog, { value: "700" });
  const stages = [{ name: "pay", instructions: "Pay it.", resources: ["finance.pay"] }];
  await org.publish("scripts/paying", { stages, tests: [{ outputs: { pay: "done" } }] });
  await org.goLive("clerk", [atMost(100)], "paying");
  await press(dialog, "Set the terms");
  await see(dialog, CONFLICT);
  await inspect(page, "edit-conflict-terms");
  await press(dialog, "Keep my changes");
  await press(dialog, "Set the terms");
  await see(page, "body.amount is at most 700");
  await see(page, "clerk holds more of finance.pay at the stage pay of scripts.paying than its own terms allow");
  await inspect(page, "agent-stage-holds-more");
});

test("a script's editor follows a roll-back, and does not save over a colleague's version", async () => {
  const org = await working(product);
  const { admin, base } = org;
  const script = (description) => ({
    description,
    stages: [{ name: "read", call: "finance.getInvoice", input: { id: "1" } }],
  });
  for (const description of ["First", "Second"]) await org.publish("scripts/reading", script(description));
  const page = await open(`${product.url}${base}/agents/scripts/reading?tab=versions`, admin);
  await press(page, "Roll back");
  await press(page, "Make version 1 live");
  await see(page, "Version 1 is live");
  await follow(page, "Stages");
  await expect.poll(() => page.getByLabel("What it does").inputValue()).toBe("First");

  await fill(page, { "What it does": "Mine" });
  await admin.ok("PUT", `${base}/scripts/reading`, script("Theirs"));
  await press(page, "Save as a draft");
  await see(page, "saved version 3 of reading while you were editing version 1");
  await see(page.locator("ins"), "Theirs");
  await inspect(page, "edit-conflict-script");
  await press(page, "Keep my changes");
  await press(page, "Save as a draft");
  await see(page, "Saved as version 4");
  expect((await admin.get(`${base}/scripts/reading`)).description).toBe("Mine");
});

test("dialogs keep a colleague's Reads only, money mark and policy", async () => {
  const org = await working(product);
  const { admin, base, finance } = org;
  const page = await open(`${product.url}${finance}?tab=operations&operation=pay`, admin);
  const dialog = page.getByRole("dialog").last();
  await press(page, "Change class");
  await dialog.getByLabel("Class", { exact: true }).selectOption("low");
  await admin.ok("PATCH", `${finance}/operations/pay`, { money: true });
  await press(dialog, "Save");
  await see(dialog, CONFLICT);
  expect((await admin.get(`${finance}/operations/pay`)).money).toBe(true);

  await page.goto(`${product.url}${finance}`);
  await press(page, "Access and limits");
  await fill(dialog, { "At most this many calls": "30" });
  await admin.ok("PATCH", finance, { accessLevel: "read" });
  await press(dialog, "Save");
  await dialog.waitFor({ state: "detached" });
  expect(await admin.get(finance)).toMatchObject({ accessLevel: "read", rateLimit: { calls: 30 } });

  await press(page, "Access and limits");
  await fill(dialog, { "At most this many calls": "40" });
  await admin.ok("PATCH", finance, { rateLimit: { calls: 5, seconds: 60 } });
  await press(dialog, "Save");
  await see(dialog, CONFLICT);
  await inspect(page, "edit-conflict-dialog");
  await press(dialog, "Keep my changes");
  await press(dialog, "Save");
  await dialog.waitFor({ state: "detached" });
  expect((await admin.get(finance)).rateLimit.calls).toBe(40);

  await admin.ok("PUT", `${base}/policy`, { name: "Routine", classes: ["low"] });
  await page.goto(`${product.url}${base}/settings?tab=approvals`);
  await press(page, "Change");
  await fill(dialog, { Name: "Renamed" });
  await admin.ok("DELETE", `${base}/policy`);
  await press(dialog, "Save the policy");
  await see(dialog, CONFLICT);
  expect(await dialog.getByLabel("Name").inputValue()).toBe("Renamed");
  expect((await admin.get(`${base}/policy`)).policy).toBeNull();
});

test("a credential is not replaced over one that a colleague has saved meanwhile", async () => {
  const org = await working(product);
  const page = await open(`${product.url}${org.finance}`, org.admin);
  await press(page, "Replace credential");
  await fill(page.getByRole("dialog"), { Token: "my-older-key-1234" });
  await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "their-new-key-1234" } });
  await press(page.getByRole("dialog"), "Save");
  await see(page, CONFLICT);
  await see(page, "A new address, credential or sign-in was saved.");
  expect(await page.getByRole("dialog").innerText()).not.toContain("loginVersion");
  await inspect(page, "edit-conflict-credential");
  await org.read();
  expect(org.system.received.at(-1).headers.authorization).toBe("Bearer their-new-key-1234");
});
