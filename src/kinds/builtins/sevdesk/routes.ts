// No request that issues, sends, pays or locks gets through, by any route. Some of these steps are GETs, and sevDesk
// has many undocumented routes, so a step is recognized by its name, under any method and on any kind of record.
import type { OperationClass } from "../../definition.ts";
import type { Field, Route } from "../routes.ts";

const WRITE = "POST|PUT|PATCH|DELETE";

const field =
  (name: RegExp, matches: (value: string) => boolean = () => true) =>
  (fields: Field[]) =>
    fields.some(({ path, value }) => path.split(".").some((key) => name.test(key)) && matches(value.trim()));

const statusBut = (draft: string) => field(/^status$/, (value) => value !== draft);
const withId = (name: string) => (fields: Field[]) =>
  fields.some(({ path, value }) => path === `${name}.id` && !["", "null"].includes(value));

/** Returns the routes that save these records. A Factory route is assumed to save, whatever the HTTP method. */
const saves = (names: string, when: Route["when"], leftToPerson: string): Route[] => [
  { match: `${WRITE} /(${names})`, when, leftToPerson },
  { match: `* /(${names})/Factory`, when, leftToPerson },
];

const ISSUE =
  "Issuing or sending an invoice, credit note or order: prepare the draft, and a person does it in sevDesk.";
const LOCK = "Locking (enshrining) a record cannot be undone, so a person does it in sevDesk.";
const PAY = "Booking the payment of an invoice or a credit note is done by a person in sevDesk.";
const RECUR = "A recurring template goes on making documents, so a person sets it up in sevDesk.";

const leftToPerson: Route[] = [
  { match: "* /**", when: field(/^enshrine/), leftToPerson: LOCK },
  { match: "* /enshrine", leftToPerson: LOCK },
  { match: "* /(sendBy|sendByWithRender|sendViaEmail|markAsSent|changeStatus)", leftToPerson: ISSUE },
  {
    match: "* /getPdf",
    leftToPerson: "Fetching a PDF can issue a draft. Use sevdesk.getInvoicePdf, which cannot, or open it in sevDesk.",
  },
  {
    match: "* /Export/(datevCSV|createDatevCsvZipExportJob)",
    leftToPerson: "A DATEV CSV export can lock all the records that it holds, so a person makes it in sevDesk.",
  },
  { match: "* /(Invoice|CreditNote)/{id}/bookAmount", leftToPerson: PAY },
  {
    match: "* /(cancelInvoice|resetToOpen|resetToDraft)",
    leftToPerson: "Cancelling an invoice, or resetting a document to open or to draft, is done by a person in sevDesk.",
  },
  {
    match: "* /(createInvoiceReminder|create(Invoice|PackingList|ContractNote)FromOrder|createFrom(Invoice|Voucher))",
    leftToPerson:
      "Making one document from another, such as a reminder, may issue it at once, so a person does it in sevDesk.",
  },
  {
    match: "* /(render|changeParameter)",
    leftToPerson:
      "Rendering a document or changing its layout replaces even a PDF that was sent, so a person does it in sevDesk.",
  },
  {
    match: "* /updateExportConfig",
    leftToPerson: "Setting the fiscal year for exports is done by a person in sevDesk.",
  },
  {
    match: "POST /CheckAccountTransaction",
    leftToPerson: "A new bank transaction can pay an invoice by itself, so a person imports or enters it in sevDesk.",
  },
  ...saves("Invoice|CreditNote", statusBut("100"), ISSUE),
  ...saves("Invoice|CreditNote|Order", field(/^send(date|type)$/), ISSUE),
  ...saves("Invoice|CreditNote", field(/^paydate$/), PAY),
  ...saves("Order", field(/^status$/), "Saving an order or setting its status is done by a person in sevDesk."),
  { match: `${WRITE} /CreditNote/\\d+`, when: field(/^status$/), leftToPerson: ISSUE },
  ...saves("Voucher", statusBut("50"), "Finalizing a voucher: prepare the draft, and a person does it in sevDesk."),
  ...saves(
    "Invoice|Voucher",
    field(/^(invoice|voucher)type$/, (value) => /^(WKR|RV)$/i.test(value)),
    RECUR,
  ),
];

const guardedRoutes = (name: "Voucher" | "Invoice"): Route[] => [
  { match: `* /${name}/Factory/save${name}/**`, when: withId(name.toLowerCase()), method: `update${name}` },
  { match: `* /${name}/Factory/save${name}/**`, method: `create${name}` },
  { match: `DELETE /${name}/{id}`, method: `delete${name}` },
  { match: `${WRITE} /${name}`, method: `create${name}` },
  { match: `${WRITE} /${name}/{id}`, method: `update${name}` },
  { match: `${WRITE} /${name}Pos/**`, method: `update${name}` },
];

/**
 * The routes that the general request refuses: steps left to a person, writes with their own method, and other money
 * writes.
 */
export const barred: Route[] = [
  ...leftToPerson,
  { match: "* /Voucher/{id}/bookAmount/**", method: "bookVoucher" },
  { match: "* /Voucher/Factory/uploadTempFile/**", method: "createVoucher" },
  ...guardedRoutes("Voucher"),
  ...guardedRoutes("Invoice"),
  { match: "* /bookAmount/**", money: true },
  { match: `${WRITE} /(CheckAccount|CheckAccountTransaction|PrivateTransactionRule)/**`, money: true },
  { match: `${WRITE} /(CheckAccountTransaction|Voucher|Invoice|CreditNote)Log/**`, money: true },
  // sevDesk accepts edits to a credit note even after it has been issued.
  { match: "POST|PUT|PATCH /CreditNote/{id}", money: true },
  { match: `${WRITE} /CreditNotePos/**`, money: true },
  { match: "* /CreditNote/Factory/saveCreditNote/**", when: withId("creditnote"), money: true },
];

const allow = (routeClass: OperationClass, matches: string[], when?: Route["when"]) =>
  matches.map((match) => ({ match, method: "request", class: routeClass, when }));

const CONTACT_PARTS = "ContactAddress|CommunicationWay|ContactCustomField";

/**
 * Every route that the general request allows. Users and the account's own record are left out, as they have private
 * fields.
 */
export const allowed = [
  ...allow("read", [
    `GET /(Contact|${CONTACT_PARTS}|ContactCustomFieldSetting|AccountingContact|Part|Tag)(/{id})?`,
    "GET /(Voucher|Invoice|CreditNote|Order|OrderPos|CheckAccount|CheckAccountTransaction)(/{id})?",
    "GET /(VoucherPos|InvoicePos|CreditNotePos|CheckAccountTransactionLog|TagRelation|CommunicationWayKey)",
    "GET /Contact/Factory/(getNextCustomerNumber|findContactsByCustomFieldValue)",
    "GET /Contact/Mapper/checkCustomerNumberAvailability",
    "GET /CheckAccount/{id}/getBalanceAtDate",
    "GET /Invoice/{id}/(getPositions|getIsPartiallyPaid)",
    "GET /Order/{id}/(getPositions|getDiscounts|getRelatedObjects)",
    "GET /Part/{id}/getStock",
    "GET /ReceiptGuidance/for(AllAccounts|AccountNumber|TaxRule|Revenue|Expense)",
    "GET /Tools/bookkeepingSystemVersion",
  ]),
  // Bank details decide where later payments go, so changing them has the class `high`.
  ...allow("high", ["POST /Contact", "PUT /Contact/{id}"], field(/^bank/)),
  ...allow("high", [`DELETE /(Contact|${CONTACT_PARTS})/{id}`]),
  ...allow("medium", [
    `POST /(Contact|${CONTACT_PARTS}|Part)`,
    `PUT /(Contact|${CONTACT_PARTS}|Part)/{id}`,
    "DELETE /Tag/{id}",
  ]),
  ...allow("low", ["POST /Tag/Factory/create", "PUT /Tag/{id}"]),
];

export const routes: Route[] = [
  ...barred,
  ...["Contact", "Voucher", "Invoice"].flatMap((name) => [
    { match: `GET /${name}`, method: `list${name}s` },
    { match: `GET /${name}/{id}`, method: `get${name}` },
  ]),
  { match: "GET /CheckAccount", method: "listCheckAccounts" },
  { match: "GET /CheckAccountTransaction", method: "listTransactions" },
  { match: "GET /SevUser", method: "listUsers" },
  ...allowed,
];
