import { expect, test } from "vitest";
import { readSource } from "./read.ts";

const GLOBALS = { names: ["api", "functions", "gmail"], builtIns: ["gmail"] };
const GET = "api.finance.get({ id })";
const found = (body) => readSource(`export default async function ({ id, ids }) {\n${body}\n}`, GLOBALS).missingAwaits;

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these strings are source code
test.each([
  `return ${GET}.total`,
  `const invoice = ${GET}; return invoice?.total`,
  `const invoice = ${GET} as Invoice; const same = invoice; return same.lines.map((line) => line.sku)`,
  `let invoice; invoice = ${GET}; return invoice[0]`,
  `const { total } = ${GET}`,
  `const [first] = ${GET}`,
  `for (const line of ${GET}) console.log(line)`,
  `return { ...${GET} }`,
  `return { invoice: ${GET} }`,
  `const invoice = ${GET}; const result = { all: [invoice] }; return result`,
  `const invoice = ${GET}; await api.finance.pay({ body: { invoice } })`,
  `return JSON.stringify(${GET})`,
  "return `${functions.total({ id })}`",
  "return functions.total({ id }) > 100",
  `return await ${GET}.total`,
  "return api.finance.list.page({}).output",
  "const { get } = api.finance; return get({ id }).total",
  "const get = api.finance.get; return get({ id }).total",
  "return gmail.search({}).messages",
  'return writes.ref(api.finance.pay({}), "id")',
  "return files.text(id).length",
])("a promise that is taken for its result is an error at the call's line: %s", (body) => {
  expect(found(body)).toEqual([{ line: 2, isCertain: true, message: expect.stringContaining("is not awaited") }]);
});

test.each([`return ids.map((id) => ${GET})`, `const invoice = id ? ${GET} : {}; return invoice.total`])(
  "a use that may be right is only a warning: %s",
  (body) => {
    expect(found(body)).toMatchObject([{ isCertain: false }]);
  },
);

test.each([
  `return ${GET}`,
  `return (await ${GET}).total`,
  `return id ? ${GET} : null`,
  `const invoice = ${GET}; console.log("asked"); return (await invoice).total`,
  `let invoice = ${GET}; invoice = await invoice; return invoice.total`,
  `const [a, b] = await Promise.all([${GET}, ${GET}]); return a.total + b.total`,
  `const calls = [${GET}]; calls.push(${GET}); return Promise.allSettled([...calls])`,
  `return { all: await Promise.all(ids.map((id) => ${GET})) }`,
  `return ${GET}.then(({ total }) => total).catch(() => 0)`,
  `for (const call of [${GET}]) await call`,
  `for await (const invoice of ids.map((id) => ${GET})) console.log(invoice.total)`,
  `const result = { invoice: ${GET} }; result.invoice = await result.invoice; return result`,
  `const start = () => ({ invoice: ${GET} }); return start().invoice`,
  `const totalOf = async (call) => (await call).total; return totalOf(${GET})`,
  `const cache = {}; cache[id] ??= ${GET}; return (await cache[id]).total`,
  `const call = ${GET}; call.label = id; console.log(call.label); return call`,
  `const { invoice } = { invoice: ${GET} }; return invoice`,
  "api.finance.pay({ body: { amount: 1 } })",
  "const files = { text: (name) => name }; return files.text(id).length",
])("a promise that is or may be awaited is not reported: %s", (body) => {
  expect(found(body)).toEqual([]);
});
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: these strings are source code

test("the message names the line of the use, also in a default export that is named elsewhere", () => {
  const source = `const main = async ({ id }) => {\nconst invoice = ${GET};\nreturn { invoice };\n};\nexport default main;`;
  expect(readSource(source, GLOBALS).missingAwaits).toMatchObject([
    { line: 2, message: expect.stringContaining("api.finance.get is not awaited. Line 3 returns") },
  ]);
});
