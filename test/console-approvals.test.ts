// Deciding in the browser: the result is where the person is looking, and a double press is one press.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { withModel } from "./support/model.ts";
import { connected } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { withTwoSystems } from "./support/two-systems.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();
const PHONE = { width: 375, height: 667 };

/** Two presses at one place, whatever is there by the time of the second. */
async function pressTwice(page, name, pauseMs) {
  const button = page.getByRole("button", { name, exact: true });
  await button.hover();
  const { x, y, width, height } = await button.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await sleep(pauseMs);
  await page.mouse.click(x + width / 2, y + height / 2);
}

test.each([150, 800])("on a phone, a second tap %i ms after Approve leaves the failure on screen", async (pauseMs) => {
  const org = await withTwoSystems(product);
  org.answers[1] = 422;
  const write = await org.pay(1, { body: { amount: 1, memo: "A long note. ".repeat(80) } });
  const page = await open(write.approvalUrl, org.admin);
  await page.setViewportSize(PHONE);
  await see(page, "Approve and send");
  await page.evaluate("scrollTo(0, document.body.scrollHeight)");
  await pressTwice(page, "Approve and send", pauseMs);
  const result = page.getByText("The write failed and had no effect.");
  await expect.poll(async () => (await result.boundingBox())?.y).toSatisfy((y) => y > 0 && y < PHONE.height - 40);
  expect([await org.statusesOf([write]), org.arrived]).toEqual([["failed"], [1]]);
});

test("a write that was settled or asked for again shows its attempts, and never claims that the system accepted it", async () => {
  const org = await withTwoSystems(product);
  org.answers[1] = 500;
  const write = await org.pay(1);
  await org.approve(write);
  await org.act(write, "settle", { outcome: "failed", reason: "Not in the books" });
  const page = await open(write.approvalUrl, org.admin);
  await press(page, "Ask for approval again");
  for (const text of ["Tried before", "Attempt 1", "The system answered 500", "Not in the books"])
    await see(page, text);
  await inspect(page, "approval-asked-again");
  await press(page, "Approve and send");
  await press(page, "It took effect");
  await press(page, "Settle as sent");
  for (const text of ["admin@example.test settled it: it took effect", "Attempt 2", "Settled as sent by"])
    await see(page, text);
  expect(await page.getByRole("main").innerText()).not.toContain("accepted");
  await inspect(page, "approval-settled");
});

test("a bulk approval leaves a repeated payment out and says so, and its own page asks whether it is meant", async () => {
  const org = await withTwoSystems(product);
  await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
  for (const amount of [1, 1]) await org.pay(amount);
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await see(page, "This write will be left out");
  await press(page, "Approve and send 1 write");
  await see(page, "left out. This money write is identical to another write");
  await inspect(page, "approve-many-left-out");
  await follow(page.getByRole("status"), "finance.pay");
  await see(page, "Another write with the same values was sent.");
  expect(await page.getByRole("button", { name: "Approve and send" }).isDisabled()).toBe(true);
  await inspect(page, "approval-repeat");
  await page.getByLabel("Repeat it").check();
  await press(page, "Approve and send");
  await see(page, "Approved as a repeat by");
  expect(org.arrived).toEqual([1, 1]);
});

test("a bulk approval leaves out what follows a failed write of its run, unless the person says otherwise", async () => {
  const org = await withTwoSystems(product);
  org.answers[1] = 422;
  await org.approveAll(await org.runPaying(1, 2, 3));
  await org.pay(5);
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await see(page, "Earlier write not sent");
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await inspect(page, "approve-many-after-failure");
  await press(page, "Approve and send 1 write");
  await see(page, "amount: 2): left out. It may depend on an earlier write");
  expect(org.arrived).toEqual([1, 5]);

  await expect.poll(() => page.getByLabel(/^Select (finance|desk)/).count()).toBe(2);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await see(page.getByRole("dialog").getByRole("heading", { level: 2 }), "Every selected write is left out");
  expect(await page.getByRole("button", { name: "Approve and send", exact: true }).isDisabled()).toBe(true);
  await inspect(page, "approve-many-all-left-out");
  await page.getByLabel("Send them without").check();
  await press(page, "Approve and send 2 writes");
  await see(page, "2 writes sent");
  expect(org.arrived).toEqual([1, 5, 2, 3]);
});

test("the inbox does not call an unknown earlier write unsent", async () => {
  const org = await withTwoSystems(product);
  org.answers[1] = 500;
  await org.approveAll(await org.runPaying(1, 2));
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await see(page.getByRole("dialog"), "Earlier write unknown");
  expect(await page.locator("body").innerText()).not.toContain("not sent");
  await inspect(page, "approve-many-after-unknown");
});

test("a write's page says when its answer could not be kept", async () => {
  const org = await withTwoSystems(product);
  org.system.answer = (_request, response) =>
    response.writeHead(201, { "content-type": "application/json" }).end('{"id":');
  const write = await org.pay(1);
  await org.approve(write);
  const page = await open(write.approvalUrl, org.admin);
  await see(page, "its answer could not be kept");
  await inspect(page, "approval-answer-not-kept");
});

test("a bulk approval shows its progress, also after a reload, and another approver can stop the rest", async () => {
  const org = await withTwoSystems(product);
  const slow = Promise.withResolvers();
  Object.assign(org.answers, { 3: 422, 5: slow.promise });
  for (const amount of [1, 3, 5, 7, 9, 11, 13]) await org.pay(amount);
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await page.setViewportSize(PHONE);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await pressTwice(page, "Approve and send 7 writes", 50);
  await see(page, "1 sent, 1 failed, 5 left");
  await page.reload();
  await see(page, "1 sent, 1 failed, 5 left");
  await inspect(page, "approve-many-sending");

  const colleague = await open(`${product.url}${org.base}/approvals`, await org.member("approver"));
  await press(colleague, "Stop sending");
  await see(page, "1 sent, 1 failed, 4 stopped, 1 left");
  slow.resolve(201);
  for (const each of [page, colleague]) await see(each, "4 stopped: The approver stopped it before it was sent.");
  await see(page, "That approval ended with 2 writes sent.");
  await inspect(page, "approve-many-stopped");
  expect(org.arrived).toEqual([1, 3, 5]);

  const next = Promise.withResolvers();
  org.answers[7] = next.promise;
  await expect.poll(() => page.getByLabel(/^Select finance/).count()).toBe(4);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await press(page, "Approve and send 4 writes");
  await see(colleague, "0 sent, 0 failed, 4 left");
  next.resolve(201);
  await see(colleague, "That approval ended with 4 writes sent.");
  expect(await colleague.getByRole("main").innerText()).not.toContain("pending");
  await follow(page, "All writes");
  await page.reload();
  await see(page, "That approval ended with 4 writes sent.");
});

test("while the server cannot be reached, the inbox says so once and does not claim that a batch is being sent", async () => {
  const org = await withTwoSystems(product);
  const slow = Promise.withResolvers();
  org.answers[1] = slow.promise;
  const approval = org.approveAll([await org.pay(1), await org.pay(3)]);
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await see(page, "0 sent, 0 failed, 2 left");
  await page.route(/\/(batches|writes)/, (route) => route.abort());
  await see(page, "Last seen sending 2 writes");
  await see(page, "could not be reached");
  expect(await page.getByText("could not be reached").count()).toBe(1);
  slow.resolve(201);
  await approval;
});

test("an approver who comes later sees a batch that was not wholly sent, until they dismiss it", async () => {
  const org = await withTwoSystems(product);
  org.answers[3] = 422;
  await org.approveAll([await org.pay(1), await org.pay(3)]);
  await org.approveAll([await org.pay(5), await org.pay(7)]);
  const page = await open(`${product.url}${org.base}/approvals`, await org.member("approver"));
  await see(page, "1 failed.");
  await follow(page, "See these writes as they are now");
  await expect.poll(() => page.getByRole("link", { name: /amount/ }).count()).toBe(2);
  await inspect(page, "batch-not-wholly-sent");
  await press(page, "Dismiss");
  await page.reload();
  await see(page, "amount: 3");
  expect(await page.getByText("That approval ended").count()).toBe(0);
});

test("a write that is too long to show blocks a bulk approval, with the reason, until it is left out", async () => {
  const org = await withTwoSystems(product);
  await org.pay(1);
  await org.call("pay", { body: { amount: 3, lines: Array.from({ length: 30_000 }, (_unused, line) => ({ line })) } });
  const page = await open(`${product.url}${org.base}/approvals`, org.admin);
  await page.getByLabel("Select all").click();
  await press(page, "Approve…");
  await see(page, "1 write cannot be shown whole here");
  expect(await page.getByRole("link", { name: "Open that write" }).getAttribute("href")).toContain("/approvals/");
  expect(await page.getByRole("button", { name: "Approve and send 2 writes" }).isDisabled()).toBe(true);
  await inspect(page, "approve-many-too-long");
  await page.getByLabel("Leave out what is too long").check();
  await press(page, "Approve and send 1 write");
  await see(page, "1 write sent.");
  expect(org.arrived).toEqual([1]);
});

test("all that are waiting can be selected, the button stays in view, and a late approver is told once who was first", async () => {
  const org = await withTwoSystems(product);
  const writes = await Array.fromAsync(Array(53).keys(), (amount) => org.pay(amount));
  const page = await open(`${product.url}${org.base}/approvals`, await org.member("approver"));
  await page.setViewportSize(PHONE);
  await page.getByLabel("Select all").click();
  await see(page, "Not selected: 3 of the 53 waiting.");
  await press(page, "Select all that are waiting");
  await see(page, "53 selected");
  await press(page, "Approve…");
  await see(page, "53 × finance.pay");
  const { y, height } = await page.getByRole("button", { name: "Approve and send 53 writes" }).boundingBox();
  expect(y + height).toBeLessThan(PHONE.height);
  await org.approveAll(writes);
  await press(page, "Approve and send 53 writes");
  await see(page, "53 writes: left out. Already approved by admin@example.test.");
  await inspect(page, "approve-many-late");
});

test("a double click, or Enter twice, on the Playground's Run starts one run", async () => {
  const org = await withTwoSystems(product);
  const model = await withModel(org);
  model.script.push({ text: "First answer" }, { text: "Second answer" });
  const runs = async () => (await org.admin.get(`${org.base}/runs`)).items.length;
  const page = await open(`${product.url}${org.base}/agents/clerk?tab=playground`, org.admin);
  await pressTwice(page, "Run", 150);
  await see(page, "First answer");
  expect(await runs()).toBe(1);
  await page.getByLabel("Task").fill("Again");
  await page.getByRole("button", { name: "Run", exact: true }).evaluate((button) => [button.click(), button.click()]);
  await see(page, "Second answer");
  expect(await runs()).toBe(2);
});

test("an operation's panel shows its waiting proof when it is opened again", async () => {
  const org = await connected(product);
  const proof = await org.admin.post(`${org.finance}/operations/pay/enable`, { input: { body: { amount: 1 } } });
  const page = await open(`${product.url}${org.finance}?tab=operations&operation=pay`, org.admin);
  await see(page, "This operation's proof is a real write, and is waiting for approval.");
  expect(await page.getByRole("button", { name: "Ask for the proof" }).isVisible()).toBe(false);
  await inspect(page, "operation-proof-waits");
  await follow(page, "Review it");
  expect(page.url()).toBe(proof.approvalUrl);
});
