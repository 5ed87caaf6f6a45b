import { z } from "zod";
import { refuse } from "../method.ts";
import { toUnits } from "../money.ts";
import {
  checkEditable,
  contactName,
  editSeen,
  expectedEdit,
  MAX_POSITIONS,
  positionEdits,
  positionsAfter,
  requireDraft,
  savedId,
  showsEdit,
} from "./drafts.ts";
import { header, type Position, planSave, position } from "./invoice-saving.ts";
import { type Look, list, wholeInvoice } from "./lookups.ts";
import { invoiceName } from "./names.ts";
import { invoice, type invoicePosition, user } from "./records.ts";
import { write } from "./settings.ts";
import { divideRounded, euros, id, toCents } from "./values.ts";

const saved = z.object({ invoiceId: z.string() });

async function onlyUser(look: Look): Promise<string> {
  const [first, second] = await list(look, "/SevUser", user);
  if (!first || second) throw refuse("The account has several users, so give contactPersonId. listUsers names them.");
  return first.id;
}

export const createInvoice = write({
  summary: "Create a draft invoice",
  description: "It stays a draft. A person issues and sends it in sevDesk.",
  class: "medium",
  input: header.extend({
    showNet: z.boolean().default(true).describe("Whether the prices are before tax"),
    positions: z.array(position).min(1).max(MAX_POSITIONS),
  }),
  output: saved,
  seen: z.object({}),
  async plan(input, { look, marker }) {
    const customer = await contactName(look, input.contactId);
    const draft = {
      ...input,
      invoiceType: "RE",
      contactPersonId: input.contactPersonId ?? (await onlyUser(look)),
      customerInternalNote: marker,
      takeDefaultAddress: input.address === undefined,
    };
    const sum = input.positions
      .map(({ quantity, price }) => divideRounded((toUnits(quantity, 3) ?? 0n) * toCents(price), 1000n))
      .reduce((total, cents) => total + cents);
    const sentence = `Create a draft invoice to ${customer} for ${euros(sum)} ${input.showNet ? "plus" : "including"} tax`;
    return { ...(await planSave(look, draft, customer)), sentence, seen: {} };
  },
  result: (answer) => ({ invoiceId: savedId(answer, "invoice") }),
  async check({ look, marker }) {
    const rows = await list(look, "/Invoice", invoice, { customerInternalNote: marker });
    // A cancellation invoice (type SR) inherits the note, so it is skipped.
    const found = rows.find((row) => row.customerInternalNote === marker && row.invoiceType !== "SR");
    return found && { invoiceId: found.id };
  },
});

const toPosition = (stored: z.infer<typeof invoicePosition>): Position => ({
  id: stored.id,
  name: stored.name ?? undefined,
  text: stored.text ?? undefined,
  quantity: stored.quantity ?? undefined,
  price: stored.price ?? undefined,
  discount: stored.discount ?? undefined,
  taxRate: stored.taxRate ?? undefined,
  unityId: stored.unity?.id,
  partId: stored.part?.id,
});

export const updateInvoice = write({
  summary: "Edit a draft invoice",
  description: "What is left out stays as it is. sevDesk may give the draft its number when it is saved again.",
  class: "medium",
  input: header.partial().extend({
    invoiceId: id,
    ...positionEdits(position.extend({ id: id.optional() })),
  }),
  output: saved,
  seen: editSeen,
  async plan({ invoiceId, ...changes }, { look }) {
    const stored = await requireDraft(`invoice ${invoiceId}`, wholeInvoice(look, invoiceId));
    checkEditable(stored);
    const { contactId, taxRuleId, addressCountryId, contactPersonId, timeToPay, ...rest } = changes;
    const { removePositionId: _removed, ...plain } = rest;
    const customer = contactId ? await contactName(look, contactId) : stored.contact?.name;
    const positions = positionsAfter(stored.positions.map(toPosition), changes);
    const draft = {
      contactId: stored.contact?.id,
      contactPersonId: stored.contactPerson?.id,
      addressCountryId: stored.addressCountry?.id,
      taxRuleId: stored.taxRule?.id,
      taxText: stored.taxText ?? undefined,
      invoiceDate: stored.invoiceDate ?? undefined,
      deliveryDate: stored.deliveryDate ?? undefined,
      ...changes,
      id: invoiceId,
      invoiceType: stored.invoiceType ?? "RE",
      showNet: stored.showNet,
      discount: Number(stored.discount),
      takeDefaultAddress: (contactId ?? stored.contact?.id) !== stored.contact?.id && changes.address === undefined,
      positions,
    };
    const linked = (to: string | undefined) => to && { id: to };
    const seen = expectedEdit(stored, {
      ...plain,
      timeToPay: timeToPay?.toString(),
      contact: linked(contactId),
      contactPerson: linked(contactPersonId),
      addressCountry: linked(addressCountryId),
      taxRule: linked(taxRuleId),
      positions: positions.map(({ unityId, partId: _part, ...same }) => ({ ...same, unity: linked(unityId) })),
    });
    const sentence = `Edit the draft ${invoiceName(stored)}`;
    return { ...(await planSave(look, draft, customer)), sentence, about: `sevDesk invoice ${invoiceId}`, seen };
  },
  result: (answer) => ({ invoiceId: savedId(answer, "invoice") }),
  check: async ({ look, seen }) =>
    showsEdit(await wholeInvoice(look, seen.id), seen) ? { invoiceId: seen.id } : undefined,
});
