import { expect, test } from "vitest";
import { lineageOfFunction } from "./of-function.ts";
import { lineageOfScript } from "./of-script.ts";
import { createOutputTracer } from "./trace.ts";

const keyOf = (reference) => ({ key: reference });
const stored = (lineage) => JSON.parse(JSON.stringify(lineage));
const fn = (body) =>
  stored(lineageOfFunction(`export default async function (input) {\nconst inv = await api.f.get();${body}\n}`, keyOf));
const absent = (lineage, functions) =>
  createOutputTracer((name) => functions[name])(lineage)
    .map((output) => `${output.function}.${output.path}`)
    .toSorted()
    .join(" ");

const OTHERS = { other: fn("return { sum: 1 }"), dated: fn("return { due: 1 }") };
const readOf = (path, body) => absent(fn(`return (await functions.f()).${path}`), { ...OTHERS, f: fn(body) });

test.each([
  ["due", "return { sum: inv.total }", "due"],
  ["due", "if (inv.void) return null; return inv.paid ? { a: 1 } : { b: 1 }", "due"],
  ["due", "const out = { due: 1, sum: 2 }; delete out.due; return out", "due"],
  ["due", "const { due, ...rest } = inv; return { ...{ sum: 1 }, ...(inv.paid && { paid: true }) }", "due"],
  ["due", "const { due, ...rest } = await functions.dated(); return rest", "due"],
  ["due", "return { ...(await functions.other()), more: 1 }", "due"],
  ["due", "return functions.other()", "due"],
  ["due", 'return "Due " + inv.due', "due"],
  ["due", "return [{ due: 1 }]", "due"],
  ["due", "console.log(inv)", "due"],
  ["terms.due.day", "return { terms: { sum: 1 } }", "terms.due"],
  ["terms.due", "return { terms: await functions.other() }", "terms.due"],
  ["lines.map((line) => line.tax)", "return { lines: inv.lines.map((line) => ({ net: line.net })) }", "lines[].tax"],
  ["at(0).tax", "const all = []; for (const line of inv.lines) all.push({ net: line.net }); return all", "[].tax"],
])("a read of %s finds that %s lacks %s", (path, body, lacking) => {
  expect(readOf(path, body)).toBe(`f.${lacking}`);
});

test.each([
  ["due", "return { due: inv.due }"],
  ["due", "if (inv.void) return { sum: 0 }; return { due: 1 }"],
  ["due", "const out = {}; if (inv.paid) out.due = 1; return out"],
  ["due", "try { return { sum: inv.total.x } } catch { return { due: 1 } }"],
  ["due", "return inv"],
  ["due", "return input"],
  ["due", "return { ...inv, sum: 1 }"],
  ["due", "return { ...(await functions.other()), ...(await functions.dated()) }"],
  ["due", "return inv.paid ? functions.other() : functions.dated()"],
  ["due", "return functions.notLive()"],
  ["due", "return { [inv.key]: 1 }"],
  ["due", "const out = {}; for (const line of inv.lines) out[line.kind] = 1; return { ...out }"],
  ["due", "return Object.fromEntries(Object.entries(inv).filter(([, value]) => value))"],
  ["due", "return Object.fromEntries(input.text.split(';').map((pair) => pair.split('=')))"],
  ["due", "return Object.groupBy(inv.lines, (line) => line.kind)"],
  ["due", "return JSON.parse(inv.text)"],
  ["due", "return { sum: 1, ...JSON.parse(inv.text) }"],
  ["due", "return Object.assign({ sum: 1 }, JSON.parse(inv.text))"],
  ["due", "return Object.assign({ sum: 1 }, inv)"],
  ["due", 'const out = {}; Reflect.set(out, "due", 1); return { ...out }'],
  ["due", "return { toJSON: () => ({ due: 1 }) }"],
  ["due", "return { get due() { return 1 } }"],
  ["due", "return inv.text.match(/(?<due>.*)/).groups"],
  ["due", "return input.n ? functions.f({ n: input.n - 1 }) : { due: 1 }"],
  ["due", 'throw new Error("Not yet")'],
  ["due", "const out = await functions.other(); out.due = 1; return out"],
  ["terms.due", "return { terms: inv.terms }"],
  ["lines.length", "return { lines: [1] }"],
  ["lines[0].tax", "return { lines: [] }"],
  ["lines[0].tax", "return { lines: inv.lines }"],
  ["lines[0].tax", "return { lines: [{ net: 1 }, ...JSON.parse(inv.text)] }"],
  ["byId[7].tax", "return { byId: { 7: { tax: 1 } } }"],
])("a read of %s raises no alarm about %s", (path, body) => {
  expect(readOf(path, body)).toBe("");
});

const FUNCTIONS = {
  ...OTHERS,
  show: fn("return input.terms.due"),
  forward: fn("return functions.show({ terms: input.terms })"),
  both: fn('const terms = await functions.other(); return { text: "Due " + terms.due, sum: terms.sum }'),
  throwing: fn("const terms = await functions.other(); return { day: terms.due.trim(), sum: terms.sum }"),
};

test.each([
  ["const { due } = await functions.other(); return due", "other.due"],
  ['return (await functions.other())?.due ?? "none"', "other.due"],
  ["return { ...(await functions.other()), more: 1 }.due", "other.due"],
  [
    "let terms = await functions.other(); if (!terms.sum) terms = await functions.other(); return terms.due",
    "other.due",
  ],
  ["return functions.show({ terms: await functions.other() })", "other.due"],
  ["return functions.forward({ terms: await functions.other() })", "other.due"],
  ["return (await functions.both()).text", "other.due"],
  ["return (await functions.throwing()).sum", "other.due"],
  ["return (await functions.both()).sum", ""],
  ["return { ...(await functions.other()), ...(await functions.dated()) }.due", ""],
  ["return { due: 1, ...(await functions.other()) }.due", ""],
  ["return functions.show({ terms: { ...(await functions.other()), ...inv } })", ""],
  ["return functions.show({ terms: {} })", ""],
  ["const terms = await functions.other(); terms.due = 1; return terms.due", ""],
  ["return (await functions.other())[input.key]", ""],
])("%s depends on the absent outputs %j", (body, outputs) => {
  expect(absent(fn(body), FUNCTIONS)).toBe(outputs);
});

test.each([
  { instructions: "Due on {{terms.due}}" },
  { instructions: "Due on {{terms.due?}}" },
  { instructions: "Ask", when: "{{terms.due}}" },
  { call: "f.set", input: { body: ["{{terms.due.day}}"] } },
  { call: "functions.show", input: { terms: "{{terms}}" } },
])("the stage %j reads an absent output", (stage) => {
  const stages = [
    { name: "terms", call: "functions.other" },
    { name: "last", ...stage },
  ];
  expect(absent(stored(lineageOfScript({ stages }, keyOf)), FUNCTIONS)).toBe("other.due");
});
