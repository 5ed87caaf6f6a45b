import { z } from "zod";
import { text } from "../../../platform/input.ts";
import type { ProviderRequest } from "../provider.ts";
import { dayStart, endOf, lastSecondOf, startOf } from "./days.ts";
import { filterBy, LARGEST_PAGE, list } from "./lookups.ts";
import * as records from "./records.ts";
import { read } from "./settings.ts";
import { day, id } from "./values.ts";

const paging = z.strictObject({
  limit: z.int().min(1).max(LARGEST_PAGE).default(100),
  offset: z.int().min(0).default(0).describe("The nextOffset of the page before"),
});

function listMethod<Filters extends z.ZodObject, Row extends z.ZodType>(spec: {
  summary: string;
  path: string;
  row: Row;
  filters: Filters;
  query?(filters: z.output<Filters>): ProviderRequest["query"];
  fits?(row: z.output<Row>, filters: z.output<Filters>): boolean;
}) {
  return read({
    summary: spec.summary,
    description: "Go on until nextOffset is null: a page can be short, or empty, before the end.",
    input: z.strictObject({ ...spec.filters.shape, ...paging.shape }),
    output: z.object({ items: z.array<z.ZodType>(spec.row), nextOffset: z.number().nullable() }),
    async run({ limit, offset, ...given }, { look }) {
      const filters = spec.filters.parse(given);
      const rows = await list(look, spec.path, z.unknown(), { ...spec.query?.(filters), limit, offset });
      const items = z
        .array(spec.row)
        .parse(rows)
        .filter((row) => spec.fits?.(row, filters) ?? true);
      return { items, nextOffset: rows.length === limit ? offset + limit : null };
    },
  });
}

const part = text(200).min(1).optional().describe("A part of it, in any letter case");
const period = z.object({ from: day.optional(), to: day.optional() });
type Period = z.infer<typeof period>;

const is = (value: string | null | undefined, wanted: string | undefined) => wanted === undefined || value === wanted;
const has = (value: string | null, wanted = "") => (value ?? "").toLowerCase().includes(wanted.toLowerCase());
const within = (date: string | null, { from, to }: Period) =>
  (!from || (date !== null && date >= from)) && (!to || (date !== null && date <= to));
/** The start is one second early, because sevDesk documents it both as inclusive and as exclusive. */
const inSeconds = ({ from, to }: Period) => ({
  startDate: from && startOf(from) / 1000 - 1,
  endDate: to && endOf(to) / 1000,
});

export const listContacts = listMethod({
  summary: "List contacts, both companies and people",
  path: "/Contact",
  row: records.contact,
  filters: z.object({ name: part, customerNumber: text(200).optional() }),
  // Names are filtered here, because sevDesk does not document that its own filter matches part of a name.
  query: ({ customerNumber }) => ({ depth: 1, customerNumber }),
  fits: (row, { name, customerNumber }) => has(row.name, name) && is(row.customerNumber, customerNumber),
});

export const listVouchers = listMethod({
  summary: "List vouchers: receipts and suppliers' invoices",
  path: "/Voucher",
  row: records.voucher,
  filters: period.extend({
    status: z.enum(["draft", "open", "transferred", "partly_paid", "paid"]).optional(),
    creditDebit: z.enum(["C", "D"]).optional().describe("C for expenses, D for income"),
    description: part,
    supplierId: id.optional(),
  }),
  query: (filters) => ({
    status: filters.status && records.STATUSES.Voucher[filters.status],
    creditDebit: filters.creditDebit,
    descriptionLike: filters.description,
    embed: "supplier",
    ...filterBy("contact", "Contact", filters.supplierId),
    ...inSeconds(filters),
  }),
  fits: (row, filters) =>
    is(row.status, filters.status) &&
    is(row.creditDebit, filters.creditDebit) &&
    has(row.description, filters.description) &&
    is(row.supplier?.id, filters.supplierId) &&
    within(row.voucherDate, filters),
});

export const listInvoices = listMethod({
  summary: "List invoices to customers",
  path: "/Invoice",
  row: records.invoice,
  filters: period.extend({
    status: z.enum(["draft", "open", "partly_paid", "paid"]).optional(),
    invoiceNumber: text(200).optional(),
    contactId: id.optional(),
  }),
  query: (filters) => ({
    status: filters.status && records.STATUSES.Invoice[filters.status],
    invoiceNumber: filters.invoiceNumber,
    embed: "contact",
    ...filterBy("contact", "Contact", filters.contactId),
    ...inSeconds(filters),
  }),
  fits: (row, filters) =>
    is(row.status, filters.status) &&
    is(row.invoiceNumber, filters.invoiceNumber) &&
    is(row.contact?.id, filters.contactId) &&
    within(row.invoiceDate, filters),
});

export const listCheckAccounts = listMethod({
  summary: "List bank, clearing and cash accounts",
  path: "/CheckAccount",
  row: records.checkAccount,
  filters: z.object({}),
});

export const listTransactions = listMethod({
  summary: "List bank transactions",
  path: "/CheckAccountTransaction",
  row: records.transaction,
  filters: period.extend({
    checkAccountId: id.optional(),
    isBooked: z.boolean().optional(),
    paymtPurpose: part,
    payeePayerName: part,
  }),
  query: ({ checkAccountId, isBooked, paymtPurpose, from, to }) => ({
    ...filterBy("checkAccount", "CheckAccount", checkAccountId),
    isBooked: isBooked || undefined,
    paymtPurpose,
    startDate: from && dayStart(from),
    endDate: to && lastSecondOf(to),
  }),
  fits: (row, filters) =>
    row.deletedAt === null &&
    is(row.checkAccount?.id, filters.checkAccountId) &&
    (filters.isBooked === undefined || filters.isBooked === (row.status === "booked")) &&
    has(row.paymtPurpose, filters.paymtPurpose) &&
    has(row.payeePayerName, filters.payeePayerName) &&
    within(row.valueDate, filters),
});

export const listUsers = listMethod({
  summary: "List the names of the account's users, one of whom is an invoice's contact person",
  path: "/SevUser",
  row: records.user,
  filters: z.object({}),
});
