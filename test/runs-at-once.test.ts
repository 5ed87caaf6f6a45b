// Many runs share a thread, and a run that has to leave its thread is replayed on another.
import { describe, expect, test } from "vitest";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const MB = 1024 * 1024;
const read = (id) => `api.finance.getInvoice({ id: ${id} })`;
const idOf = ({ url }) => decodeURIComponent(url.split("/").at(-1));

/** Makes the system keep back its answers for ids that begin with "held", until the returned function is called. */
function holdAnswers({ system }) {
  const held = [];
  system.answer = (request, response) => {
    const answer = () => json(response, 200, { id: idOf(request), total: 1 });
    if (idOf(request).startsWith("held")) held.push(answer);
    else answer();
  };
  return { count: () => held.length, release: () => held.splice(0).map((answer) => answer()) };
}

/** Code whose result shows whether it saw the same clock, random values and order of answers from start to end. */
const witness = (work) => `const mark = [crypto.randomUUID(), Math.random(), Date.now(), performance.now()].join(" ");
  console.log("before");
  ${work}
  const first = await Promise.race([${read('"a " + mark')}, ${read('"b " + mark')}]);
  const { writeId } = await api.finance.pay({ body: { amount: 1, memo: mark } });
  const held = await ${read('"held " + first.id')};
  console.log("after");
  return { isSame: held.id === "held " + first.id && first.id.endsWith(mark), mark, writeId };`;

function expectEachOnce(org, results) {
  for (const { output, logs, writes, error } of results) {
    expect({ error, logs, isSame: output?.isSame }).toEqual({ logs: ["before", "after"], isSame: true });
    expect(writes).toMatchObject([{ writeId: output.writeId, input: { body: { memo: output.mark } } }]);
  }
  const asked = org.system.received.map(idOf);
  expect([asked.length, new Set(asked).size]).toEqual([3 * results.length, 3 * results.length]);
}

describe("on a single thread", () => {
  const product = sharedProduct("sqlite", {
    COUNTERSIGN_LIMIT_RUN_WORKERS: "1",
    COUNTERSIGN_LIMIT_RUN_CPU_SECONDS: "0.5",
    COUNTERSIGN_LIMIT_RUN_MEMORY_MB: "8",
  });

  test("runs that wait hold no thread, and go on where they were when other code has ended theirs", async () => {
    const [org, other] = [await working(product), await working(product)];
    const held = holdAnswers(org);
    const running = Promise.all(
      Array.from({ length: 40 }, (_unused, n) =>
        org.run(witness(n % 8 ? "" : "for (const start = Date.now(); Date.now() < start + 5; ) Math.random();")),
      ),
    );
    await expect.poll(held.count, { timeout: 30_000 }).toBe(40);
    expect((await other.run("return 1")).output).toBe(1);
    for (const [code, message] of [
      ["for (;;);", "computed for more"],
      ["for (const kept = []; ; ) kept.push('x'.repeat(1e5) + kept.length)", "more than 8 MB"],
      [`const n: number = ${"(".repeat(50_000)}1${")".repeat(50_000)}`, "nested too deeply"],
    ])
      expect((await other.run(code)).error.message).toContain(message);
    expect((await org.run("const n: number = 1; return n")).output).toBe(1);
    held.release();
    expectEachOnce(org, await running);
  });

  test("many short steps count towards the CPU limit, and what endless code printed is kept", async () => {
    const org = await working(product);
    const steps = await org.run(`for (;;) { await ${read('"1"')}; for (let n = 0; n < 2e5; n++); }`);
    expect(steps.error.message).toContain("computed for more than 0.5 s");
    expect(await org.run("console.log('so far'); for (;;);")).toMatchObject({ status: "failed", logs: ["so far"] });
  });
});

describe("with little room", () => {
  const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_IN_FLIGHT_MB: "4" });

  test("a run leaves a thread on which another computes, without waiting for it", async () => {
    const [org, other] = [await working(product), await working(product)];
    const [held, otherHeld] = [holdAnswers(org), holdAnswers(other)];
    const running = org.run(witness(""));
    await expect.poll(held.count).toBe(1);
    const computing = other.run(
      `await ${read('"held"')}; for (const start = Date.now(); Date.now() < start + 2000; );`,
    );
    await expect.poll(otherHeld.count).toBe(1);
    otherHeld.release();
    await expect.poll(async () => (await other.log("kind=call"))[0].subject).toBe("finance.getInvoice");
    held.release();
    expectEachOnce(org, [await Promise.race([running, computing])]);
    expect((await computing).status).toBe("succeeded");
  });

  test("a 15 MB answer raises a run's memory limit, also when the budget has room for only one", async () => {
    const org = await working(product);
    const lines = Array.from({ length: 330_000 }, (_unused, n) => ({ n, item: `Größe ${n} €`, tags: [] }));
    const large = JSON.stringify({ id: "1", total: 1, lines });
    expect(Buffer.byteLength(large)).toBeGreaterThan(15 * MB);
    org.system.answer = (_request, response) => json(response, 200, large);
    const code = `return (await ${read('"1"')}).lines.at(-1).item`;
    const results = await Promise.all([org.run(code), org.run(code)]);
    expect(results.map(({ output, error }) => error ?? output)).toEqual(["Größe 329999 €", "Größe 329999 €"]);
  });

  test("a run can page through more data than its journal holds", async () => {
    const org = await working(product);
    org.system.answer = (request, response) =>
      json(response, 200, { id: idOf(request), total: 1, note: "x".repeat(MB / 2) });
    const code = `let length = 0; for (let n = 0; n < 24; n++) length += (await ${read("String(n)")}).note.length; return length`;
    expect((await org.run(code)).output).toBe(12 * MB);
    expect(org.system.received).toHaveLength(24);
  });

  test("runs that hold more memory than the budget has room for take turns, and repeat nothing", async () => {
    const org = await working(product);
    const held = holdAnswers(org);
    const releasing = setInterval(held.release, 20);
    const code = witness("globalThis.kept = new Uint8Array(30e6).fill(1);");
    const results = await Promise.all(Array.from({ length: 6 }, () => org.run(code)));
    clearInterval(releasing);
    expectEachOnce(org, results);
  });
});

describe("with one run at a time for each caller", () => {
  const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_RUNS_AT_ONCE: "2", COUNTERSIGN_LIMIT_RUN_SECONDS: "2" });

  test("a run that only queued is told so, and another organization does not queue behind it", async () => {
    const [org, other] = [await working(product), await working(product)];
    org.system.answer = (_request, response) => setTimeout(() => json(response, 200, { id: "1", total: 1 }), 100);
    const code = `for (;;) await ${read('"1"')}`;
    const running = Promise.all([org.run(code), org.run(code)]);
    await expect.poll(() => org.system.received.length).toBeGreaterThan(0);
    expect((await Promise.race([other.run("return 1"), running])).output).toBe(1);
    expect((await running).map(({ error }) => error.message).toSorted()).toEqual([
      expect.stringContaining("waiting behind other runs"),
      expect.stringContaining("Split the work"),
    ]);
  });
});
