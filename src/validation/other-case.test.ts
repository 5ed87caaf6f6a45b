import { expect, test } from "vitest";
import { chooseOffer } from "../access/terms.ts";

const cap = { properties: { amount: { maximum: 500 } } };
const inBody = (schema) => ({ narrow: { properties: { body: schema }, $defs: { cap } } });
const call = (grant, body) => () => chooseOffer([{ holder: "clerk", grant }], "finance.pay", { body });

test.each([
  [inBody(cap), { amount: 1, Amount: 9000 }, "body.Amount could be taken for body.amount"],
  [inBody({ $ref: "#/$defs/cap" }), { AMOUNT: 9000 }, "body.AMOUNT"],
  [inBody({ properties: { lines: { items: cap } } }), { lines: [{ amount: 1 }, { aMount: 9000 }] }, "lines.aMount"],
  [inBody({ not: { required: ["iban"] } }), { IBAN: "DE02" }, "body.IBAN"],
  [inBody({ propertyNames: { not: { enum: ["state"] } } }), { State: "closed" }, "body.State"],
  [inBody({ propertyNames: { not: { pattern: "^state" } } }), { State: "closed" }, "only in case"],
  [inBody({ patternProperties: { "^state$": { const: "open" } } }), { State: "closed" }, "only in case"],
  [inBody({ dependentRequired: { state: ["title"] } }), { State: "closed" }, "body.State"],
  [inBody({ additionalProperties: cap }), { fee: { Amount: 9000 } }, "body.fee.Amount"],
  [
    { narrow: { properties: { body: { $ref: "#/definitions/cap" } }, definitions: { cap } } },
    { Amount: 9000 },
    "body.Amount",
  ],
  [inBody({ dependencies: { fee: cap } }), { fee: 1, Amount: 9000 }, "body.Amount"],
  [inBody({ unevaluatedProperties: cap }), { fee: { Amount: 9000 } }, "body.fee.Amount"],
  [{ fixed: { body: { supplier: "acme" } } }, { ſupplier: "other" }, "body.ſupplier"],
])("a limited field cannot be given in another case: %#", (grant, body, why) => {
  expect(call(grant, body)).toThrow(why);
});

test("the same name elsewhere in the input is another field", () => {
  const body = { amount: 1, fee: { Amount: 9000 } };
  expect(call(inBody(cap), body)().input).toEqual({ body });
});

test("a key that a form would send under a limited field's name is refused", () => {
  const grant = { fixed: { body: { payee: { iban: "DE1" } } } };
  expect(call(grant, { "payee[iban]": "GB2" })).toThrow("could be taken for body.payee");
  expect(call(grant, { "payer[iban]": "GB2" })).not.toThrow();
});
