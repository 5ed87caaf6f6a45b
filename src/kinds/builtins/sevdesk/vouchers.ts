import { z } from "zod";
import { refuse } from "../method.ts";
import {
  checkEditable,
  editSeen,
  expectedEdit,
  MAX_POSITIONS,
  positionEdits,
  positionsAfter,
  requireDraft,
  savedId,
  showsEdit,
} from "./drafts.ts";
import { list, voucherPositions, wholeVoucher } from "./lookups.ts";
import { voucherName } from "./names.ts";
import { voucher, type voucherPosition } from "./records.ts";
import { write } from "./settings.ts";
import { id } from "./values.ts";
import { header, type Position, planSave, position } from "./voucher-saving.ts";

const saved = z.object({ voucherId: z.string() });

export const createVoucher = write({
  summary: "Create a draft voucher, with its receipt",
  description: "It stays a draft, which changes no books, until a person finalizes it in sevDesk.",
  class: "medium",
  input: header.extend({
    net: z.boolean().default(false).describe("Whether the positions' amounts are before tax"),
    positions: z.array(position).min(1).max(MAX_POSITIONS),
  }),
  output: saved,
  seen: z.object({ description: z.string(), voucherDate: z.string() }),
  async plan({ net, ...input }, context) {
    const { description, voucherDate, creditDebit } = input;
    // The marker goes in a position's comment, because the description is the voucher's number in the books.
    const positions = input.positions.map((each, index) => ({
      ...each,
      net,
      ...(index === 0 && { comment: `${each.comment ?? ""} [${context.marker}]`.trim() }),
    }));
    const { total, supplier, plan } = await planSave({ ...input, positions }, context);
    const kind = creditDebit === "C" ? "expense" : "income";
    const sentence = `Create a draft ${kind} voucher for ${total}${supplier ? `, ${supplier}` : ""}`;
    return { ...plan, sentence, seen: { description, voucherDate } };
  },
  result: (answer) => ({ voucherId: savedId(answer, "voucher") }),
  async check({ look, marker, seen: { description, voucherDate } }) {
    for (const found of await list(look, "/Voucher", voucher, { descriptionLike: description })) {
      if (found.description !== description || found.voucherDate !== voucherDate) continue;
      const positions = await voucherPositions(look, found.id);
      if (positions.some(({ comment }) => comment?.includes(marker))) return { voucherId: found.id };
    }
    return undefined;
  },
});

function toPosition(stored: z.infer<typeof voucherPosition>): Position {
  const { id, accountDatev, taxRate, net, isAsset, comment } = stored;
  const amount = net ? stored.sumNet : stored.sumGross;
  if (!accountDatev || taxRate === null || amount === null)
    throw refuse(`Position ${id} lacks its account, rate or amount. Edit the draft in sevDesk.`);
  return { id, accountDatevId: accountDatev.id, amount, net, taxRate, isAsset, comment: comment ?? undefined };
}

export const updateVoucher = write({
  summary: "Edit a draft voucher, or attach its receipt",
  description: "What is left out stays as it is.",
  class: "medium",
  input: header.partial().extend({
    voucherId: id,
    ...positionEdits(position.extend({ id: id.optional() })),
  }),
  output: saved,
  seen: editSeen.extend({ replacedDocument: z.string().optional() }),
  async plan({ voucherId, ...changes }, context) {
    const stored = await requireDraft(`voucher ${voucherId}`, wholeVoucher(context.look, voucherId));
    checkEditable(stored);
    // Each stored position is either net or gross, and stays so. A new position is net if any stored position is.
    const isNet = (positionId?: string) =>
      stored.positions.some((each) => each.net && (positionId === undefined || each.id === positionId));
    const given = changes.positions.map((each) => ({ ...each, net: isNet(each.id) }));
    const positions = positionsAfter(stored.positions.map(toPosition), { ...changes, positions: given });
    const unchanged = {
      creditDebit: header.shape.creditDebit.parse(stored.creditDebit),
      taxRuleId: stored.taxRule?.id,
      description: stored.description ?? undefined,
      voucherDate: stored.voucherDate ?? undefined,
    };
    const { total, plan } = await planSave({ ...unchanged, ...changes, id: voucherId, positions }, context);

    const { file, supplierId, taxRuleId, removePositionId: _removed, ...plain } = changes;
    const edit = expectedEdit(stored, {
      ...plain,
      supplier: supplierId && { id: supplierId },
      taxRule: taxRuleId && { id: taxRuleId },
      positions: positions.map(({ accountDatevId, amount, net, ...same }) => ({
        ...same,
        accountDatev: { id: accountDatevId },
        [net ? "sumNet" : "sumGross"]: amount,
      })),
    });
    return {
      ...plan,
      sentence: `Edit the draft ${voucherName(stored)}, which then totals ${total}`,
      about: `sevDesk voucher ${voucherId}`,
      seen: { ...edit, ...(file && { replacedDocument: stored.document?.id ?? "" }) },
    };
  },
  result: (answer) => ({ voucherId: savedId(answer, "voucher") }),
  async check({ look, seen }) {
    const now = await wholeVoucher(look, seen.id);
    return showsEdit(now, seen) && (now.document?.id ?? "") !== seen.replacedDocument
      ? { voucherId: seen.id }
      : undefined;
  },
});
