// Every limit at its default, on a server whose heap is capped. Each is refused by name, and the server goes on.

import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { expect, test } from "vitest";
import { newDatabase } from "./support/database.ts";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const MB = 1024 * 1024;
const product = sharedProduct("postgres", { NODE_OPTIONS: "--max-old-space-size=256" });

const refusalOf = ({ body: { code, message, error } }) => `${code ?? error?.code}: ${message ?? error?.message}`;
const pastLimit = (words) => expect.stringMatching(new RegExp(`^limit_exceeded: .*${words}`));

function endlessly(start) {
  return (_request, response) => {
    const chunk = Buffer.alloc(MB, " ");
    response.writeHead(200, { "content-type": "application/json" }).write(start);
    const write = () => response.write(chunk);
    response.on("drain", write);
    write();
  };
}

test("requests, responses and descriptions that are too large, too deep, endless or bombs are refused", async () => {
  const org = await working(product);
  const bomb = await buffer(Readable.from(Array(300).fill(Buffer.alloc(MB))).pipe(createGzip({ level: 1 })));
  const zipped = (_request, response) =>
    response.writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" }).end(bomb);
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  const aliases = Array.from({ length: 30 }, (_unused, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  const answering = (answer, ask) => () => {
    org.system.answer = answer;
    return ask();
  };
  const discover = (source) => org.admin.request("POST", `${org.finance}/discover`, source);
  const fetched = () => discover({ url: `${org.system.url}/elsewhere.json` });
  const cases = [
    ["10 MB", () => org.call("getInvoice", { id: "x".repeat(11 * MB) })],
    ["200 levels", () => org.agent.request("POST", `${org.base}/calls`, `{"input":{"id":${deep}}}`)],
    ["200 levels", answering((_request, response) => json(response, 200, deep), org.read)],
    ["16 MB", answering(zipped, org.read)],
    ["16 MB", answering(endlessly("["), org.read)],
    ["64 MB", answering(zipped, fetched)],
    ["64 MB", answering(endlessly('{"openapi":'), fetched)],
    ["aliases", () => discover({ document: ["openapi: 3.0.0", "a0: &a0 x", ...aliases].join("\n") })],
  ];
  for (const [words, ask] of cases) expect(refusalOf(await ask())).toEqual(pastLimit(words));

  const fields = Object.fromEntries(
    Array.from({ length: 50_000 }, (_unused, n) => [n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]), 1]),
  );
  org.system.answer = (_request, response) => json(response, 200, { id: "INV-1", total: 1, ...fields });
  expect((await org.read()).body.status).toBe("succeeded");
  expect((await org.admin.get(`${org.finance}/operations/getInvoice/responses`)).shape.length).toBeLessThanOrEqual(
    2000,
  );
});

test("a catastrophic pattern is cut off, in an operation's schema and in a grant", async () => {
  const org = await working(product);
  const schema = { type: "string", pattern: "^(a+)+$" };
  const find = `${org.finance}/operations/find`;
  await org.admin.ok("PUT", find, { method: "GET", path: "/find", parameters: [{ name: "id", in: "query", schema }] });
  await org.admin.post(`${find}/enable`, { input: { id: "aa" } });
  await org.goLive("clerk", ["finance.find", { name: "finance.getInvoice", narrow: { properties: { id: schema } } }]);
  for (const operation of ["find", "getInvoice"]) {
    expect(refusalOf(await org.call(operation, { id: `${"a".repeat(60)}!` }))).toEqual(pastLimit("pattern"));
    expect((await org.call(operation, { id: "aaa" })).body.status).toBe("succeeded");
  }
});

test("a run's memory, output and calls, a statement's rows, and a holder's waiting writes end at their limits", async () => {
  const org = await working(product);
  const run = async (code) => refusalOf({ body: await org.run(code) });
  expect(await run('const all = []; for (;;) all.push("x".repeat(1e6) + all.length)')).toEqual(pastLimit("64 MB"));
  expect(await run('return "x".repeat(2e6)')).toEqual(pastLimit("1 MB"));
  expect(await run('for (;;) api.finance.getInvoice({ id: "1" })')).toEqual(pastLimit("1,?000"));

  await org.admin.post(`${org.base}/connections`, { name: "books", ...(await newDatabase()).connection });
  const sql = "select generate_series(1, 1000000000)";
  expect(refusalOf(await org.admin.request("POST", `${org.base}/connections/books/query`, { sql }))).toEqual(
    pastLimit("10,?000"),
  );

  // Copies of one write stand in for 999 more calls.
  const { writeId } = await org.pay(1);
  await product.store.sql(`insert into writes overriding system value select (jsonb_populate_record(w, jsonb_build_object('id', w.id || n, 'seq', -n))).*
    from writes w, generate_series(1, 999) n where w.id = '${writeId}'`);
  expect(refusalOf({ body: await org.pay(2) })).toEqual(pastLimit("1000 writes"));
});

test("an organization with a stalled system and a queue for its lock holds up no other", async () => {
  const [busy, other] = [await working(product), await working(product)];
  for (const org of [busy, other]) {
    await org.admin.ok("PUT", `${org.base}/policy`, { name: "Soon", classes: ["high"], delaySeconds: 0.01 });
  }
  const stalled = [];
  busy.system.answer = (_request, response) => stalled.push(response);
  const reads = Array.from({ length: 60 }, () => busy.read());
  await busy.pay(1);
  await expect.poll(() => stalled.length).toBe(61);

  const lock = await product.store.holding(`select 1 from organizations where name = '${busy.name}' for update`);
  const writes = Array.from({ length: 40 }, (_unused, n) => busy.pay(n + 2));
  await expect
    .poll(async () => (await product.store.sql("select 1 from pg_locks where not granted")).length)
    .toBeGreaterThan(0);
  const own = await other.pay(1);
  await expect.poll(async () => (await other.write(own)).status).toBe("sent");
  expect((await other.run('return (await api.finance.getInvoice({ id: "1" })).total')).output).toBe(119);

  busy.system.answerAsUsual();
  for (const response of stalled) json(response, 200, { id: "1", total: 1 });
  await lock.end();
  expect(new Set((await Promise.all(writes)).map(({ status }) => status))).toEqual(new Set(["approved"]));
  await Promise.all(reads);
});
