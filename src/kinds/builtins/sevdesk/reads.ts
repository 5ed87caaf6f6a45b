import { z } from "zod";
import { keptFile } from "../../files/handles.ts";
import type { Answer } from "../provider.ts";
import * as lookups from "./lookups.ts";
import { contact, invoice, invoicePosition, voucher, voucherPosition } from "./records.ts";
import { read } from "./settings.ts";
import { id } from "./values.ts";

export const getContact = read({
  summary: "Get a contact",
  input: z.strictObject({ contactId: id }),
  output: contact,
  run: ({ contactId }, { look }) => lookups.get(look, "Contact", contactId, contact),
});

export const getVoucher = read({
  summary: "Get a voucher with its positions",
  input: z.strictObject({ voucherId: id }),
  output: voucher.extend({ positions: z.array(voucherPosition).nullable() }),
  run: async ({ voucherId }, { look }) => ({
    ...(await lookups.getVoucher(look, voucherId)),
    positions: (await lookups.ifFound(lookups.voucherPositions(look, voucherId))) ?? null,
  }),
});

export const getInvoice = read({
  summary: "Get an invoice with its positions",
  input: z.strictObject({ invoiceId: id }),
  output: invoice.extend({ positions: z.array(invoicePosition).nullable() }),
  run: async ({ invoiceId }, { look }) => ({
    ...(await lookups.getInvoice(look, invoiceId)),
    positions: (await lookups.ifFound(lookups.invoicePositions(look, invoiceId))) ?? null,
  }),
});

const wrapped = z.object({ filename: z.string().nullish(), content: z.string().min(1) });

/** Extracts the PDF, which arrives either as raw bytes or in base64 inside JSON. */
function extractPdf(answer: Answer): { bytes: Buffer; filename?: string | null | undefined } {
  if (answer.bytes.subarray(0, 5).toString() === "%PDF-") return answer;
  const { filename, content } = wrapped.parse(lookups.rowsOf(answer)[0]);
  return { bytes: Buffer.from(content, "base64"), filename };
}

export const getInvoicePdf = read({
  summary: "Get an invoice's PDF. A draft stays a draft.",
  input: z.strictObject({ invoiceId: id }),
  output: keptFile,
  async run({ invoiceId }, { look, keepFile }) {
    // Without preventSendBy, this GET issues a draft invoice and may lock it permanently.
    const { bytes, filename } = extractPdf(
      await look({ path: `/Invoice/${invoiceId}/getPdf`, query: { preventSendBy: true } }),
    );
    return keepFile(bytes, "application/pdf", filename ?? `invoice-${invoiceId}.pdf`);
  },
});
