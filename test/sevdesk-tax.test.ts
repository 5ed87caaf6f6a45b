// sevDesk's 422, and the guards that catch a tax mistake before anybody is asked.
import { expect, test } from "vitest";
import { withBuiltIn } from "./support/built-in.ts";
import { sharedProduct } from "./support/product.ts";
import { fault } from "./support/sevdesk-books.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";

const product = sharedProduct("sqlite");

const voucher = (creditDebit, taxRuleId, accountDatevId, taxRate) => [
  "createVoucher",
  {
    description: "RE-2000",
    voucherDate: "2026-12-03",
    creditDebit,
    taxRuleId,
    positions: [{ accountDatevId, amount: "11.90", taxRate }],
  },
];
const invoice = (taxRuleId, ...rates) => [
  "createInvoice",
  {
    contactId: 2,
    invoiceDate: "2026-12-03",
    taxRuleId,
    positions: rates.map((taxRate) => ({ name: "Advice", quantity: "1", price: "80.00", taxRate })),
  },
];
const part = (taxRate) => ["request", { method: "POST", path: "/Part", body: { name: "Paper", taxRate } }];

async function withBooks() {
  const system = await startSevdesk();
  const org = await withBuiltIn(product, system.connection);
  async function expectRefused(...cases) {
    for (const [asked, why] of cases)
      expect(await org.call(...asked)).toMatchObject({ code: "guard_refused", message: expect.stringContaining(why) });
  }
  async function expectSent(...cases) {
    for (const asked of cases) expect(await org.act(...asked), JSON.stringify(asked)).toMatchObject({ status: "sent" });
  }
  return { ...org, system, books: system.books, expectRefused, expectSent };
}

test("a rule that fits neither the document nor its rates is refused with the valid choices", async () => {
  const { system, expectRefused, expectSent } = await withBooks();
  system.books.Invoice.push({ ...system.find("Invoice", 20), id: "22", invoiceType: "AR" });
  await expectRefused(
    [voucher("C", 1, 27, 19), "9 (input tax deductible, at 0, 7 or 19%); 10 (input tax not deductible, at 0%)"],
    [voucher("D", 9, 26, 19), "income voucher is one of: 1 (taxable sales"],
    ...[18, 19, 20, 21].map((rule) => [voucher("D", rule, 26, 0), `Tax rule ${rule} cannot be used here`]),
    [voucher("C", 10, 27, 19), "allows only 0%. That rate needs one of these rules: 8 (purchase"],
    [voucher("C", 9, 27, 16), "has 16% tax, but tax rule 9 allows only 0, 7 or 19%"],
    [invoice(9, 19), "The tax rule of an invoice is one of"],
    [invoice(2, 0, 19), "Position 2 has 19% tax"],
    [invoice(1, 20), "18 (One Stop Shop, goods)"],
    [["updateVoucher", { voucherId: 13, taxRuleId: 13 }], "Position 1 has 19% tax"],
    [["updateInvoice", { invoiceId: 20, taxRuleId: 4 }], "Position 1 has 19% tax"],
    [["updateInvoice", { invoiceId: 22, taxRuleId: 3, positions: invoice(3, 0)[1].positions }], "advance or partial"],
    [part(16), "0, 7 or 19"],
  );
  expect(system.writes()).toEqual([]);
  await expectSent(voucher("D", 1, 26, 7), voucher("C", 13, 27, 0), invoice(19, 25.5), invoice(21, 0), part(7));
});

test("an account must allow the rule and the rate, by sevDesk's own guidance", async () => {
  const { call, expectRefused, expectSent } = await withBooks();
  await expectRefused(
    [voucher("C", 9, 28, 19), "does not allow tax rule 9 at 19%. It allows: 9 (input tax deductible, at 0 or 7%)"],
    [voucher("C", 8, 27, 19), "8 (purchase within the EU, at 0%)"],
    [voucher("C", 9, 29, 0), "It allows: 16"],
    [voucher("C", 9, 26, 19), "is not an account that sevDesk offers for an expense"],
    [voucher("C", 9, 999, 19), "is not an account that sevDesk offers"],
    [voucher("C", 9, 6815, 19), "That account's id is 27"],
    [["updateVoucher", { voucherId: 13, positions: voucher("C", 9, 28, 19)[1].positions }], "Position 3"],
  );
  expect((await call(...voucher("C", 9, 28, 19))).data).toEqual({
    choices: [{ taxRuleId: "9", taxRates: [0, 7] }],
    accounts: [{ accountDatevId: "27", accountNumber: "6815", accountName: "Bürobedarf" }],
  });
  await expectSent(voucher("C", 9, 28, 7), voucher("C", 16, 29, 0));
});

test("a small business has its own rules, also if it becomes one while a write waits", async () => {
  const { books, call, approve, expectRefused, expectSent } = await withBooks();
  await expectRefused([invoice(11, 0), "is not that of a small business"]);
  const waiting = await call(...invoice(1, 19));
  books.SevClient[0].smallSettlement = "1";
  expect(await approve(waiting)).toMatchObject({ status: "failed", error: { code: "guard_refused" } });
  await expectRefused(
    [invoice(1, 0), "is one of: 11 (small business under §19, at 0%)."],
    [invoice(11, 19), "allows only 0%"],
    [voucher("C", 9, 27, 19), "is that of a small business"],
  );
  await expectSent(invoice(11, 0), voucher("C", 10, 27, 0), voucher("D", 11, 26, 0));
});

test("under bookkeeping 1.0 no draft is saved, and a check that sevDesk does not offer stops nothing", async () => {
  const { system, books, call, expectRefused, expectSent } = await withBooks();
  books.Tools.version = "1.0";
  await expectRefused([invoice(1, 19), "bookkeeping 1.0"], [voucher("C", 9, 27, 19), "bookkeeping 1.0"]);
  await expectSent(part(16));

  Object.assign(books, { Tools: undefined, SevClient: undefined, ReceiptGuidance: undefined });
  await expectSent(voucher("C", 9, 999, 19), invoice(11, 0));
  await expectRefused([voucher("C", 10, 27, 19), "allows only 0%"]);
  system.meddle = ({ url }, act) => (url.includes("Guidance") ? fault(500, null) : act());
  expect((await call(...voucher("C", 9, 27, 19))).code).toBe("upstream_failed");
});

test("a 422 is a failure only on a route where sevDesk describes it as a validation error", async () => {
  const { system, act } = await withBooks();
  async function statusAfter(answer, asked) {
    system.meddle = ({ method }, serve) => (method === "GET" ? serve() : answer);
    return (await act(...asked)).status;
  }
  const saves = [voucher("C", 9, 27, 19), invoice(1, 19)];
  const edits = [
    ["updateVoucher", { voucherId: 13, description: "x" }],
    ["updateInvoice", { invoiceId: 20, header: "x" }],
  ];
  for (const asked of [...saves, ...edits]) expect(await statusAfter(fault(422, null), asked)).toBe("failed");

  const payment = { operationId: "pay", voucherId: 10, amount: "-119.00", date: "2026-12-01", checkAccountId: 7 };
  const contact = ["request", { method: "POST", path: "/Contact", body: { name: "Acme AG" } }];
  expect(await statusAfter(fault(422, 322), contact)).toBe("failed");
  for (const asked of [["bookVoucher", payment], ["deleteVoucher", { voucherId: 13 }], contact, part(7)])
    expect(await statusAfter(fault(422, null), asked)).toBe("unknown");
  for (const answer of [{ status: 422, body: "<html>" }, fault(400, null)])
    for (const asked of saves) expect(await statusAfter(answer, asked)).toBe("unknown");
});
