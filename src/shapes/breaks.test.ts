import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyResponse } from "./breaks.ts";
import { isDataKey } from "./paths.ts";
import { indexDeclared, recordOf } from "./record.ts";
import { createShapeMatcher } from "./usual.ts";

/** Mirrors the gate: the fast path runs first, and the full comparison only for responses that it does not match. */
function watcher(declared = new Map()) {
  let state = { record: new Map(), breaks: [] };
  let usual = createShapeMatcher(state.record, false);
  const compare = (output) =>
    applyResponse(
      state,
      { declared, seen: recordOf(output, 1, 2000, state.record, declared), maxPaths: 2000 },
      (finding) => finding,
    );
  return {
    compare,
    state: () => state,
    isUsual: (output) => usual.matches(output, false),
    see(output) {
      if (state.breaks.length === 0 && usual.matches(output, true)) return [];
      state = compare(output);
      usual = createShapeMatcher(state.record, false);
      return state.found;
    },
  };
}

/** Generating text is slow, so the responses draw their text from a fixed sample. */
const presample = async (text) =>
  fc.constantFrom(...(await fc.sample(text, { seed: 1, numRuns: 500, unbiased: true })));
const text = await presample(fc.string());
const word = await presample(fc.stringMatching(/^[a-z]{3,8}$/));
const id = await presample(
  fc.oneof(
    fc.uuid(),
    fc.nat().map((n) => `INV-${n}`),
    fc.emailAddress(),
    fc.nat().map(String),
    fc.stringMatching(/^cus_[A-Z][a-z]{3}[A-Z][a-zA-Z0-9]{9}$/),
  ),
);
const amount = await presample(
  fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constant("9223372036854775001")),
);
const scalar = await presample(fc.jsonValue({ maxDepth: 0 }));
const plain = { noNullPrototype: true };
const line = fc.record({ item: text, amount, tax: amount }, { ...plain, requiredKeys: ["item", "amount"] });
const response = fc.record(
  {
    id,
    total: amount,
    paid_on: fc.option(text, { freq: 2 }),
    customer: fc.option(fc.record({ name: text, vat: text }, { ...plain, requiredKeys: ["name"] }), {
      freq: 2,
    }),
    lines: fc.array(line, { maxLength: 4 }),
    by_id: fc.dictionary(id, line, { ...plain, maxKeys: 3 }),
    metadata: fc.dictionary(word, scalar, { ...plain, maxKeys: 1 }),
    memo: text,
  },
  { ...plain, requiredKeys: ["id", "total", "paid_on", "customer", "lines", "by_id", "metadata"] },
);

test("10,000 varied responses of unchanged systems raise no alarm, and each system's real changes do", async () => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { see, compare } = watcher();
    const responses = await fc.sample(response, { seed, numRuns: 2000, unbiased: true });
    expect(responses.flatMap((each) => see(each))).toEqual([]);
    const changed = {
      ...responses[0],
      total: "1",
      customer: {},
      lines: [{ item: "a", amount: 1 }, { item: "b" }],
      by_id: { 7: { amount: 1 } },
    };
    expect(
      compare(changed)
        .found.map(({ path }) => path)
        .toSorted(),
    ).toEqual(["by_id.*.item", "customer.name", "lines[].amount", "total"]);
  }
});

test("the fast path matches no response that would change the record", async () => {
  const small = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, null, []),
      tie("object"),
      fc.array(tie("object"), { maxLength: 2 }),
    ),
    object: fc.dictionary(fc.constantFrom("a", "b", "1", "*", "[]"), tie("value"), { ...plain, maxKeys: 2 }),
  })).object;
  let passed = 0;
  const withoutCounts = (record) => [...record].map(([path, { types, lacked }]) => [path, types, lacked]);
  await fc.assert(
    fc.property(fc.array(small, { minLength: 1, maxLength: 4 }), small, (known, next) => {
      const { see, compare, isUsual } = watcher();
      for (let round = 0; round < 21; round++) for (const each of known) see(each);
      if (!isUsual(next)) return;
      passed++;
      expect([compare(next).found, withoutCounts(compare(next).record)]).toEqual([
        [],
        withoutCounts(compare(known[0]).record),
      ]);
    }),
    { seed: 7, numRuns: 400 },
  );
  expect(passed).toBeGreaterThan(20);
});

test("names with digits are fields, and ids are not", () => {
  expect(
    [
      "line2",
      "sha256",
      "oauth2_token",
      "overdue_30_days",
      "2fa_enabled",
      "Amount (EUR)",
      "x-request-id",
      "größe",
      "@type",
      "名前",
    ].filter(isDataKey),
  ).toEqual([]);
  expect(
    ["SUP-17", "user_42", "a1b2c3", "U02AB3", "2026-01", "a@b.test", "cus_NffrFeUfNV2Hib", "10.0.0.1"].filter(
      (key) => !isDataKey(key),
    ),
  ).toEqual([]);
});

function watcherAfter(responses, declared) {
  const { see } = watcher(indexDeclared(declared));
  for (const response of responses) see(response);
  return (response) => see(response).map(({ kind, path, like }) => `${kind} ${path}${like ? ` like ${like}` : ""}`);
}
const twenty = (response) => Array(20).fill(response);

test("a field that has only been null may be filled, and is then held to that type", () => {
  const see = watcherAfter(twenty({ id: 1, paid_on: null }));
  expect([see({ id: 1, paid_on: "2026-12-03" }), see({ id: 1, paid_on: 1 })]).toEqual([[], ["retyped paid_on"]]);
});

const MAP = { 1319: { sum: 1 } };
const LIST = [{ sum: 1 }];

describe.each([
  ["at the root", (value) => value],
  ["in a field", (value) => ({ byId: value })],
  ["in a list's elements", (value) => ({ rows: [{ byId: value }, { byId: value }] })],
  ["in a map's values", (value) => ({ years: { 2026: { byId: value } } })],
])("an empty list and an empty map are interchangeable %s", (_where, wrap) => {
  const typesOf = ({ record }) =>
    Object.fromEntries([...record].map(([path, each]) => [path, [each.types, each.lacked]]));
  const seeing = (values) => {
    const watch = watcher();
    expect(values.flatMap((value) => watch.see(wrap(value)))).toEqual([]);
    return watch;
  };

  test.each([
    [[], MAP],
    [{}, MAP],
    [{}, LIST],
    [[], LIST],
  ])("%j before or after %j is no break, and leaves no trace in the record", (empty, filled) => {
    const alone = typesOf(seeing(twenty(filled)).state());
    const emptyFirst = seeing([...twenty(empty), ...twenty(filled)]);
    expect(typesOf(emptyFirst.state())).toEqual(alone);
    expect(typesOf(seeing([filled, empty, ...twenty(filled), empty]).state())).toEqual(alone);
    expect(emptyFirst.isUsual(wrap(empty))).toBe(true);
  });

  test("a map that becomes a filled list is a break, which an empty value does not clear", () => {
    const { see, state } = seeing([...twenty([]), ...twenty({}), ...twenty(MAP)]);
    expect(see(wrap(LIST))).toMatchObject([{ kind: "retyped", expected: ["object"], observed: ["array"] }]);
    see(wrap([]));
    expect(state().breaks).toHaveLength(1);
    see(wrap(MAP));
    expect(state().breaks).toEqual([]);
  });
});

test("empty and filled maps may share a response, and a declared map may come empty first", () => {
  expect(watcherAfter(twenty([{ byId: MAP }]))([{ byId: [] }, { byId: MAP }])).toEqual([]);
  const see = watcherAfter([], [{ path: "byId", types: ["object"], required: true }]);
  expect([see({ byId: [] }), see({ byId: [] }), see({ byId: MAP }), see({ byId: LIST })]).toEqual([
    [],
    [],
    [],
    ["retyped byId"],
  ]);
});

test("an object that comes empty has lost its established fields, however the emptiness is written", () => {
  for (const customer of [{}, []])
    expect(watcherAfter(twenty({ customer: { name: "A" } }))({ customer })).toEqual(["missing customer.name"]);
});

test("a break that began with a null also records a wrong type that comes later", () => {
  const { see, state } = watcher();
  for (const due of [...twenty("2026-12-03"), null, 7, null]) see({ due });
  expect(state().breaks).toMatchObject([{ path: "due", observed: ["null", "number"] }]);
});

test("other fields become established while a break stays open", () => {
  const see = watcherAfter(
    [{ old: 1, due: 1 }, ...twenty({ due: 1, id: 1 })],
    [{ path: "old", types: [], required: true }],
  );
  expect(see({ id: 1 })).toEqual(["missing old", "missing due"]);
});

test("a record with many optional fields is still watched, and a map with as many keys is not", () => {
  const names = Array.from({ length: 70 }, (_, n) => `k${String.fromCharCode(103 + (n % 10), 103 + n / 10)}`);
  expect(watcherAfter(names.map((name) => ({ total: 1, [name]: "x" })))({ kgg: "x" })).toEqual(["missing total"]);
  expect(watcherAfter(names.map((name) => ({ alice: 1, [name]: 2 })))({ kgg: 2 })).toEqual([]);
});

test("a declared field is watched even when its name looks like an id", () => {
  const see = watcherAfter(
    [[{ id: 1, sales_2026: 1 }]],
    [{ path: "[].sales_2026", types: ["number"], required: true }],
  );
  expect(see([{ id: 1 }])).toEqual(["missing [].sales_2026"]);
});

test.each([
  ["due_date", { dueDate: "x" }, "dueDate"],
  ["due_date", { due_on: "x", created_date: "x" }, "due_on"],
  ["due_date", { terms: { due_date: "x" } }, "terms.due_date"],
  ["id", { invoice_id: "x" }, "invoice_id"],
  ["adress", { address: "x" }, "address"],
  ["id", { a: "x" }, undefined],
  ["id", { ip: "x" }, undefined],
  ["id", { owner: { id: "x" } }, undefined],
  ["due_date", { paid_date: "x" }, undefined],
  ["total", { total_tax: "x" }, undefined],
])("when %s goes and %j comes, the suggestion is %s", (gone, comes, like) => {
  const see = watcherAfter([{ n: 1, [gone]: "x", total_tax: "x" }, ...twenty({ n: 1, [gone]: "x" })]);
  expect(see({ n: 1, ...comes })).toEqual([`missing ${gone}${like ? ` like ${like}` : ""}`]);
});
