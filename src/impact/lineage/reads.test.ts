import { describe, expect, test } from "vitest";
import { lineageOfFunction } from "./of-function.ts";
import { createTracer } from "./trace.ts";

const keyOf = (reference) => (reference.includes("missing") ? undefined : { key: reference });

/** Lists fields of finance.get as "path" and those of other operations as "list:path". Uncertain reads end in "?". */
function readsOf(source) {
  const lineage = lineageOfFunction(source, keyOf);
  const reads = createTracer(() => undefined)(JSON.parse(JSON.stringify(lineage)))
    .filter(({ mayBeSize }) => !mayBeSize)
    .map(
      ({ operation, path, certain }) =>
        `${operation === "finance.get" ? "" : `${operation.split(".")[1]}:`}${path}${certain ? "" : "?"}`,
    );
  return { reads: reads.sort(), warns: lineage.unfollowed.length > 0 };
}

const expected = (reads) => ({ reads: reads.split(" ").filter(Boolean).sort(), warns: reads.includes("?") });
const withInvoice = (body) =>
  `export default async function (input) {\n  const inv = await api.finance.get({ id: input.id });\n  ${body}\n}`;

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these strings are source code
const BODIES = [
  ["a member", "return inv.due_date", "due_date"],
  ["a nested member", "return inv.customer.address.city", "customer.address.city"],
  ["optional chaining", "return inv?.customer?.name?.trim()", "customer.name"],
  ["a quoted key", 'return inv["due-date"]', "due-date"],
  ["a key that holds a dot", 'return inv.meta["odata.etag"]', 'meta["odata.etag"]'],
  ["a key in a constant", 'const KEY = "total"; return inv[KEY]', "total"],
  ["a key chosen by a condition", 'return inv[input.net ? "net" : "gross"]', "net gross"],
  ["a key put together from constants", 'const kind = "due"; return inv[`${kind}_date`]', "due_date"],
  ["type assertions", "return (inv as Invoice).customer!.name satisfies string", "customer.name"],
  ["the whole response", "return { inv, copy: { ...inv }, text: JSON.stringify(inv, null, 2) }", ""],
  ["a named object that is passed on", "return { customer: inv.customer }", "customer"],
  [
    "destructuring",
    "const { total, customer: { name: who }, note = '' } = inv; return who",
    "total customer.name note",
  ],
  ["a rest pattern", "const { id, ...rest } = inv; return [rest.total, rest.id]", "id total"],
  ["a list pattern", "const [first, ...more] = inv.lines; return first.sku + more[0].qty", "lines[].sku lines[].qty"],
  ["a spread with an override", "const x = { ...inv, total: 0 }; return x.total + x.tax", "tax"],
  ["defaults under a spread", "const x = { total: 0, ...inv }; return x.total", "total"],
  ["a conditional spread", "const x = { ...(inv.paid && inv.payment) }; return x.date", "paid payment.date"],
  ["Object.assign", "const x = Object.assign({}, inv, { total: 1 }); return x.total + x.tax", "tax"],
  ["an alias", "const c = inv.customer; const d = c; return d.name", "customer.name"],
  ["reassignment", "let x = inv.customer; x = inv.supplier; return x.vat", "customer supplier.vat"],
  ["a branch's own value", "let x = inv.a; if (input.b) { x = inv.b; return x.one } return x.two", "a.two b.one"],
  ["either of two objects", "return (inv.billing ?? inv.shipping).zip", "billing.zip shipping.zip"],
  ["a swap", "let [x, y] = [inv.a, inv.b]; [x, y] = [y, x]; return x.one", "a b.one"],
  ["a holder object", "const box = {}; box.c = inv.customer; const same = box; return same.c.name", "customer.name"],
  ["a field that the code adds", "inv.late = inv.days > 30; return inv.late", "days"],
  ["a field that is deleted", "delete inv.secret; return inv", ""],
  [
    "a field added to each line",
    "for (const l of inv.lines) l.gross = l.net * 2; return inv.lines.map(l => l.gross)",
    "lines[].net",
  ],
  [
    "a field overwritten on some lines",
    "inv.lines.filter(l => l.free).forEach(l => { l.net = 0 }); return inv.lines.map(l => l.net)",
    "lines[].free lines[].net",
  ],
  [
    "a field added to each copy",
    "const out = []; for (const l of inv.lines) { if (!l.qty) continue; const row = { ...l }; row.n = 1; out.push(row) } return out.map(r => r.n + r.sku)",
    "lines[].qty lines[].sku",
  ],
  ["a length", "return inv.lines.length + inv.note.length", "lines note"],
  ["a field called length on the way", "return inv.size.length.unit", "size.length.unit"],
  [
    "string methods",
    "return inv.number.slice(0, 3).toUpperCase().concat('-').split('-').map(s => s.trim())[0]",
    "number",
  ],
  ["a template string", "return `${inv.number} of ${inv.customer.name}`", "number customer.name"],
  ["dates and numbers", "return new Date(inv.due).getTime() - Math.round(Number(inv.days))", "due days"],
  [
    "tests for a key",
    'return "iban" in inv || Object.hasOwn(inv, "bic") || inv.hasOwnProperty("bank")',
    "iban bic bank",
  ],
  [
    "a switch",
    "switch (inv.status) { case 'paid': return inv.paid_at; case 'open': default: return inv.due }",
    "status paid_at due",
  ],
  ["for-of", "let sum = 0; for (const { amount } of inv.lines) sum += amount; return sum", "lines[].amount"],
  [
    "a counted loop",
    "let s = 0; for (let i = 0; i < inv.lines.length; i++) s += inv.lines[i].qty; return s",
    "lines[].qty",
  ],
  ["the last element", "return inv.lines[inv.lines.length - 1].sku + inv.lines.at(-1).qty", "lines[].sku lines[].qty"],
  [
    "entries with an index",
    "for (const [i, l] of inv.lines.entries()) console.log(i, l.sku, inv.taxes[i].rate)",
    "lines[].sku taxes[].rate",
  ],
  [
    "a value from an earlier pass",
    "let a, b; for (const l of inv.lines) { if (b) console.log(b.qty); b = a; a = l }",
    "lines[].qty",
  ],
  [
    "a labelled break",
    "let hit; outer: for (const l of inv.lines) for (const t of l.taxes) { hit = t; if (t.zero) break outer; hit = null } return hit?.code",
    "lines[].taxes[].zero lines[].taxes[].code",
  ],
  ["a queue", "const todo = [...inv.lines]; while (todo.length) console.log(todo.shift().sku)", "lines[].sku"],
  ["filter and map", "return inv.lines.filter(l => l.qty > 0).map(({ sku }) => sku)", "lines[].qty lines[].sku"],
  ["map to new objects", "return inv.lines.map(l => ({ v: l.amount })).map(x => x.v)", "lines[].amount"],
  ["reduce to a sum", "return inv.lines.reduce((sum, l) => sum + l.amount, 0).toFixed(2)", "lines[].amount"],
  [
    "reduce to an element",
    "return inv.lines.reduce((a, b) => (a.amount > b.amount ? a : b)).sku",
    "lines[].amount lines[].sku",
  ],
  [
    "find, some and every",
    "return inv.lines.find(l => l.main)?.sku ?? inv.lines.some(l => l.a) ?? 1",
    "lines[].main lines[].sku lines[].a",
  ],
  [
    "sort and slice",
    "return inv.lines.slice().sort((a, b) => a.pos - b.pos).slice(0, 3)[0].sku",
    "lines[].pos lines[].sku",
  ],
  ["flatMap", "return inv.lines.flatMap(l => l.taxes ?? []).map(t => t.rate)", "lines[].taxes[].rate"],
  ["flatMap as a filter", "return inv.lines.flatMap(l => (l.ok ? l : [])).map(l => l.sku)", "lines[].ok lines[].sku"],
  ["concat", "return inv.lines.concat(inv.fees).map(x => x.amount)", "lines[].amount fees[].amount"],
  ["a list of plain values", "return inv.tags.map(t => t.toLowerCase()).includes('x')", "tags[]"],
  ["a spread into a call", "return Math.max(...inv.lines.map(l => l.qty))", "lines[].qty"],
  [
    "a Map by key",
    "const m = new Map(inv.lines.map(l => [l.sku, l])); return m.get(input.sku)?.qty",
    "lines[].sku lines[].qty",
  ],
  [
    "a Map that is filled",
    "const m = new Map(); for (const l of inv.lines) m.set(l.sku, l.product); return [...m.values()].map(p => p.name)",
    "lines[].sku lines[].product.name",
  ],
  ["a Set", "return [...new Set(inv.lines.map(l => l.currency))].length", "lines[].currency"],
  [
    "grouping by hand",
    "const g = {}; for (const l of inv.lines) (g[l.kind] ??= []).push(l); return Object.entries(g).map(([k, ls]) => ls[0].qty + g[k].length)",
    "lines[].kind lines[].qty",
  ],
  [
    "Object.groupBy",
    "return Object.groupBy(inv.lines, l => l.kind).goods?.map(l => l.qty)",
    "lines[].kind lines[].qty",
  ],
  ["a lookup table of the code's own", "const RATES = { EUR: 1, USD: 2 }; return RATES[inv.currency]", "currency"],
  ["a table of handlers", "const on = { a: x => x.one, b: x => x.two }; return on[inv.kind](inv)", "kind one two"],
  ["Object.values", "return Object.values(inv.byId).map(x => x.name)", "byId.*.name"],
  ["Object.entries", "return Object.entries(inv.byId).map(([id, { name }]) => id + name)", "byId.*.name"],
  ["Object.keys alone", "return Object.keys(inv.byId).length", "byId"],
  ["for-in", "for (const id in inv.byId) console.log(inv.byId[id].name)", "byId.*.name"],
  ["a list of field names", 'return Object.fromEntries(["total", "tax"].map(k => [k, inv[k]]))', "total tax"],
  [
    "a table of field names",
    'const MAP = { a: "total", b: "tax" }; const o = {}; for (const [to, from] of Object.entries(MAP)) o[to] = inv[from]; return o',
    "total tax",
  ],
  [
    "a path helper",
    'const get = (o, p) => p.split(".").reduce((v, k) => v?.[k], o); return get(inv, "customer.address.zip")',
    "customer.address.zip",
  ],
  ["one helper for two objects", "const pick = (o, k) => o[k]; return [pick(inv.a, 'x'), pick(inv.b, 'y')]", "a.x b.y"],
  ["a hoisted helper", "return net(inv); function net({ total, tax }) { return total - tax }", "total tax"],
  [
    "a helper inside itself",
    "const sum = (xs, f) => xs.reduce((s, x) => s + f(x), 0); return sum(inv.lines, l => sum(l.taxes, t => t.amount))",
    "lines[].taxes[].amount",
  ],
  [
    "a curried helper",
    "const by = k => (a, b) => a[k] - b[k]; return inv.lines.toSorted(by('pos'))[0].sku",
    "lines[].pos lines[].sku",
  ],
  [
    "a helper that changes its argument",
    "const put = (o, v) => { o.it = v }; const o = {}; put(o, inv.customer); return o.it.name",
    "customer.name",
  ],
  ["a closure over a later value", "let x = inv.a; const get = () => x.name; x = inv.b; return get()", "a b.name"],
  ["a helper that is never called", "const unused = () => inv.secret; return inv.total", "total"],
  ["a shadowed name", "return [{ total: 1 }].map(inv => inv.total)", ""],
  [
    "recursion over a list",
    "const sum = (ls, i) => (i < ls.length ? ls[i].qty + sum(ls, i + 1) : 0); return sum(inv.lines, 0)",
    "lines[].qty",
  ],
  [
    "methods and this",
    "const view = { inv, who() { return this.inv.customer.name } }; return view.who()",
    "customer.name",
  ],
  [
    "a class",
    "class View { #x; constructor(x) { this.#x = x } due() { return this.#x.due } } return new View(inv).due()",
    "due",
  ],
  [
    "a generator",
    "function* all(o) { yield* o.lines; yield o.fee } return [...all(inv)].map(x => x.amount)",
    "lines[].amount fee.amount",
  ],
  ["a JSON round trip", "return JSON.parse(JSON.stringify(inv)).customer.name", "customer.name"],
  [
    "a changed clone",
    "const c = structuredClone(inv); c.customer.name = ''; c.x = 1; return inv.customer.name + c.x",
    "customer.name",
  ],
  ["JSON in a field", "return JSON.parse(inv.payload).code", "payload"],
  ["try, catch and finally", "try { return inv.a } catch { return inv.b } finally { console.log(inv.c) }", "a b c"],
  ["a thrown object", "try { throw inv.problem } catch (e) { return e.code }", "problem.code"],
  [
    "a write's input and receipt",
    "const w = await api.finance.pay({ amount: inv.total }); return w.status",
    "total pay:status",
  ],
  [
    "then",
    "return api.finance.list().then(r => r.items).then(items => items[0].id).catch(() => null)",
    "list:items[].id",
  ],
  ["a list response", "const rows = await db.erp.rows(); return rows.length ? rows.map(r => r.id) : []", "rows:[].id"],
  [
    "Promise.all of two",
    "const [a, b] = await Promise.all([mcp.crm.who(), kb.docs.find()]); return a.name + b.text",
    "who:name find:text",
  ],
  [
    "Promise.all over a list",
    "const all = await Promise.all(inv.lines.map(l => api.finance.item({ id: l.sku }))); return all.map(p => p.price)",
    "lines[].sku item:price",
  ],
  [
    "Promise.allSettled",
    "const [r] = await Promise.allSettled([api.finance.item()]); return r.status === 'fulfilled' && r.value.price",
    "item:price",
  ],
  ["new Promise", "return (await new Promise(done => done(inv.customer))).name", "customer.name"],
  [
    "paging",
    "const all = []; let cursor; do { const { output, paging } = await api.finance.list.page({ cursor }); all.push(...output.items); cursor = paging.next } while (cursor); return all.map(x => x.id)",
    "list:items[].id",
  ],
  [
    "a field added to each response",
    "const all = []; for (const id of input.ids) { const p = await api.finance.item({ id }); p.seen = true; all.push(p) } return all.map(p => p.seen && p.price)",
    "item:price",
  ],
  [
    "aliases of operations",
    "const { finance } = api; const { item: load } = finance; return (await load()).price",
    "item:price",
  ],
  [
    "a retry helper",
    "const retry = async f => { for (let i = 0; ; i++) try { return await f() } catch (e) { if (i > 2) throw e } }; return (await retry(() => api.finance.item())).price",
    "item:price",
  ],
  [
    "calls that are no operations",
    "return [(await api.listSources())[0].id, (await organizations.list())[0].name, (await api.finance.missing()).x]",
    "",
  ],
  ["a computed key", "return inv[input.field]", "*?"],
  ["a lookup by id", "return inv.byId[inv.owner].name", "owner byId byId.*? byId.*.name?"],
  ["an unknown callee", "return mystery(inv.customer).name", "customer customer?"],
  [
    "a chain of parents",
    "let n = inv.category; while (n.parent) n = n.parent; return n.name",
    "category.name category.parent.name category.parent.parent? category.parent.parent.name category.parent.parent.parent?",
  ],
  [
    "syntax that is not followed",
    "const o = { get x() { return inv.total } }; const f = api.finance; return (await f.item()).price",
    "? item:?",
  ],
];
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: these strings are source code

describe("a function reads exactly the fields that it names", () => {
  test.each(BODIES)("%s", (_, body, reads) => expect(readsOf(withInvoice(body))).toEqual(expected(reads)));

  test.each([
    "export default async () => (await api.finance.get()).total",
    "const KEY = 'total'; const main = async () => pick(await api.finance.get()); function pick(x: X) { return x[KEY] } export default main",
    "interface X { total: number } export async function main() { return (await api.finance.get()).total } export { main as default }",
    "enum Field { Total = 'total' } export default (async function named() { return (await api.finance.get())[Field.Total] }) satisfies Main",
  ])("in any form of default export: %s", (source) => expect(readsOf(source)).toEqual(expected("total")));
});

test("a tree that is walked by recursion is exact at the top, and uncertain only further down", () => {
  const { reads, warns } = readsOf(
    withInvoice("const sum = n => n.amount + n.parts.reduce((s, p) => s + sum(p), 0); return sum(inv.root)"),
  );
  expect(reads).toEqual(expect.arrayContaining(["root.amount", "root.parts[].amount"]));
  expect(reads.filter((read) => read.endsWith("?")).map((read) => read.startsWith("root.parts[].parts[]"))).toContain(
    true,
  );
  expect(reads.filter((read) => !/^root(\.parts\[\])*\.(amount|parts|parts\[\])\??$/.test(read))).toEqual([]);
  expect(warns).toBe(true);
});

test("a read and a value that is not followed each name their line", () => {
  const lineage = lineageOfFunction(withInvoice("const a = inv\n.total;\nreturn inv.byId[input.id]"), keyOf);
  expect(createTracer(() => undefined)(lineage)[0]).toEqual({
    operation: "finance.get",
    path: "total",
    certain: true,
    line: 4,
    via: [],
  });
  expect(lineage.unfollowed).toEqual([{ line: 5, reason: "A field is read by a computed key." }]);
});

test.each([
  [
    "helpers that double at each level",
    `const f0 = x => x.a; ${Array.from({ length: 40 }, (_, n) => `const f${n + 1} = x => f${n}(x) + f${n}(x);`).join("")} f40(inv);`,
  ],
  ["deeply nested loops", `let n = 0; ${"for (const l of inv.lines) ".repeat(40)} n++;`],
  ["one very long expression", `inv${".a()".repeat(20_000)};`],
])("code that is too complex (%s) makes all that it calls uncertain", (_, body) => {
  const { reads, warns } = readsOf(withInvoice(`${body} const { finance } = api; return (await finance.item()).price`));
  expect(reads).toEqual(expect.arrayContaining(["?", "item:?"]));
  expect(warns).toBe(true);
});
