import { getCountries, getExampleNumber } from "libphonenumber-js/min";
import examples from "libphonenumber-js/mobile/examples";
import { expect, test } from "vitest";
import { stripped } from "./identifiers.ts";

test.each([
  ["payer@example.test", "[email]"],
  ["jörg.o'neil+ap@bücher.example", "[email]"],
  ["payer%40example.test", "[email]"],
  ["+49 30 1234567", "[phone]"],
  ["+1 (415) 555-2671", "[phone]"],
  ["+14155552671", "[phone]"],
  ["(415) 555-2671", "[phone]"],
  ["415.555.2671", "[phone]"],
  ["020 7946 0958", "[phone]"],
  ["0171/2345678", "[phone]"],
  ["06.12.34.56.78", "[phone]"],
  ["+1 415 555 267", "[phone]"],
  ["+1 (415) 555-2671-12", "[phone]"],
  ["0044 20 7946 0958", "[phone]"],
  ["4111 1111 1111 1111", "[card]"],
  ["4111\u00a01111\u00a01111\u00a01111", "[card]"],
  ["5500-0000-0000-0004", "[card]"],
  ["378282246310005", "[card]"],
  ["DE89370400440532013000", "[account]"],
  ["DE89 3704 0044 0532 0130 00", "[account]"],
  ["gb29 nwbk 6016 1331 9268 19", "[account]"],
  ["NL91ABNA0417164300", "[account]"],
])("%s is gone from a value, from free text and from a key", (identifier, mark) => {
  expect(stripped({ a: identifier, b: [`Use ${identifier}, please.`], c: { [identifier]: 1 } })).toEqual({
    a: mark,
    b: [`Use ${mark}, please.`],
    c: { [`${mark} 1`]: 1 },
  });
});

test("an international number of any country is masked when other digits follow it", () => {
  const numbers = getCountries().map((country) => getExampleNumber(country, examples));
  for (const number of numbers.filter((each) => each.number.length > 8))
    for (const written of [number.number, number.formatInternational()])
      expect(stripped(`${written} 99999999 Berlin`).replace(/\D/g, "")).not.toContain(number.number.slice(-4));
  expect(stripped("+14155552671 2026-12-03")).toBe("[phone] 2026-12-03");
  expect(stripped("+14155552671 94105, ".repeat(30))).not.toContain("415");
});

test("a signed amount is kept when other digits follow it", () => {
  const amounts = ["+49301234567.89 10115", "+4930123456.7891 10115", "+493.012.345.678 10115"];
  expect(stripped(amounts)).toEqual(amounts);
});

test("a number with no form of its own is known by its name or its label", () => {
  const body = {
    accountNumber: 12345678,
    bank: { account_no: "0012345", sort_code: "20-00-00" },
    BankAccountDetails: "12345678",
    id: "DE89370400440532013000",
    mistyped: "DE00 3704 0044 0532 0130 00",
    phones: [{ number: "5552671" }],
    card: { number: "1234 5678" },
    text: 'Pay to account no. 12345678 (Konto: 532013000). {\\"account_number\\":\\"87654321\\"} Tel. 5552671',
  };
  expect(JSON.stringify(stripped(body))).not.toMatch(/\d/);
});

test("dates, amounts and invoice numbers are kept", () => {
  const body = {
    dates: ["2026-12-03", "03.12.2026 10:30", "01/02/2026", "2026-12-03T09:08:07.123456+01:00", 1766740094000],
    amounts: ["1234567.89", "+12345678.90", "1.234.567,89", 4111111111111.5, "0.000012345678"],
    numbers: ["INV-4471", "INV-0001234567", "RE-2026-000123", "2026/0012345", "RE2026000012345678"],
    invoice_number: "0001234567",
    amount_cents: 4111111111119,
    created: 20261203101500,
    Rechnungsnummer: "0001234567",
    number: "0001234567",
    DocNumber: "SI2026000012345",
    memo: "Pays invoice 0001234567 and order no. 0007654321.",
    id: "4111111111111111",
    text: "Invoice INV-4471 of 2026-11-03 for 4,950.00 EUR on account 2026-12-03.",
    account_balance: "1200.00",
  };
  expect(stripped(body)).toEqual(body);
});

test("a long text or list is cut, and no identifier survives by being cut in two", () => {
  for (let length = 1950; length < 2450; length += 7)
    expect(JSON.stringify(stripped(`${"x ".repeat(length / 2)}payer@example.test ${"y ".repeat(500)}`))).not.toContain(
      "payer",
    );
  expect(stripped(Array(9).fill(1))).toEqual([1, 1, 1, 1, 1, "… 4 more"]);
});

test("an identifier at the start of a line is gone from JSON that is held as text", () => {
  const footer = "Bank\r\nDE89370400440532013000\n4111 1111 1111 1111\t020 7946 0958\nAccount:\n12345678";
  expect(stripped(JSON.stringify({ footer }))).not.toMatch(/\d/);
  expect(stripped("C:\\new\\report.txt")).toBe("C:\\new\\report.txt");
});
