import { sevdesk as integration } from "../../src/kinds/builtins/sevdesk/sevdesk.ts";
import { openBooks, SEVDESK_TOKEN } from "../support/sevdesk-books.ts";

const period = { from: "2026-07-01", to: "2026-12-31" };
const payment = { date: "2026-12-01", checkAccountId: 7 };
const costs = [{ accountDatevId: 27, amount: "11.90", taxRate: 19, comment: "Paper", isAsset: false }];
const sales = [{ accountDatevId: 26, amount: "10.00", taxRate: 19 }];
const receipt = { description: "RE-2000", voucherDate: "2026-12-03", supplierId: 1, positions: costs };
const work = [{ name: "Advice", text: "In July", quantity: "1.5", price: "80.10", taxRate: 19 }];
const sale = { contactId: 2, invoiceDate: "2026-12-03", taxRuleId: 1, positions: work };
const file = { base64: btoa("%PDF-1.7"), filename: "receipt.pdf", contentType: "application/pdf" };

export const sevdesk = {
  integration,
  file: "sevdesk-openapi.yaml.gz",
  token: SEVDESK_TOKEN,
  answer: openBooks().answer,
  calls: [
    ["listContacts", { name: "Acme", customerNumber: "70001" }],
    ["getContact", { contactId: 1 }],
    ["listVouchers", { ...period, status: "open", creditDebit: "C", description: "RE", supplierId: 1 }],
    ["listVouchers", { status: "partly_paid" }],
    ["getVoucher", { voucherId: 13 }],
    ["createVoucher", { ...receipt, creditDebit: "C", taxRuleId: 9, file, paymentDeadline: "2026-12-31" }],
    [
      "createVoucher",
      { ...receipt, creditDebit: "D", taxRuleId: 1, positions: sales, net: true, deliveryDate: "2026-12-01" },
    ],
    ["updateVoucher", { voucherId: 13, positions: costs, removePositionId: 42 }],
    ["deleteVoucher", { voucherId: 13 }],
    ["bookVoucher", { ...payment, voucherId: 10, amount: "-19.00", type: "N" }],
    ["bookVoucher", { ...payment, voucherId: 10, amount: "-100", checkAccountId: 8, checkAccountTransactionId: 31 }],
    ["bookVoucher", { ...payment, voucherId: 11, amount: "116.62", type: "CB", difference: "2.38" }],
    ["listInvoices", { ...period, status: "open", invoiceNumber: "RE-9", contactId: 2 }],
    ["getInvoice", { invoiceId: 20 }],
    ["getInvoicePdf", { invoiceId: 20 }],
    ["createInvoice", { ...sale, deliveryDate: "2026-12-01", timeToPay: 14, header: "July", address: "Müller" }],
    ["updateInvoice", { invoiceId: 20, positions: work, removePositionId: 51 }],
    ["deleteInvoice", { invoiceId: 20 }],
    ["listCheckAccounts", {}],
    ["listTransactions", { ...period, checkAccountId: 8, isBooked: true, paymtPurpose: "RE-1042" }],
    ["listUsers", {}],
    ["request", { method: "GET", path: "/Part", query: { name: "Paper", limit: 10 } }],
    ["request", { method: "PUT", path: "/Contact/1", body: { name: "Acme AG" } }],
  ],
  departures: [
    [/^GET \/Sev(Client|User) is not described/, "It has no call that names the account. Two are reported to work."],
    [
      /^DELETE \/(Voucher|Invoice)\/\d+ is not described/,
      "It lacks the deletes, which are reported to work on drafts.",
    ],
    [/^GET \/Voucher .* status must be equal/, "Its list of statuses lacks 150 and 750, which its prose has."],
    [/uploadTempFile Invalid content type/, "It calls multipart/form-data just form-data."],
    [/body must have required property '(voucher|invoice)Pos'/, "It requires a field that it defines as …PosSave."],
    [/required property '(taxType|accountingType)'/, "It requires the fields of bookkeeping 1.0, which 2.0 replaces."],
    [
      /\.(voucherDate|deliveryDate|paymentDeadline) must match format/,
      "It types dates as ISO times, but its examples are dd.mm.yyyy.",
    ],
    [
      /voucher\.taxRule\.id must be equal/,
      "Its list of a voucher's tax rules lacks those for expenses, which its prose has.",
    ],
    [
      /discount(Save|Delete) must be/,
      "Its prose needs both discount keys. Without a discount they are null, as other clients send them.",
    ],
  ],
};
