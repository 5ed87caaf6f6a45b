import { expect, test } from "vitest";
import { lineageOfFunction } from "./of-function.ts";
import { lineageOfScript } from "./of-script.ts";
import { createNullTracer } from "./trace.ts";

const keyOf = (reference) => ({ key: reference });
const stored = (lineage) => JSON.parse(JSON.stringify(lineage.nulls));
const fn = (body) => stored(lineageOfFunction(`export default async function (input) {\n${body}\n}`, keyOf));
const GET = "const m = await api.git.get();";

/** Lists the fields under test that the code needs to be non-null. */
function reliedOn(nulls, functions = {}) {
  const paths = createNullTracer((name) => functions[name])(nulls).map(({ path }) => path);
  return ["due", "owner", "owner.name", "all[]", "all[].due"].filter((path) => paths.includes(path)).join(" ");
}

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these strings are source code
test.each([
  'return m.due ?? "none"',
  "return m.due ?? null",
  'return `Due ${m.due || "never"}`',
  "return m.due?.slice(0, 10)",
  'return { due: m.due?.slice(0, 10).trim() ?? "none" }',
  "return m.due && m.due.slice(0, 10)",
  'return m.due ? new Date(m.due).toISOString() : "none"',
  "return { due: m.due ? m.due : null }",
  'if (m.due) return "Due " + m.due; return "none"',
  "if (!m.due) return {}; return { due: m.due }",
  'if (m.due == null) return "none"; return m.due.trim()',
  'if (m.due === null) return "none"; return m.due.trim()',
  'if (null !== m.due) return m.due.trim(); return "none"',
  'if (m.due != undefined) return m.due.trim(); return "none"',
  'if (m.due === undefined || m.due === null || m.due === "") return "none"; return m.due.trim()',
  'if (!m.due) throw new Error("No date"); return m.due.trim()',
  'return typeof m.due === "string" ? m.due.trim() : "none"',
  'if (typeof m.due !== "string") return "none"; return m.due.trim()',
  "return Boolean(m.due)",
  "return { dated: !!m.due, open: m.due === null }",
  'const dated = m.due !== null; return dated ? m.due.trim() : "none"',
  'const { due } = m; return due ?? "none"',
  'const { due = null } = m; return due === null ? "none" : due.trim()',
  'let due = m.due; if (!due) due = "none"; return due.trim()',
  'let due = m.due; due ??= "none"; return due.trim()',
  'm.due ??= "none"; return m.due.trim()',
  'const show = (due) => due ?? "none"; return show(m.due).trim()',
  'function has(value) { return value != null } return has(m.due) ? m.due.trim() : "none"',
  'switch (m.due) { case null: return "none"; default: return m.due.trim() }',
  'return [m.title, m.due].filter(Boolean).join(" ")',
  "return m.due?.length > 0",
  'return new Date(`${m.due ?? "2000-01-01"}T00:00Z`).toISOString()',
  "return api.git.set({ due: m.due ?? null })",
  "return { ...m, due: m.due ?? null }",
  "return m",
  "return m.owner?.name ?? null",
  'const { name } = m.owner ?? {}; return name ?? "nobody"',
])("%s allows for null", (body) => {
  expect(reliedOn(fn(GET + body))).toBe("");
});

test.each([
  'return m.all.map((one) => one.due ?? "none")',
  "return m.all.filter((one) => one.due).map((one) => one.due.trim())",
  "return m.all.filter(({ due }) => due !== null).sort((a, b) => a.due.localeCompare(b.due))[0]?.due.trim()",
  "return m.all.map((one) => one.due).filter(Boolean).map((due) => due.trim())",
  "return m.all.flatMap((one) => (one.due ? [one.due] : []))",
  "return m.all.filter((one) => one.due).map((one) => ({ ...one })).map((one) => one.due.trim())",
  "const next = m.all.find((one) => one.due); return next ? next.due.trim() : null",
  "const out = []; for (const one of m.all) { if (!one.due) continue; out.push({ due: one.due }) } return out",
  "const out = []; for (const one of m.all) if (one.due) out.push(one); return out.map((one) => one.due.trim())",
  "let best; for (const one of m.all) if (one.due && (!best || one.due < best.due)) best = one; return best?.due",
  "if (m.all.some((one) => !one.due)) return null; return m.all.map((one) => one.due.trim())",
  'const by = {}; for (const one of m.all) (by[one.due ?? "none"] ??= []).push(one.id); return by',
])("%s allows for a null date, but not for a null element", (body) => {
  expect(reliedOn(fn(GET + body))).toBe("all[]");
});

test.each([
  ["return m.due.slice(0, 10)", "due"],
  ["return `Due on ${m.due}`", "due"],
  ["return m.due + 1", "due"],
  ["return new Date(m.due).getTime()", "due"],
  ['return m.due < "2027"', "due"],
  ['return m.due === "2027"', "due"],
  ["return m.due", "due"],
  ["return { due: m.due }", "due"],
  ["return api.git.set({ body: { due: m.due } })", "due"],
  ['const { due = "none" } = m; return due', "due"],
  ['const show = (due = "none") => due.trim(); return show(m.due)', "due"],
  ['return m.due === undefined ? "none" : m.due.trim()', "due"],
  ['return typeof m.due === "undefined" ? "none" : m.due.trim()', "due"],
  ['return "due" in m ? m.due.trim() : "none"', "due"],
  ['return { shown: m.due ?? "none", day: m.due.slice(0, 10) }', "due"],
  ['if (m.due) console.log("dated"); return "Due " + m.due', "due"],
  ['if (m.due || m.title) return m.due.trim(); return "none"', "due"],
  ['if (m.title) return m.due.trim(); return m.due ?? "none"', "due"],
  ["return (m.due ?? null).trim()", "due"],
  ['return "Due " + m.due?.trim()', "due"],
  ["function day(due) { if (!due) return null; return due.trim() } return day(m.due).length", "due"],
  ['try { return m.due.trim() } catch { return "none" }', "due"],
  ['const other = await api.git.get({ id: 2 }); return m.due ? other.due.trim() : "none"', "due"],
  ['return m.owner.name ?? "nobody"', "owner"],
  ["return m.owner?.name.trim()", "owner.name"],
  ['return typeof m.owner === "object" ? (m.owner.name ?? "") : ""', "owner"],
  ['const { owner: { name } = {} } = m; return name ?? ""', "owner"],
  ["return m.all.filter((one) => one?.title).map((one) => one.due.trim())", "all[].due"],
  ["return [m.all.filter((one) => one?.due).length, m.all.map((one) => one?.due.trim())]", "all[].due"],
  ["return [...m.all.filter((one) => one?.due), ...m.all].map((one) => one?.due.trim())", "all[].due"],
])("%s relies on %s", (body, fields) => {
  expect(reliedOn(fn(GET + body))).toBe(fields);
});

const FUNCTIONS = {
  terms: fn(`${GET} return { raw: m.due, kept: m.due ?? null, safe: m.due ?? "none", text: "Due " + m.due }`),
  bare: fn(`${GET} return m.due`),
  whole: fn(`${GET} return m`),
  dated: fn(`${GET} return m.all.filter((one) => one?.due)`),
  strict: fn("return input.m.due.trim()"),
  lenient: fn('return input.m.due ?? "none"'),
  day: fn("return input.due.slice(0, 10)"),
  dayIfAny: fn("return input.due?.slice(0, 10)"),
  send: fn("return api.git.set(input)"),
};

test.each([
  ['return (await functions.terms()).raw ?? "none"', ""],
  ["return (await functions.terms()).raw.trim()", "due"],
  ["return (await functions.terms()).raw", "due"],
  ["return (await functions.terms()).kept", ""],
  ["return (await functions.terms()).kept?.trim()", ""],
  ["return (await functions.terms()).kept.trim()", "due"],
  ["return (await functions.terms()).safe.trim()", ""],
  ['return (await functions.terms()).text ?? "none"', "due"],
  ["const terms = await functions.terms(); if (terms.safe) await api.git.set(terms)", "due"],
  ['return (await functions.bare()) ?? "none"', ""],
  ["return (await functions.bare()).trim()", "due"],
  ['return (await functions.whole()).due ?? "none"', ""],
  ["return (await functions.whole()).due.trim()", "due"],
  ["return (await functions.dated()).map((one) => one.due.trim())", ""],
  [`${GET} return functions.lenient({ m })`, ""],
  [`${GET} return functions.strict({ m })`, "due"],
  [`${GET} return m.due ? functions.strict({ m }) : "none"`, ""],
  [`${GET} return functions.dayIfAny({ due: m.due })`, ""],
  [`${GET} return functions.day({ due: m.due })`, "due"],
  [`${GET} return functions.day({ due: m.due ?? "" })`, ""],
  [`${GET} await functions.send({ due: m.due })`, "due"],
])("through functions, %s relies on %j", (body, fields) => {
  expect(reliedOn(fn(body), FUNCTIONS)).toBe(fields);
});
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: these strings are source code

test.each([
  [{ instructions: "Due {{m.due}}" }, "due"],
  [{ instructions: "Due {{m.due?}}" }, ""],
  [{ when: "{{m.due}}", instructions: "Due {{m.due}}" }, ""],
  [{ when: "!{{m.due}}", instructions: "Ask for a date" }, ""],
  [{ when: "!{{m.due}}", instructions: "Due {{m.due}}" }, "due"],
  [{ instructions: "Ask {{m.owner.name}}" }, "owner owner.name"],
  [{ instructions: "Ask {{m.owner.name?}}" }, ""],
  [{ when: "{{m.owner}}", instructions: "Ask {{m.owner.name}}" }, "owner.name"],
  [{ call: "git.set", input: { due: "{{m.due}}" } }, "due"],
  [{ call: "functions.day", input: { due: "{{m.due}}" } }, "due"],
  [{ call: "functions.day", input: { due: "{{m.due?}}" } }, "due"],
  [{ call: "functions.day", when: "{{m.due}}", input: { due: "{{m.due}}" } }, ""],
  [{ call: "functions.dayIfAny", input: { due: "{{m.due}}" } }, ""],
  [{ call: "functions.strict", when: "{{m.due}}", input: { m: "{{m}}" } }, ""],
  [{ instructions: "Due {{terms.safe}}" }, ""],
  [{ instructions: "Due {{terms.raw?}}" }, ""],
  [{ instructions: "Due {{terms.raw}}" }, "due"],
  [{ instructions: "Due {{terms.kept}}" }, "due"],
])("the stage %j relies on %j", (stage, fields) => {
  const stages = [
    { name: "m", call: "git.get" },
    { name: "terms", call: "functions.terms" },
    { name: "last", ...stage },
  ];
  expect(reliedOn(stored(lineageOfScript({ stages }, keyOf)), FUNCTIONS)).toBe(fields);
});
