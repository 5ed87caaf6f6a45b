// The answers of the benchmark's system.
import { gzipSync } from "node:zlib";

const line = (index, remark = "") => ({
  item: `Article number ${index}${remark}`,
  quantity: index,
  unit_price: "209.00",
  amount: "4180.00",
  account: "6815",
});

const invoiceOf = (count, remark) =>
  JSON.stringify({
    id: "INV-4471",
    currency: "EUR",
    total: "4950.00",
    lines: Array.from({ length: count }, (_unused, index) => line(index, remark)),
  });

export const invoice = invoiceOf(14);

export const LONG_NUMBER = "9007199254740993123";

/**
 * The invoice `large-15` has just under 15 MB. More words in its id change it: `long` gives its last line a 19-digit
 * number, `prose` gives every line escapes and letters beyond ASCII, and `indented` spreads it over many lines.
 */
export function largeInvoiceText(id) {
  const [, megabytes, ...words] = id.split("-");
  const remark = words.includes("prose") ? ' für "Müller & Söhne",\nzu 20 €' : "";
  const written = (count) =>
    words.includes("indented")
      ? JSON.stringify(JSON.parse(invoiceOf(count, remark)), null, 2)
      : invoiceOf(count, remark);
  const count = Math.floor((Number(megabytes) * 2 ** 20) / (Buffer.byteLength(written(1000)) / 1000 + 5));
  const text = written(count);
  return words.includes("long") ? text.replace(new RegExp(`(?<="quantity": ?)${count - 1}`), LONG_NUMBER) : text;
}

const made = new Map();

/** With `chunked` in its id an invoice is sent without its length, and with `gzip` it is compressed. */
export function largeInvoice(id) {
  if (!made.has(id)) {
    const [plain, isCompressed] = [Buffer.from(largeInvoiceText(id)), id.includes("gzip")];
    const body = isCompressed ? gzipSync(plain) : plain;
    const headers = {
      "content-type": "application/json",
      ...(isCompressed && { "content-encoding": "gzip" }),
      ...(!id.includes("chunked") && { "content-length": body.length }),
    };
    made.set(id, { headers, body });
  }
  return made.get(id);
}
