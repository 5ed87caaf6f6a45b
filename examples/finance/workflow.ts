// The demo's resources. The invoice workflow fetches an invoice, compares it with its order, checks the contract and
// queries the supplier. The reminder runs on a schedule. It reads `due_date`, to show what happens when the finance
// system drops that field.

export const contract = `# Supply contract with Harbour Office Supplies

## Prices

The unit prices of a purchase order are binding. Harbour Office Supplies may bill a higher price only with our written consent.

## Disputes

A disputed invoice must be queried within 14 days. The disputed amount is not due until the query is answered.

## Payment

Invoices are payable within 30 days.
`;

export const functions = {
  compareInvoice: {
    source: `type Line = { item: string; quantity: number; unit_price: string; amount: string };

const cents = (amount: string) => Math.round(Number(amount) * 100);

/** Compares an invoice with its purchase order, line by line. */
export default async function ({ invoice }: { invoice: { purchase_order: string; lines: Line[] } }) {
  const order = await api.finance.getPurchaseOrder({ id: invoice.purchase_order });
  const differences: string[] = [];
  let disputed = 0;
  for (const line of invoice.lines) {
    const agreed = order.lines.find((each: Line) => each.item === line.item);
    if (agreed?.amount === line.amount) continue;
    differences.push(\`\${line.item}: billed at \${line.unit_price}, agreed at \${agreed?.unit_price ?? "nothing"}\`);
    disputed += cents(line.amount) - cents(agreed?.amount ?? "0");
  }
  return { differs: differences.length > 0, differences, disputed: (disputed / 100).toFixed(2) };
}
`,
    tests: [
      {
        name: "An invoice as ordered",
        input: {
          invoice: {
            purchase_order: "PO-1190",
            lines: [{ item: "Pallet delivery", quantity: 3, unit_price: "215.00", amount: "645.00" }],
          },
        },
        expected: { differs: false, differences: [], disputed: "0.00" },
      },
    ],
  },
  paymentTerms: {
    source: `/** Tells when an invoice is due, and for how much. */
export default async function ({ id }: { id: string }) {
  const invoice = await api.finance.getInvoice({ id });
  return { due: invoice.due_date, amount: invoice.total };
}
`,
    tests: [{ input: { id: "INV-4471" } }],
  },
};

const tests = [{ input: { invoice: "INV-4471" } }];
const terms = { name: "terms", call: "functions.paymentTerms", input: { id: "{{input.invoice}}" } };

export const scripts = {
  checkInvoice: {
    description: "Checks an invoice against its order and the contract, and queries the supplier where they differ.",
    stages: [
      { name: "invoice", call: "finance.getInvoice", input: { id: "{{input.invoice}}" } },
      { name: "compare", call: "functions.compareInvoice", input: { invoice: "{{invoice}}" } },
      {
        name: "contract",
        call: "contracts.search",
        input: { query: "{{invoice.supplier.name}} unit prices binding", limit: 1 },
      },
      {
        name: "query",
        when: "{{compare.differs}}",
        resources: ["finance.registerSupplierQuery"],
        instructions:
          "Ask the supplier of {{invoice.id}} about {{compare.differences}}. The disputed amount is {{compare.disputed}}. The contract says: {{contract.passages[0].text?}}",
      },
    ],
    output: { differs: "{{compare.differs}}", disputed: "{{compare.disputed}}" },
    tests,
  },
  remindBeforeDue: {
    description: "Tells when an invoice is due.",
    stages: [terms],
    output: { due: "{{terms.due}}" },
    tests,
  },
  amountOwed: {
    description: "Tells what an invoice is for.",
    stages: [terms],
    output: { amount: "{{terms.amount}}" },
    tests,
  },
};

export const agents = {
  invoiceAgent: {
    instructions:
      "List the open invoices, and run your script for each. When you query a supplier, add a note to the invoice that refers to the query.",
    resources: ["finance.listInvoices", "finance.getInvoice", "finance.addInvoiceNote"],
    script: "checkInvoice",
  },
  reminderAgent: {
    instructions: "Tell your user when an invoice is due.",
    resources: [],
    script: "remindBeforeDue",
    triggers: [
      { name: "everyMorning", schedule: "0 8 * * 1-5", timeZone: "Europe/Berlin", input: { invoice: "INV-4471" } },
    ],
  },
};

const registerQuery = `api.finance.registerSupplierQuery({
  operationId: "query-INV-4471",
  body: {
    invoice: "INV-4471",
    message: "INV-4471 bills 20 office chairs at 209.00 EUR, but PO-1182 agreed 189.00 EUR. Please send a corrected invoice.",
    disputed_amount: "400.00",
  },
})`;

/** What a model would write at the fourth stage, if it held nothing else. */
export const queryCode = `return ${registerQuery};`;

/** What invoiceAgent would write there. The note needs the query's id, which exists only once the query is sent. */
export const chainCode = `const query = await ${registerQuery};
await api.finance.addInvoiceNote({
  operationId: "note-INV-4471",
  id: "INV-4471",
  body: { text: "400.00 EUR is not due until the supplier answers.", query: writes.ref(query, "id") },
});`;
