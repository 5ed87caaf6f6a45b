// The names by which an approver recognizes a document. They use only sevDesk's own data.
import type { Invoice, Voucher } from "./records.ts";

const joined = (number: string, party: string | null | undefined) => (party ? `${number}, ${party}` : number);

export const voucherName = ({ id, description, supplier, supplierName }: Voucher) =>
  joined(`voucher ${description ?? id}`, supplier?.name ?? supplierName);

export const invoiceName = ({ id, invoiceNumber, contact }: Invoice) =>
  joined(`invoice ${invoiceNumber ?? id}`, contact?.name);
