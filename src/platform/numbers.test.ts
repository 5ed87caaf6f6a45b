import * as fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf, parseJson } from "./json.ts";
import { compareNumbers, LongNumber, parseExact, plainText, requestJson, storedJson } from "./numbers.ts";

const parse = (text: string) => parseJson(text, 10);

test.each([
  "99999999999999.99",
  "-0.1234567890123456789012345678900",
  "500.00000000000000001",
  "12345678901234567890.5",
  "10000000000000000.00",
  "1.00000000000000000001E+30",
])("%s keeps its digits, alone, in a list and beside spaces", (digits) => {
  for (const text of [digits, `[${digits}]`, `{"€": \n${digits} }`]) {
    expect(JSON.stringify(parse(text))).toBe(text.replace(/\s/g, ""));
    expect(parseExact(JSON.stringify(parse(text)))).toStrictEqual(parse(text));
  }
});

test("every double is read as a plain number, and text is left alone", () => {
  const doubles = fc.double({ noNaN: true, min: -(2 ** 53) + 1, max: 2 ** 53 - 1 });
  fc.assert(fc.property(doubles, (double) => parse(JSON.stringify(double)) === double));
  expect(parse('[0.30000000000000004, 12.500000000000000000, "x, 99999999999999.99", 1e400]')).toStrictEqual([
    0.30000000000000004,
    12.5,
    "x, 99999999999999.99",
    "1e400",
  ]);
  expect(parse("[1e-400, 0e-400, 0, 1e-300]")).toStrictEqual(["1e-400", 0, 0, 1e-300]);
});

test("an integer beyond 2^53 is a string in an answer and a digest, and a number in a request, also after it was sealed", () => {
  const text = '[9007199254740993,10000000000000000,"9007199254740995"]';
  for (const value of [parse(text), parseExact(storedJson(parse(text)))]) {
    expect(JSON.stringify(value)).toBe('["9007199254740993","10000000000000000","9007199254740995"]');
    expect(digestOf(value)).toBe(digestOf(["9007199254740993", "10000000000000000", "9007199254740995"]));
    expect(requestJson(value)).toBe(text);
  }
});

test("a stored double keeps its digest, however large", () => {
  const value = { large: 1e20, small: 0.1 + 0.2, long: new LongNumber("99999999999999.99") };
  expect(parseExact(storedJson(value))).toStrictEqual(value);
});

test("a digest tells amounts apart by their last digit, and not by their spelling", () => {
  expect(digestOf(parse("99999999999999.99"))).not.toBe(digestOf(parse("99999999999999.98")));
  expect(digestOf(parse("99999999999999.99"))).toBe(digestOf(parse("9.9999999999999990e13")));
});

test("decimals compare as their exact values do", () => {
  const units = fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n });
  fc.assert(
    fc.property(units, fc.bigInt({ min: -2n, max: 2n }), units, (a, near, far) => {
      for (const b of [a + near, far]) expect(compareNumbers(`${a}e-20`, `${b}.00e-20`)).toBe(Math.sign(Number(a - b)));
    }),
  );
});

test("a tiny amount is written without an exponent", () => {
  expect([1e-8, -1.25e-7, 0.5, 120].map(plainText)).toEqual(["0.00000001", "-0.000000125", "0.5", "120"]);
});
