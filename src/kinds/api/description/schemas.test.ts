import { expect, test } from "vitest";
import { body, posting, read } from "../../../../test/support/operations.ts";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const text = { type: "string" };

async function accepts(schema, schemas) {
  const request = await posting(body("application/json", schema), { rest: { components: { schemas } } });
  return (value) => {
    try {
      return request({ body: value }).body === JSON.stringify(value);
    } catch (error) {
      if (error.code === "invalid_input") return false;
      throw error;
    }
  };
}

const SCHEMAS = {
  Account: { type: "object", properties: { code: text, sub: { type: "array", items: ref("Account") } } },
  Pet: { required: ["kind"], oneOf: [ref("Cat"), ref("Dog")] },
  Cat: { allOf: [ref("Pet"), { required: ["purrs"] }] },
  Dog: { allOf: [ref("Pet"), { required: ["barks"] }] },
  Closed: { properties: { name: text }, additionalProperties: false },
  Id: { type: "string", readOnly: true },
  Stored: { properties: { id: ref("Id") } },
  Anchored: { $anchor: "money", type: "number" },
};

test.each([
  ["a circular reference", ref("Account"), { sub: [{ sub: [{ code: "1" }] }] }, { sub: [{ sub: [{ code: 1 }] }] }],
  ["a parent that lists its children", ref("Pet"), { kind: "cat", purrs: true }, { kind: "cat" }],
  ["a child of such a parent", ref("Cat"), { kind: "cat", purrs: true }, { purrs: true }],
  [
    "nullable",
    { properties: { on: { ...text, nullable: true }, ref: { ...text, nullable: false } } },
    { on: null },
    { ref: null },
  ],
  ["a nullable reference", { ...ref("Account"), nullable: true }, null, 1],
  ["a nullable choice", { ...text, enum: ["a"], nullable: true }, null, "b"],
  ["a boolean exclusiveMinimum", { minimum: 0, exclusiveMinimum: true }, 1, 0],
  ["quoted bounds", { type: "integer", maximum: "5" }, 5, 6],
  ["a pattern of another engine", { ...text, pattern: "^\\p{Alpha}\\_$" }, "a", 1],
  ["a pattern between slashes", { ...text, pattern: "/^a$/" }, "a", 1],
  ["choices of the wrong type", { ...text, enum: [100, 200] }, "100", "300"],
  [
    "a required property that is read-only",
    { allOf: [ref("Stored"), { required: ["id", "name"] }] },
    { name: "a" },
    {},
  ],
  ["a closed schema", ref("Closed"), { name: "a" }, { more: 1 }],
  [
    "an extension of a closed schema",
    { allOf: [ref("Closed"), { properties: { more: text } }] },
    { name: "a", more: "b" },
    { name: 1 },
  ],
  ["overlapping alternatives", { oneOf: [{ type: "number" }, { type: "integer" }] }, 1, "a"],
  ["an anchor", { $ref: "#money" }, 1, "a"],
  ["empty and misplaced keywords", { type: "object", not: null, allOf: [], required: true, enum: [] }, {}, 1],
])("%s lets valid input through, and no other", async (_kind, schema, valid, invalid) => {
  const check = await accepts(schema, SCHEMAS);
  expect([check(valid), check(invalid)]).toEqual([true, false]);
});

test("a response's fields are declared with their types, null included, even when its schema is circular", async () => {
  const named = { type: "object", required: ["name"], properties: { name: text } };
  const schema = {
    required: ["paidOn"],
    properties: {
      paidOn: { ...text, nullable: true },
      account: ref("Account"),
      lost: ref("Lost"),
      payer: { anyOf: [named, { type: "null" }] },
      payee: { allOf: [named], nullable: true },
      either: { oneOf: [named, ref("Account")] },
    },
  };
  const responses = { 200: { content: { "application/json": { schema } } } };
  const { candidates } = await read({
    openapi: "3.0.3",
    paths: { "/x": { get: { responses } } },
    components: { schemas: SCHEMAS },
  });
  expect(candidates[0].definition.outputFields).toEqual(
    expect.arrayContaining([
      { path: "paidOn", types: ["string", "null"], required: true },
      { path: "payer.name", types: ["string"], required: true },
      { path: "payee.name", types: ["string"], required: true },
      { path: "either.name", types: ["string"], required: false },
      { path: "account.sub[].code", types: ["string"], required: false },
    ]),
  );
});

test("an operation that reaches a whole API's schemas carries only the nearest", async () => {
  const link = (index) => [
    `S${index}`,
    { description: "x".repeat(1000), properties: { next: ref(`S${(index + 1) % 2000}`) } },
  ];
  const schemas = Object.fromEntries(Array.from({ length: 2000 }, (_unused, index) => link(index)));
  const paths = { "/x": { post: body("application/json", ref("S0")) } };
  const { $defs } = (await read({ openapi: "3.1.0", paths, components: { schemas } })).candidates[0].definition
    .inputSchema;
  expect(Object.keys($defs).length).toBeLessThan(400);
  expect([$defs.S1.properties, Object.values($defs).at(-1)]).toEqual([{ next: { $ref: "#/$defs/S2" } }, {}]);
});
