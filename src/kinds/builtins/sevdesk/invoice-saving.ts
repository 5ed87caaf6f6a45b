// Builds the request that creates or changes an invoice. Whatever the input, the request saves an unsent draft.

import { z } from "zod";
import { text } from "../../../platform/input.ts";
import { type Plan, refuse } from "../method.ts";
import { decimal, toDecimal, toUnits } from "../money.ts";
import { toFacts } from "../wording.ts";
import { germanDay } from "./days.ts";
import type { Look } from "./lookups.ts";
import { STATUSES } from "./records.ts";
import { checkInvoiceTax } from "./tax-guards.ts";
import { amount, CURRENCY, day, exact, id, reference, taxRate, taxRule } from "./values.ts";

export const position = z.strictObject({
  name: text(250).min(1),
  text: text(5000).optional(),
  quantity: decimal(3)
    .transform((given) => toDecimal(toUnits(given, 3) ?? 0n, 3))
    .describe('Such as "1" or "2.5"'),
  price: amount.describe("Of one unit"),
  taxRate,
  unityId: id.optional().describe("The unit. A new position is in pieces without it."),
});

export type Position = Partial<z.output<typeof position>> & {
  id?: string | undefined;
  partId?: string | undefined;
  discount?: string | undefined;
};

export const header = z.strictObject({
  contactId: id,
  invoiceDate: day,
  taxRuleId: id.describe("1 for ordinary revenue, 11 for a small business"),
  taxText: text(500).optional().describe("What the invoice says of its tax"),
  deliveryDate: day.optional(),
  timeToPay: z.int().min(0).max(999).optional().describe("In days"),
  header: text(250).optional(),
  headText: text(10_000).optional(),
  footText: text(10_000).optional(),
  address: text(1000).optional().describe("Without it, the contact's first address is taken"),
  addressCountryId: id.optional().describe("Germany, unless given"),
  contactPersonId: id.optional().describe("From listUsers. Needed if the account has several users."),
});

export type Draft = Partial<z.output<typeof header>> & {
  id?: string;
  invoiceType: string;
  showNet: boolean;
  discount?: number;
  customerInternalNote?: string;
  takeDefaultAddress: boolean;
  positions: Position[];
  removePositionId?: string | undefined;
};

const PIECES = "1";
const GERMANY = "1";

const positionToSend = (each: Position) => ({
  ...reference("InvoicePos", each.id),
  objectName: "InvoicePos",
  mapAll: true,
  name: each.name,
  text: each.text,
  quantity: exact(each.quantity),
  price: exact(each.price),
  discount: exact(each.discount),
  taxRate: exact(each.taxRate),
  unity: reference("Unity", each.unityId ?? PIECES),
  part: reference("Part", each.partId),
});

/** Checks a draft, and returns the facts and steps that save it. */
export async function planSave(
  look: Look,
  draft: Draft,
  customer: string | null | undefined,
): Promise<Pick<Plan, "facts" | "steps">> {
  const { invoiceDate, deliveryDate, invoiceType, taxRuleId, showNet, positions } = draft;
  await checkInvoiceTax(look, draft);
  if (invoiceType === "RE" && invoiceDate && deliveryDate && deliveryDate > invoiceDate)
    throw refuse("An ordinary invoice cannot have a delivery date after its invoice date.");

  const json = {
    invoice: {
      ...reference("Invoice", draft.id),
      objectName: "Invoice",
      mapAll: true,
      status: String(STATUSES.Invoice.draft),
      invoiceType,
      currency: CURRENCY,
      contact: reference("Contact", draft.contactId),
      contactPerson: reference("SevUser", draft.contactPersonId),
      invoiceDate: germanDay(invoiceDate),
      deliveryDate: germanDay(deliveryDate),
      timeToPay: draft.timeToPay,
      header: draft.header,
      headText: draft.headText,
      footText: draft.footText,
      address: draft.address,
      addressCountry: reference("StaticCountry", draft.addressCountryId ?? GERMANY),
      taxRule: taxRule(taxRuleId),
      taxText: draft.taxText ?? "",
      // sevDesk requires this field, but uses only the positions' rates.
      taxRate: 0,
      discount: draft.discount ?? 0,
      showNet,
      customerInternalNote: draft.customerInternalNote,
    },
    invoicePosSave: positions.map(positionToSend),
    // sevDesk needs all four of these fields, last and in this order.
    invoicePosDelete: reference("InvoicePos", draft.removePositionId) ?? null,
    discountSave: null,
    discountDelete: null,
    takeDefaultAddress: draft.takeDefaultAddress,
  };
  const lines = positions.flatMap(({ name, text: more, quantity, price, taxRate: rate, discount }, index) => [
    [
      `Position ${index + 1}`,
      `${Number(quantity)} × ${price} ${CURRENCY} ${showNet ? "plus" : "including"} ${Number(rate)}% tax: ${[name, more].filter(Boolean).join(", ")}`,
    ],
    [`Discount on position ${index + 1}`, Number(discount) ? discount : undefined],
  ]);
  const facts = toFacts({
    Customer: customer,
    Address: draft.address,
    "Country, by its id": draft.addressCountryId,
    "Contact person, by their id": draft.contactPersonId,
    Date: invoiceDate,
    "Delivery date": deliveryDate,
    "Days to pay": draft.timeToPay,
    Subject: draft.header,
    "Opening text": draft.headText,
    ...Object.fromEntries(lines),
    "Position removed": draft.removePositionId,
    "Closing text": draft.footText,
    "Tax rule": [taxRuleId, draft.taxText].filter(Boolean).join(": "),
    Reference: draft.customerInternalNote,
  });
  return { facts, steps: [{ method: "POST", path: "/Invoice/Factory/saveInvoice", json }] };
}
