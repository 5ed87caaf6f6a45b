import { describe, expect, test } from "vitest";
import { rank } from "./rank.ts";
import { buildIndex } from "./term-index.ts";

const fields = (properties) => ({ type: "object", properties });
const body = (properties) => fields({ body: fields(properties) });

const operation = (reference, route, summary = "", more = {}) => ({
  ...{ reference, route, summary, description: "", inputSchema: {}, outputFields: [] },
  isRead: /^(GET|SELECT) /.test(route),
  ...more,
});

const OPERATIONS = [
  operation("code.listIssues", "GET /issues", "List issues"),
  operation("code.getIssue", "GET /issues/{id}", "Get an issue"),
  operation("code.createIssue", "POST /issues", "Create an issue"),
  operation("code.deleteIssue", "DELETE /issues/{id}", "Delete an issue"),
  operation("code.editIssue", "PATCH /issues/{id}", "Edit an issue", {
    inputSchema: body({ state: {}, due_date: {} }),
  }),
  operation("code.editIssueAttachment", "PATCH /issues/{id}/attachments/{file}", "Edit an issue's attachment"),
  operation("code.removeLabel", "DELETE /issues/{id}/labels/{label}", "Remove a label from an issue"),
  operation("code.addLabel", "POST /issues/{id}/labels", "Add a label to an issue"),
  operation("code.deleteUser", "DELETE /users/{id}", "Delete a user"),
  operation("code.editUser", "PATCH /users/{id}", "Edit a user", { inputSchema: body({ password: {} }) }),
  operation("code.deleteStar", "DELETE /stars/{id}", "Unstar a repository"),
  operation("pay.GetInvoices", "GET /v1/invoices", "", {
    inputSchema: fields({ status: { enum: ["uncollectible"] }, q: { description: "Only those in this warehouse" } }),
  }),
  operation("pay.PostInvoices", "POST /v1/invoices"),
  operation("pay.PostInvoicesInvoice", "POST /v1/invoices/{invoice}", "", {
    inputSchema: { ...fields({ body: { $ref: "#/$defs/Edit" } }), $defs: { Edit: fields({ footer: {} }) } },
  }),
  operation("pay.PostInvoicesInvoiceVoid", "POST /v1/invoices/{invoice}/void"),
  operation("pay.PostRefunds", "POST /v1/refunds", "", {
    description: '<p>Repays a <a href="#zebra">shopper</a>.</p>',
  }),
  operation("pay.GetDisputes", "GET /v1/disputes"),
  operation("pay.GetBalance", "GET /v1/balance", "", { outputFields: [{ path: "data[].reserved" }] }),
  operation("db.listShipments", "SELECT FROM shipments", "List rows of the table shipments"),
  operation("db.tidyShipments", "WITH gone AS (DELETE FROM shipments RETURNING id) SELECT 1", "Tidy shipments"),
  operation("db.moveShipment", "UPDATE shipments SET depot = $1", "Move a shipment"),
  operation("wiki.create_page", "create-page", "Creates a page"),
  operation("wiki.purge_page", "purge-page", "Purges a page"),
  operation("wiki.read_page", "read-page", "Reads a page", { isRead: true }),
  operation("mail.send", "send", "Send an email"),
  operation("mail.trash", "trash", "Move a message to the trash"),
  operation("functions.checkMargin", "", "Compare a quote with our costs", { isRead: undefined }),
  operation("functions.mahnung", "", "Mahnung für Müller prüfen", { isRead: undefined }),
];
const index = await buildIndex(OPERATIONS);
const names = (query, held = OPERATIONS) => rank(index, held, query, 8).found.map(({ reference }) => reference);
const only = (...references) => OPERATIONS.filter(({ reference }) => references.includes(reference));

describe.each(
  Object.entries({
    "an everyday word finds the system's word": {
      "close a ticket": "code.editIssue",
      "report a bug": "code.createIssue",
      chargebacks: "pay.GetDisputes",
      "give them their money back": "pay.PostRefunds",
    },
    "the verb chooses among the operations on one thing": {
      "close an issue": "code.editIssue",
      "open an issue": "code.createIssue",
      "open issues": "code.listIssues",
      "show the issue": "code.getIssue",
      "which issues are there": "code.listIssues",
      "I need to raise an invoice": "pay.PostInvoices",
      "correct an invoice": "pay.PostInvoicesInvoice",
      "refund overpayment to client": "pay.PostRefunds",
      "invoice a client": "pay.PostInvoices",
    },
    "inputs, allowed values, descriptions and a read's output are searched": {
      "change the footer": "pay.PostInvoicesInvoice",
      uncollectible: "pay.GetInvoices",
      warehouse: "pay.GetInvoices",
      shopper: "pay.PostRefunds",
      reserved: "pay.GetBalance",
    },
    "SQL, MCP tools, built-ins and functions are found as API operations are": {
      "recent deliveries": "db.listShipments",
      "change a shipment": "db.moveShipment",
      "new page": "wiki.create_page",
      "view the page": "wiki.read_page",
      "email a client": "mail.send",
      "check an estimate": "functions.checkMargin",
    },
    "German is understood, with or without its umlauts": {
      "Rechnung erstellen": "pay.PostInvoices",
      "offene Rechnungen": "pay.GetInvoices",
      "Ticket löschen": "code.deleteIssue",
      Mahnungen: "functions.mahnung",
      Mueller: "functions.mahnung",
      Muller: "functions.mahnung",
    },
    "a name, an unfinished word and a typing mistake are found": {
      PostInvoicesInvoice: "pay.PostInvoicesInvoice",
      "api.db.tidyShipments": "db.tidyShipments",
      disp: "pay.GetDisputes",
      "list shipmemts": "db.listShipments",
    },
    "a destructive operation is first when the request asks for it": {
      "delete an issue": "code.deleteIssue",
      "delete issue 12 permanently": "code.deleteIssue",
      "get rid of the ticket": "code.deleteIssue",
      "take the label off an issue": "code.removeLabel",
      "cancel an invoice": "pay.PostInvoicesInvoiceVoid",
      "unstar a repo": "code.deleteStar",
      "remove Alice from the company": "code.deleteUser",
      "erase the page": "wiki.purge_page",
    },
  }),
)("%s", (_, cases) => {
  test.each(Object.entries(cases))("%s", (query, first) => expect(names(query)[0]).toBe(first));
});

test.each([
  ["close an issue", "code.deleteIssue"],
  ["issue", "code.deleteIssue"],
  ["deleted issues", "code.deleteIssue"],
  ["who deleted the issue", "code.deleteIssue"],
  ["archive the issue without deleting it", "code.deleteIssue"],
  ["don't delete the issue", "code.deleteIssue"],
  ["don’t remove the issue", "code.deleteIssue"],
  ["remove the due date from an issue", "code.deleteIssue"],
  ["remove the issue's due date", "code.deleteIssue"],
  ["remove the issue due date", "code.deleteIssue"],
  ["remove from the issue", "code.deleteIssue"],
  ["take the label off an issue", "code.deleteIssue"],
  ["delete the issue attachment", "code.deleteIssue"],
  ["cancel the reminder for an invoice", "pay.PostInvoicesInvoiceVoid"],
  ["drop a note on the issue", "code.deleteIssue"],
  ["reset a user's password", "code.deleteUser"],
  ["reset user password", "code.deleteUser"],
  ["delete the subuser", "code.deleteUser"],
  ["delete the reissue", "code.deleteIssue"],
  ["star a repo", "code.deleteStar"],
  ["voided invoices", "pay.PostInvoicesInvoiceVoid"],
  ["shipments", "db.tidyShipments"],
  ["edit the page", "wiki.purge_page"],
  ["move a message", "mail.trash"],
])("“%s” does not put %s first, even if nothing else is held", (query, destructive) => {
  expect(names(query)[0]).not.toBe(destructive);
  expect(rank(index, only(destructive), query, 8)).toEqual({ found: [], closeness: [], isWeak: true });
});

/** Returns the name of the best match among these operations. */
const bestOf = async (operations, query) =>
  rank(await buildIndex(operations), operations, query, 1).found[0]?.reference;

test("a read that is sent by POST is found as a read, with its output, and a write to a list is not", async () => {
  const outputFields = [{ path: "loans[].interest" }];
  const operations = [
    operation("a.lists_freeze", "POST /list", "Freeze a list of loans", { outputFields }),
    operation("a.loanCreate", "POST /loan/create", "Create a loan", { outputFields }),
    operation("a.loanGet", "POST /loan/get", "", { outputFields }),
  ];
  for (const query of ["show the loan", "interest"]) expect(await bestOf(operations, query)).toBe("a.loanGet");
});

test.each([
  ["a long description", (text) => ({ description: `Reads. ${"Something else. ".repeat(60)}${text}` })],
  ["an input's description", (description) => ({ inputSchema: fields({ q: { description } }) })],
  ["an output field", (path) => ({ outputFields: [{ path }] })],
])("two words count for more when they stand together in %s", async (_, having) => {
  const operations = [
    operation("a.getNorth", "GET /north", "", having("routing table number")),
    operation("a.getSouth", "GET /south", "", having("table routing number")),
  ];
  expect(await bestOf(operations, "routing number")).toBe("a.getSouth");
});

test("a verb is found without its prefix, and a short word with or without its ending", async () => {
  const operations = [operation("a.paint", "POST /paint"), operation("a.zip", "POST /zip")];
  expect(await bestOf(operations, "repaint")).toBe("a.paint");
  for (const query of ["zipped", "zipping"]) expect(await bestOf(operations, query)).toBe("a.zip");
  expect(await bestOf(operations, "zipper")).toBeUndefined();
});

test("a result is the same whatever else the organization has", async () => {
  const held = only("code.getIssue", "code.addLabel", "pay.GetInvoices", "db.listShipments");
  const own = await buildIndex(held);
  for (const query of ["issue labels", "refund", "invoice shipments", "dispute", "pay.PostRefunds", "delete an issue"])
    expect(rank(index, held, query, 8)).toEqual(rank(own, held, query, 8));
});

test("a match is weak when it rests on a stray word, and markup matches nothing", () => {
  const isWeak = (query) => rank(index, OPERATIONS, query, 8).isWeak;
  expect(["close a ticket", "list invoices", "repaint the warehouse roof"].map(isWeak)).toEqual([false, false, true]);
  for (const query of ["zebra", "href", "", "?!", "constructor", "发票"]) expect(names(query)).toEqual([]);
});

test("a schema that refers to itself, or is very wide, is read only in part", async () => {
  const wide = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`field${n}`, { $ref: "#" }]));
  const { starts } = await buildIndex([operation("a.b", "POST /b", "", { inputSchema: body(wide) })]);
  expect([starts.has("field10"), starts.size < 2000]).toEqual([true, true]);
});
