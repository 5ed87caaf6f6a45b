import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { faultsOfTools, withListedKeys } from "../../../test/support/tool-rules.ts";
import { createBranchReader } from "./branches.ts";
import { placeOf, restoreKeys } from "./keys.ts";
import { byToolName, findByToolName } from "./names.ts";
import { portableSchema, WHOLE } from "./schema.ts";
import { shortenAtClause } from "./wording.ts";

const TEXT = { type: "string" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const toolOf = (inputSchema) => ({ name: "tool", description: "A tool.", inputSchema });
const listed = (real, options) => portableSchema(real, options).schema;
const keysIn = (real, options) => Object.keys(listed(real, options).properties);
const rootOf = (real, fixed) => placeOf(real, createBranchReader(real), fixed);
const restore = (real, input, fixed) => restoreKeys(input, rootOf(real, fixed)).input;
const compile = (schema) =>
  new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    ownProperties: true,
  }).compile(schema);

const nested = (levels) => (levels > 0 ? { type: "array", items: object({ a: nested(levels - 1) }) } : TEXT);
const NODE = object({ name: TEXT, $kind: TEXT, children: { type: "array", items: { $ref: "#/$defs/Node" } } });
const TREE = object({ root: { $ref: "#/$defs/Node" } }, { $defs: { Node: NODE } });

test.each([
  ["has the key $top", object({ $top: TEXT })],
  ["has the key filter[id]", object({ a: { type: "array", items: object({ "filter[id]": TEXT }) } })],
  ["has the key kkk", object({ ["k".repeat(65)]: TEXT })],
  ["is not an object with properties", { anyOf: [object({ a: TEXT }), object({ b: TEXT })] }],
  ["has a keyword beside anyOf", object({ a: TEXT }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] })],
  ["has oneOf", object({}, { oneOf: [object({ a: TEXT })] })],
  ["has allOf", object({}, { allOf: [object({ a: TEXT })] })],
  ["has not", object({}, { not: { required: ["a"] } })],
  ["has pattern", object({ a: { ...TEXT, pattern: "^\\p{L}+$" } })],
  ["is an array without items", object({ a: { type: "array" } })],
  ["has prefixItems", object({ a: { type: "array", prefixItems: [TEXT], items: false } })],
  ["has $ref", TREE],
  ["has the type [", object({ a: { type: ["array", "null"] } })],
  ["is not an object", object({ a: true, b: false })],
  ["has format", object({ a: { ...TEXT, format: "uri" } })],
  ["has enum", object({ a: { type: "integer", enum: [1, 2] } })],
  ["has an enum that is not of non-empty strings", object({ a: { ...TEXT, enum: ["", "a"] } })],
  ["lists a value twice", object({ a: { ...TEXT, enum: ["a", "a"] } })],
  ["requires the absent key b", object({ a: TEXT }, { required: ["b"] })],
  ["has x-order", object({ a: { ...TEXT, "x-order": 1 } })],
  ["is nested too deeply", object({ a: nested(30) })],
])("a schema that %s breaks the rules, and its portable form keeps them", (fault, real) => {
  expect(faultsOfTools([toolOf(real)]).join()).toContain(fault);
  expect(faultsOfTools([toolOf(listed(real))])).toEqual([]);
});

test("the rules refuse a long name, a repeated name and a long description", () => {
  const tool = { name: "a".repeat(47), description: "b".repeat(1025), inputSchema: object({}) };
  expect(faultsOfTools([tool, tool]).join()).toMatch(/name is not allowed.*too long.*listed twice/);
});

test("what cannot be listed as a rule is said in words", () => {
  const real = object(
    {
      name: { ...TEXT, pattern: "^\\p{L}+$" },
      day: { ...TEXT, format: "date", description: "<p>When it is due</p>" },
      rate: { enum: [7, 19], default: 19 },
      tags: { type: "object", additionalProperties: { type: "integer" } },
    },
    { anyOf: [{ required: ["name"] }, { required: ["day", "rate"] }] },
  );
  expect(listed(real)).toEqual({
    type: "object",
    description: "Give name, or day and rate.",
    properties: {
      name: { ...TEXT, description: "Matches /^\\p{L}+$/." },
      day: { ...TEXT, description: "When it is due. date" },
      rate: { type: "number", description: "Default 19. One of 7, 19." },
      tags: { type: "object", description: 'Takes any keys, each with {"type":"integer"}.' },
    },
  });
});

test("a key is renamed only if it must be, and never to another key's name", () => {
  const closed = (...keys) => object(Object.fromEntries(keys.map((key) => [key, TEXT])));
  expect(keysIn(closed("_id", "$top", "filter[id]", "StartTime<", "StartTime>=", "Süd", "2fa", "__proto__"))).toEqual([
    ...["_id", "top", "filter_id", "StartTime_lt", "StartTime_gte", "Sud", "_2fa", "proto"],
  ]);
  const [first, ...others] = keysIn(closed("top", "$top", "@top"));
  expect([first, new Set(others).size]).toEqual(["top", 2]);
  expect(keysIn(closed("@top", "$top", "top")).toReversed()).toEqual([first, ...others]);
  expect(listed(closed("top", "$top")).properties[others[0]].description).toBe("Sent as $top.");
});

test("a renamed key does not take the name of an argument that a grant has fixed", () => {
  const [real, fixed] = [object({ $top: TEXT }), { top: "5" }];
  expect(keysIn(real, { fixed })).toEqual([expect.stringMatching(/^top_\w{4}$/)]);
  expect(restore(real, { top: "5" }, fixed)).toEqual({ top: "5" });
});

test("keys are restored at any depth of a recursive schema, but not in free-form data", () => {
  const tree = (kind, levels) => ({ [kind]: "a", children: levels > 0 ? [tree(kind, levels - 1)] : [] });
  expect(restore(TREE, { root: tree("kind", 12) })).toEqual({ root: tree("$kind", 12) });
  const real = object({
    $top: TEXT,
    meta: { type: "object" },
    map: object({ $top: TEXT }, { additionalProperties: true }),
  });
  const data = { meta: { top: 1 }, map: { top: 2, more: { top: 3 } }, other: { top: 4 } };
  expect(restore(real, { top: "1", ...data })).toEqual({ $top: "1", ...data });
});

test("giving both spellings of a key is refused", () => {
  expect(() => restore(TREE, { root: { children: [{ kind: "a", $kind: "b" }] } })).toThrow(
    "root.children.0.kind: is this tool's name for $kind. Give only one of the two.",
  );
});

test("a schema whose references multiply is listed in bounded size", () => {
  const level = (n) => object(Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])));
  const choice = (n) => ({ allOf: Array(2).fill({ anyOf: Array(4).fill({ $ref: `#/$defs/${n + 1}` }) }) });
  for (const part of [level, choice]) {
    const $defs = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [n, n < 11 ? part(n) : level(n)]));
    expect(JSON.stringify(listed({ ...level(-1), $defs })).length).toBeLessThan(100_000);
  }
});

/** Makes schemas and values from a few keys, so that they often meet. The same seed gives the same ones. */
function createGenerator(seed) {
  let state = seed * 7919 + 1;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const pick = (choices) => choices[below(choices.length)];
  const some = (make) => Array.from({ length: 1 + below(3) }, make);
  // An object that is silent about other keys is taken to have none, so look-alike keys go only with objects that say.
  const [keys, others] =
    seed % 2
      ? [
          ["$top", "top", "@top", "a[b]", "a_b"],
          [false, true],
        ]
      : [
          ["$top", "a[b]", "名", "c", "2 d"],
          [undefined, false],
        ];
  const scalars = ["", "a", "b", 1, 2.5, true, null];
  const members = (make) => Object.fromEntries(some(() => [pick(keys), make()]));

  function schema(depth) {
    const inner = () => schema(depth - 1);
    const leaves = [
      () => ({ type: pick(["string", "integer", "number", "boolean", "array", ["string", "null"]]) }),
      () =>
        pick([true, false, { const: "a" }, { enum: some(() => pick(scalars)) }, { exclusiveMinimum: 1, maxLength: 0 }]),
    ];
    const branches = [
      () => record(depth),
      () => record(depth),
      () => ({ type: "array", items: pick([inner(), { $ref: "#/$defs/Part" }]) }),
      () => ({ prefixItems: some(inner), items: inner() }),
      () => ({ [pick(["anyOf", "oneOf", "allOf"])]: some(inner) }),
      () => ({ if: inner(), else: inner() }),
    ];
    return pick(depth > 0 ? [...leaves, ...branches] : leaves)();
  }
  const record = (depth) => ({
    type: pick(["object", "object", undefined]),
    properties: members(() => schema(depth - 1)),
    required: below(3) ? [] : [pick(keys)],
    additionalProperties: below(4) ? pick(others) : schema(depth - 1),
    ...(below(5) === 0 && depth > 0 && { [pick(["anyOf", "allOf"])]: some(() => record(depth - 1)) }),
  });
  const value = (depth) =>
    pick([
      () => pick(scalars),
      ...(depth > 0 ? [() => some(() => value(depth - 1)), () => members(() => value(depth - 1))] : []),
    ])();
  return {
    schema: JSON.parse(JSON.stringify({ ...record(3), type: "object", $defs: { Part: record(1) } })),
    input: () => members(() => value(2)),
  };
}

test("the portable schema keeps the rules and takes every valid input, and that input's keys come back as they were", () => {
  const lean = { depth: 2, optionalDepth: 1, namedDepth: 2, maxChoices: 1, wording: "required" };
  const counts = { valid: 0, renamed: 0 };
  for (let seed = 0; seed < 120; seed++) {
    const { schema, input } = createGenerator(seed);
    const portable = listed(schema, { detail: seed % 3 ? WHOLE : lean });
    expect(faultsOfTools([toolOf(portable)])).toEqual([]);
    const [isValid, isListedValid] = [compile(schema), compile(portable)];
    for (const real of Array.from({ length: 60 }, input).filter((each) => isValid(each))) {
      const given = withListedKeys(real, rootOf(schema));
      const about = `seed ${seed}: ${JSON.stringify(real)}`;
      expect(isListedValid(given), about).toBe(true);
      expect(JSON.stringify([restore(schema, given), restore(schema, real)]), about).toBe(JSON.stringify([real, real]));
      counts.valid++;
      counts.renamed += Number(JSON.stringify(given) !== JSON.stringify(real));
    }
  }
  expect([counts.valid > 500, counts.renamed > 100]).toEqual([true, true]);
});

const namesOf = (...references) => [...byToolName(references.map((reference) => ({ reference }))).keys()];

test("a long name keeps its connection, its verb and its end, whatever else is held", () => {
  const references = [
    "gitea.issueCreateIssueCommentAttachment",
    "our_company_source_code_server.issueDeleteIssueCommentAttachment",
    "cluster.deleteCoreV1CollectionNamespacedPersistentVolumeClaim",
    "shop.get$price",
  ];
  expect(namesOf(...references).map((name) => name.replace(/-\w{6}$/, "-HASH"))).toEqual([
    "gitea__issueCreateIssueCommentAttachment",
    "our_compan__issueDelete_Attachment-HASH",
    "cluster__deleteCore_VolumeClaim-HASH",
    "shop__get_price-HASH",
  ]);
  expect(references.flatMap((reference) => namesOf(reference))).toEqual(namesOf(...references));
});

test("two operations whose short hashes are the same still get different names", () => {
  const held = [5257, 5591].map((number) => ({ reference: `erp.${"a".repeat(30)}${number}${"z".repeat(30)}` }));
  expect(new Set(held.flatMap(({ reference }) => namesOf(reference))).size).toBe(1);
  const names = [...byToolName(held).keys()];
  expect(names.map((name) => [name.length <= 46, findByToolName(held, name)])).toEqual(
    held.map((each) => [true, each]),
  );
});

test.each([
  [
    "Gets the metadata and contents (if a file) of an entry in a repository, or a list of all the entries if it is a folder.",
    /repository$/,
  ],
  [
    "Gets the most recent non-prerelease, non-draft release of a repository, sorted by the time at which it was created",
    /repository$/,
  ],
  [
    "Gets the contents of every entry that a member has ever stored in a repository of the organization that owns the account",
    /stored…$/,
  ],
])("a description is cut at the end of a clause, or else not after a loose word: %s", (text, end) => {
  expect(shortenAtClause(text, 70, 1000)).toMatch(end);
  expect(shortenAtClause(text, 70, 70).length).toBeLessThanOrEqual(70);
});

test("the leanest wording keeps the description of a field that has no type", () => {
  const description = "Numbers or names";
  const real = object({
    a: { description },
    b: { type: "array", items: {}, description },
    c: { ...TEXT, description },
  });
  const { a, b, c } = listed(real, { detail: { ...WHOLE, wording: "required" } }).properties;
  expect([a.description, b.description, c.description]).toEqual([description, description, undefined]);
});
