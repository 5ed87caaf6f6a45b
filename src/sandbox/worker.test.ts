import { on } from "node:events";
import { Worker } from "node:worker_threads";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { defaultLimits } from "../platform/limits.ts";
import { workerPath } from "../platform/package.ts";

function startWorker() {
  const progress = new Float64Array(new SharedArrayBuffer(32));
  const worker = new Worker(workerPath("sandbox"), {
    workerData: { limits: defaultLimits, globals: ["api"], progress },
  });
  const messages = on(worker, "message");
  afterAll(() => worker.terminate());
  const received = [];
  let lastSeat = 0;
  return {
    open(journal, ownerKey = "clerk") {
      worker.postMessage([{ type: "open", seat: ++lastSeat, ownerKey, journal, cpuMs: 0 }]);
      return lastSeat;
    },
    post: (messages) => worker.postMessage(messages),
    async next() {
      if (received.length === 0) received.push(...(await messages.next()).value[0]);
      return received.shift();
    },
    step(seat, input) {
      worker.postMessage([{ type: "input", seat, input }]);
      return this.next();
    },
  };
}

const [first, second] = [startWorker(), startWorker()];
const start = (source) => ({ type: "start", frame: 1, site: "start", program: { form: "body", source }, json: "{}" });
const answer = (call, json = String(call), failed = false) => ({ type: "answer", frame: 1, call, failed, json });

const CODE = `const seen = [];
  const ask = (n) => api.get({ n }).then((value) => seen.push([value, Math.random()]), () => seen.push(crypto.randomUUID()));
  const calls = [1, 2, 3, 4, 5].map(ask);
  seen.push(Date.now(), new Date().toISOString(), performance.now(), performance.timeOrigin, await Promise.race(calls));
  await Promise.all(calls);
  return seen;`;

test("a replay on another thread, from any point and for any order of answers, ends as the run itself does", async () => {
  const order = fc.shuffledSubarray([1, 2, 3, 4, 5], { minLength: 5 });
  await fc.assert(
    fc.asyncProperty(order, fc.integer({ min: 1, max: 5 }), fc.uuid(), async (calls, moveAt, seed) => {
      const inputs = [start(CODE), ...calls.map((call) => (call === 3 ? answer(call, "{}", true) : answer(call)))];
      const seat = first.open({ seed, steps: [] });
      const steps = await Array.fromAsync(
        inputs.values().map(async (input) => ({ input, ...(await first.step(seat, input)) })),
      );
      const moved = second.open({ seed, steps: steps.slice(0, moveAt) });
      const rest = await Array.fromAsync(
        inputs
          .values()
          .drop(moveAt)
          .map((input) => second.step(moved, input)),
      );
      expect(steps.at(-1).effects).toMatchObject([{ type: "returned" }]);
      expect(rest.map(({ effects }) => effects)).toEqual(steps.slice(moveAt).map(({ effects }) => effects));
    }),
    { numRuns: 30 },
  );
});

test("a replay that asks for another call than the journal holds is stopped", async () => {
  const input = start("return api.pay({ id: crypto.randomUUID() })");
  const step = { input, ...(await first.step(first.open({ seed: "one", steps: [] }), input)) };
  expect(JSON.parse(step.effects[0].json).id).toMatch(
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
  );
  expect(await second.step(second.open({ seed: "other", steps: [step] }), answer(1))).toMatchObject({
    type: "diverged",
  });
});

test("code that throws out of the middle of QuickJS leaves its machine whole for the next run", async () => {
  const run = async (code) => (await first.step(first.open({ seed: "", steps: [] }), start(code))).effects[0];
  const depth = "let depth = 0; const down = () => { depth++; down(); }; try { down(); } catch {} return depth;";
  const before = await run(depth);
  const breaking = `Map.prototype.set = () => { throw new Error("out"); };
    const down = (n) => (n ? down(n - 1) : Promise.reject(1)); down(100);`;
  expect((await run(breaking)).json).toContain("Error: out");
  expect(await run(depth)).toEqual(before);
});

test("callers take turns on a thread", async () => {
  const seats = ["busy", "busy", "busy", "busy", "other"].map((owner) => first.open({ seed: "", steps: [] }, owner));
  first.post(seats.map((seat) => ({ type: "input", seat, input: start("return 1") })));
  const served = await Array.fromAsync(seats, async () => seats.indexOf((await first.next()).seat));
  expect(served).toEqual([0, 4, 1, 2, 3]);
});

// The checksums were recorded once. If this test fails, a run that waits during an upgrade could not be resumed.
test("a stored journal leads to its open calls, and on to the same result", async () => {
  const source = `const first = await api.pay({ at: Date.now(), key: crypto.randomUUID() });
    const second = await api.pay({ after: writes.ref(first, "id"), share: Math.random() });
    return [await writes.outcome(second), Math.random()];`;
  const receipt = (number) => `{"writeId":"wr_${number}","status":"pending","operation":"pay"}`;
  const steps = [
    { input: start(source), clock: [1_800_000_000_000, 1], checksum: 1149043956 },
    { input: answer(1, receipt(1)), clock: [], checksum: 2013696020 },
    { input: answer(2, receipt(2)), clock: [], checksum: 1643835397 },
  ];
  const seat = first.open({ seed: "stored", steps });
  expect((await first.step(seat, { type: "recall" })).effects).toMatchObject([
    { call: 3, name: "writes.outcome", json: '{"writeId":"wr_2"}' },
  ]);
  expect((await first.step(seat, answer(3, '"paid"'))).effects).toMatchObject([
    { json: '["paid",0.6971510591068752]' },
  ]);
});
