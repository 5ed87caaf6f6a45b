// sevDesk's records under its own field names, read whichever way it spells a value. Only the id must be there: a guard
// refuses for itself when it lacks a field. Reading a record a second time changes nothing.
import { z } from "zod";
import { asObject, isObject } from "../../../platform/json.ts";
import { isNumber } from "../../../platform/numbers.ts";
import { decimalOf, unitsOf } from "../money.ts";
import { dayOf } from "./days.ts";
import { amountOf, divided } from "./values.ts";

const textOf = (value: unknown) => (isNumber(value) ? String(value) : value === "" ? null : (value ?? null));
const id = z.preprocess(textOf, z.string());
const words = z.preprocess(textOf, z.string().nullable());
const day = z.preprocess(dayOf, z.string().nullable());
const flag = z.preprocess((value) => Boolean(value) && value !== "0" && value !== "false", z.boolean());

const FINEST_PLACES = 20;
const fineUnitsOf = (value: unknown) =>
  unitsOf(typeof value === "number" ? value.toFixed(6) : String(value), FINEST_PLACES);

const number = (spell: (fine: bigint) => string) =>
  z.preprocess(
    (value) => {
      const fine = fineUnitsOf(value);
      return fine === undefined ? textOf(value) : spell(fine);
    },
    z
      .string()
      .regex(/^-?\d+\.\d+$/)
      .nullable(),
  );
const money = number((fine) => amountOf(divided(fine, 10n ** BigInt(FINEST_PLACES - 2))));
const unrounded = number((fine) => decimalOf(fine, FINEST_PLACES));

export const STATUSES = {
  Voucher: { draft: 50, open: 100, transferred: 150, partly_paid: 750, paid: 1000 },
  Invoice: { switched_off: 50, draft: 100, open: 200, partly_paid: 750, paid: 1000 },
  Transaction: { created: 100, linked: 200, private: 300, booked: 400 },
} as const;

const status = (codes: Record<string, number>) =>
  z
    .preprocess((value) => Object.keys(codes).find((word) => codes[word] === Number(value)) ?? value, words)
    .describe(`${Object.keys(codes).join(", ")}, or else sevDesk's code`);

/** A person has no `name`, and sevDesk spells their first name `surename`. */
function withName(value: unknown) {
  const { name, surename, familyname } = asObject(value);
  return isObject(value) ? { ...value, name: name || [surename, familyname].filter(Boolean).join(" ") } : null;
}

const link = z.preprocess((value) => (asObject(value).id ? value : null), z.object({ id }).nullable());
const party = z.preprocess(
  (value) => (asObject(value).id ? withName(value) : null),
  z.object({ id, name: words }).nullable(),
);

export const contact = z.preprocess(
  withName,
  z.object({ id, name: words, customerNumber: words, vatNumber: words, category: link, parent: link }),
);

const document = z.object({
  id,
  currency: words,
  sumNet: money,
  sumTax: money,
  sumGross: money,
  paidAmount: money,
  payDate: day,
  deliveryDate: day,
  taxRule: link,
  enshrined: flag,
});

export const voucher = document.extend({
  status: status(STATUSES.Voucher),
  description: words.describe("Usually the supplier's invoice number"),
  creditDebit: words.describe("C is an expense, and D is income"),
  voucherType: words,
  voucherDate: day,
  paymentDeadline: day,
  supplier: party,
  supplierName: words,
  document: link,
});
export type Voucher = z.infer<typeof voucher>;

export const voucherPosition = z.object({
  id,
  accountDatev: link,
  taxRate: unrounded,
  net: flag,
  sumNet: money,
  sumGross: money,
  isAsset: flag,
  comment: words,
});

export const invoice = document.extend({
  status: status(STATUSES.Invoice),
  invoiceNumber: words,
  invoiceType: words,
  invoiceDate: day,
  contact: party,
  contactPerson: link,
  address: words,
  addressCountry: link,
  header: words,
  headText: words,
  footText: words,
  timeToPay: words,
  discount: words,
  taxText: words,
  showNet: flag,
  customerInternalNote: words,
});
export type Invoice = z.infer<typeof invoice>;

export const invoicePosition = z.object({
  id,
  name: words,
  text: words,
  quantity: unrounded,
  price: unrounded,
  discount: unrounded,
  taxRate: unrounded,
  unity: link,
  part: link,
});

export const checkAccount = z.object({
  id,
  name: words,
  type: words.describe("A booking on an online account needs a transaction"),
  currency: words,
  iban: words,
});

export const transaction = z.object({
  id,
  status: status(STATUSES.Transaction),
  amount: money,
  valueDate: day,
  payeePayerName: words,
  paymtPurpose: words,
  checkAccount: link,
  enshrined: flag,
  deletedAt: day,
});

export const client = z.object({ id, name: words });
/** sevDesk also sends a user's mail settings and last sign-in. Those go no further than this. */
export const user = z.object({ id, fullname: words, sevClient: link });
export const bookingLog = z.object({ toStatus: voucher.shape.status });
