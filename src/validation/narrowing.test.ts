import { expect, test } from "vitest";
import { asObject, parseJson } from "../platform/json.ts";
import { compileNarrowing } from "./narrowing.ts";

const parse = (text: string) => asObject(parseJson(text, 10));

test.each([
  ['{"maximum":500}', "500", "500.00000000000000001"],
  ['{"maximum":500}', '"499.99999999999999999"', '"500.00000000000000001"'],
  ['{"minimum":-500}', "-500", "-500.00000000000000001"],
  ['{"exclusiveMaximum":500}', "499.99999999999999999", "500"],
  ['{"maximum":99999999999999.98}', "99999999999999.98", "99999999999999.99"],
  ['{"exclusiveMinimum":99999999999999.985}', "99999999999999.99", "99999999999999.98"],
  ['{"maximum":9007199254740991}', "9007199254740991", "9007199254740993"],
  ['{"const":99999999999999.99}', "99999999999999.990", "99999999999999.98"],
  ['{"enum":[1,{"a":[99999999999999.99]}]}', '{"a":[99999999999999.99]}', '{"a":[99999999999999.98]}'],
  ['{"items":{"maximum":1}}', "[1,0.99999999999999999999]", "[1,1.00000000000000000001]"],
  ['{"multipleOf":0.01}', "99999999999999.99", "99999999999999.991"],
  ['{"multipleOf":0.01}', "0.07", "0.075"],
  ['{"type":"integer"}', "10000000000000000.0", "10000000000000000.5"],
  ['{"type":"number"}', "99999999999999.99", '"1"'],
])("%s lets %s through, and not %s", (schema, within, beyond) => {
  const findIssues = compileNarrowing(parse(`{"properties":{"amount":${schema}}}`));
  expect(findIssues(parse(`{"amount":${within}}`))).toEqual([]);
  expect(findIssues(parse(`{"amount":${beyond}}`))).toHaveLength(1);
});

test("a refusal names the field and the exact bound, and a bound that is no number is faulty", () => {
  const findIssues = compileNarrowing(parse('{"properties":{"amount":{"maximum":99999999999999.99}}}'));
  expect(findIssues({ amount: 1e14 })).toEqual([
    { path: "amount", message: "must be a number at most 99999999999999.99" },
  ]);
  expect(() => compileNarrowing({ maximum: "500" })).toThrow("must be number");
});
