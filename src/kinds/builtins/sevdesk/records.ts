// Schemas for sevDesk's records, with its own field names, which accept every way in which it writes a value. Only the
// id is required, so each guard must refuse if a field that it needs is missing. Parsing a record twice changes
// nothing.
import { z } from "zod";
import { asObject, isObject } from "../../../platform/json.ts";
import { isNumber } from "../../../platform/numbers.ts";
import { toDecimal, toUnits } from "../money.ts";
import { parseDay } from "./days.ts";
import { divideRounded, formatCents } from "./values.ts";

const toText = (value: unknown) => (isNumber(value) ? String(value) : value === "" ? null : (value ?? null));
const id = z.preprocess(toText, z.string());
const text = z.preprocess(toText, z.string().nullable());
const day = z.preprocess(parseDay, z.string().nullable());
const flag = z.preprocess((value) => Boolean(value) && value !== "0" && value !== "false", z.boolean());

const FINEST_PLACES = 20;
const toFineUnits = (value: unknown) =>
  toUnits(typeof value === "number" ? value.toFixed(6) : String(value), FINEST_PLACES);

const number = (format: (fine: bigint) => string) =>
  z.preprocess(
    (value) => {
      const fine = toFineUnits(value);
      return fine === undefined ? toText(value) : format(fine);
    },
    z
      .string()
      .regex(/^-?\d+\.\d+$/)
      .nullable(),
  );
const money = number((fine) => formatCents(divideRounded(fine, 10n ** BigInt(FINEST_PLACES - 2))));
const unrounded = number((fine) => toDecimal(fine, FINEST_PLACES));

export const STATUSES = {
  Voucher: { draft: 50, open: 100, transferred: 150, partly_paid: 750, paid: 1000 },
  Invoice: { switched_off: 50, draft: 100, open: 200, partly_paid: 750, paid: 1000 },
  Transaction: { created: 100, linked: 200, private: 300, booked: 400 },
} as const;

const status = (codes: Record<string, number>) =>
  z
    .preprocess((value) => Object.keys(codes).find((word) => codes[word] === Number(value)) ?? value, text)
    .describe(`${Object.keys(codes).join(", ")}, or else sevDesk's code`);

/** Fills in `name` for a person, who has none. sevDesk calls the first name `surename`. */
function withName(value: unknown) {
  const { name, surename, familyname } = asObject(value);
  return isObject(value) ? { ...value, name: name || [surename, familyname].filter(Boolean).join(" ") } : null;
}

const link = z.preprocess((value) => (asObject(value).id ? value : null), z.object({ id }).nullable());
const party = z.preprocess(
  (value) => (asObject(value).id ? withName(value) : null),
  z.object({ id, name: text }).nullable(),
);

export const contact = z.preprocess(
  withName,
  z.object({ id, name: text, customerNumber: text, vatNumber: text, category: link, parent: link }),
);

const document = z.object({
  id,
  currency: text,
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
  description: text.describe("Usually the supplier's invoice number"),
  creditDebit: text.describe("C is an expense, and D is income"),
  voucherType: text,
  voucherDate: day,
  paymentDeadline: day,
  supplier: party,
  supplierName: text,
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
  comment: text,
});

export const invoice = document.extend({
  status: status(STATUSES.Invoice),
  invoiceNumber: text,
  invoiceType: text,
  invoiceDate: day,
  contact: party,
  contactPerson: link,
  address: text,
  addressCountry: link,
  header: text,
  headText: text,
  footText: text,
  timeToPay: text,
  discount: text,
  taxText: text,
  showNet: flag,
  customerInternalNote: text,
});
export type Invoice = z.infer<typeof invoice>;

export const invoicePosition = z.object({
  id,
  name: text,
  text,
  quantity: unrounded,
  price: unrounded,
  discount: unrounded,
  taxRate: unrounded,
  unity: link,
  part: link,
});

export const checkAccount = z.object({
  id,
  name: text,
  type: text.describe("A booking on an online account needs a transaction"),
  currency: text,
  iban: text,
});

export const transaction = z.object({
  id,
  status: status(STATUSES.Transaction),
  amount: money,
  valueDate: day,
  payeePayerName: text,
  paymtPurpose: text,
  checkAccount: link,
  enshrined: flag,
  deletedAt: day,
});

export const client = z.object({ id, name: text });
/** sevDesk also sends a user's mail settings and last sign-in. This schema drops them. */
export const user = z.object({ id, fullname: text, sevClient: link });
export const bookingLog = z.object({ toStatus: voucher.shape.status });
