// Runs that wait on a slow system: many at once, what they cost while they wait, and what another agent notices.
import { setTimeout } from "node:timers/promises";
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { EXECUTOR_READ, startExecutor } from "./executor.ts";
import { interleaved, memoryOf, p50, report, timed } from "./measure.ts";

const SYSTEM_MS = 500;
const AT_ONCE = 200;
const WAITING = 500;
const WAIT_MS = 6000;
const OUR_READ = '(await api.finance.getInvoice({ id: "INV-4471" }))';

const slowly = (read, ms) => `${read.replace("INV-4471", `slow-${ms}`)}.lines[13].item`;

async function expecting(answering, text) {
  const answer = await answering;
  if (!answer.includes(text)) throw new Error(`Expected ${text} in: ${answer.slice(0, 300)}`);
}

const runAll = (client, tool, count, code) =>
  Promise.all(Array.from({ length: count }, () => expecting(client.call(tool, { code }), "Article number 13")));

async function atOnce(system, ours) {
  const executor = await startExecutor();
  try {
    await executor.addFinance(system.url);
    const theirs = await toolCaller(executor);
    const both = [
      () => runAll(ours, "run", AT_ONCE, `return ${slowly(OUR_READ, SYSTEM_MS)}`),
      () => runAll(theirs, "execute", AT_ONCE, `return ${slowly(EXECUTOR_READ, SYSTEM_MS)}`),
    ];
    const name = `${AT_ONCE} runs at once on a ${SYSTEM_MS} ms system, ms`;
    const first = [await timed(both[0]), await timed(both[1])].map(Math.round);
    console.log(`${name}, as the first runs after a start: ${first[0]}, Executor ${first[1]}`);
    await interleaved(both, 2, timed);
    const [our, their] = await interleaved(both, 5, timed);
    report(name, our, ["the system", SYSTEM_MS], { atMost: 2 });
    report(name, our, ["Executor", their], { atMost: 1 / 2 });
    await theirs.close();
  } finally {
    await executor.stop();
  }
}

async function besideOthers(product, busy) {
  await product.goLive("other", ["finance"]);
  const other = await toolCaller({ ...product, ...(await product.admin.post("/orgs/bench/agents/other/tokens")) });
  const returnOne = () => expecting(other.call("run", { code: "return 1" }), '"output":1');
  await p50(returnOne, 1000);
  const idle = await p50(returnOne, 301);

  // A run that has computed for a while keeps its machine. Any other holds only its journal.
  for (const [kind, before] of [
    ["wait", ""],
    ["wait after computing", "for (const end = Date.now() + 4; Date.now() < end; );"],
  ]) {
    const memory = memoryOf(product.pid);
    const waiting = runAll(busy, "run", WAITING, `${before} return ${slowly(OUR_READ, WAIT_MS)}`);
    await setTimeout(WAIT_MS - 1500);
    const each = (memoryOf(product.pid) - memory) / WAITING;
    report(
      `Another agent's \`return 1\` while ${WAITING} runs ${kind}, p50 in ms`,
      await p50(returnOne, 301),
      ["idle", idle],
      { atMost: 3 },
    );
    report(`Memory of each of ${WAITING} runs that ${kind}, MiB`, each, ["allowed", 2], { atMost: 1 });
    await waiting;
  }

  let isComputing = true;
  const endless = Array.from({ length: 4 }, () =>
    expecting(busy.call("run", { code: "for (;;);" }), "computed for more"),
  );
  const ended = Promise.all(endless).finally(() => {
    isComputing = false;
  });
  let longest = 0;
  for (; isComputing; await setTimeout(5)) longest = Math.max(longest, await timed(returnOne));
  await ended;
  console.log(
    `The longest \`return 1\` while another agent's four endless loops run to their limit: ${Math.round(longest)} ms`,
  );
  await other.close();
}

/** Sixteen runs at once, each of which reads 15 MB. */
async function largeAnswers(system) {
  const product = await startCountersign(system.url);
  try {
    const client = await toolCaller(product);
    const code = `return ${OUR_READ.replace("INV-4471", "large-15-prose")}.lines[13].item`;
    const [all, one] = [
      await timed(() => runAll(client, "run", 16, code)),
      await timed(() => runAll(client, "run", 1, code)),
    ];
    const peak = Math.round(memoryOf(product.pid, "VmHWM"));
    console.log(
      `A run that reads 15 MB: ${Math.round(one)} ms. Sixteen at once: ${Math.round(all)} ms, peak ${peak} MiB.`,
    );
    await client.close();
  } finally {
    await product.stop();
  }
}

export async function slowRuns(system) {
  const product = await startCountersign(system.url);
  try {
    const client = await toolCaller(product);
    await atOnce(system, client);
    await besideOthers(product, client);
    await client.close();
  } finally {
    await product.stop();
  }
  await largeAnswers(system);
}
