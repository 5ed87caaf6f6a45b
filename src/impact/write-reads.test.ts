import { describe, expect, test } from "vitest";
import { lineageOfFunction } from "./lineage/of-function.ts";
import { lineageOfScript } from "./lineage/of-script.ts";
import { findAbsentOutputs, traceFields } from "./traces.ts";
import { traceWriteFields } from "./write-reads.ts";

const keyOf = (reference) => ({ key: reference });
const stored = (lineage) => JSON.parse(JSON.stringify(lineage));
const fn = (body) => ({
  kind: "function",
  grants: [{ connectionId: "functions", operation: "helper" }],
  lineage: stored(lineageOfFunction(`export default async function (input) {\n${body}\n}`, keyOf)),
});

const snapshotWith = (helper = "") => ({
  enabled: new Map([
    ["desk.create", { class: "low" }],
    ["desk.comment", { class: "low" }],
    ["desk.get", { class: "read" }],
  ]),
  functions: new Map([["helper", { body: fn(helper) }]]),
});

/** An uncertain read ends in "?", and one straight from the receipt in "!". */
const written = (reads) =>
  reads
    .filter(({ mayBeSize }) => !mayBeSize)
    .map(({ path, certain, isDirect }) => `${path}${certain ? "" : "?"}${isDirect ? "!" : ""}`)
    .filter(Boolean)
    .sort()
    .join(" ");

const CREATE = "const w = await api.desk.create({});";

describe("a function reads a field of a write's response", () => {
  test.each([
    ["through its outcome", "return (await writes.outcome(w)).number", "number"],
    [
      "through the outcome of its id",
      "const { id, user } = await writes.outcome(w.writeId); return user.name",
      "id user.name",
    ],
    ["through a reference", 'await api.desk.comment({ number: writes.ref(w, "number") })', "number"],
    ["through a reference into a list", 'await api.desk.comment({ n: writes.ref(w, "items[0].id") })', "items[].id"],
    ["through a path that repeats a key", 'await api.desk.comment({ n: writes.ref(w, "up.up.id") })', "up.up.id"],
    ["through either of two paths", 'await api.desk.comment({ n: writes.ref(w, input.a ? "id" : "key") })', "id key"],
    ["through a later look", "return (await writes.get(w.writeId)).output.number", "number"],
    [
      "through a look that is repeated",
      'let now = w; while (now.status !== "sent") now = await writes.get(now.writeId); return (await writes.outcome(now)).id',
      "id",
    ],
    ["straight from the receipt", "return w.output.number", "number!"],
    ["through a copy of the receipt", "return (await writes.outcome({ ...w, note: 1 })).number", "number"],
    ["through an object with its id", "return (await writes.outcome({ writeId: w.writeId })).number", "number"],
    [
      "through a helper",
      "const numberOf = async (x) => (await writes.outcome(x)).number; return numberOf(w)",
      "number",
    ],
    ["through an alias", "const { outcome } = writes; return outcome(w).then((made) => made.number)", "number"],
    [
      "through Promise.all and map",
      `const all = await Promise.all(input.titles.map((title) => api.desk.create({ title })));
      return (await Promise.all(all.map(writes.outcome))).map(({ number }) => number)`,
      "number",
    ],
    ["but not by reading the receipt", "return [w.status, w.approvalUrl, (await writes.get(w.writeId)).status]", ""],
    ["but not by passing the outcome on", "return await writes.outcome(w)", ""],
    [
      "but not through a variable of its own",
      "const writes = { outcome: (x) => x }; return writes.outcome(w).number",
      "",
    ],
  ])("%s", (_title, body, expected) => {
    const source = fn(`${CREATE} ${body}`);
    const found = new Set(written(traceWriteFields(snapshotWith(), source)).split(" "));
    expect([found, source.lineage.unfollowed]).toEqual([new Set(expected.split(" ")), []]);
  });

  test.each([
    ["returns the write", "return w", "return (await writes.outcome(got)).number"],
    ["returns its id", "return { id: w.writeId }", "return (await writes.get(got.id)).output.number"],
    ["returns an object with its id", "return { writeId: w.writeId }", "return (await writes.outcome(got)).number"],
    [
      "returns a list of writes",
      "return [w]",
      'for (const x of got) await api.desk.comment({ n: writes.ref(x, "number") })',
    ],
    ["returns the outcome", "return { made: await writes.outcome(w) }", "return got.made.number"],
    [
      "builds an output from it",
      "const o = await writes.outcome(w); return { a: o.number + 1, b: o.id }",
      "return got.a",
    ],
  ])("through a function that %s", (_title, helper, body) => {
    const [snapshot, caller] = [
      snapshotWith(`${CREATE} ${helper}`),
      fn(`const got = await functions.helper(); ${body}`),
    ];
    expect([written(traceWriteFields(snapshot, caller)), findAbsentOutputs(snapshot, caller)]).toEqual(["number", []]);
  });

  test("through a function that it hands the write", () => {
    const snapshot = snapshotWith("return (await writes.outcome(input.ticket)).number");
    expect(written(traceWriteFields(snapshot, fn(`${CREATE} return functions.helper({ ticket: w })`)))).toBe("number");
  });
});

test("a computed path, and a write whose id has been through text, are reported as not followed", () => {
  const computed = fn(`${CREATE} await api.desk.comment({ n: writes.ref(w, input.path) })`);
  expect(written(traceWriteFields(snapshotWith(), computed))).toBe("*?");
  const lost = fn(`${CREATE} return (await writes.outcome(w.writeId.trim())).number`);
  expect([computed, lost].map(({ lineage }) => lineage.unfollowed.length)).toEqual([1, 1]);
});

test("a read's response that holds a write's id is not taken to have that write's fields", () => {
  const source = fn("const job = await api.desk.get({}); return (await writes.outcome(job.lastWrite)).number");
  expect([written(traceFields(snapshotWith(), source)), traceWriteFields(snapshotWith(), source)]).toEqual([
    "lastWrite",
    [],
  ]);
});

test("a script's binding into a write's output reads that field", () => {
  const stages = [
    { name: "create", call: "desk.create" },
    { name: "comment", call: "desk.comment", input: { number: "{{create.output.number}}", text: "{{create.status}}" } },
  ];
  const reads = traceWriteFields(snapshotWith(), {
    kind: "script",
    lineage: stored(lineageOfScript({ stages }, keyOf)),
  });
  expect(reads).toMatchObject([{ operation: "desk.create", path: "number", stage: "comment" }]);
});
