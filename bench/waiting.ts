// What 10,000 waiting runs cost a server, beside one that has none. Both run at the same time.
import { setTimeout as sleep } from "node:timers/promises";
import { callsPerSecond, cpuMsOf, interleaved, memoryOf, p50, report, timed } from "./measure.ts";
import { expectEach, ORG, withPayments } from "./payments.ts";

const WAITING = 10_000;
const WOKEN = 1000;
/** Each background job runs at least once in this time. */
const IDLE_MS = 65_000;
const SETTLE_MS = 10_000;
const ENV = { COUNTERSIGN_LIMIT_WAITING_WRITES: String(2 * WAITING) };

const READ = 'return (await api.finance.getInvoice({ id: "INV-4471" })).lines[13].item';
const waitingCode = (amount) => `await api.finance.getInvoice({ id: "INV-4471" });
  return (await writes.outcome(await api.finance.pay({ id: "quick", body: { amount: ${amount} } }))).lines[13].item`;

const isAnswered = ({ output }) => output === "Article number 13";

async function compare(crowded, empty) {
  const both = [crowded, empty];
  const runs = [];
  let amount = 0;
  const startWaiting = ({ agent }) => agent.post(`${ORG}/runs`, { code: waitingCode(amount++) });
  const perSecond = await callsPerSecond(async () => runs.push(await startWaiting(crowded)), WAITING, 16);
  expectEach(runs, WAITING, ({ status }) => status === "waiting");
  console.log(`${WAITING} runs began to wait, ${Math.round(perSecond)} a second`);

  // Without a restart, the memory would also hold the garbage of starting them.
  for (const { product } of both) await product.halt().then(product.resume);
  await sleep(SETTLE_MS);
  const before = both.map(({ product }) => cpuMsOf(product.pid));
  await sleep(IDLE_MS);
  const [used, usedEmpty] = both.map(({ product }, index) => cpuMsOf(product.pid) - before[index]);
  report(`Processor time in ${IDLE_MS / 1000} idle seconds, ms`, used, ["with no waiting run", usedEmpty], {
    atMost: 1.25,
  });
  const [memory, memoryEmpty] = both.map(({ product }) => memoryOf(product.pid));
  report("Idle memory, MiB", memory, ["with no waiting run", memoryEmpty], { atMost: 1.1 });

  const read = async ({ agent }) => expectEach([await agent.post(`${ORG}/runs`, { code: READ })], 1, isAnswered);
  for (const each of both) await callsPerSecond(() => read(each), 3000, 4);
  const [ms, msEmpty] = await interleaved(both, 9, (each) => p50(() => read(each), 101));
  report("A run that never waits, p50 in ms", ms, ["with no waiting run", msEmpty], { atMost: 1.1 });

  // `waitSeconds` looks every 100 ms, which would hide the time that resuming takes.
  async function ending({ agent }, { runId }) {
    const look = () => agent.get(`${ORG}/runs/${runId}`);
    let run = await look();
    while (run.status === "waiting" || run.status === "running") run = await look();
    return run;
  }
  async function approveAndEnd(each) {
    const run = await startWaiting(each);
    return timed(async () => expectEach([await each.approve(run.writes).then(() => ending(each, run))], 1, isAnswered));
  }
  const [toEnd, toEndEmpty] = await interleaved(both, 41, approveAndEnd);
  report("From an approval to its run's end, p50 in ms", toEnd, ["with no waiting run", toEndEmpty], { atMost: 1.5 });

  const woken = runs.slice(0, WOKEN);
  const msToWake = await timed(async () => {
    await crowded.approve(woken.flatMap(({ writes }) => writes));
    expectEach(await Array.fromAsync(woken, (run) => ending(crowded, run)), WOKEN, isAnswered);
  });
  console.log(
    `One approval of ${WOKEN} writes, until all their runs' results were fetched: ${Math.round(msToWake)} ms`,
  );
}

export const waiting = (system) =>
  withPayments(system, (crowded) => withPayments(system, (empty) => compare(crowded, empty), ENV), ENV);
