// A run's writes as one plan in the browser, on a phone.
import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { chain, withDesk } from "./support/desk.ts";
import { warmProduct } from "./support/product.ts";

const product = warmProduct("sqlite");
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
  await follow(page, "Review all 50 waiting steps");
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
  await see(
    page,
    /Step 1 failed and had no effect.*answered 422.*Its answer: The queue is closed.*1 later step had no/,
  );
  await see(stepOf(page, 2), "uses a value from step 1, which failed");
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

test("an approver is told that the run failed, and who decided first when their refusal comes too late", async () => {
  const org = await withDesk(product);
  for (const _ of [1, 2]) await org.run('await api.desk.createTicket({ body: { title: "Printer" } });');
  const { writes, planUrl } = await org.run(`${chain("Printer")} throw new Error("A private matter");`);
  const page = await open(planUrl, await org.member("approver"));
  const failure = "The run failed and will not go on, so the job may be incomplete.";
  await see(page, failure);
  expect(await page.getByText("with the same values").count()).toBe(1);
  await page.setViewportSize(PHONE);
  const repeats = await page.getByText("1 step repeats another write: step 1.").boundingBox();
  expect(repeats.y + repeats.height).toBeLessThan(PHONE.height);
  await inspect(page, "plan-of-failed-run");

  await follow(stepOf(page, 1), "Approve or refuse only this step");
  await see(page, "Or decide on this step alone");
  await see(page, failure);
  await inspect(page, "step-of-failed-run");
  await press(page, "Refuse");
  await see(page, "1 later step that uses a value from this write will be cancelled");
  await press(page, "Cancel");

  await follow(page, "Review all 2 waiting steps");
  await see(page, "Approve and send 2 steps");
  await press(page, "Refuse");
  await org.approveAll(writes);
  await see(page, "All 2 steps were sent.");
  await press(page.getByRole("dialog"), "Refuse");
  await see(page.getByRole("dialog"), /Step 1 was not refused.*had no effect. admin@example.test approved it first/);
  await inspect(page, "plan-refused-too-late");
  await press(page, "Cancel");
  for (const text of [failure, "Approved by admin@example.test."]) await see(page, text);
  expect(await page.getByRole("main").innerText()).not.toContain("A private matter");
});

test("the inbox and the plan say that a run was cancelled, and an approval that loses to a refusal says whose", async () => {
  const org = await withDesk(product);
  const { runId, writes } = await org.run(
    `${chain("Printer")} await writes.outcome(await api.desk.pin({ board: "a" }));`,
  );
  await org.agent.post(`${org.base}/runs/${runId}/cancel`);
  const page = await open(`${product.url}${org.base}/approvals`, await org.member("approver"));
  await see(page, "Run cancelled");
  await follow(page, "Review plan");
  await see(page, "The run was cancelled and will not go on");
  await page.route("**/writes/decide", (route) => org.refuseAll(writes).then(() => route.continue()));
  await press(page, "Approve and send 3 steps");
  await see(page, /Step 1 was not approved.*admin@example.test refused it first/);
  expect(org.sent()).toEqual([]);
});

test("settling warns of what needs the lost answer, and the plan then offers nothing that cannot work", async () => {
  const org = await withDesk(product);
  org.answers.Printer = [500];
  const { writes } = await org.run(`const ticket = await api.desk.createTicket({ body: { title: "Printer" } });
    await api.desk.pin({ board: writes.ref(ticket, "key") });
    return (await writes.outcome(ticket)).number;`);
  await org.approveAll(writes);
  const page = await open(writes[0].approvalUrl, org.admin);
  await see(page, "The run is waiting for the outcome of its writes.");
  await press(page, "It took effect");
  for (const text of ["will be cancelled", "It will go on without the system's answer"]) await see(page, text);
  await inspect(page, "settle-with-dependents");
  await press(page, "Settle as sent");
  await follow(page, "See the plan");
  await see(stepOf(page, 2), "have clerk make a new write");
  await see(page, "The run failed");
  expect(await page.getByRole("button", { name: "Ask for approval again" }).count()).toBe(0);
  expect(await stepOf(page, 2).innerText()).not.toContain("wr_");
  await inspect(page, "plan-after-settling");
});

test("a write's page says that asking again restarts no run, and that a refusal came too late", async () => {
  const org = await withDesk(product);
  org.answers.Printer = [422];
  const { writes } = await org.run(
    'await writes.outcome(await api.desk.createTicket({ body: { title: "Printer" } }));',
  );
  await org.approveAll(writes);
  delete org.answers.Printer;
  const page = await open(writes[0].approvalUrl, await org.member("approver"));
  await see(page, "asking again does not restart it");
  await inspect(page, "requeue-after-run");
  await press(page, "Ask for approval again");
  await press(page, "Refuse");
  await org.approveAll(writes);
  await press(page.getByRole("dialog"), "Refuse");
  await see(page, "Sent, and the system accepted it.");
  await see(page.getByRole("dialog"), "your decision had no effect. admin@example.test approved it first.");
});
