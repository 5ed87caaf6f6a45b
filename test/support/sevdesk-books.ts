// Stands in for a sevDesk account. It keeps state, and has the faults that people report of the real one.
export const SEVDESK_TOKEN = "5e0d0c0ffee04a11b2c3d4e5f6a7b8c9";
export const MAIL_PASSWORD = "the-users-mail-password";
export const PDF = Buffer.from("%PDF-1.7 \xff\x00 an invoice", "latin1");

const to = (objectName, id) => ({ id: String(id), objectName });
const ok = (objects, status = 200) => ({ status, body: { objects } });
export const fault = (status, code) => ({ status, body: { objects: null, error: { message: "Refused", code } } });

const expense = (id, more) => ({
  id,
  status: "100",
  description: "RE-1042",
  creditDebit: "C",
  voucherType: "VOU",
  voucherDate: "2026-11-30T00:00:00+01:00",
  supplier: to("Contact", 1),
  supplierName: null,
  taxRule: to("TaxRule", 9),
  currency: "EUR",
  sumGross: "119",
  paidAmount: 0,
  enshrined: null,
  ...more,
});
const sale = (id, more) => ({
  id,
  status: "100",
  invoiceType: "RE",
  invoiceDate: "2026-07-01T00:00:00+02:00",
  contact: to("Contact", 2),
  contactPerson: to("SevUser", 5),
  taxRule: to("TaxRule", 1),
  currency: "EUR",
  showNet: "1",
  ...more,
});
const movement = (id, more) => ({
  id,
  status: "100",
  amount: "-119",
  valueDate: "2026-12-02T00:00:00+01:00",
  checkAccount: to("CheckAccount", 8),
  ...more,
});
const cost = { voucher: to("Voucher", 13), accountDatev: to("AccountDatev", 27), taxRate: "19", net: "0" };

const ANY_RATE = ["ZERO", "SEVEN", "NINETEEN"];
const RATES = { ZERO: 0, SEVEN: 7, NINETEEN: 19 };
const guide = (accountDatevId, accountNumber, accountName, type, rules) => ({
  accountDatevId,
  accountNumber,
  accountName,
  allowedTaxRules: Object.entries(rules).map(([id, taxRates]) => ({ id: Number(id), taxRates })),
  allowedReceiptTypes: [type],
});
const ORDINARY_COSTS = { 8: ["ZERO"], 9: ANY_RATE, 10: ["ZERO"], 13: ["ZERO"] };

const opening = () => ({
  Tools: { version: "2.0" },
  ReceiptGuidance: [
    guide(27, "6815", "Bürobedarf", "EXPENSE", ORDINARY_COSTS),
    guide(28, "6820", "Zeitschriften, Bücher", "EXPENSE", { 9: ["ZERO", "SEVEN"] }),
    guide(29, "1350", "Kautionen", "EXPENSE", { 16: ["ZERO"] }),
    guide(26, "4400", "Erlöse", "REVENUE", { 1: ANY_RATE, 11: ["ZERO"] }),
  ],
  SevClient: [{ id: "77", name: "Miller & Co", smallSettlement: "0" }],
  SevUser: [{ id: "5", fullname: "Office", sevClient: to("SevClient", 77), smtpPassword: MAIL_PASSWORD }],
  Contact: [
    { id: "1", name: "Acme GmbH", customerNumber: "70001" },
    { id: "2", name: null, surename: "Jörg", familyname: "Müller" },
  ],
  CheckAccount: [
    { id: "7", name: "Cash", type: "offline", currency: "EUR" },
    { id: "8", name: "Bank", type: "online", currency: "EUR" },
    { id: "9", name: "Dollars", type: "offline", currency: "USD" },
  ],
  CheckAccountTransaction: [movement("31"), movement("32", { status: "400" }), movement("33", { amount: "119" })],
  Voucher: [
    expense("10"),
    expense("11", { description: "GS-7", creditDebit: "D", supplier: null, supplierName: "Market stall" }),
    expense("12", { description: "RE-1001", status: "1000", paidAmount: 119 }),
    expense("13", { description: "RE-1050", status: "50", voucherDate: "2026-12-01T00:00:00+01:00" }),
  ],
  VoucherPos: [
    { ...cost, id: "41", sumGross: "100" },
    { ...cost, id: "42", sumGross: "19" },
  ],
  Invoice: [sale("20"), sale("21", { status: "200", invoiceNumber: "RE-9" })],
  InvoicePos: [
    {
      id: "51",
      invoice: to("Invoice", 20),
      name: "Advice",
      quantity: "2",
      price: "80.125",
      taxRate: "19",
      unity: to("Unity", 9),
    },
  ],
  Part: [],
  Tag: [],
});

/** Numbers come back as text, and a German date as a time in Berlin. */
const asStored = (value) =>
  JSON.parse(JSON.stringify(value), (_key, each) =>
    typeof each === "number"
      ? String(each)
      : (each?.replace?.(/^(\d\d)\.(\d\d)\.(\d{4})$/, "$3-$2-$1T00:00:00+01:00") ?? each),
  );

export function openBooks() {
  const books = opening();
  const uploads = new Set();
  let lastId = 100;
  const find = (name, id) => books[name]?.find((row) => row.id === String(id));
  const remove = (name, id) => books[name].splice(0, Infinity, ...books[name].filter((row) => row.id !== String(id)));

  function put(name, fields) {
    const row = find(name, fields.id) ?? books[name][books[name].push({ id: String(++lastId) }) - 1];
    return Object.assign(row, asStored(fields));
  }

  function shown(name, row, query) {
    const embedded = (query.get("embed") ?? "").split(",").filter((field) => row[field]);
    const whole = ({ objectName, id }) => ({ ...find(objectName, id), objectName });
    return { ...row, objectName: name, ...Object.fromEntries(embedded.map((field) => [field, whole(row[field])])) };
  }

  /** It knows one filter, and drops every other without notice. */
  function list(name, query) {
    const [like, offset] = [query.get("descriptionLike"), Number(query.get("offset"))];
    const rows = books[name].filter(({ description }) => like === null || description.includes(like));
    return ok(rows.slice(offset, offset + Number(query.get("limit") ?? 2)).map((row) => shown(name, row, query)));
  }

  /** A wrong sign and an over-payment are both accepted. */
  function book(voucher, { amount, date, type, checkAccountTransaction }) {
    if (voucher.status === "1000") return fault(200, 751);
    const [total, fromStatus] = [Number(voucher.sumGross), voucher.status];
    const paid = voucher.paidAmount + (voucher.creditDebit === "C" ? -amount : amount);
    const settled = paid >= total || !["N", "FULL_PAYMENT"].includes(type);
    const moved = find("CheckAccountTransaction", checkAccountTransaction?.id);
    if (moved) moved.status = "400";
    const status = settled ? "1000" : paid > 0 ? "750" : "100";
    Object.assign(voucher, { status, paidAmount: Math.min(paid, total), payDate: moved?.valueDate ?? date });
    return ok({ objectName: "VoucherLog", fromStatus, toStatus: status, amountPayed: String(Math.abs(amount)) });
  }

  /** As the description has it. That the rule fits a small business is checked only when a draft is finalized. */
  function isTaxValid({ taxRule }, { accountDatev, taxRate }) {
    const rule = Number(taxRule.id);
    if (!accountDatev)
      return [18, 19, 20].includes(rule) || ([1, 3].includes(rule) ? [0, 7, 19] : [0]).includes(taxRate);
    if (!books.ReceiptGuidance) return true;
    const account = books.ReceiptGuidance.find(({ accountDatevId }) => accountDatevId === accountDatev.id);
    return account?.allowedTaxRules.some(
      ({ id, taxRates }) => id === rule && taxRates.some((word) => RATES[word] === taxRate),
    );
  }

  function upload(body) {
    const [, extension = "", type] = /filename="[^"]*?(\.\w+)?"\r\nContent-Type: (.*)/.exec(body);
    if (!/pdf|image|xml/.test(type)) return fault(415, null);
    uploads.add(`upload-${++lastId}${extension}`);
    return ok({ filename: `upload-${lastId}${extension}` }, 201);
  }

  /** The total is that of the positions in this call alone. An invoice takes edits even once it is issued. */
  function save(name, body) {
    const key = name.toLowerCase();
    const last = "invoicePosDelete,discountSave,discountDelete,takeDefaultAddress";
    if (name === "Invoice" && Object.keys(body).slice(-4).join() !== last) return fault(500, null);
    if (name === "Voucher" && (find(name, body.voucher.id)?.status ?? "50") !== "50") return fault(400, 90400);
    if (body.filename && !uploads.has(body.filename)) return fault(400, null);
    const sent = body[`${key}PosSave`];
    if (!sent.every((each) => isTaxValid(body[key], each))) return fault(422, null);
    const sumGross = sent.reduce((sum, each) => sum + (each.sumGross ?? each.quantity * each.price), 0);
    const row = put(name, { ...body[key], sumGross, ...(body.filename && { document: to("Document", ++lastId) }) });
    remove(`${name}Pos`, body[`${key}PosDelete`]?.id);
    const positions = sent.map((each) => put(`${name}Pos`, { ...each, [key]: to(name, row.id) }));
    return ok({ [key]: row, [`${key}Pos`]: positions }, 201);
  }

  function onRecord(method, name, row, step, query, body) {
    if (step === "bookAmount" && name === "Voucher") return book(row, JSON.parse(body));
    if (step === "getPdf") {
      if (query.get("preventSendBy") !== "true" && row.status === "100") row.status = "200";
      return ok({
        filename: "RE.pdf",
        mimeType: "application/pdf",
        base64encoded: true,
        content: PDF.toString("base64"),
      });
    }
    if (step) return fault(400, null);
    if (method === "GET") return ok([shown(name, row, query)]);
    if (method === "PUT") return ok(put(name, { ...JSON.parse(body), id: row.id }));
    if (row.status !== { Voucher: "50", Invoice: "100" }[name]) return fault(409, 159);
    remove(name, row.id);
    return ok([null]);
  }

  function answer({ method, url, headers, body }) {
    if (headers.authorization !== SEVDESK_TOKEN) return { status: 401, body: { message: "Authentication required" } };
    const { pathname, searchParams: query } = new URL(url, "https://sevdesk.test");
    const [name, id, step] = pathname.replace("/api/v1/", "").split("/");
    if (!books[name]) return fault(404, null);
    if (id === "bookkeepingSystemVersion" || id === "forAllAccounts") return ok(books[name]);
    if (!id || step === "create") return method === "GET" ? list(name, query) : ok(put(name, JSON.parse(body)), 201);
    if (step === `save${name}`) return save(name, JSON.parse(body));
    if (step === "uploadTempFile") return upload(body);
    const row = find(name, id);
    return row ? onRecord(method, name, row, step, query, body) : fault(404, 151);
  }

  return { books, find, answer };
}
