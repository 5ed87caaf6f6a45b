import { expect, test } from "vitest";
import { use, withModel } from "./support/model.ts";
import { working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";

const product = warmProduct("sqlite");

const READ = 'api.finance.getInvoice({ id: "INV-1" })';
const REFUSED = "api.finance.getInvoice({})";
const pay = (amount) => `api.finance.pay({ body: { amount: ${amount} } })`;
const amounts = ({ writes }) => writes.map(({ input }) => input.body.amount);

/** The ways in which a model wraps a piece of work. */
const wrappings = (work) => [
  `async function main() { ${work} }`,
  `async function main() {\n${work}\n}\nmain();`,
  `async function main() { ${work} }\nawait main()`,
  `main()\nasync function main() { ${work} }`,
  `async function main() { ${work} }\nvoid main(); console.log("started")`,
  `async function main() { ${work} }\nmain().catch(console.error);`,
  `async function main() { ${work} }\nreturn main().catch(console.error);`,
  `async function main() { ${work} }\nmain().then((r) => console.log(r), console.error).finally(() => {})`,
  `async function main() { ${work} }\nmain().catch((e) => { console.error(e); process.exit(1); })`,
  `const main = async () => { ${work} }`,
  `const limit = 5\nconst main = async (): Promise<number> => { ${work} }\nmain()`,
  `interface A { a: 1 }\nfunction twice(n) { return n * 2 }\nasync function payInvoice() { twice(1); ${work} }`,
  `const handler = async function () { ${work} };`,
  `// Pays.\nasync function (input) { ${work} }`,
  `// Pays.\nasync (input) => { ${work} }`,
  `(async function () { ${work} })`,
  `(async () => { ${work} })();`,
  `await (async () => { ${work} })()`,
  `(async function () { ${work} }()).catch(console.error)`,
  `export default async function () { ${work} }`,
  `export default async function run(input: object) { ${work} }`,
  `export default async () => { ${work} };`,
  `async function go() { ${work} }\nexport default go;`,
  `export async function main() { ${work} }\nawait main();\nexport {};`,
  `\`\`\`ts\n${work}\n\`\`\``,
  `\n\`\`\`typescript\r\nasync function main() { ${work} }\r\n\`\`\`\n`,
];

test("code does its work once and gives its result, however it is wrapped", async () => {
  const org = await working(product);
  for (const code of wrappings(`const { total } = await ${READ}; await ${pay("total")}; return total;`)) {
    const result = await org.run(code);
    expect([result.error, result.output, amounts(result)], code).toEqual([undefined, 119, [119]]);
  }
});

test("no wrapping hides a failure, or the line that it was on", async () => {
  const org = await working(product);
  for (const code of wrappings(`await ${READ}; await ${REFUSED};`)) {
    const line = code.split("\n").findIndex((text) => text.includes(REFUSED)) + 1;
    expect((await org.run(code)).error, code).toMatchObject({ code: "invalid_input", data: { line } });
  }
});

test("code that would leave its work undone is refused before it starts", async () => {
  const org = await working(product);
  for (const [code, why] of [
    [`async function main() { await ${pay(1)} }\nreturn "paid"`, "declares main and never calls it"],
    [`async function a() { await ${pay(1)} }\nasync function b() { await ${pay(2)} }`, "declares a and never"],
    [`async function send(id, amount) { await ${pay("amount")} }`, "declares send and never"],
    [`await ${READ};\nconst send = () => ${pay(1)};`, "Line 2: The code declares send"],
    [`class Job { async run() { await ${pay(1)} } }`, "only declares"],
    [`export default { async run() { await ${pay(1)} } }`, "only declares"],
    [`async function main() { await ${pay(1)} }\nreturn main`, "only declares"],
    [`async function main() { await ${pay(1)} }\nawait main`, "only declares"],
    [`async function main() { await ${pay(1)} }\nif (typeof require < "u" && require.main === module) main()`, "only"],
    [`globalThis.main = async () => { await ${pay(1)} }; console.log("ready")`, "only declares"],
    [`class Job { async run() { await ${pay(1)} } }\nconst job = new Job();\nreturn "paid"`, "only declares"],
    [`const { pay } = api.finance;\nasync function send() { await pay({}) }\nreturn "paid"`, "declares send"],
    [`Math.abs(1); return () => ${pay(1)}`, "returned a function"],
    [`return [1, 2].map((amount) => () => ${pay("amount")})`, "returned a function"],
    [`await Promise.all([1, 2].map((amount) => () => ${pay("amount")})); return "paid"`, "was given a function"],
    [`\`await ${pay(1)};\nreturn 1\``, "quoted text"],
    [JSON.stringify(`await ${pay(1)}`), "quoted text"],
  ])
    expect(await org.run(code), code).toMatchObject({
      error: { code: "code_failed", message: expect.stringContaining(why) },
      writes: [],
    });
  expect(org.system.received).toEqual([]);
});

test("a body that handles its own errors, or has a spare helper, runs as it is written", async () => {
  const org = await working(product);
  for (const [code, output] of [
    [`async function tell() { await ${REFUSED} }\nawait tell().catch(() => {});\nreturn 1`, 1],
    [`async function main() { await ${REFUSED} }\nmain().catch((error) => error.code)`, "invalid_input"],
    [`const ways = { async read() { return ${READ} } }; return (await ways["re" + "ad"]()).total`, 119],
    [
      `class Job { constructor() { this.read = ${READ} } again() { ${READ} } }\nreturn (await new Job().read).total`,
      119,
    ],
    [`async function spare() { await ${pay(1)} }\nreturn (await ${READ}).total`, 119],
    [`const late = ${REFUSED}; await ${READ}; try { await late } catch { return 2 }`, 2],
    [`return (await Promise.allSettled([${REFUSED}, ${READ}])).map(({ status }) => status)`, ["rejected", "fulfilled"]],
    [`return (await Promise.any([${REFUSED}, ${READ}])).total`, 119],
    [`return (await Promise.race([${READ}, new Promise(() => {})])).total`, 119],
    [`return (await new Promise((resolve) => ${READ}.then(resolve))).total`, 119],
    [`async function* all() { yield ${REFUSED} }\ntry { for await (const each of all()); } catch { return 3 }`, 3],
    [`try { await Array.fromAsync([1], () => ${REFUSED}.finally(() => {})) } catch { return 4 }`, 4],
    ["class Own extends Promise {}\nreturn [await Own.resolve(5), new Own(() => {}) instanceof Promise]", [5, true]],
  ]) {
    const result = await org.run(code);
    expect([result.error, result.output, result.writes], code).toEqual([undefined, output, []]);
  }
});

test("a run ends only when the work that it did not await has ended", async () => {
  const org = await working(product);
  const later = (amount) => `${READ}.then(() => ${READ}).then(() => ${pay(amount)})`;
  for (const [code, output, paid] of [
    [`[1, 2].forEach(async (n) => { await ${READ}; await ${pay("n")} }); return "paid"`, "paid", [1, 2]],
    [`[1, 2].map((n) => ${later("n")}); return 1`, 1, [1, 2]],
    [`const all = []; [1, 2].forEach(async () => all.push((await ${READ}).total)); return all`, [119, 119], []],
    [`return await Promise.race([1, ${later(3)}])`, 1, [3]],
    [`try { await Promise.all([${REFUSED}, ${later(4)}]) } catch { return "caught" }`, "caught", [4]],
    [`Promise.resolve().then(() => {}).then(() => {}).then(() => ${pay(5)}); return 1`, 1, [5]],
  ]) {
    const result = await org.run(code);
    expect([result.error, result.output, amounts(result).sort()], code).toEqual([undefined, output, paid]);
  }
  expect((await org.run(`${READ}; return 1`)).logs).toEqual([expect.stringContaining("returned before its calls")]);
});

test("work that was not awaited fails the run if it fails or can never go on", async () => {
  const org = await working(product);
  for (const [code, why, paid = []] of [
    [`${pay('"x"')}; return "paid"`, "amount"],
    [
      `[1, 2].forEach(async (n) => { await ${READ}; if (n > 1) null.a; await ${pay("n")} }); return 1`,
      "TypeError",
      [1],
    ],
    ['Promise.reject(new Error("lost")); return 1', "lost"],
    [`await new Promise(async (resolve) => resolve(await ${REFUSED}))`, "id: is required"],
    [`(async () => { await new Promise(() => {}); await ${pay(1)} })(); return 1`, "nothing can settle"],
    [`Promise.withResolvers().promise.then(() => ${pay(1)}); return 1`, "nothing can settle"],
    [`new Promise((go) => setTimeout(go, 5)).then(() => ${pay(1)}); return 1`, "no network, file system, timer"],
    [`return { all: [1].map(async (n) => { await ${READ}; await ${pay("n")} }) }`, "is a promise"],
    [`await Promise.all([${pay(6)}, ${READ}.then(() => null.a)])`, "TypeError", [6]],
  ]) {
    const result = await org.run(code);
    expect([result.error?.message, amounts(result)], code).toEqual([expect.stringContaining(why), paid]);
  }
});

test("a function finishes what it started before its caller goes on", async () => {
  const org = await working(product);
  await org.publish("functions/payAll", {
    source: `export default async function ({ all }) {
      all.forEach(async (amount) => { await ${READ}; await ${pay("amount")} });
      return "paid";
    }`,
    tests: [{ input: { all: [1] } }],
  });
  await org.goLive("clerk", ["finance", "functions.payAll"]);
  expect(amounts(await org.run(`await functions.payAll({ all: [1] }); await ${pay(2)}`))).toEqual([1, 2]);
  expect((await org.run({ function: "payAll", input: { all: ["x"] } })).error.code).toBe("invalid_input");
});

test("a hosted agent's code is run to its end too, and its model is told of the writes that it left", async () => {
  const org = await working(product);
  const model = await withModel(org);
  const codes = [`async function main() { await ${pay(1)}; return "paid" }`, `await ${pay(2)}; null.a`];
  model.script.push({ calls: codes.flatMap((code) => use("run", { code }).calls) });
  const { writes } = await org.run({ agent: "clerk" });
  const [first, second] = writes
    .toSorted((a, b) => a.input.body.amount - b.input.body.amount)
    .map(({ writeId }) => [{ writeId, status: "pending" }]);
  expect(model.told()).toMatchObject([
    { output: "paid", writes: first },
    { code: "code_failed", data: { writes: second } },
  ]);
});
