import { expect, test } from "vitest";
import { whyInputIsInvalid } from "./input.ts";
import { allowingPlaceholders, placeholderFor, typesAt } from "./placeholders.ts";

const unknown = placeholderFor('data["a/b c"][0]', "wr_1");
const id = { type: "integer", minimum: 1 };
const byKind = (kind: string, rest: object) => ({ required: ["kind"], properties: { kind: { const: kind }, ...rest } });

test("a placeholder has only characters that a URL carries unchanged", () => {
  expect([unknown, encodeURIComponent(unknown)]).toEqual(Array(2).fill("~data.a_b_c.0~from~wr_1~"));
});

test.each([
  ["in a number's place", id, unknown, true],
  ["among choices", { enum: ["a", "b"] }, unknown, true],
  ["behind a $ref, in a list", { type: "array", items: { $ref: "#/$defs/id" } }, [3, unknown], true],
  ["beside a wrong item", { type: "array", items: { $ref: "#/$defs/id" } }, [0, unknown], false],
  ["where either of two branches could fit", { oneOf: [byKind("a", {}), byKind("b", {})] }, { kind: unknown }, true],
  ["where no branch could", { oneOf: [byKind("a", { id }), byKind("b", { id })] }, { kind: unknown, id: "x" }, false],
  ["in an object's place", { type: "object" }, unknown, false],
  ["in a field that is not allowed", { additionalProperties: false }, { extra: unknown }, false],
])("a placeholder passes only if some value could: %s", (_where, body, value, passes) => {
  const schema = allowingPlaceholders({ type: "object", properties: { body }, $defs: { id } });
  expect(whyInputIsInvalid(schema, { body: value }) === undefined).toBe(passes);
});

test("a field's types are found through lists, branches and $ref", () => {
  const lines = { items: { anyOf: [{ properties: { id: { $ref: "#/$defs/id" } } }, { type: "null" }] } };
  expect(typesAt({ properties: { lines }, $defs: { id } }, ["lines", 0, "id"])).toEqual(["integer"]);
});
