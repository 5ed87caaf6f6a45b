// Builds the request that creates or changes a voucher. Whatever the input, the request saves a draft that does not
// recur.

import { z } from "zod";
import { invalidField } from "../../../platform/errors.ts";
import { text } from "../../../platform/input.ts";
import { withTrueType } from "../file-types.ts";
import { fileInput, multipartForm } from "../files.ts";
import type { Plan, Planning } from "../method.ts";
import { toFacts } from "../wording.ts";
import { germanDay } from "./days.ts";
import { contactName } from "./drafts.ts";
import { STATUSES } from "./records.ts";
import { checkVoucherTax } from "./tax-guards.ts";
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

/** sevDesk answers 415 to other files. XML is an electronic invoice. */
const RECEIPT_TYPE = /^(application\/pdf|image\/[\w.+-]+|(application|text)\/xml)(;|$)/i;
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
  const receipt = await openFile(file);
  // A file that was approved under another type keeps that type, so its true one is asked for here.
  if (!RECEIPT_TYPE.test((await withTrueType(receipt)).contentType))
    throw invalidField("file", "must be a PDF, an image, or an XML invoice whose filename ends in .xml");
  const content = multipartForm({}, { file: [receipt] });
  return [{ method: "POST", path: "/Voucher/Factory/uploadTempFile", content }];
}

/** Checks a draft, and returns its total, its supplier, and the facts and steps that save it. */
export async function planSave(draft: Draft, context: Planning<unknown>) {
  const { creditDebit, taxRuleId, supplierId, positions } = draft;
  await checkVoucherTax(context.look, draft, creditDebit === "C" ? "expense" : "income");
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
