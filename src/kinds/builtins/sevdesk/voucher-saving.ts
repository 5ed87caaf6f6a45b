// Builds the request that creates or changes a voucher. Whatever the input, the request saves a draft that does not
// recur.

import { z } from "zod";
import { text } from "../../../platform/input.ts";
import { fileInput, multipartForm } from "../files.ts";
import { type Plan, type Planning, refuse } from "../method.ts";
import { toFacts } from "../wording.ts";
import { germanDay } from "./days.ts";
import { contactName } from "./drafts.ts";
import { STATUSES } from "./records.ts";
import {
  amount,
  CURRENCY,
  day,
  divideRounded,
  euros,
  exact,
  formatCents,
  id,
  reference,
  taxRate,
  taxRule,
  toCents,
} from "./values.ts";

export const position = z.strictObject({
  accountDatevId: id.describe(
    "The booking account. request finds one under /ReceiptGuidance/forExpense or forRevenue.",
  ),
  amount: amount.describe("Positive, also for an expense"),
  taxRate,
  comment: text(200).optional(),
  isAsset: z.boolean().optional(),
});
export type Position = z.output<typeof position> & { id?: string | undefined; net: boolean };

export const header = z.strictObject({
  description: text(200).trim().min(1).describe("The voucher's number, as on the receipt"),
  voucherDate: day,
  creditDebit: z.enum(["C", "D"]).describe("C is an expense, and D is income"),
  taxRuleId: id.describe("9 for an ordinary expense, 1 for ordinary income"),
  supplierId: id.optional().describe("A contact"),
  supplierName: text(200).min(1).optional().describe("For a supplier who is no contact"),
  deliveryDate: day.optional(),
  paymentDeadline: day.optional(),
  file: fileInput.optional().describe("The receipt"),
});

export type Draft = Partial<z.output<typeof header>> & {
  id?: string;
  positions: Position[];
  removePositionId?: string | undefined;
};

const TAX_RULES: Record<string, string[]> = {
  C: ["8", "9", "10", "12", "13", "14"],
  D: ["1", "2", "3", "4", "5", "11", "17"],
};
const WHOLE = 10_000n;

function netAndGross({ amount: given, taxRate: rate, net }: Position) {
  const [cents, withTax] = [toCents(given), WHOLE + toCents(rate)];
  return net
    ? { sumNet: cents, sumGross: divideRounded(cents * withTax, WHOLE) }
    : { sumNet: divideRounded(cents * WHOLE, withTax), sumGross: cents };
}

function positionToSend(each: Position) {
  const { sumNet, sumGross } = netAndGross(each);
  return {
    ...reference("VoucherPos", each.id),
    objectName: "VoucherPos",
    mapAll: true,
    accountDatev: reference("AccountDatev", each.accountDatevId),
    taxRate: exact(each.taxRate),
    net: each.net,
    sumNet: exact(formatCents(sumNet)),
    sumGross: exact(formatCents(sumGross)),
    isAsset: each.isAsset,
    comment: each.comment,
  };
}

async function uploadSteps({ file }: Draft, { openFile }: Planning<unknown>) {
  if (!file) return [];
  const content = multipartForm({}, { file: [await openFile(file)] });
  return [{ method: "POST", path: "/Voucher/Factory/uploadTempFile", content }];
}

/** Checks a draft, and returns its total, its supplier, and the facts and steps that save it. */
export async function planSave(draft: Draft, context: Planning<unknown>) {
  const { creditDebit, taxRuleId, supplierId, positions } = draft;
  const kind = creditDebit === "C" ? "an expense" : "income";
  const rules = TAX_RULES[creditDebit ?? ""] ?? [];
  if (!rules.includes(taxRuleId ?? "")) throw refuse(`The tax rule of ${kind} is one of ${rules.join(", ")}.`);
  const supplier = supplierId && (await contactName(context.look, supplierId));

  const json = {
    voucher: {
      ...reference("Voucher", draft.id),
      objectName: "Voucher",
      mapAll: true,
      status: STATUSES.Voucher.draft,
      voucherType: "VOU",
      currency: CURRENCY,
      creditDebit,
      taxRule: taxRule(taxRuleId),
      description: draft.description,
      supplier: reference("Contact", supplierId),
      supplierName: draft.supplierName,
      voucherDate: germanDay(draft.voucherDate),
      deliveryDate: germanDay(draft.deliveryDate),
      paymentDeadline: germanDay(draft.paymentDeadline),
    },
    voucherPosSave: positions.map(positionToSend),
    // sevDesk needs these two fields last, and in this order.
    voucherPosDelete: reference("VoucherPos", draft.removePositionId) ?? null,
    filename: draft.file && context.fromEarlier("objects.filename"),
  };
  const total = euros(positions.reduce((sum, each) => sum + netAndGross(each).sumGross, 0n));
  const lines = positions.map(({ amount: given, taxRate: rate, net, accountDatevId, comment }, index) => [
    `Position ${index + 1}`,
    `${given} ${CURRENCY} ${net ? "plus" : "including"} ${Number(rate)}% tax, account id ${accountDatevId}${comment ? `: ${comment}` : ""}`,
  ]);
  const facts = toFacts({
    Number: draft.description,
    Kind: creditDebit === "C" ? "Expense" : "Income",
    Supplier: supplier ?? draft.supplierName,
    Date: draft.voucherDate,
    "Delivery date": draft.deliveryDate,
    "Due date": draft.paymentDeadline,
    "Tax rule": taxRuleId,
    ...Object.fromEntries(lines),
    "Position removed": draft.removePositionId,
    Total: total,
  });
  const steps: Plan["steps"] = [
    ...(await uploadSteps(draft, context)),
    { method: "POST", path: "/Voucher/Factory/saveVoucher", json },
  ];
  return { total, supplier, plan: { facts, steps } };
}
