import { expect, test } from "vitest";
import { readSource } from "../sandbox/source/read.ts";
import { findWrongNames } from "./input-names.ts";

const text = { type: "string" };
const open = (properties, required = []) => ({ type: "object", properties, required });
const closed = (properties, required) => ({ ...open(properties, required), additionalProperties: false });

const SCHEMA = {
  ...closed(
    {
      id: text,
      body: { $ref: "#/$defs/Invoice" },
      tags: { ...open({ kind: text }), additionalProperties: text },
      free: { type: "object" },
      payee: { oneOf: [closed({ iban: text }, ["iban"]), closed({ card: text }, ["card"])] },
      either: { anyOf: [closed({ a: text }, ["a"]), { type: "object" }] },
    },
    ["id"],
  ),
  $defs: {
    Invoice: {
      allOf: [open({ title: text }, ["title"]), open({ memo: text, lines: { items: closed({ sku: text }) } })],
    },
  },
};

function check(body) {
  const { named } = readSource(`export default async function (x) {\n${body}\n}`, { names: ["api"], builtIns: [] });
  return named.flatMap(({ inputs }) => inputs).flatMap((input) => findWrongNames("op", SCHEMA, input));
}

test.each([
  ["api.a.op({ idd: 1 })", "op has no input idd. Did you mean id? It takes id, body,"],
  ["api.a.op({ ...x, colour: 1 })", "op has no input colour."],
  ["api.a.op()", "op needs the input id."],
  ["api.a.op({ id: undefined })", "op needs the input id."],
  ["api.a.op({ id: 1, body: { titl: 1 } })", "op has no input body.titl. Did you mean title?"],
  ["api.a.op({ id: 1, body: { memo: 1 } })", "op needs the input body.title."],
  ["api.a.op({ id: 1, body: { title: 1, lines: [{ sku: 1 }, { skew: 1 }] } })", "no input body.lines.1.skew."],
  ["const input = { idd: 1 } as const; api.a.op(input)", "no input idd."],
  ["const base = { idd: 1 }; api.a.op({ ...base }); console.log({ ...base })", "no input idd."],
  ["const { op } = api.a; op({ idd: 1 })", "no input idd."],
  ["api.a.op.page({ idd: 1 })", "no input idd."],
])("an input that cannot be right is refused, once: %s", (body, message) => {
  expect(check(body)).toMatchObject([{ isRefused: true, line: 2, message: expect.stringContaining(message) }]);
});

test("a name that an open schema does not list is not refused, and is reported on its own line", () => {
  expect(check("api.a.op({ id: 1, body: { title: 1,\nmemoo: 1 } })")).toMatchObject([
    { isRefused: false, line: 3, message: expect.stringContaining("Did you mean memo?") },
  ]);
});

test.each([
  "api.a.op(x)",
  "api.a.op(...x)",
  "api.a.op({ ...x })",
  "api.a.op({ [x.key]: 1 })",
  "api.a.op({ id: 1, body: { ...x } })",
  "api.a.op({ id: 1, body: { titl: 1 }, ...x })",
  "api.a.op({ id: 1, unused: undefined })",
  "api.a.op({ get id() { return 1 } })",
  "api.a.op({ own: 1, toJSON: () => ({ id: 1 }) })",
  "api.a.op({ id: 1, tags: { any: 1 }, free: { any: 1 }, either: { b: 1 }, payee: { card: 1 } })",
  "const input = {}; input.id = 1; api.a.op(input)",
  "const input = { id: 1, body: {} }; ({ ...input }).body.title = 1; api.a.op(input)",
  "let input = { idd: 1 }; input = x; api.a.op(input)",
])("an input that may be right is not reported: %s", (body) => {
  expect(check(body)).toEqual([]);
});
