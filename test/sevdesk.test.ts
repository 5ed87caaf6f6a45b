// The sevDesk built-in, against a stand-in that has the provider's reported faults. No live account is reached.
import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { dayStart, endOf, startOf } from "../src/kinds/builtins/sevdesk/days.ts";
import { sevdesk } from "../src/kinds/builtins/sevdesk/sevdesk.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { fault, MAIL_PASSWORD, PDF } from "./support/sevdesk-books.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { startSystem } from "./support/system.ts";

const product = sharedProduct("sqlite");

const PAYMENT = { voucherId: 10, amount: "-119.00", date: "2026-12-01", checkAccountId: "7" };
const RECEIPT = {
  description: "RE-2000",
  voucherDate: "2026-12-03",
  creditDebit: "C",
  taxRuleId: 9,
  supplierId: 1,
  positions: [{ accountDatevId: 27, amount: "11.90", taxRate: 19 }],
};
const SALE = {
  contactId: 2,
  invoiceDate: "2026-12-03",
  taxRuleId: 1,
  positions: [{ name: "Advice", quantity: "1.5", price: "80.10", taxRate: 19 }],
};
const FILE = { base64: btoa("%PDF-1.7 a receipt"), filename: "Büro.pdf", contentType: "application/pdf" };

async function withBooks(prepare = () => {}) {
  const [org, system] = [await newOrganization(product), await startSevdesk()];
  prepare(system);
  await org.admin.post(`${org.base}/connections`, { name: "books", ...system.connection });
  const operations = Object.keys(sevdesk.methods);
  const { account } = await org.admin.post(`${org.base}/connections/books/turn-on`, { operations });
  await org.goLive("clerk", ["books"]);
  const agent = await org.agentToken("clerk");
  const call = async (method, input = {}) =>
    (await agent.request("POST", `${org.base}/calls`, { operation: `books.${method}`, input })).body;
  const approved = async (write) => (await org.approve(write)).body;
  return {
    ...org,
    system,
    account,
    agent,
    call,
    approved,
    read: async (method, input) => (await call(method, input)).output,
    send: async (method, input) => approved(await call(method, input)),
    book: (more) => call("bookVoucher", { operationId: randomUUID(), ...PAYMENT, ...more }),
    check: async ({ writeId }) => (await org.admin.post(`${org.base}/writes/${writeId}/check`)).status,
  };
}

const onWrites = (spoil) => (request, act) =>
  request.method === "GET" || request.url.endsWith("uploadTempFile") ? act() : spoil(act);
const actThen = (answer) =>
  onWrites((act) => {
    act();
    return answer;
  });

describe("booking", () => {
  test("a payment waits as a sentence whatever the policy, and is then sent once with its exact digits", async () => {
    const org = await withBooks();
    await org.admin.ok("PUT", `${org.base}/policy`, { name: "Everything", classes: ["low", "medium", "high"] });
    const code = `return await sevdesk.bookVoucher(${JSON.stringify({ operationId: "pay-1", ...PAYMENT })})`;
    const { output: write } = await org.agent.post(`${org.base}/runs`, { code });
    expect(write).toMatchObject({
      status: "pending",
      money: true,
      sentence: "Book 119.00 EUR against voucher RE-1042, Acme GmbH",
    });
    expect((await org.call("bookVoucher", PAYMENT)).code).toBe("invalid_input");
    expect(org.system.writes()).toEqual([]);

    expect((await org.approved(write)).output).toEqual({ voucherId: "10", amount: "-119.00", status: "paid" });
    expect(await org.book({ operationId: "pay-1" })).toMatchObject({ writeId: write.writeId, status: "sent" });
    expect(org.system.writes().map(({ body }) => body)).toEqual([
      '{"amount":-119.00,"date":"2026-12-01T00:00:00+01:00","type":"FULL_PAYMENT","checkAccount":{"id":7,"objectName":"CheckAccount"}}',
    ]);
    expect((await org.call("createVoucher", RECEIPT)).status).toBe("sent");
  });

  test("what sevDesk would wrongly accept is refused, with nothing sent", async () => {
    const org = await withBooks();
    const online = { checkAccountId: 8 };
    for (const [input, why, stored] of [
      [{ amount: "119.00" }, "wrong sign"],
      [{ voucherId: 11 }, "wrong sign"],
      [{ amount: "-119.01" }, "over-payment"],
      [{ amount: "-119.01", type: "N" }, "over-payment"],
      [{}, "over-payment", { status: "750", paidAmount: 19 }],
      [{ voucherId: 12 }, "already paid"],
      [{ amount: "-118.99" }, "partial payment"],
      [{ amount: "-0.00" }, "zero"],
      [{ type: "N" }, "not partial"],
      [{ amount: "-116.62", type: "CB" }, "needs difference"],
      [{ amount: "-116.62", type: "CB", difference: "2.39" }, "needs difference"],
      [{ amount: "-120.00", type: "CB", difference: "1.00" }, "for paying less"],
      [{ amount: "-120.00", difference: "1.00" }, "needs the type"],
      [{ voucherId: 13 }, "is a draft"],
      [{ voucherId: 99 }, "has no voucher 99"],
      [{}, "neither open nor", { status: "150" }],
      [{}, "locked", { enshrined: "2026-12-01T00:00:00+01:00" }],
      [{}, "not in EUR", { currency: "USD" }],
      [{}, "no positive total", { sumGross: "-119" }],
      [{}, "earlier payment with the wrong sign", { paidAmount: -119 }],
      [{}, "how much is open", { status: "750", paidAmount: null }],
      [{}, "expense or income", { creditDebit: null }],
      [{ checkAccountId: 9 }, "not in EUR"],
      [{ checkAccountId: 99 }, "not in sevDesk"],
      [online, "give checkAccountTransactionId"],
      [{ checkAccountTransactionId: 31 }, "not an online account"],
      [{ ...online, checkAccountTransactionId: 32 }, "already booked"],
      [{ ...online, checkAccountTransactionId: 33 }, "opposite sign"],
      [{ ...online, checkAccountTransactionId: 31, amount: "-200" }, "for less than", { sumGross: "200" }],
    ]) {
      const [before] = org.system.books.Voucher;
      org.system.books.Voucher[0] = { ...before, ...stored };
      expect(await org.book(input)).toMatchObject({ code: "guard_refused", message: expect.stringContaining(why) });
      org.system.books.Voucher[0] = before;
    }
    for (const input of [{ amount: -119 }, { amount: "-119,00" }, { voucherId: "10/enshrine" }, { date: "2026-02-30" }])
      expect((await org.book(input)).code).toBe("invalid_input");
    expect([org.system.writes(), (await org.admin.get(`${org.base}/writes`)).items]).toEqual([[], []]);
  });

  test("a voucher that was paid, or partly paid, while the write waited gets nothing", async () => {
    const org = await withBooks();
    const [whole, part] = [await org.book(), await org.book({ amount: "-10.00", type: "N" })];
    Object.assign(org.system.find("Voucher", 10), { status: "750", paidAmount: 50 });
    expect(await org.approved(part)).toMatchObject({ status: "failed", error: { code: "guard_refused" } });
    Object.assign(org.system.find("Voucher", 10), { status: "1000", paidAmount: 119 });
    const { status, error } = await org.approved(whole);
    expect([status, error.message, org.system.writes()]).toEqual([
      "failed",
      expect.stringContaining("already paid"),
      [],
    ]);
  });

  test("of two payments of one voucher that are approved at the same moment, one is sent", async () => {
    const org = await withBooks();
    const results = await Promise.all([await org.book(), await org.book({ date: "2026-12-02" })].map(org.approved));
    expect([results.map(({ status }) => status).toSorted(), org.system.writes().length]).toEqual([
      ["failed", "sent"],
      1,
    ]);
  });

  test("parts, a stated difference and a bank transaction are booked to the cent", async () => {
    const org = await withBooks();
    const first = await org.approved(await org.book({ amount: "-0.10", type: "N" }));
    expect(first.sentence).toBe("Book 0.10 EUR against voucher RE-1042, Acme GmbH, leaving 118.90 EUR open");
    await org.approved(await org.book({ amount: "-0.2", type: "N" }));
    expect(org.system.find("Voucher", 10).paidAmount).toBe(0.1 + 0.2);
    const rest = await org.book({ amount: "-118.70", checkAccountId: 8, checkAccountTransactionId: 31 });
    expect((await org.approved(rest)).output.status).toBe("paid");
    expect(org.system.find("CheckAccountTransaction", 31).status).toBe("400");

    const income = await org.book({ voucherId: 11, amount: "116.62", type: "CB", difference: "2.38" });
    expect(await org.approved(income)).toMatchObject({
      status: "sent",
      sentence:
        "Book 116.62 EUR against voucher GS-7, Market stall, and settle it with 2.38 EUR less for cash discount",
    });
  });

  test("an account that shows only what the guards need can still be booked", async () => {
    const org = await withBooks((system) => {
      const voucher = { id: "10", status: 100, creditDebit: "C", sumGross: 119, paidAmount: 0 };
      Object.assign(system.books, { Voucher: [voucher], CheckAccount: undefined, VoucherPos: undefined });
      system.meddle = ({ url }, act) => {
        if (url.includes("/SevClient")) return fault(403, null);
        return url.includes("/Voucher/10?") ? { status: 200, body: { objects: { ...voucher, id: 10 } } } : act();
      };
    });
    expect(org.account).toBe("Account 77");
    expect(await org.read("getVoucher", { voucherId: 10 })).toMatchObject({ sumGross: "119.00", positions: null });
    expect(await org.approved(await org.book())).toMatchObject({
      status: "sent",
      sentence: "Book 119.00 EUR against voucher 10",
    });
  });
});

describe("after an unclear answer", () => {
  test.each([
    ["a dropped answer", undefined],
    ["a 400", fault(400, null)],
    ["a 500", fault(500, 151)],
    ["an error under HTTP 200", fault(200, null)],
    ["a page that is not sevDesk's", { status: 200, body: "<html>" }],
  ])("a booking that met %s is found by looking, and its operationId never acts twice", async (_name, answer) => {
    const org = await withBooks();
    org.system.meddle = actThen(answer);
    const input = { operationId: "part-1", amount: "-19.00", type: "N" };
    const write = await org.approved(await org.book(input));
    expect(write).toMatchObject({ status: "sent", output: { status: "partly_paid" } });
    expect(await org.book(input)).toMatchObject({ writeId: write.writeId, status: "sent" });
    expect([org.system.writes().length, org.system.find("Voucher", 10).paidAmount]).toEqual([1, 19]);
  });

  test("a booking stays unknown while looking cannot tell, and fails only on a known refusal", async () => {
    const org = await withBooks();
    const voucher = org.system.find("Voucher", 10);
    org.system.meddle = onWrites(() => fault(200, 751));
    expect((await org.approved(await org.book())).status).toBe("failed");

    org.system.meddle = onWrites(() => fault(200, null));
    const write = await org.approved(await org.book({ operationId: "lost" }));
    expect([write.status, (await org.book({ operationId: "lost" })).status]).toEqual(["unknown", "unknown"]);
    Object.assign(voucher, { status: "750", paidAmount: 50 });
    expect(await org.check(write)).toBe("unknown");
    Object.assign(voucher, { status: "1000", paidAmount: 119, payDate: "2026-11-11T00:00:00+01:00" });
    expect([await org.check(write), org.system.writes().length]).toEqual(["unknown", 2]);
  });

  test.each(["sent", "failed"])(
    "a voucher is not booked again until its unknown booking is settled as %s",
    async (outcome) => {
      const org = await withBooks();
      const part = { amount: "-19.00", type: "N" };
      const askedBefore = await org.book({ ...part, amount: "-20.00" });
      org.system.meddle = onWrites(() => undefined);
      const lost = await org.approved(await org.book(part));
      org.system.meddle = onWrites((act) => act());
      const [same, otherDate] = [await org.book(part), await org.book({ ...part, date: "2026-12-02" })];

      const unsettled = { code: "invalid_state", data: { rule: "unsettled", writeId: lost.writeId } };
      for (const { writeId, digest } of [askedBefore, same, otherDate]) {
        const approval = await org.admin.request("POST", `${org.base}/writes/${writeId}/approve`, {
          digest,
          repeat: true,
        });
        expect(approval.body).toMatchObject(unsettled);
      }
      expect((await org.write(otherDate)).barred).toMatchObject(unsettled.data);
      expect((await org.approved(await org.book({ voucherId: 11, amount: "119.00" }))).status).toBe("sent");
      expect(org.system.writes()).toHaveLength(2);

      await org.admin.post(`${org.base}/writes/${lost.writeId}/settle`, { outcome });
      expect((await org.approved(otherDate)).status).toBe("sent");
    },
  );

  test("each write to a draft is found if it happened, and stays unknown if it did not", async () => {
    const org = await withBooks();
    await org.send("createVoucher", RECEIPT);
    await org.send("createInvoice", SALE);
    for (const [method, input] of [
      ["createVoucher", { ...RECEIPT, file: FILE }],
      ["updateVoucher", { voucherId: 13, supplierId: 2, positions: RECEIPT.positions, removePositionId: 42 }],
      ["updateVoucher", { voucherId: 13, file: FILE }],
      ["deleteVoucher", { voucherId: 13 }],
      ["createInvoice", SALE],
      ["updateInvoice", { invoiceId: 20, header: "For July", timeToPay: 14, positions: SALE.positions }],
      ["deleteInvoice", { invoiceId: 20 }],
    ]) {
      org.system.meddle = onWrites(() => undefined);
      expect([method, (await org.send(method, input)).status]).toEqual([method, "unknown"]);
      org.system.meddle = actThen(undefined);
      expect([method, (await org.send(method, input)).status]).toEqual([method, "sent"]);
    }
    expect([org.system.books.Voucher.length, org.system.books.Invoice.length]).toEqual([5, 3]);
  });
});

describe("drafts", () => {
  test("a voucher is created as a draft with its receipt, and an edit keeps the positions that it leaves out", async () => {
    const org = await withBooks();
    const created = await org.send("createVoucher", { ...RECEIPT, file: FILE });
    expect(created).toMatchObject({
      money: false,
      sentence: "Create a draft expense voucher for 11.90 EUR, Acme GmbH",
    });
    expect(org.system.writes()[0].body).toContain('filename="Büro.pdf"\r\nContent-Type: application/pdf\r\n\r\n%PDF');
    expect(await org.read("getVoucher", created.output)).toMatchObject({
      status: "draft",
      description: "RE-2000",
      voucherDate: "2026-12-03",
      document: { id: expect.any(String) },
      positions: [{ sumNet: "10.00", sumGross: "11.90" }],
    });

    const positions = [{ id: 42, accountDatevId: 28, amount: "20", taxRate: 7 }];
    const edited = await org.send("updateVoucher", { voucherId: 13, positions });
    expect(edited.sentence).toBe("Edit the draft voucher RE-1050, Acme GmbH, which then totals 120.00 EUR");
    expect(await org.read("getVoucher", { voucherId: 13 })).toMatchObject({
      sumGross: "120.00",
      positions: [{ id: "41" }, { id: "42", sumNet: "18.69" }],
    });
  });

  test("an edit changes no amount of a voucher that has both net and gross positions", async () => {
    const org = await withBooks(({ find }) => Object.assign(find("VoucherPos", 42), { net: "1", sumNet: "15.97" }));
    const edited = await org.send("updateVoucher", { voucherId: 13, description: "RE-1051" });
    expect(edited.sentence).toContain("totals 119.00 EUR");
    expect((await org.read("getVoucher", { voucherId: 13 })).positions).toMatchObject([
      { net: false, sumGross: "100.00" },
      { net: true, sumNet: "15.97", sumGross: "19.00" },
    ]);
  });

  test("an invoice is created and edited as a draft, and its PDF leaves it one", async () => {
    const org = await withBooks();
    const created = await org.send("createInvoice", SALE);
    expect(created.sentence).toBe("Create a draft invoice to Jörg Müller for 120.15 EUR plus tax");
    expect(org.system.find("Invoice", created.output.invoiceId)).toMatchObject({
      status: "100",
      contactPerson: { id: "5" },
    });
    const { request } = await org.send("updateInvoice", { invoiceId: 20, header: "For July", addressCountryId: 3 });
    expect(request.plan.facts).toContainEqual(["Country, by its id", "3"]);

    async function download() {
      const { url } = await org.read("getInvoicePdf", { invoiceId: 20 });
      return Buffer.from(await (await fetch(url, { headers: { authorization: `Bearer ${org.agent.token}` } })).bytes());
    }
    expect(await download()).toEqual(PDF);
    expect(await org.read("getInvoice", { invoiceId: 20 })).toMatchObject({
      status: "draft",
      header: "For July",
      invoiceDate: "2026-07-01",
      positions: [{ quantity: "2.00", price: "80.125", unity: { id: "9" } }],
    });
    org.system.meddle = () => ({ status: 200, body: PDF });
    expect(await download()).toEqual(PDF);
  });

  test("only a draft is touched, also if it was issued or changed while the write waited", async () => {
    const org = await withBooks((system) => system.books.SevUser.push({ id: "6" }));
    for (const [method, input, why] of [
      ["updateInvoice", { invoiceId: 21, header: "x" }, "no longer a draft"],
      ["deleteInvoice", { invoiceId: 21 }, "no longer a draft"],
      ["updateVoucher", { voucherId: 10, description: "x" }, "no longer a draft"],
      ["deleteVoucher", { voucherId: 10 }, "no longer a draft"],
      ["updateVoucher", { voucherId: 13, removePositionId: 51 }, "not on this draft"],
      ["createVoucher", { ...RECEIPT, taxRuleId: 1 }, "tax rule of an expense"],
      ["createVoucher", { ...RECEIPT, supplierId: 99 }, "no contact 99"],
      ["createInvoice", SALE, "give contactPersonId"],
      ["createInvoice", { ...SALE, contactPersonId: 5, deliveryDate: "2026-12-04" }, "delivery date after"],
    ])
      expect(await org.call(method, input)).toMatchObject({
        code: "guard_refused",
        message: expect.stringContaining(why),
      });
    expect((await org.call("createInvoice", { ...SALE, status: 200 })).code).toBe("invalid_input");

    const waiting = [
      await org.call("updateInvoice", { invoiceId: 20, header: "x" }),
      await org.call("deleteVoucher", { voucherId: 13 }),
    ];
    org.system.find("Invoice", 20).status = "200";
    org.system.find("Voucher", 13).paymentDeadline = "2026-12-24T00:00:00+01:00";
    for (const write of waiting) expect((await org.approved(write)).error.code).toBe("guard_refused");
    expect(org.system.writes()).toEqual([]);
  });
});

describe("reading", () => {
  test("lists page to the end, and hold only what was asked for although sevDesk drops the filter", async () => {
    const org = await withBooks();
    const ids = async (method, input) => (await org.read(method, input)).items.map(({ id }) => id);
    expect(org.account).toBe("Miller & Co (account 77)");
    expect(await org.read("listVouchers", { status: "draft", limit: 3 })).toEqual({ items: [], nextOffset: 3 });
    expect(await org.read("listVouchers", { status: "draft", limit: 3, offset: 3 })).toMatchObject({
      items: [{ sumGross: "119.00", paidAmount: "0.00", voucherDate: "2026-12-01", supplier: { name: "Acme GmbH" } }],
      nextOffset: null,
    });
    expect(await ids("listVouchers", { from: "2026-12-01", to: "2026-12-01" })).toEqual(["13"]);
    expect(await ids("listVouchers", { creditDebit: "C", supplierId: 1, description: "RE-104" })).toEqual(["10"]);
    expect(await ids("listTransactions", { isBooked: false, checkAccountId: 8 })).toEqual(["31", "33"]);
    await ids("listTransactions", { to: "2026-10-25" });
    expect(decodeURIComponent(org.system.received.at(-1).url)).toContain("endDate=2026-10-25T23:59:59+01:00");
    expect(await ids("listInvoices", { status: "open", contactId: 2 })).toEqual(["21"]);
    expect(await ids("listContacts", { name: "müll" })).toEqual(["2"]);
    expect(await ids("listCheckAccounts")).toEqual(["7", "8", "9"]);
    expect((await org.call("getContact", { contactId: 99 })).data.cause).toBe("not_found");

    org.system.meddle = () => fault(200, null);
    expect((await org.call("listVouchers")).code).toBe("upstream_failed");
    expect((await org.call("request", { method: "GET", path: "/Part" })).code).toBe("upstream_failed");
  });

  test("a user's private fields reach nobody", async () => {
    const org = await withBooks();
    const embedded = await org.read("request", {
      method: "GET",
      path: "/Invoice/20",
      query: { embed: "contactPerson" },
    });
    expect(embedded.objects[0].contactPerson).toEqual({ id: "5", objectName: "SevUser" });
    const users = await org.read("listUsers");
    expect([users.items[0].fullname, JSON.stringify(users).includes(MAIL_PASSWORD)]).toEqual(["Office", false]);
    expect((await org.call("request", { method: "GET", path: "/SevUser" })).code).toBe("guard_refused");
  });

  test("guide gives an agent the manual, the allow-list and each method's types", async () => {
    const org = await withBooks();
    const guide = JSON.stringify(
      await callTool(await mcpClient(product, org.agent.token), "guide", { explain: "sevdesk" }),
    );
    for (const part of ["bank's sign", "GET /Part/{id}/getStock (read)", "bookVoucher(", "sumGross: string | null"])
      expect(guide).toContain(part);
  });

  test("a day is Berlin's, also when the clocks change", () => {
    expect(["2026-03-29", "2026-03-30", "2026-10-25", "2026-10-26"].map((day) => dayStart(day).slice(-6))).toEqual([
      "+01:00",
      "+02:00",
      "+02:00",
      "+01:00",
    ]);
    expect((endOf("2026-10-25") + 1000 - startOf("2026-10-25")) / 3_600_000).toBe(25);
  });
});

describe("routes", () => {
  const on = (names, method, ...steps) =>
    names.split(" ").flatMap((name) => steps.map((step) => [method, `/${name}/20/${step}`]));
  const saveInvoice = (invoice) => ["POST", "/Invoice/Factory/saveInvoice", { invoice: { status: "100", ...invoice } }];
  const LEFT_TO_A_PERSON = [
    ...on("Invoice CreditNote Order", "PUT", "sendBy", "changeParameter"),
    ...on("Invoice CreditNote Order", "POST", "sendViaEmail"),
    ...on("Invoice CreditNote Order", "GET", "getPdf"),
    ...on("CreditNote", "GET", "sendByWithRender"),
    ...on("Invoice CreditNote Voucher CheckAccountTransaction", "PUT", "enshrine"),
    ...on("Invoice CreditNote", "PUT", "bookAmount", "changeStatus"),
    ...on("Invoice CreditNote Voucher", "PUT", "resetToOpen", "resetToDraft"),
    ...on("Invoice", "POST", "cancelInvoice", "render"),
    ...on("SevClient", "PUT", "updateExportConfig"),
    ["GET", "/Export/datevCSV"],
    ["GET", "/Export/createDatevCsvZipExportJob"],
    ["POST", "/Invoice/Factory/createInvoiceFromOrder"],
    ["POST", "/Invoice/Factory/createInvoiceReminder"],
    ["POST", "/CreditNote/Factory/createFromInvoice"],
    ["POST", "/CreditNote/Factory/createFromVoucher"],
    ["POST", "/Order/Factory/createPackingListFromOrder"],
    ["POST", "/Order/Factory/createContractNoteFromOrder"],
    ["POST", "/CheckAccountTransaction", { amount: 119 }],
    ["PUT", "/CheckAccountTransaction/31", { amount: 1 }],
    saveInvoice({ status: 200 }),
    saveInvoice({ sendDate: "01.12.2026" }),
    saveInvoice({ sendType: "VPDF" }),
    saveInvoice({ payDate: "01.12.2026" }),
    saveInvoice({ invoiceType: "WKR" }),
    saveInvoice({ Enshrined: "01.12.2026" }),
    ["POST", "/CreditNote/Factory/saveCreditNote", { creditNote: { status: "200" } }],
    ["POST", "/CreditNote/Factory/saveCreditNote", { creditNote: { id: 20, status: "100" } }],
    ["POST", "/Order/Factory/saveOrder", { order: { status: 100 } }],
    ["PUT", "/Order/20", { status: 500 }],
    ["PUT", "/CreditNote/20", { status: 100 }],
    ["POST", "/Voucher/Factory/saveVoucher", { voucher: { status: 50, voucherType: "RV" } }],
    ["POST", "/Voucher/Factory/saveVoucher", { voucher: { status: 100 } }],
    ["PUT", "/Contact/1", { parent: { enshrined: "01.12.2026" } }],
  ];
  const WITH_A_METHOD = [
    ["PUT", "/Voucher/10/bookAmount", { amount: 119 }, "bookVoucher"],
    ["POST", "/Voucher/Factory/saveVoucher", { voucher: { status: 50 } }, "createVoucher"],
    ["POST", "/Voucher/Factory/saveVoucher", { voucher: { id: 13 } }, "updateVoucher"],
    ["PUT", "/Voucher/10", { description: "x" }, "updateVoucher"],
    ["DELETE", "/Voucher/10", undefined, "deleteVoucher"],
    [...saveInvoice({}), "createInvoice"],
    [...saveInvoice({ id: 21 }), "updateInvoice"],
    ["PUT", "/InvoicePos/51", { price: 1 }, "updateInvoice"],
    ["DELETE", "/Invoice/21", undefined, "deleteInvoice"],
  ];
  const escaped = (path, prefix) => path.replace(/[A-Z]/g, (letter) => prefix + letter.charCodeAt(0).toString(16));
  const SPELLINGS = [
    (path) => path,
    (path) => path.toUpperCase(),
    (path) => `${path.toLowerCase().replace(/\b\//g, "//")}/`,
    (path) => escaped(path, "%"),
    (path) => escaped(path, "%25").replace(/\b\//g, "%2F"),
  ];
  const ONLY_BY_REQUEST = [
    (path) => path.slice(1),
    (path) => path.replaceAll("/", "\\"),
    (path) => `/Contact/..${path}`,
    (path) => `${path}?preventSendBy=true`,
    (path) => `${path};v=1#/Contact`,
  ];

  const expected = [...LEFT_TO_A_PERSON, ...WITH_A_METHOD].map(([method, path, body, named]) => ({
    method,
    path,
    body,
    refusal: named ? `use_builtin sevdesk.${named}` : "left_to_person",
  }));
  const refusalOf = ({ code, data }) => (code === "use_builtin" ? `${code} ${data.method}` : code);

  test("request refuses each step that is a person's or a method's, however it is spelled", async () => {
    const org = await withBooks();
    org.system.received.length = 0;
    for (const { method, path, body, refusal } of expected) {
      const paths = [...SPELLINGS, ...ONLY_BY_REQUEST].map((spell) => spell(path));
      const answers = await Promise.all(paths.map((each) => org.call("request", { method, path: each, body })));
      expect([path, ...answers.map(refusalOf)]).toEqual([path, ...paths.map(() => refusal)]);
    }
    for (const [input, code] of [
      [{ method: "get", path: "/Invoice/20/getPdf", query: { preventSendBy: true } }, "left_to_person"],
      [{ method: "GET", path: "/Voucher", query: { enshrine: true } }, "left_to_person"],
      [{ method: "GET", path: "/Voucher/13", query: { _method: "DELETE" } }, "use_builtin"],
      [{ method: "GET", path: "/Contact/1", query: { _method: "DELETE" } }, "invalid_input"],
      [{ method: "POST", path: "/Contact", body: "enshrined=1" }, "invalid_input"],
      [{ method: "GET", path: "/Invoice/20/undescribed" }, "guard_refused"],
      [{ method: "GET", path: "/Export/Contact/1" }, "guard_refused"],
    ])
      expect([input, (await org.call("request", input)).code]).toEqual([input, code]);
    expect(org.system.received).toEqual([]);
  });

  test("a custom connection refuses the same, with no built-in connected, and lets the rest through", async () => {
    const [org, system] = [await newOrganization(product), await startSevdesk()];
    const { address, credential } = system.connection;
    const header = { type: "header", name: "Authorization", value: credential.token };
    const raw = { name: "raw", kind: "api", provider: "sevdesk", address, credential: header };
    await org.admin.post(`${org.base}/connections`, raw);
    async function attempt({ method, path, body }, mediaType = "application/json") {
      const at = `${org.base}/connections/raw/operations/op_${randomUUID().slice(0, 8)}`;
      const requestBody = body && { content: { [mediaType]: { schema: { type: "object" } } } };
      await org.admin.ok("PUT", at, { method, path, requestBody });
      return (await org.admin.request("POST", `${at}/enable`, { input: { body } })).body;
    }
    for (const [index, { path, refusal, ...rest }] of expected.entries()) {
      const spelled = SPELLINGS[index % SPELLINGS.length](path);
      expect([spelled, refusalOf(await attempt({ ...rest, path: spelled }))]).toEqual([spelled, refusal]);
    }
    const form = { method: "PUT", path: "/Order/20", body: { status: 500 } };
    expect((await attempt(form, "application/x-www-form-urlencoded")).code).toBe("left_to_person");
    expect(system.received).toEqual([]);
    const exporting = `${org.base}/connections/raw/operations/exportAll`;
    await org.admin.ok("PUT", exporting, { method: "GET", path: "/Export/datevCSV" });
    expect((await org.admin.get(exporting)).class).toBe("high");

    expect((await attempt({ method: "GET", path: "/Invoice/20" })).state).toBe("enabled");
    const draft = { creditNote: { status: 100 } };
    const lacking = await attempt({ method: "POST", path: "/CreditNote/Factory/saveCreditNote", body: draft });
    expect(lacking.status).toBe("pending");
  });

  test("the access report counts a GET that sevDesk writes on as a write, as the gate does", async () => {
    const [org, system] = [await newOrganization(product), await startSystem()];
    const raw = `${org.base}/connections/raw`;
    await org.admin.post(`${org.base}/connections`, { name: "raw", kind: "api", address: system.url });
    await org.admin.ok("PUT", `${raw}/operations/exportAll`, { method: "GET", path: "/Export/datevCSV" });
    await org.admin.post(`${raw}/operations/exportAll/enable`);
    await org.admin.ok("PATCH", raw, { provider: "sevdesk", accessLevel: "read" });
    expect((await org.admin.get(`${org.base}/access-report`)).items).toMatchObject([
      { class: "high", enabled: false, state: "reads_only" },
    ]);
  });

  test("whoever asks who approves request learns that a policy lets some routes run, and the highest of them", async () => {
    const org = await withBooks();
    const policy = { name: "Routine", classes: ["medium", "low"] };
    const { runs } = await org.admin.post(`${org.base}/policy/preview`, policy);
    expect(runs.find(({ operation }) => operation === "books.request").class).toBe("medium");
    async function told() {
      const code = 'return (await sevdesk.listOperations()).find(({ name }) => name === "request").waits';
      const { approval } = await org.admin.get(`${org.base}/connections/books/operations/request`);
      return [approval, (await org.agent.post(`${org.base}/runs`, { code })).output];
    }
    expect(await told()).toEqual(["person", true]);
    await org.admin.ok("PUT", `${org.base}/policy`, policy);
    expect(await told()).toEqual(["policy", false]);
  });

  test("request reads at once, and holds a write in the class of its route", async () => {
    const org = await withBooks();
    const { objects } = await org.read("request", {
      method: "GET",
      path: "/Invoice",
      query: { status: 200, limit: 1 },
    });
    expect(objects).toHaveLength(1);
    const ask = (method, path, body) => org.call("request", { method, path, body });
    const writes = [
      await ask("POST", "/Tag/Factory/create", { name: "Checked" }),
      await ask("PUT", "/Contact/1", { name: "Acme AG" }),
      await ask("PUT", "/Contact/1", { bankAccount: "DE02120300000000202051" }),
    ];
    expect(writes).toMatchObject([
      { status: "pending", class: "low", sentence: "Create a tag in sevDesk" },
      { status: "pending", class: "medium", sentence: "Change contact 1, Acme GmbH, in sevDesk" },
      { status: "pending", class: "high" },
    ]);
    expect((await org.approved(writes[1])).output.objects.name).toBe("Acme AG");
    expect(org.system.writes()).toHaveLength(1);
  });
});

test("a payment goes back to wait when one of the same voucher became unknown after it was approved", async () => {
  const org = await withBooks();
  org.system.meddle = ({ method }, act) => (method === "GET" ? act() : undefined);
  const writes = [await org.book(), await org.book({ date: "2026-12-02" })].map(({ writeId, digest }) => ({
    writeId,
    digest,
  }));
  const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes });
  expect(results.map(({ write }) => write)).toMatchObject([
    { status: "unknown" },
    { status: "pending", reason: expect.stringContaining(writes[0].writeId) },
  ]);
  expect(org.system.writes()).toHaveLength(1);
});

test("disabling stops a write whose guard is still looking, and requeuing it then calls nothing", async () => {
  const org = await withBooks();
  const write = await org.book();
  const { answer } = org.system;
  org.system.answer = async (request, response) => {
    org.system.answer = answer;
    await org.admin.post(`${org.base}/connections/books/disable`);
    answer(request, response);
  };
  expect((await org.approve(write)).body).toMatchObject({ status: "failed", error: { code: "connection_disabled" } });
  expect(org.system.writes()).toEqual([]);

  org.system.received.length = 0;
  const requeue = `${org.base}/writes/${write.writeId}/requeue`;
  expect([await org.admin.code("POST", requeue), org.system.received]).toEqual(["connection_disabled", []]);
  await org.admin.post(`${org.base}/connections/books/enable`);
  expect((await org.approve(await org.admin.post(requeue))).body.status).toBe("sent");
});

test("after a restore, one payment at the provider is not taken for two writes", async () => {
  const org = await withBooks();
  const write = await org.book();
  const ids = `'${write.writeId}', '${(await org.book()).writeId}'`;
  await product.store.sql(`update writes set status = 'unknown', updated_at = 1, deadline = null where id in (${ids})`);
  await product.store.sql(`update organizations set paused = true, revision = revision + 1 where name = '${org.name}'`);
  Object.assign(org.system.find("Voucher", 10), { status: "1000", paidAmount: 119 });
  expect(await org.check(write)).toBe("unknown");
});

test("the access report says when the policy lets a general request's writes run", async () => {
  const org = await withBooks();
  await org.goLive("clerk", ["books.bookVoucher", "books.request"]);
  const report = async () =>
    (await org.admin.get(`${org.base}/access-report?only=active`)).items.filter(({ grants }) => grants.length > 0);
  expect(await report()).toMatchObject([{ approval: "person" }, { approval: "person" }]);
  await org.admin.ok("PUT", `${org.base}/policy`, { name: "Routine writes", classes: ["low", "medium"] });
  expect(await report()).toMatchObject([{ approval: "person" }, { operation: "books.request", approval: "policy" }]);
  await org.admin.ok("PATCH", `${org.base}/connections/books`, { accessLevel: "read" });
  expect(await report()).toMatchObject([{ state: "reads_only" }, { state: "enabled" }]);
});
