import { expect, test } from "vitest";
import { CLERK, connectionWith, grantOf, operationWith, snapshotWith } from "../../test/support/snapshot.ts";
import { findRelaxedTermFaults } from "../validation/index.ts";
import { authorize } from "./authorize.ts";

const object = (properties, required = []) => ({ type: "object", additionalProperties: false, properties, required });
const PAYMENT = object(
  {
    amount: { type: "number" },
    fee: { type: "number" },
    currency: { type: "string", enum: ["EUR", "USD"] },
    accountId: { type: "string" },
    payee: object({ iban: { type: "string" } }, ["iban"]),
    lines: { type: "array", items: object({ price: { type: "number" } }, ["price"]) },
  },
  ["amount", "payee"],
);
const INPUT = object({ dryRun: { type: "boolean" }, body: PAYMENT }, ["body"]);
/** The description does not know `reference`. */
const USUAL = { amount: 5, payee: { iban: "DE1" }, reference: "R-1" };

function decide(
  input,
  { terms = {}, bodyCheck = "relaxed", content = {}, path = "/payments", connection, ...marks } = {},
) {
  const operation = operationWith("pay", { method: "POST", path }, { bodyCheck, ...marks });
  operation.definition.inputSchema = structuredClone(INPUT);
  Object.assign(operation.definition.call.body, content);
  const snapshot = snapshotWith({ connection, operations: [operation], grants: [grantOf("pay", terms)] });
  const [reference, caller] = ["finance.pay", { actor: CLERK, purpose: "call" }];
  const subject = { reference, operationName: "pay", connection: snapshot.connectionsById.get("con_1"), operation };
  const facts = { caller, subject, tokenIsActive: true, publicUrl: "https://cs.test", idempotencyKey: null };
  return authorize(snapshot, { ...facts, stage: "new", input });
}

const narrowing = (body) => ({ narrow: { properties: { body } } });
const on = (properties) => narrowing({ properties });
const CAP = on({ amount: { maximum: 500 } });
const PAYEE = on({ payee: { properties: { iban: { pattern: "^DE" } } } });
const LINES = on({ lines: { items: { properties: { price: { maximum: 500 } } } } });
const NO_DOLLARS = on({ currency: { not: { const: "USD" } } });
const FIXED = { fixed: { body: { accountId: "A-1", payee: { iban: "DE1" } } } };
const FORM = { format: "form", mediaType: "application/x-www-form-urlencoded" };

test.each([USUAL, { amount: "5" }, {}, [USUAL], "text", 5, null])("a relaxed check sends %j as it is", (body) => {
  expect(decide({ body }, { bodyCheck: "strict" }).refusal.data.pageUrl).toBe(
    "https://cs.test/orgs/acme/connections/finance?tab=operations&operation=pay",
  );
  expect(decide({ body })).toMatchObject({
    mode: "hold",
    request: { body: JSON.stringify(body) },
    target: { isBodyUnchecked: true },
  });
});

test.each([
  [{ body: USUAL, dryRun: "yes" }, {}, "dryRun: must be boolean."],
  [{ body: USUAL, other: 1 }, {}, "other: is not an input of this operation."],
  [{ body: { ...USUAL, _method: "DELETE" } }, {}, "body._method: must be left out."],
  [{ body: "amount=5" }, FORM, "body: must be object."],
])("a relaxed check still refuses %j", (input, content, message) => {
  expect(decide(input, { content }).refusal).toMatchObject({ code: "invalid_input", message });
});

test("a refusal that relaxing would not lift does not suggest it", () => {
  const body = { amount: 5, payee: { iban: "DE1" } };
  for (const [input, content] of [[{ body, dryRun: "yes" }], [{ body: "amount=5" }, FORM]])
    expect(decide(input, { bodyCheck: "strict", content }).refusal.message).not.toContain("relax");
});

test.each([
  [CAP, { ...USUAL, amount: 501 }],
  [CAP, { ...USUAL, amount: "9000" }],
  [CAP, { ...USUAL, amount: "9e3" }],
  [CAP, { ...USUAL, amount: null }],
  [CAP, { ...USUAL, amount: [9000] }],
  [CAP, { ...USUAL, amount: { value: 9000 } }],
  [CAP, { ...USUAL, Amount: 9000 }],
  [CAP, { ...USUAL, "amount ": 9000 }],
  [CAP, { ...USUAL, "amount[]": 9000 }],
  [CAP, { ...USUAL, "": { amount: 9000 } }],
  [CAP, { payment: { amount: 9000 } }],
  [CAP, [{ amount: 9000 }]],
  [CAP, '{"amount":9000}'],
  [CAP, 9000],
  [CAP, null],
  [CAP, undefined],
  [PAYEE, { ...USUAL, payee: "GB2" }],
  [PAYEE, { ...USUAL, payee: [{ iban: "GB2" }] }],
  [PAYEE, { ...USUAL, payee: { iban: ["GB2"] } }],
  [PAYEE, { ...USUAL, payee: { iban: 2 } }],
  [PAYEE, { ...USUAL, payee: { account: "GB2" } }],
  [PAYEE, { ...USUAL, "payee.iban": "GB2" }],
  [LINES, { ...USUAL, lines: { 0: { price: 9000 } } }],
  [LINES, { ...USUAL, lines: [[{ price: 9000 }]] }],
  [LINES, { ...USUAL, lines: [{ price: 1 }, { cost: 9000 }] }],
  [NO_DOLLARS, { ...USUAL, currency: "usd" }],
  [NO_DOLLARS, { ...USUAL, currency: ["USD"] }],
  [on({ amount: { multipleOf: 5 } }), { ...USUAL, amount: "7" }],
  [narrowing({ not: { required: ["fee"] } }), [{ fee: 9000 }]],
  [narrowing({ patternProperties: { "^account": { maxLength: 3 } } }), { ...USUAL, accountId: 123456 }],
  [{ narrow: { properties: { body: { $ref: "#/$defs/cap" } }, $defs: { cap: CAP.narrow.properties.body } } }, [USUAL]],
  [FIXED, { ...USUAL, accountId: "A-2" }],
  [FIXED, { ...USUAL, accountId: null }],
  [FIXED, { ...USUAL, account_id: "A-2" }],
  [FIXED, { ...USUAL, ACCOUNTID: "A-2" }],
  [FIXED, { ...USUAL, "payee[iban]": "GB2" }],
  [FIXED, { ...USUAL, payee: "GB2" }],
  [FIXED, [USUAL]],
  [FIXED, '{"accountId":"A-2"}'],
  [FIXED, null],
])("the terms %j refuse the relaxed body %j", (terms, body) => {
  expect(decide({ body: USUAL }, { terms }).refusal).toBeUndefined();
  expect(decide(body === undefined ? {} : { body }, { terms }).refusal).toMatchObject({ code: "not_offered" });
});

test.each([
  [CAP, { amount: "499.50" }],
  [CAP, { ...USUAL, amount_note: "x", currency: "CHF", payee: null }],
  [on({ fee: { maximum: 1 } }), USUAL],
  [on({ amount: { type: "string", pattern: "^\\d{1,3}$" } }), { amount: "499" }],
  [LINES, { lines: [{ price: 1, unit: "kg" }] }],
  [NO_DOLLARS, { amount: "5", currency: "EUR" }],
])("the terms %j allow the relaxed body %j", (terms, body) => {
  expect(decide({ body }, { terms }).request.body).toBe(JSON.stringify(body));
});

test("fixed fields are filled into a relaxed body", () => {
  const { request } = decide({ body: { "@odata.type": "#Payment" } }, { terms: FIXED });
  expect(JSON.parse(request.body)).toEqual({ "@odata.type": "#Payment", ...FIXED.fixed.body });
});

test("a form's exploded field cannot carry a limited one", () => {
  const content = { ...FORM, fields: { tags: { spelling: { style: "form", explode: true } } } };
  const sent = (tags) => decide({ body: { amount: 5, tags } }, { terms: CAP, content });
  expect(sent(["a", "b"]).request.body).toBe("amount=5&tags=a&tags=b");
  expect(sent({ amount: 9000 }).refusal.code).toBe("invalid_input");
});

test("the route rule judges a relaxed body, and money stays with the built-in", () => {
  const connection = connectionWith({ address: "https://my.sevdesk.de/api/v1" });
  const refusal = (body, more) => decide({ body }, { connection, path: "/Contact/1/note", ...more }).refusal?.code;
  expect(refusal({ note: "x" })).toBeUndefined();
  for (const body of [{ enshrined: 1 }, [{ Enshrined: 1 }], '{"enshrined":1}'])
    expect(refusal(body)).toBe("left_to_person");
  expect(refusal({ note: "x" }, { money: true })).toBe("left_to_person");
});

test("terms on a relaxed body may name what the description lacks, but not misspell what it has", () => {
  const findings = (terms) => findRelaxedTermFaults(terms, INPUT);
  expect(findings(CAP)).toEqual({ faults: [], gaps: [] });
  expect(findings({ fixed: { body: { currency: "CHF", amount: "5", payee: { country: "CH" } } } })).toEqual({
    faults: [],
    gaps: [expect.stringContaining("does not list body.payee.country")],
  });
  expect(findings(on({ currency: { enum: ["CHF"] } })).faults).toEqual([]);
  expect(findings(on({ amout: { maximum: 5 } })).faults).toEqual([expect.stringContaining("Did you mean amount?")]);
  expect(findings({ fixed: { dryRun: "yes" } }).faults).toEqual([expect.stringContaining("would refuse every call")]);
});
