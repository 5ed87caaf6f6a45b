// Built-ins' writes whose plans a release made, and the target that they were planned against.
import { defaultLimits } from "../../src/platform/limits.ts";
import { createRedactor } from "../../src/platform/redaction.ts";
import { openBooks, SEVDESK_TOKEN } from "../support/sevdesk-books.ts";

export const PLANS_FILE = new URL("0.1.0/plans.json.gz", import.meta.url);

const png = { base64: "iVBORw0KGgoA/w==" };
const pdf = { base64: btoa("%PDF-1.7"), filename: "März.pdf" };
const mail = { to: "ada@acme.example", subject: "Plans", body: "Attached." };
const html = '<ol start="3"><li>Notice</ol><table><tr><td rowspan="2">A<td>1<tr><td>2</table>';
const large = { base64: "AAAA".repeat(400_000), filename: "plans.zip" };
const positions = [{ name: "Advice", quantity: "1", price: "80.00", taxRate: 19 }];

export const WRITES = [
  ["gmail", "send", { ...mail, html, attachments: [png, pdf] }],
  ["gmail", "send", { ...mail, attachments: [large] }],
  ["gmail", "createDraft", { ...mail, attachments: [large] }],
  ["images", "generate", { prompt: "A fox", count: 10 }],
  ["images", "edit", { prompt: "Bluer", images: [png], mask: { ...png, contentType: "image/png" } }],
  ["sevdesk", "updateVoucher", { voucherId: 13, file: { base64: pdf.base64 } }],
  ["sevdesk", "createInvoice", { contactId: 2, invoiceDate: "2026-12-03", taxRuleId: 1, positions }],
];

/** Only sevDesk's guards read anything, so its stand-in answers every request. */
export function offlineTarget() {
  const [address, books] = ["https://provider.test/api/v1", openBooks()];
  async function exchange({ url, ...request }) {
    const { status, body } = books.answer({ ...request, url: url.href });
    const response = {
      status,
      headers: { "content-type": "application/json" },
      body: Buffer.from(JSON.stringify(body)),
    };
    return { ended: "answered", response };
  }
  return {
    address,
    config: { address, settings: {} },
    credential: { type: "bearer", token: SEVDESK_TOKEN },
    redact: createRedactor([]),
    limits: defaultLimits,
    egress: { exchange },
  };
}
