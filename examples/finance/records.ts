// The sample company's books. INV-4471 bills a higher unit price than its purchase order, which is the demo's story.

const line = (item: string, quantity: number, unitPrice: string, amount: string) => ({
  item,
  quantity,
  unit_price: unitPrice,
  amount,
});

const harbour = { id: "SUP-17", name: "Harbour Office Supplies" };
const alder = { id: "SUP-23", name: "Alder Freight" };
const quill = { id: "SUP-31", name: "Quill Print Works" };

const lamps = line("Desk lamp", 20, "38.50", "770.00");
const pallets = [line("Pallet delivery", 3, "215.00", "645.00")];
const reports = [line("Annual report, printed", 500, "3.80", "1900.00")];

export const purchaseOrders = [
  {
    id: "PO-1182",
    supplier: harbour,
    ordered_on: "2026-10-12",
    currency: "EUR",
    total: "4550.00",
    lines: [line("Office chair", 20, "189.00", "3780.00"), lamps],
  },
  { id: "PO-1190", supplier: alder, ordered_on: "2026-10-20", currency: "EUR", total: "645.00", lines: pallets },
  { id: "PO-1175", supplier: quill, ordered_on: "2026-09-28", currency: "EUR", total: "1900.00", lines: reports },
];

export const invoices = [
  {
    id: "INV-4471",
    supplier: harbour,
    purchase_order: "PO-1182",
    status: "open",
    issued_on: "2026-11-03",
    due_date: "2026-12-03",
    currency: "EUR",
    total: "4950.00",
    lines: [line("Office chair", 20, "209.00", "4180.00"), lamps],
  },
  {
    id: "INV-4472",
    supplier: alder,
    purchase_order: "PO-1190",
    status: "open",
    issued_on: "2026-11-05",
    due_date: "2026-11-19",
    currency: "EUR",
    total: "645.00",
    lines: pallets,
  },
  {
    id: "INV-4455",
    supplier: quill,
    purchase_order: "PO-1175",
    status: "paid",
    issued_on: "2026-10-09",
    due_date: "2026-11-08",
    currency: "EUR",
    total: "1900.00",
    lines: reports,
  },
];
