import { parse } from "@babel/parser";
import { expect, test } from "vitest";
import { declaredFields } from "../../../kinds/api/description/output-fields.ts";
import { shapeOf } from "../../../shapes/shape.ts";
import { findWrites, typeOfFields } from "./of-fields.ts";
import { typeOfSchema } from "./of-schema.ts";
import { createPrinter } from "./print.ts";
import { select } from "./select.ts";
import { typeAtKeys } from "./type.ts";

const [text, number] = [{ type: "string" }, { type: "integer" }];
const object = (properties, more) => ({ type: "object", properties, ...more });
const list = (items) => ({ type: "array", items });
const fieldsNamed = (count, schema) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${"abcdefghij"[n] ?? n}`, schema]));

/** Writes a type with its declarations, and throws unless that is TypeScript. */
function written(type, room = 10_000, from = 0) {
  const selection = { shown: new Map(), commentLength: 100 };
  select(selection, type, room, from);
  const { print, declarations } = createPrinter([{ type, hint: "top" }], selection);
  const whole = [print(type), ...declarations].join("\n");
  parse(`type _ = ${whole}`, { plugins: ["typescript"] });
  return whole;
}

const input = (schema) => typeOfSchema(schema, "input", new Map());

function output(sample, schema) {
  const seen = shapeOf(sample, 1000);
  const described = schema && declaredFields(schema, {}).map((field) => ({ ...field, optional: !field.required }));
  return written(typeOfFields({ seen, described, writes: findWrites(seen) }, new Map()));
}

test.each([
  ["a null", { due: null }, object({ due: text }), "{ due: string /* not yet seen */ | null }"],
  ["an empty list", { tags: [] }, object({ tags: list(text) }), "{ tags: string[] /* not yet seen */ }"],
  ["an empty response", [], list(object({ id: number })), "{ id?: number }[] /* not yet seen */"],
  [
    "an empty object",
    { meta: {} },
    object({ meta: object({ a: text }) }),
    "{ meta: { a?: string /* not yet seen */ } }",
  ],
  ["a list of nulls", [null], list(text), "Array<string /* not yet seen */ | null>"],
  [
    "a field that has not arrived",
    { id: 1 },
    object({ id: number, po: text }),
    "{ id: number; po?: string /* not yet seen */ }",
  ],
  ["nothing that a response contradicts", { id: "1" }, object({ id: object({ a: text }) }), "{ id: string }"],
  ["that a field may be null", { id: 1 }, object({ id: { type: ["integer", "null"] } }), "{ id: number | null }"],
])("the description fills in %s", (_what, sample, schema, expected) => {
  expect(output(sample, schema)).toBe(expected);
});

test("without a description, a field that was null is not said to be always null", () => {
  expect(output({ due: null, tags: [] })).toBe("{ due: unknown /* only null so far */; tags: unknown[] }");
});

test("a type that repeats is named once, also where it has only been described", () => {
  const user = object(fieldsNamed(8, text));
  const someone = fieldsNamed(8, "x");
  expect(
    output({ assignee: null, user: someone, watchers: [] }, object({ assignee: user, user, watchers: list(user) })),
  ).toMatch(
    /^{ assignee: User \/\* not yet seen \*\/ \| null; user: User; watchers: User\[\] \/\* not yet seen \*\/ }\ntype User = { fa: string;[^\n]*$/,
  );
});

test("a test's prepared write is a Write and a stored file a FileHandle, wherever they are", () => {
  const write = { status: "prepared", operation: "a.b", input: {}, request: { url: "" }, target: {}, writeId: "wr_1" };
  const file = { url: "", name: null, contentType: "", size: 1 };
  expect(output({ all: [write], one: { ...write, note: "" }, file })).toBe(
    "{ all: Write[]; one: Write & { note: string }; file: FileHandle }",
  );
});

test("keys that are data do not clash with the named fields beside them", () => {
  expect(output({ name: "", 1234: 1 })).toBe("{ name: string } & { [key: string]: number }");
});

test("every field of an input is shown: deep ones, those of alternatives, and those of a type that contains itself", () => {
  const deep = ["e", "d", "c", "b", "a"].reduce((inner, key) => list(object({ [key]: inner })), text);
  expect(written(input(deep))).toBe("{ a?: { b?: { c?: { d?: { e?: string }[] }[] }[] }[] }[]");
  expect(written(input(object({ id: text }, { oneOf: [object({ iban: text }), object({ card: text })] })))).toBe(
    "{ id?: string; iban?: string; card?: string }",
  );
  const $defs = { F: object({ and: list({ $ref: "#/$defs/F" }) }), L: list({ $ref: "#/$defs/L" }) };
  expect(written(input(object({ filter: { $ref: "#/$defs/F" }, loop: { $ref: "#/$defs/L" } }, { $defs })))).toMatch(
    /^{ filter\?: And; loop\?: unknown(\[\])+ }\ntype And = { and\?: And\[\] };$/,
  );
});

test("a comment that only repeats the name is dropped, and outside text cannot break out of a comment or a key", () => {
  const described = (description) => ({ ...text, description });
  const schema = object({ due_date: described("The due date."), amount: described("In cents */ x"), "a\u2028b": text });
  expect(written(input(schema))).toBe(
    '{ due_date?: string; /** In cents * / x */ amount?: string; "a\\u2028b"?: string }',
  );
});

test("what does not fit is marked, and all of it can be reached by its path and position", () => {
  const type = input(object({ body: object(fieldsNamed(100, text), { required: ["f99"] }) }));
  expect(written(type, 100)).toMatch(
    /^{ body\?: { f99: string; fa\?: string;.* & Omitted \/\* \d+ more, from @\d+ \*\/ }$/,
  );
  const keys = [];
  for (let from = 0; from !== undefined; ) {
    const page = written(typeAtKeys(type, ["body"]), 300, Number(from));
    keys.push(...page.match(/\bf\w+(?=\??:)/g));
    from = /@(\d+)/.exec(page)?.[1];
  }
  expect(keys.sort()).toEqual(Object.keys(fieldsNamed(100, text)).sort());
});

test("an input that is a date says which kind", () => {
  expect(written(input(object({ due: { ...text, format: "date" } })))).toBe("{ due?: string /* date */ }");
});

test("a long enumeration says how many of its values are left out", () => {
  const values = Object.keys(fieldsNamed(50, text));
  const type = input(object({ codes: list({ enum: values }) }));
  expect(written(type)).toMatch(/Array<"fa" \| .* \| Omitted \/\* 20 more, from @30 \*\/>/);
  expect(written(typeAtKeys(type, ["codes"]))).toContain('"f49"');
});
