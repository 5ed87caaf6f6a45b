// sevDesk's API description has neither of these routes. They are reported to work on drafts.

import { z } from "zod";
import { digestOf, isObject } from "../../../platform/json.ts";
import type { Plan, Sent } from "../method.ts";
import type { Answer } from "../provider.ts";
import { toFacts } from "../wording.ts";
import { requireDraft } from "./drafts.ts";
import { getInvoice, getVoucher, isNotFound } from "./lookups.ts";
import { invoiceName, voucherName } from "./names.ts";
import type { Invoice, Voucher } from "./records.ts";
import { write } from "./settings.ts";
import { CURRENCY, id } from "./values.ts";

const seen = z.object({ id: z.string(), before: z.string() });
type Seen = z.infer<typeof seen>;

const deleteWrite = (find: typeof getVoucher | typeof getInvoice) =>
  ({
    class: "high",
    seen,
    output: z.object({ deleted: z.boolean() }),
    result({ json }: Answer) {
      z.looseObject({}).parse(json);
      return { deleted: true };
    },
    check: ({ look, seen: { id: deletedId } }: Sent<unknown, Seen>) =>
      find(look, deletedId).then(
        () => undefined,
        // A 404 that is not JSON may come from a proxy.
        (error) => (isNotFound(error) && isObject(error.data.body) ? { deleted: true } : Promise.reject(error)),
      ),
  }) as const;

const deletePlan = (kind: string, name: string, date: string | null, draft: Voucher | Invoice): Plan<Seen> => ({
  sentence: `Delete the draft ${name}`,
  facts: toFacts({ Date: date, Total: draft.sumGross && `${draft.sumGross} ${draft.currency ?? CURRENCY}` }),
  steps: [{ method: "DELETE", path: `/${kind}/${draft.id}` }],
  about: `sevDesk ${kind.toLowerCase()} ${draft.id}`,
  seen: { id: draft.id, before: digestOf(draft) },
});

export const deleteVoucher = write({
  ...deleteWrite(getVoucher),
  summary: "Delete a draft voucher",
  input: z.strictObject({ voucherId: id }),
  async plan({ voucherId }, { look }) {
    const draft = await requireDraft(`voucher ${voucherId}`, getVoucher(look, voucherId));
    return deletePlan("Voucher", voucherName(draft), draft.voucherDate, draft);
  },
});

export const deleteInvoice = write({
  ...deleteWrite(getInvoice),
  summary: "Delete a draft invoice",
  input: z.strictObject({ invoiceId: id }),
  async plan({ invoiceId }, { look }) {
    const draft = await requireDraft(`invoice ${invoiceId}`, getInvoice(look, invoiceId));
    return deletePlan("Invoice", invoiceName(draft), draft.invoiceDate, draft);
  },
});
