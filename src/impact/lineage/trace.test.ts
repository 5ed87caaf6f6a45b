import { describe, expect, test, vi } from "vitest";
import { lineageOfFunction } from "./of-function.ts";
import { lineageOfScript } from "./of-script.ts";
import { createTracer } from "./trace.ts";

const keyOf = (reference) => ({ key: reference });
const stored = (lineage) => JSON.parse(JSON.stringify(lineage));
const fn = (body) => stored(lineageOfFunction(`export default async function (input) {\n${body}\n}`, keyOf));
const script = (stages, output) => stored(lineageOfScript({ stages, output }, keyOf));
const trace = (lineage, functions = {}) =>
  createTracer((name) => functions[name])(lineage).filter(({ mayBeSize }) => !mayBeSize);
const paths = (...args) =>
  trace(...args)
    .map(({ path, certain }) => `${path}${certain ? "" : "?"}`)
    .sort()
    .join(" ");
const GET = "const inv = await api.finance.get();";

/** Each case has a function's body, and the fields that a caller depends on if it reads only the output `x`. */
const OUTPUTS = [
  ["another output", "return { x: inv.total, y: inv.due }", "total"],
  ["a constant", "return { x: 1, y: inv.due }", ""],
  ["a read that goes nowhere", "console.log(inv.due); return { x: inv.total }", "total"],
  ["a computation", "const net = inv.total - inv.tax; return { x: net > 5, y: inv.due }", "tax total"],
  ["a spread of the response", "return { ...inv, y: inv.due }", "x"],
  ["an override of the response", "return { ...inv, x: inv.total }", "total"],
  ["a change to the response", "inv.x = inv.total; inv.y = inv.due; return inv", "total"],
  ["an overwritten value", "let x = inv.due; x = inv.total; return { x }", "total"],
  ["a condition on it", "let x = 0; if (inv.paid) x = inv.total; return { x }", "paid total"],
  ["a condition between constants", "return { x: inv.paid ? 1 : 2 }", "paid"],
  ["a condition on another output", "const o = { x: inv.total }; if (inv.due) o.y = 1; return o", "total"],
  ["a conditional spread of another output", "return { x: inv.total, ...(inv.due && { y: 1 }) }", "total"],
  ["a conditional spread of it", "return { ...(inv.due ? { x: 1 } : {}) }", "due"],
  ["an early return", "if (inv.void) return { x: 0 }; return { x: inv.total }", "total void"],
  [
    "an early return of the same object",
    "const o = { x: inv.total }; if (!inv.due) return o; o.y = 1; return o",
    "total",
  ],
  [
    "an early return in another output's helper",
    "const f = () => { if (inv.due) return 1; return 2 }; const y = f(); return { x: inv.total, y }",
    "total",
  ],
  ["a count", "let x = 0; for (const l of inv.lines) x++; return { x }", "lines"],
  [
    "two sums in one loop",
    "let x = 0, y = 0; for (const l of inv.lines) { x += l.net; if (l.taxed) y += l.tax } return { x, y }",
    "lines[].net",
  ],
  [
    "a break",
    "let x = 0; for (const l of inv.lines) { x += l.net; if (l.last) break } return { x }",
    "lines[].last lines[].net",
  ],
  ["the length of a mapped list", "return { x: inv.lines.map(l => l.net).length }", "lines"],
  ["the length of a filtered list", "return { x: inv.lines.filter(l => l.ok).length }", "lines[].ok"],
  [
    "an order",
    "const ls = [...inv.lines].sort((a, b) => a.pos - b.pos); return { x: ls[0]?.sku }",
    "lines[].pos lines[].sku",
  ],
  [
    "another output's order",
    "const y = inv.lines.slice().sort((a, b) => a.pos - b.pos); return { x: inv.lines[0].sku, y }",
    "lines[].sku",
  ],
  [
    "a list of objects",
    "return { x: inv.lines.map(l => ({ a: l.net, b: l.tax })), y: inv.due }",
    "lines[].net lines[].tax",
  ],
  ["picked fields", 'const o = {}; for (const k of ["x", "y"]) o[k] = inv[k]; return o', "x"],
  ["one helper for both", "const r = v => Math.round(v); return { x: r(inv.total), y: r(inv.tax) }", "total"],
  [
    "a date that is moved",
    "const d = new Date(inv.date); d.setDate(inv.days); return { x: d.getTime(), y: inv.due }",
    "date days",
  ],
];

/** Each case has code that computes another output, and the fields that every caller therefore depends on. */
const FAILURES = [
  ["a method call", "y = inv.due.slice(0, 10)", "due"],
  ["an optional method call", "y = inv.due?.slice(0, 10).trim()", ""],
  ["a member access", "y = inv.customer.name", "customer"],
  ["an optional member access", "y = inv.customer?.name", ""],
  ["an access past an optional one", "y = inv.customer?.address.zip", "customer.address"],
  ["an access to an optional chain's result", "const a = inv.customer?.address; y = a.zip", "customer.address"],
  ["a default", "y = (inv.due ?? '').slice(0, 10) + (inv.lines || []).length", ""],
  ["a default that is assigned", "let d = inv.due; if (!d) d = ''; y = d.trim()", ""],
  ["a default in a pattern", "const { tags = [] } = inv; y = tags.join()", ""],
  ["a guard", "if (inv.due) y = inv.due.trim(); y = inv.a && inv.a.b; y = inv.c != null ? inv.c.d : 0", ""],
  [
    "a guard by type",
    "if (typeof inv.due === 'string' && Array.isArray(inv.tags)) y = inv.due.trim() + inv.tags.join()",
    "",
  ],
  ["a guard that returns", "const f = d => { if (d === undefined) return null; return d.trim() }; y = f(inv.due)", ""],
  ["a guard on null alone", "if (inv.due !== null) y = inv.due.trim()", "due"],
  ["a guard on another field", "if (inv.paid) y = inv.due.trim()", "due"],
  ["a guard in a filter", "y = inv.lines?.filter(l => l.note).map(l => l.note.trim())", ""],
  ["filter(Boolean)", "y = inv.lines?.map(l => l.note).filter(Boolean).map(n => n.trim())", ""],
  ["destructuring", "const { name } = inv.customer", "customer"],
  ["iterating", "for (const l of inv.lines) y = l.net", "lines"],
  ["spreading into a list", "y = [...inv.tags]", "tags"],
  ["spreading into an object", "y = { ...inv.customer }", ""],
  ["Object.keys", "y = Object.keys(inv.meta)", "meta"],
  ["arithmetic", "y = (inv.total * 2).toFixed(2) + String(inv.due).trim()", ""],
  ["BigInt", "y = BigInt(inv.cents)", "cents"],
  ["a date written out", "y = new Date(inv.due).toISOString()", "due"],
  ["a date put together", "y = new Date(inv.due + 'T00:00Z').toISOString()", "due"],
  ["a date with a default", "y = new Date(inv.due ?? 0).toISOString()", ""],
  ["a date compared", "y = new Date(inv.due).getTime() < Date.now()", ""],
  ["a search that must find", "y = (inv.lines ?? []).find(l => l.main).sku", "lines[].main"],
  ["a search that is checked", "const hit = inv.lines?.find(l => l.main); if (hit) y = hit.sku", ""],
  ["grouping", "y = {}; for (const l of inv.lines ?? []) { if (!y[l.kind]) y[l.kind] = []; y[l.kind].push(l) }", ""],
  ["a throw", "if (!inv.due) throw new Error('No date on ' + inv.id)", "due"],
  ["a throw in a helper", "const check = ok => { if (!ok) throw new Error() }; check(inv.total > 0)", "total"],
  ["a catch", "try { y = inv.due.trim(); if (inv.bad) throw new Error() } catch { y = null }", ""],
  ["a catch that throws again", "try { y = inv.due.trim() } catch (error) { throw error }", "due"],
  ["a finally alone", "if (inv.paid) try { y = inv.due.trim() } finally { y = 1 }", "due"],
  ["a write made with it", "await api.finance.pay({ amount: inv.total })", "total"],
  ["a write made under it", "if (inv.open) await api.finance.pay({})", "open"],
  ["a write that is caught", "try { await api.finance.pay({ amount: inv.total }) } catch {}", "total"],
  ["a read made with it", "y = await api.finance.item({ id: inv.sku })", "sku"],
];

const callerOfX = fn("return (await functions.f()).x");

describe("a caller depends on the fields that the output it reads is built from", () => {
  test.each(OUTPUTS)("%s", (_, body, expected) => {
    // The FAILURES table covers a list that is missing altogether.
    expect(paths(callerOfX, { f: fn(`${GET} ${body}`) })).toBe(expected);
  });

  test("also through nested outputs and lists", () => {
    const f = fn(
      `${GET} return { rows: inv.lines?.map(l => ({ a: l.net, b: l.tax })), who: inv.customer, sum: { a: inv.total, b: inv.due } }`,
    );
    expect(paths(fn("const r = await functions.f(); return r.rows.map(x => x.a)"), { f })).toBe("lines[].net");
    expect(paths(fn("const r = await functions.f(); return r.rows.length + r.who.name + r.sum.a"), { f })).toBe(
      "customer.name lines total",
    );
    expect(paths(fn("await functions.f()"), { f })).toBe("");
    expect(paths(fn("return functions.f()"), { f })).toBe("customer due lines[].net lines[].tax total");
  });
});

describe("every caller depends on a field without which the function throws, or that goes into a call", () => {
  test.each(FAILURES)("%s", (_, body, expected) => {
    expect(paths(callerOfX, { f: fn(`${GET} let y; ${body}; return { x: 1, y }`) })).toBe(expected);
  });

  test("a function in between passes on calls, and the throws that it does not catch", () => {
    const inner = fn(`${GET} inv.due.trim(); await api.finance.pay({ amount: inv.total })`);
    expect(paths(callerOfX, { inner, f: fn("await functions.inner(); return { x: 1 }") })).toBe("due total");
    expect(paths(callerOfX, { inner, f: fn("try { await functions.inner() } catch {} return { x: 1 }") })).toBe(
      "total",
    );
  });

  test("the condition on a function call counts only if that function makes a call or throws", () => {
    const f = fn(`${GET} if (inv.open) await functions.inner(); return { x: 1 }`);
    expect(paths(callerOfX, { f, inner: fn("return 1") })).toBe("");
    expect(paths(callerOfX, { f, inner: fn("await api.finance.pay({})") })).toBe("open");
    expect(paths(callerOfX, { f, inner: fn("throw new Error()") })).toBe("open");
  });
});

describe("a field that a function reads from its input is traced to the caller that passed the response in", () => {
  const compare = fn("return { late: input.invoice.due < input.today, sum: input.invoice.total, same: input.invoice }");

  test.each([
    ["for the output that is read", "return (await functions.compare({ invoice: inv })).late", "due"],
    ["for a part of the response", "return (await functions.compare({ invoice: inv.original })).sum", "original.total"],
    [
      "for each element",
      "for (const invoice of inv.items) console.log((await functions.compare({ invoice })).sum)",
      "items[].total",
    ],
    ["for a value that comes back", "return (await functions.compare({ invoice: inv })).same.number", "number"],
    [
      "but not for a field that the caller replaces",
      "return (await functions.compare({ invoice: { ...inv, due: 1 } })).late",
      "",
    ],
    ["and is uncertain when the function is gone", "return functions.gone({ invoice: inv })", "?"],
  ])("%s", (_, body, expected) => expect(paths(fn(`${GET} ${body}`), { compare })).toBe(expected));

  test("the function itself depends on no operation", () => expect(trace(compare)).toEqual([]));

  test("a field that is named for one input does not reach the outputs of another", () => {
    const inner = fn("return { a: input.a + 1, b: input.b + 1 }");
    const f = fn(`${GET} const r = await functions.inner({ a: inv.total, b: inv.due }); return { x: r.a, y: r.b }`);
    expect(paths(f, { inner })).toBe("due total");
    expect(paths(callerOfX, { f, inner })).toBe("total");
  });
});

describe("a script", () => {
  const get = { name: "invoice", call: "finance.get", input: { id: "{{input.id}}" } };
  const compare = { name: "compare", call: "functions.compare", input: { invoice: "{{invoice}}" } };
  const functions = { compare: fn("return { late: input.invoice.due < 5, sum: input.invoice.total }") };

  test.each([
    ["passes a response along unread", [get], undefined, ""],
    ["reads what it binds", [get], { a: ["{{ invoice.total }}"], b: "{{invoice.note?}}" }, "note total"],
    [
      "reads into lists",
      [get],
      "{{invoice.lines[0].sku}} {{invoice.fees.1.net}} {{invoice.tags.length}}",
      "fees[].net lines[].sku tags",
    ],
    [
      "reads conditions and instructions",
      [get, { name: "ask", when: "!{{invoice.paid}}", instructions: "Ask {{invoice.who}}." }],
      undefined,
      "paid who",
    ],
    ["reads nothing of a model's output", [{ name: "ask", instructions: "Go." }], "{{ask.answer}}", ""],
    [
      "lists what it reads of a write, whose class may yet be corrected",
      [get, { name: "pay", call: "finance.pay", input: { n: "{{invoice.total}}" } }],
      "{{pay.id}}",
      "id total",
    ],
    ["depends on the output that it reads", [get, compare], { late: "{{compare.late}}" }, "due"],
    ["depends on every output that it gives", [get, compare], undefined, "due total"],
    [
      "depends on every output that it shows a model",
      [get, compare, { name: "ask", instructions: "See {{compare}}" }],
      undefined,
      "due total",
    ],
  ])("%s", (_, stages, output, expected) => expect(paths(script(stages, output), functions)).toBe(expected));

  test("names the stage and each link of the chain, nearest first", () => {
    const inner = fn(`${GET} return { late: inv.due < 5, id: inv.id.trim() }`);
    const outer = fn("const r = await functions.inner(); return { flags: { urgent: r.late } }");
    const stages = [
      { name: "check", call: "functions.outer" },
      { name: "ask", instructions: "{{check.flags}}" },
    ];
    const links = (near, far) => [
      { function: "outer", output: near },
      { function: "inner", output: far },
    ];
    expect(trace(script(stages), { inner, outer }).toSorted((a, b) => a.path.localeCompare(b.path))).toEqual([
      { operation: "finance.get", path: "due", certain: true, stage: "ask", via: links("flags.urgent", "late") },
      { operation: "finance.get", path: "id", certain: true, stage: "check", via: links(null, null) },
    ]);
  });
});

describe("tracing ends, and asks for each function once", () => {
  const chainOf = (length, body) => {
    const link = JSON.stringify(fn(body));
    const functions = { f0: fn("return { x: input.total }") };
    for (let n = 1; n <= length; n++) functions[`f${n}`] = JSON.parse(link.replaceAll("previous", `f${n - 1}`));
    return functions;
  };

  test("in a chain of 5,000 functions", () => {
    const functions = chainOf(5_000, "return { x: (await functions.previous(input)).x }");
    const lineageOf = vi.fn((name) => functions[name]);
    const tracer = createTracer(lineageOf);
    const caller = fn(`${GET} return (await functions.f5000(inv)).x`);
    expect(tracer(caller).map(({ path, via }) => [path, via.length])).toEqual([["total", 5_001]]);
    expect(tracer(caller)).toHaveLength(1);
    expect(lineageOf).toHaveBeenCalledTimes(5_001);
  });

  test("in a stack of diamonds", () => {
    const functions = chainOf(
      200,
      "return { x: (await functions.previous({ total: (await functions.previous(input)).x })).x }",
    );
    const found = trace(fn(`${GET} return (await functions.f200(inv)).x`), functions);
    expect(found.map(({ path, via }) => [path, via.length])).toEqual([["total", 201]]);
  });

  test("in a cycle, whichever function is traced first", () => {
    const functions = {
      a: fn(`${GET} return { x: input.done ? inv.one : (await functions.b()).x }`),
      b: fn(`${GET} return { x: inv.two + (await functions.a({ done: true })).x }`),
    };
    const tracer = createTracer((name) => functions[name]);
    for (const name of ["a", "b"])
      expect(
        tracer(fn(`return (await functions.${name}()).x`))
          .map(({ path }) => path)
          .sort(),
      ).toEqual(["one", "two"]);
  });

  test("in a function that walks down its input by calling itself", () => {
    const walk = fn("return input.next ? functions.walk(input.next) : input.name");
    expect(paths(fn(`${GET} return functions.walk(inv)`), { walk })).toBe(
      "name next.name next.next.name next.next.next.name next.next.next?",
    );
  });
});
