// Code that calls operations, beside Executor.
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { EXECUTOR_READ, startExecutor } from "./executor.ts";
import { callsPerSecond, interleaved, p50, report } from "./measure.ts";

const CALLERS = 16;
const WARM_UP_MS = 15_000;

/** The reads are made one after another, and the code gives back a little of each. */
const reading = (call, times) =>
  `const items = []; for (let n = 0; n < ${times}; n++) items.push(${call}.lines[13].item); return items.join("|")`;

async function runner(server, tool, call) {
  const client = await toolCaller(server);
  const run = (times) => async () => {
    const answer = await client.call(tool, { code: reading(call, times) });
    if (!answer.includes(Array(times).fill("Article number 13").join("|")))
      throw new Error(`Not the invoice: ${answer.slice(0, 300)}`);
  };
  return { one: run(1), twenty: run(20), close: client.close };
}

export async function runs(system) {
  const [product, executor] = [await startCountersign(system.url), await startExecutor()];
  try {
    await executor.addFinance(system.url);
    const both = [
      await runner(product, "run", '(await api.finance.getInvoice({ id: "INV-4471" }))'),
      await runner(executor, "execute", EXECUTOR_READ),
    ];
    // By time, since one is much slower than the other.
    const forSeconds = async (seconds, call, callers) =>
      callsPerSecond(call, Math.ceil(seconds * (await callsPerSecond(call, 2 * callers, callers))), callers);
    for (const { one, twenty } of both) {
      const until = Date.now() + WARM_UP_MS;
      while (Date.now() < until) await Promise.all([twenty(), callsPerSecond(one, 40, CALLERS / 4)]);
    }

    for (const [name, key, atMost] of [
      ["A run with one read, p50 in ms", "one", 1 / 8],
      ["A run with 20 reads, p50 in ms", "twenty", 1 / 10],
    ]) {
      const [ours, theirs] = await interleaved(both, 7, (each) => p50(each[key], key === "one" ? 31 : 3));
      report(name, ours, ["Executor", theirs], { atMost });
    }
    const [ours, theirs] = await interleaved(both, 3, ({ one }) => forSeconds(2, one, CALLERS));
    report(`Runs a second, ${CALLERS} callers`, ours, ["Executor", theirs], { atLeast: 8 });
    await Promise.all(both.map(({ close }) => close()));
  } finally {
    await Promise.all([product.stop(), executor.stop()]);
  }
}
