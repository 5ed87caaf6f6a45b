import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, parseJsonWithText } from "./json.ts";
import { escapedSlicesOf, rememberJson, resultJson, slicesOf } from "./json-text.ts";
import { numberFrom, parseNumbersWith } from "./numbers.ts";

const numerals = fc.oneof(
  fc.stringMatching(/^-?[1-9]\d{0,22}(\.\d{1,22})?([eE][+-]?\d{1,3})?$/),
  fc.constantFrom("0", "9007199254740993", "9007199254740992", "0.30000000000000004", "1e-400", "12.50"),
);
const spaces = fc.constantFrom("", "", " ");
const strings = fc
  .array(fc.oneof(numerals, fc.constantFrom(",", ":", "[", "]", "}", " ", '"', "\\", "\0", "ü", "😀")))
  .map((parts) => JSON.stringify(parts.join("")));
const { json: texts } = fc.letrec<{ json: string }>((tie) => ({
  json: fc
    .tuple(
      spaces,
      fc.oneof(
        { maxDepth: 3 },
        fc.oneof(numerals, strings),
        fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items}]`),
        fc
          .array(fc.tuple(fc.oneof(strings, fc.constantFrom('"a"', '"__proto__"')), tie("json")), { maxLength: 4 })
          .map((members) => `{${members.map((member) => member.join(":"))}}`),
      ),
      spaces,
    )
    .map((parts) => parts.join("")),
}));

const textOf = (slices: Iterable<Uint8Array>) =>
  Buffer.concat(Array.from(slices, (slice) => Buffer.from(slice))).toString();

test("any JSON is read as a reviver would read it, also where a string holds what looks like a long number", () => {
  fc.assert(
    fc.property(texts, (text) => {
      expect(JSON.stringify(parseJson(text, 10))).toBe(JSON.stringify(parseNumbersWith(text, numberFrom)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("the remembered text of an output says what writing the output anew would", () => {
  const exactly = (json: string) => JSON.stringify(parseNumbersWith(json, numberFrom));
  fc.assert(
    fc.property(texts, (text) => {
      const { value, json } = parseJsonWithText(text, 10);
      const result = { status: "succeeded", output: value, headers: undefined, notes: ["a"] };
      rememberJson(value, json());
      const pieces = resultJson(result);
      expect(exactly(pieces.join(""))).toBe(JSON.stringify(result));
      expect(JSON.stringify(JSON.parse(pieces.join("")))).toBe(JSON.stringify(JSON.parse(JSON.stringify(result))));
      expect(JSON.parse(`"${textOf(escapedSlicesOf(pieces))}"`)).toBe(pieces.join(""));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  "{12345678901234567890 :1}",
  "[012345678901234567890]",
  '["a,12345678901234567890]',
  "[1.2.345678901234567890]",
])("%s is no JSON, although it has a long number", (text) => expect(() => parseJson(text, 10)).toThrow(SyntaxError));

test("a long number does not get around the limit on nesting", () => {
  expect(JSON.stringify(parseJson("[[12345678901234567890]]", 2))).toBe('[["12345678901234567890"]]');
  expect(() => parseJson("[[[12345678901234567890]]]", 2)).toThrow("nested more than 2 levels");
});

test("indented text is written anew, without its spaces", () => {
  const { value, json } = parseJsonWithText('{\n\t"a": 1\n}\n', 10);
  rememberJson(value, json());
  expect(resultJson({ output: value })).toEqual(['{"output":{"a":1}}']);
});

test("no character is cut in two between slices", () => {
  for (const before of ["", "a", "€"]) {
    const pieces = [before, "😀".repeat(300_000), "", "€".repeat(300_000)];
    expect(textOf(slicesOf(pieces)) === pieces.join("")).toBe(true);
  }
});
