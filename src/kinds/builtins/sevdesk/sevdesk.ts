// The sevDesk bookkeeping integration. docs/connect/sevdesk.md lists what each guard refuses, and why.
import { CountersignError } from "../../../platform/errors.ts";
import type { Integration } from "../integration.ts";
import { bookVoucher } from "./booking.ts";
import { deleteInvoice, deleteVoucher } from "./deletions.ts";
import { faultOf } from "./faults.ts";
import { createInvoice, updateInvoice } from "./invoices.ts";
import { listCheckAccounts, listContacts, listInvoices, listTransactions, listUsers, listVouchers } from "./lists.ts";
import { type Look, list } from "./lookups.ts";
import { getContact, getInvoice, getInvoicePdf, getVoucher } from "./reads.ts";
import { client, user } from "./records.ts";
import { request } from "./request.ts";
import { allowed, routes } from "./routes.ts";
import { settings } from "./settings.ts";
import { createVoucher, updateVoucher } from "./vouchers.ts";

/** Names the account that the token reaches. Both routes are undocumented, and some tokens may not use the first. */
async function describeAccount(look: Look): Promise<string> {
  const [own] = await list(look, "/SevClient", client, { limit: 1 }).catch((error) =>
    error instanceof CountersignError && (error.data.status ?? 401) === 401 ? Promise.reject(error) : [],
  );
  if (own) return own.name ? `${own.name} (account ${own.id})` : `Account ${own.id}`;
  const { id, sevClient } = user.parse((await list(look, "/SevUser", user, { limit: 1 }))[0]);
  return sevClient ? `Account ${sevClient.id}` : `The account of user ${id}`;
}

const manual = `Money is a decimal in quotes, such as "119.00", in EUR. A date is a day in Berlin, such as "2026-12-01".
A voucher is a receipt or a supplier's invoice. An invoice is a bill to a customer.
Page through a list until nextOffset is null: a page can be short, or empty, before the end.

To book a payment, read the voucher: the open amount is sumGross minus paidAmount. Give bookVoucher that amount with the bank's sign, negative for an expense (creditDebit C) and positive for income (D). For a partial payment, add type: "N". To settle it with another amount, give difference and the type that explains it: CB cash discount, MTC transfer costs, OF reminder fees, O another reason. On an online account, also give the transaction, from listTransactions. Make the operationId from the payment, such as "voucher-12-transaction-7", so that a retry is the same write.

You can create and edit only drafts. An edit changes only the fields that you give. A position with an id is changed, and one without is added, as a net amount if the draft uses net amounts. Finalizing a voucher, issuing or sending an invoice, booking an invoice's payment, cancelling and locking are left to a person: prepare the draft, and say that it is ready. Get a PDF only with getInvoicePdf.

A draft's tax rule, rates and accounts must fit each other and the business. A refusal lists the valid choices. Take the rule and rate from the document or from a person: never change one only to get past a refusal.

A write that ends unknown may have happened. Do not retry it under another operationId.

request returns sevDesk's own JSON. sevDesk ignores unknown filters, so check each row. request allows:
${allowed.map((route) => `- ${route.match} (${route.class}${route.when ? ", with bank details" : ""})`).join("\n")}`;

export const sevdesk: Integration = {
  title: "sevDesk",
  summary: "Read the books, prepare draft vouchers and invoices, and book vouchers' payments.",
  manual,
  address: "https://my.sevdesk.de/api/v1",
  isAt: ({ hostname }) => /(^|\.)sevdesk\.(de|com)$/.test(hostname),
  credentialHelp:
    "The API token of a sevDesk administrator: 32 characters, shown with that user in sevDesk's settings.",
  signWith: (token) => ({ type: "header", name: "Authorization", value: token }),
  settings,
  account: ({ look }) => describeAccount(look),
  faultOf,
  methods: {
    listContacts,
    getContact,
    listVouchers,
    getVoucher,
    createVoucher,
    updateVoucher,
    deleteVoucher,
    bookVoucher,
    listInvoices,
    getInvoice,
    getInvoicePdf,
    createInvoice,
    updateInvoice,
    deleteInvoice,
    listCheckAccounts,
    listTransactions,
    listUsers,
    request,
  },
  routes,
};
