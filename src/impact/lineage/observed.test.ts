import * as fc from "fast-check";
import { expect, test } from "vitest";
import { traceWriteFields } from "../write-reads.ts";
import { lineageOfFunction } from "./of-function.ts";
import { createTracer } from "./trace.ts";

const party = (n) => ({ a: n, b: n + 1, s: `s${n}` });
const line = (n) => ({ a: n % 3, b: 7 - n, s: `s${n % 2}`, sub: party(n + 2) });
const response = () => ({
  a: 2,
  b: 5,
  s: "k1",
  left: party(1),
  right: party(4),
  lines: [line(1), line(2), line(3)],
  fees: [line(4), line(6)],
  byId: { k1: party(3), k2: party(0) },
});

/**
 * A grammar for random programs: a number (N), a condition (C), an object with the fields a, b and s (O), a list of
 * such objects (L) and a statement (S). X is a fresh variable, which holds an object between « and ».
 */
const GRAMMAR = {
  N: [
    "O.a",
    "O.b",
    "n0",
    "n1",
    "1",
    "(N + N)",
    "(C ? N : N)",
    "O?.b",
    "(O.a ?? N)",
    "O.s.length",
    'O["b"]',
    "O[input.key]",
    "L.length",
    "L.reduce((t, X) => t + «N», 0)",
    "Math.max(0, ...L.map(X => «N»))",
    "L.findIndex(X => «C»)",
    'pick(O, "a")',
    "sum(L, X => «N»)",
    "(({ a, b = 3 }) => a + b)(O)",
    "new Set(L.map(X => «N»)).size",
    "Number(O.s?.slice(1))",
    "depth(L, 0)",
    "box.n",
    "(tally[O.s] ?? 0)",
    "Object.keys(tally).length",
    "(table.get(O.s)?.a ?? 0)",
  ],
  C: [
    "O.a",
    "input.flag",
    "(N > N)",
    "!C",
    "(C && C)",
    "(C || C)",
    '(O.s === "s1")',
    '("b" in O)',
    "L.some(X => «C»)",
    "(O.a !== undefined)",
    "table.has(O.s)",
  ],
  O: [
    "inv.left",
    "inv.right",
    "inv",
    "o0",
    "o1",
    "box.o",
    "(C ? O : O)",
    "({ ...O })",
    "({ ...O, a: N })",
    "({ b: N, ...O })",
    '({ a: N, b: N, s: "s0" })',
    "(L[0] ?? O)",
    "(L.at(-1) ?? O)",
    "(L.find(X => «C») ?? O)",
    "L.find(X => «C»)",
    "same(O)",
    "(O.sub ?? O)",
    "inv.byId[inv.s]",
    "JSON.parse(JSON.stringify(O))",
    "Object.assign({}, O, { b: N })",
    "(({ a, ...rest }) => ({ a: 1, ...rest }))(O)",
    "({ ...O, ...(C && { a: N }) })",
  ],
  L: [
    "inv.lines",
    "inv.fees",
    "l0",
    "[O, O]",
    "L.filter(X => «C»)",
    "L.map(X => «O»)",
    "[...L, O]",
    "[...L].sort((X, y) => «N» - y.b)",
    "L.slice(1)",
    "L.concat(L)",
    "Object.values(inv.byId)",
    "L.flatMap(X => «[O]»)",
    "[...table.values()]",
    "L.toReversed()",
    "Object.entries(inv.byId).map(([, X]) => «O»)",
  ],
  S: [
    "n0 = N;",
    "n1 += N;",
    "o0 = O;",
    "o1 = O;",
    "box.n = N;",
    "box.o = O;",
    "l0 = [...L];",
    "l0.push(O);",
    "O.a = N;",
    "if (C) { S } else { S }",
    "if (C) { S S }",
    "for (const X of [...L]) { «S S» }",
    "for (const X of [...L]) { «if (C) continue; S» }",
    "for (const X of [...L]) { «S if (C) break; S» }",
    "[...L].forEach(X => { «S» });",
    "for (let i = 0; i < 2; i++) { S S }",
    "try { S S } catch { S }",
    "if (N > 6) throw new Error();",
    "if (C) return { p: N, q: n0, r: n1 };",
    "switch (N) { case 1: S case 2: S break; default: S }",
    "[o0, o1] = [o1, o0];",
    "tally[O.s] = N;",
    "table.set(O.s, O);",
    "(() => { S })();",
    "api.finance.pay({ amount: N });",
    "l0.sort((X, y) => «N» - y.a);",
    "l0.pop();",
  ],
};
/** How many of the first rules of each kind are used once the depth limit is reached. */
const LEAVES = { N: 5, C: 2, O: 6, L: 3, S: 6 };

function generate(template, choose, depth, names = []) {
  const name = `x${depth}`;
  let inside = false;
  return template.replace(/[«»]|\b[NCOLSX]\b/g, (hole) => {
    if (hole === "«" || hole === "»") {
      inside = hole === "«";
      return "";
    }
    if (hole === "X") return name;
    const visible = inside ? [...names, name] : names;
    if (hole === "O" && visible.length > 0 && choose(3) > 0)
      return visible.at(-1 - choose(Math.min(2, visible.length)));
    const options = GRAMMAR[hole];
    return generate(options[choose(depth > 0 ? options.length : LEAVES[hole])], choose, depth - 1, visible);
  });
}

const programs = fc.array(fc.nat(9_999), { minLength: 300, maxLength: 300 }).map((numbers) => {
  let at = 0;
  const choose = (count) => (numbers[at++] ?? 0) % count;
  return `
    const same = (x) => x, pick = (o, k) => o[k], sum = (xs, f) => xs.reduce((t, x) => t + f(x), 0);
    const depth = (xs, i) => (i < xs.length ? xs[i].b + depth(xs, i + 1) : 0);
    let n0 = 0, n1 = 1, o0 = inv.left, o1 = { a: 1, b: 2, s: "s1" }, l0 = [];
    const box = { n: 0, o: o1 }, tally = {}, table = new Map();
    ${generate("S\nS\nS\nreturn { p: N, q: n0 + box.n, r: n1 + o0.a };", choose, 3)}`;
});

const keyOf = (reference) => ({ key: reference });
const lineageOf = (body) => lineageOfFunction(`export default async function (input) {${body}}`, keyOf);
const INPUTS = [
  { flag: true, key: "a" },
  { flag: false, key: "b" },
];
const SETTINGS = {
  seed: Number(process.env.LINEAGE_SEED ?? 5),
  numRuns: Number(process.env.LINEAGE_RUNS ?? 300),
  endOnFailure: true,
  unbiased: true,
};

function run(program, inv, input) {
  const sent = [];
  try {
    const output = program(inv, input, { finance: { pay: (request) => sent.push(request) } });
    return { output, sent };
  } catch {
    return { sent };
  }
}

/** Records the fields that are read by name. A spread or JSON.stringify asks for a key's descriptor first. */
function observe(value, path, reads) {
  if (typeof value !== "object" || value === null) return value;
  const copying = new Set();
  const original = new Map(Object.entries(value).map(([key, item]) => [key, observe(item, [...path, key], reads)]));
  for (const [key, item] of original) value[key] = item;
  return new Proxy(value, {
    getOwnPropertyDescriptor(target, key) {
      copying.add(key);
      return Reflect.getOwnPropertyDescriptor(target, key);
    },
    set(target, key, item) {
      original.delete(key);
      return Reflect.set(target, key, item);
    },
    get(target, key) {
      if (!copying.delete(key) && original.has(key) && !Array.isArray(target)) reads.push([...path, key]);
      return target[key];
    },
  });
}

/** Says whether a dependence is on the field or inside it, or is an uncertain dependence on one of its ancestors. */
function touches({ path, certain }, field) {
  const steps = path.match(/\[\]|[^.[]+/g) ?? [];
  const agree = steps
    .slice(0, field.length)
    .every((step, at) => step === field[at] || step === "*" || (step === "[]" && /^\d/.test(field[at])));
  return agree && (steps.length >= field.length || !certain);
}

const fieldsOf = (value, path = []) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, item]) => [
        ...(Array.isArray(value) || path.at(-1) === "byId" ? [] : [[...path, key]]),
        ...fieldsOf(item, [...path, key]),
      ])
    : [];

function responseWithout(field) {
  const inv = response();
  delete field.slice(0, -1).reduce((value, key) => value[key], inv)[field.at(-1)];
  return inv;
}

test("no read that a Proxy observes is missed without a warning", async () => {
  let [observed, certainly] = [0, 0];
  await fc.assert(
    fc.property(programs, (body) => {
      const lineage = lineageOf(`const inv = await api.finance.get(); ${body}`);
      const found = createTracer(() => undefined)(lineage);
      const reads = [];
      for (const input of INPUTS) run(new Function("inv", "input", "api", body), observe(response(), [], reads), input);
      const known = lineage.unfollowed.length > 0 ? found : found.filter(({ certain }) => certain);
      expect(reads.filter((field) => !known.some((one) => touches(one, field)))).toEqual([]);
      observed += reads.length;
      certainly += reads.filter((field) => found.some((one) => one.certain && touches(one, field))).length;
    }),
    SETTINGS,
  );
  // Warning about everything would pass the property too.
  expect(certainly / observed).toBeGreaterThan(0.9);
});

/** The ways in which code gets at the output of the write `w`. */
const WAYS_TO_AN_OUTPUT = [
  "await writes.outcome(w)",
  "(await writes.get(w.writeId)).output",
  "(await Promise.all([w].map(writes.outcome)))[0]",
  "await functions.wait({ write: { writeId: w.writeId } })",
];

test("no read of a write's output that a Proxy observes is missed without a warning", async () => {
  const wait = lineageOf("return writes.outcome(input.write)");
  let [observed, certainly] = [0, 0];
  await fc.assert(
    fc.property(programs, fc.constantFrom(...WAYS_TO_AN_OUTPUT), (body, way) => {
      const lineage = lineageOf(`const w = await api.desk.create(); const inv = ${way}; ${body}`);
      const snapshot = {
        enabled: new Map([["desk.create", { class: "low" }]]),
        functions: new Map([["wait", { body: { lineage: wait } }]]),
      };
      const found = traceWriteFields(snapshot, { kind: "function", lineage });
      const reads = [];
      for (const input of INPUTS) run(new Function("inv", "input", "api", body), observe(response(), [], reads), input);
      const known = lineage.unfollowed.length > 0 ? found : found.filter(({ certain }) => certain);
      expect(reads.filter((field) => !known.some((one) => touches(one, field)))).toEqual([]);
      observed += reads.length;
      certainly += reads.filter((field) => found.some((one) => one.certain && touches(one, field))).length;
    }),
    { ...SETTINGS, numRuns: Math.ceil(SETTINGS.numRuns / 3) },
  );
  expect(certainly / observed).toBeGreaterThan(0.9);
});

test("removing a field that an output is not built from changes neither that output nor what is sent", async () => {
  const fields = fieldsOf(response());
  const callers = ["p", "q", "r"].map((output) => ({
    output,
    lineage: lineageOf(`return (await functions.f({ ...input, inv: await api.finance.get() })).${output}`),
  }));
  let [cleared, asked] = [0, 0];
  await fc.assert(
    fc.property(programs, fc.constantFrom(...INPUTS), (body, input) => {
      const f = lineageOf(`const { inv } = input; ${body}`);
      const tracer = createTracer(() => f);
      const program = new Function("inv", "input", "api", body);
      const whole = run(program, response(), input);
      fc.pre(whole.output !== undefined);
      const traced = callers.map(({ output, lineage }) => ({ output, found: tracer(lineage) }));
      const changed = fields.flatMap((field) => {
        const clear = traced.filter(({ found }) => !found.some((one) => touches(one, field)));
        cleared += clear.length;
        asked += traced.length;
        if (clear.length === 0) return [];
        const { output: result, sent } = run(program, responseWithout(field), input);
        const sameCalls = result && JSON.stringify(sent) === JSON.stringify(whole.sent);
        return clear
          .filter(({ output }) => !sameCalls || !Object.is(result[output], whole.output[output]))
          .map(({ output }) => `${output} without ${field.join(".")}`);
      });
      expect(changed).toEqual([]);
    }),
    SETTINGS,
  );
  expect(cleared / asked).toBeGreaterThan(0.5);
});
