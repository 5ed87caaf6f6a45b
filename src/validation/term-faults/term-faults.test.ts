import { expect, test } from "vitest";
import { findTermFaults } from "./term-faults.ts";

const text = { type: "string" };
const record = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });

const OPERATION = {
  ...record({ id: { ...text, examples: ["INV-4471"] }, body: { $ref: "#/$defs/Payment" } }),
  additionalProperties: false,
  $defs: {
    Line: record({ item: text, quantity: { type: "integer", minimum: 1 } }),
    Payment: {
      allOf: [
        record({
          amount: { ...text, pattern: "^\\d+\\.\\d{2}$" },
          count: { type: "integer", maximum: 100 },
          either: { type: ["number", "string"] },
          currency: { enum: ["EUR", "USD"] },
          iban: { ...text, pattern: "^[A-Z]{2}\\d+$" },
          due: { ...text, format: "date" },
          urgent: { type: "boolean" },
          lines: { type: "array", items: { $ref: "#/$defs/Line" } },
          payee: { oneOf: [record({ supplier: text }), record({ employee: { type: "integer" } })] },
        }),
        { properties: { fee: { type: "number" }, notes: { type: "object" }, parent: { $ref: "#/$defs/Payment" } } },
      ],
    },
  },
};

const inBody = (schema) => ({ narrow: { properties: { body: schema } } });
const on = (field, schema) => inBody({ properties: { [field]: schema } });
const fixing = (body) => ({ fixed: { body } });
const typo = { properties: { amout: { maximum: 5 } } };
const valid = { properties: { amount: { maximum: 5 } } };

test.each([
  [inBody(typo), "has no argument body.amout. Did you mean amount?"],
  [inBody({ required: ["amout"] }), "has no argument body.amout"],
  [inBody({ allOf: [valid, typo] }), "body.amout"],
  [inBody({ anyOf: [valid, typo] }), "body.amout"],
  [inBody({ oneOf: [valid, typo] }), "body.amout"],
  [inBody({ not: typo }), "body.amout"],
  [inBody(JSON.parse(`{"if": ${JSON.stringify(typo)}, "then": ${JSON.stringify(valid)}}`)), "body.amout"],
  [inBody({ if: valid, else: typo }), "body.amout"],
  [inBody({ dependentRequired: { fee: ["amout"] } }), "body.amout"],
  [inBody({ dependentSchemas: { fee: typo } }), "body.amout"],
  [inBody({ patternProperties: { "^amout": { maximum: 5 } } }), "no argument in body whose name matches"],
  [{ narrow: { properties: { body: { $ref: "#/$defs/cap" } }, $defs: { cap: typo } } }, "body.amout"],
  [{ narrow: { properties: { "body.amount": { maximum: 5 } } } }, 'has no argument ["body.amount"]. '],
  [on("lines", { items: { properties: { quantty: { maximum: 5 } } } }), "body.lines[].quantty"],
  [on("lines", { prefixItems: [{ required: ["quantty"] }] }), "body.lines[0].quantty"],
  [on("lines", { contains: { required: ["quantty"] } }), "body.lines[].quantty"],
  [on("payee", { required: ["suplier"] }), "body.payee.suplier"],
  [on("parent", { properties: { parent: typo } }), "body.parent.parent.amout"],
  [on("amount", { maximun: 5 }), 'unknown keyword: "maximun"'],
  [on("amount", { maximum: "5" }), "cannot be narrowed by this schema"],
  [on("amount", { type: "nmber" }), "cannot be narrowed by this schema"],
  [on("amount", {}), "restricts nothing"],
  [on("amount", { description: "At most 5" }), "restricts nothing"],
  [inBody({ anyOf: [valid, {}] }), "restricts nothing"],
  [on("count", { maxLength: 2 }), "maxLength on body.count, which applies only to text"],
  [on("amount", { multipleOf: 5 }), "multipleOf on body.amount, which applies only to a number"],
  [on("either", { multipleOf: 5 }), "a caller can send text instead"],
  [on("either", { pattern: "^1" }), "a caller can send a number instead"],
  [on("lines", { properties: { quantity: { maximum: 5 } } }), "applies only to an object"],
  [on("payee", { items: text }), "applies only to a list"],
])("%j binds nothing", (terms, fault) => {
  expect(findTermFaults(terms, OPERATION).faults.join()).toContain(fault);
});

test.each([
  [on("urgent", { maximum: 5 }), "it is true or false, and maximum needs an amount"],
  [on("lines", { maximum: 5 }), "it is a list"],
  [on("iban", { maximum: 5 }), "it is other text"],
  [on("due", { minimum: 5 }), "it is other text"],
  [{ narrow: { properties: { id: { maximum: 5 } } } }, "it is other text"],
  [on("currency", { maximum: 5 }), "none of its values"],
  [on("amount", { type: "number" }), "it is text, and the limit asks for a number"],
  [on("currency", { enum: ["EUR", "EURO"] }), 'it is never "EURO"'],
  [on("amount", { const: "500" }), 'it is never "500"'],
  [on("fee", { minimum: 9, maximum: 5 }), "no value meets both minimum 9 and maximum 5"],
  [on("count", { exclusiveMinimum: 100 }), "no value meets both"],
  [inBody({ allOf: [valid, { properties: { amount: { minimum: 9 } } }] }), "no value meets both"],
  [on("amount", false), "both needs and forbids body.amount"],
  [on("amount", { not: {} }), "excludes every value"],
  [inBody({ ...valid, additionalProperties: false }), "additionalProperties forbids"],
  [fixing({ supplier: "SUP-17" }), "has no argument body.supplier"],
  [fixing({ lines: [{ item: "Nails", quantity: 1, price: 2 }] }), "has no argument body.lines[0].price"],
  [fixing({ lines: [{ item: "Nails" }] }), "0.quantity is required"],
  [fixing({ amount: 500 }), "body.amount is fixed at 500, but must be string"],
  [fixing({ amount: "lots" }), "must match pattern"],
  [fixing({ amount: { value: 5 } }), "is fixed at an object"],
  [fixing({ count: null }), "must be integer"],
  [fixing({ currency: "GBP" }), "must be one of"],
  [fixing("all"), "must be object"],
  [fixing({}), "binds nothing"],
  [{ ...fixing({ amount: "6.00" }), ...inBody(valid) }, "break its own narrow"],
  [{ ...fixing({ fee: 6 }), ...inBody({ not: { required: ["fee"] } }) }, "fee must be left out"],
  [{ ...fixing({ fee: 6 }), ...on("fee", { anyOf: [{ maximum: 5 }, { minimum: 7 }] }) }, "break its own narrow"],
  [fixing({ payee: "Ada" }), "must be object"],
])("%j can never hold", (terms, fault) => {
  expect(findTermFaults(terms, OPERATION).faults.join()).toContain(fault);
});

test.each([
  inBody(valid),
  on("either", { maximum: 5 }),
  on("either", { type: "number", multipleOf: 5 }),
  on("currency", { enum: ["EUR"] }),
  on("fee", false),
  on("lines", { maxItems: 3, items: { properties: { quantity: { maximum: 5 } } } }),
  on("payee", { required: ["supplier"], properties: { supplier: { pattern: "^SUP-" } } }),
  inBody({ required: ["fee"], properties: { fee: { maximum: 5 } } }),
  inBody({ if: { properties: { currency: { const: "EUR" } } }, else: valid }),
  inBody({ anyOf: [valid, { properties: { urgent: { const: false } } }] }),
  { narrow: { properties: { body: { $ref: "#/$defs/cap" } }, $defs: { cap: valid } } },
  { ...fixing({ amount: "5.00", payee: { supplier: "SUP-17" } }), ...inBody({ ...valid, required: ["count"] }) },
  fixing({ lines: [{ item: "Nails", quantity: 1 }] }),
  { fixed: {}, narrow: {} },
])("%j has no faults or gaps", (terms) => {
  expect(findTermFaults(terms, OPERATION)).toEqual({ faults: [], gaps: [] });
});

test.each([
  [on("fee", { maximum: 5 }), "body.fee, which a caller can avoid by leaving it out"],
  [on("notes", { required: ["ref"] }), "does not list body.notes.ref"],
  [fixing({ notes: { ref: "A" } }), "does not list body.notes.ref"],
])("%j works, but has a gap that is reported", (terms, gap) => {
  expect(findTermFaults(terms, OPERATION)).toEqual({
    faults: [],
    gaps: expect.arrayContaining([expect.stringContaining(gap)]),
  });
});

test("references that multiply are refused, and a recursive schema is not", () => {
  const twice = (level) => ({ allOf: [{ $ref: `#/$defs/d${level + 1}` }, { $ref: `#/$defs/d${level + 1}` }] });
  const $defs = { ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`d${n}`, twice(n)])), d30: valid };
  const multiplied = { properties: { body: { $ref: "#/$defs/d0" } }, $defs };
  expect(findTermFaults({ narrow: multiplied }, OPERATION).faults.join()).toContain("more than 10000 parts");
  const cap = { properties: { ...valid.properties, parent: { $ref: "#/$defs/cap" } } };
  const nested = { properties: { body: { $ref: "#/$defs/cap" } }, $defs: { cap } };
  expect(findTermFaults({ narrow: nested }, OPERATION).faults).toEqual([]);
});
