// A run's writes as one plan in the browser, on a phone.
import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { chain, withDesk } from "./support/desk.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();
const PHONE = { width: 375, height: 667 };

const stepOf = (page, number) => page.getByRole("listitem", { name: `Step ${number}`, exact: true });

test("a write's link leads to its plan of 50 steps, which a double tap approves once", async () => {
  const org = await withDesk(product);
  const titles = Array.from({ length: 25 }, (_, index) => `Invoice ${index + 1}`);
  const { writes } = await org.run(titles.map((title) => chain(title)).join(""));
  const page = await open(writes[1].approvalUrl, await org.member("approver"));
  await see(page, "the number that step 1 returns");
  await inspect(page, "plan-step-page");
  await follow(page, "Review the whole plan");
  await see(stepOf(page, 50), "the number that step 49 returns");
  expect(await page.getByRole("main").innerText()).not.toContain("~from~");
  await inspect(page, "plan");

  await page.setViewportSize(PHONE);
  await page.getByRole("button", { name: "Approve and send 50 steps" }).dblclick();
  await see(page, "All 50 steps were sent.");
  await see(stepOf(page, 50), "the number that step 49 returned");
  expect(org.sent()).toEqual(titles.flatMap((_, index) => ["/tickets", `/tickets/${index + 1}/comments`]));
});

test("the inbox leads to a plan that its run waits for, and a step that is added later needs its own decision", async () => {
  const org = await withDesk(product);
  org.answers.Printer = [422, { message: "The queue is closed" }];
  await org.run(`${chain("Printer")}
    const last = await api.desk.pin({ board: "a" });
    await writes.outcome(last);
    await api.desk.pin({ board: "b" });`);
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await see(page, "clerk has a plan with 3 steps to approve");
  await inspect(page, "plan-in-inbox");
  await follow(page, "Review plan");
  await see(page, "The run is waiting for the outcome of its writes.");
  await press(page, "Approve and send 3 steps");
  await see(page, "1 failed, 1 cancelled, 1 waiting for approval");
  await see(stepOf(page, 1), "The queue is closed");
  await see(stepOf(page, 2), "which failed");
  expect(await page.getByRole("button", { name: /^Approve/ }).count()).toBe(0);
  await inspect(page, "plan-stopped");

  delete org.answers.Printer;
  await press(page, "Ask for approval again");
  await see(page, "waiting again since you opened this page: 3 steps");
  await press(page, "I have read them");
  await press(page, "Approve and send 3 steps");
  await see(stepOf(page, 4), "New or changed");
  expect(await page.getByRole("button", { name: /^Approve/ }).count()).toBe(0);
  await press(page, "I have read it");
  await press(page, "Refuse");
  await fill(page, { Reason: "Wrong board" });
  await press(page.getByRole("dialog"), "Refuse");
  await see(page, "3 sent, 1 refused");
  expect(org.sent()).toEqual(["/tickets", "/tickets", "/tickets/2/comments", "/boards/a/cards"]);
});
