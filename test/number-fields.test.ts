import { expect, test } from "vitest";
import { problemWithAmount, readNumber } from "../console/ui/number-text.ts";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

const LONG = "99999999999999.99";

test("a typed number is read exactly, or refused with a reason", () => {
  const sent = (text, rules = {}) => JSON.stringify(readNumber(text, rules).value);
  const readable = { " 12 ": "12", "1e3": "1000", "+.5": "0.5", "007": "7", "-12.50": "-12.5", [LONG]: LONG };
  for (const [text, value] of Object.entries(readable)) expect(sent(text)).toBe(value);
  expect(sent("9007199254740993", { whole: true })).toBe("9007199254740993");
  for (const text of [
    "12,50",
    "1.234,56",
    "1,234",
    "1 234",
    "1.2.3",
    "12 €",
    "0x10",
    ".",
    "-",
    "NaN",
    "1e999",
    "1e-999",
  ])
    expect(readNumber(text, {})).toEqual({ problem: expect.any(String) });
  for (const text of ["1.000", "1e-1", "0", "101"])
    expect(readNumber(text, { whole: true, min: 1, max: 100 })).toEqual({ problem: expect.any(String) });
});

test("an amount that is sent as text is checked at its field, and other text is left alone", () => {
  const money = "^-?\\d{1,15}(\\.\\d{1,2})?$";
  for (const text of ["12,50", " 12 ", "1e3"]) expect(problemWithAmount(text, money)).toContain("1234.5");
  expect(problemWithAmount("12.50", money)).toBeUndefined();
  expect(problemWithAmount("12,50", "^INV-\\d+$")).toBeUndefined();
});

/** Key by key, since that is how a browser's own number field loses a comma. */
async function refuses(page, field, submit) {
  await field.clear();
  await field.pressSequentially("12,50");
  await see(page, /commas or spaces/);
  await press(page, submit);
  expect(await field.evaluate((input) => input === document.activeElement)).toBe(true);
}

test("a form refuses 12,50 at its field, and a long decimal keeps its digits from the form to the approval page", async () => {
  const org = await working(product);
  org.system.answer = (_request, response) => json(response, 200, `{"id":"INV-1","total":${LONG}}`);
  const page = await open(`${product.url}${org.base}/connections/finance?tab=preview`, org.admin);
  await fill(page, { id: "INV-1" });
  await press(page, "Run");
  await page.getByText(LONG, { exact: true }).waitFor();

  await page.goto(`${org.base}/connections/finance?tab=preview&operation=pay`);
  await refuses(page, page.getByLabel("amount"), "Ask for approval");
  await inspect(page, "number-refused");
  await press(page, "Edit as JSON");
  expect(await page.getByLabel("Input").inputValue()).toContain('"amount": "12,50"');
  await press(page, "Use the form");
  await fill(page, { amount: ` ${LONG} ` });
  await press(page, "Ask for approval");
  const waiting = async () => (await org.admin.get(`${org.base}/writes?status=pending`)).items;
  await expect.poll(waiting).toHaveLength(1);

  const [write] = await waiting();
  await page.goto(write.approvalUrl);
  await page.getByText(LONG, { exact: true }).waitFor();
  await page.getByText("The exact request").click();
  await see(page, `{"amount":${LONG}}`);
  await inspect(page, "long-decimal-approval");
});

test("a limit that is typed with a comma is neither saved as another number nor dropped", async () => {
  const org = await working(product);
  const page = await open(`${product.url}${org.base}/connections/finance`, org.admin);
  await press(page, "Access and limits");
  await refuses(page, page.getByLabel("At most this many calls"), "Save");
  await inspect(page, "limit-refused");
  await fill(page, { "At most this many calls": "1e3" });
  await press(page, "Save");
  await expect.poll(async () => (await org.admin.get(org.finance)).rateLimit).toEqual({ calls: 1000, seconds: 60 });

  const narrow = { type: "object", required: ["amount"], properties: { amount: { maximum: JSON.rawJSON(LONG) } } };
  await org.goLive("clerk", [
    { name: "finance.pay", narrow: { type: "object", required: ["body"], properties: { body: narrow } } },
  ]);
  await page.goto(`${org.base}/agents/clerk?tab=resources`);
  await see(page, `body.amount is at most ${LONG}`);
  await page.getByRole("button", { name: /Terms/i }).click();
  const bound = page.getByLabel("value", { exact: true });
  expect(await bound.inputValue()).toBe(LONG);
  await refuses(page, bound, "Set the terms");
  await inspect(page, "terms-refused");
  await bound.fill("500.00000000000000001");
  await press(page, "Set the terms");
  await see(page, "body.amount is at most 500.00000000000000001");
});
