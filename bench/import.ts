// Importing GitHub's description, beside Executor. Each round starts each product afresh, so that its peak is its own.

import { setTimeout } from "node:timers/promises";
import { leanClient } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { startExecutor } from "./executor.ts";
import { OPERATIONS, withGithub } from "./github.ts";
import { inTurns, median, memoryOf, p50, report, timed } from "./measure.ts";

const ROUNDS = 5;
const PAUSE_MS = 20;

function requireAll(count) {
  if (count !== OPERATIONS) throw new Error(`${count} operations were imported, not ${OPERATIONS}.`);
}

/** Times the import while another caller keeps asking. */
async function measure({ pid }, load, otherCall) {
  await p50(otherCall, 20);
  const waits = [];
  let busy = true;
  const asking = (async () => {
    for (; busy; await setTimeout(PAUSE_MS)) waits.push(await timed(otherCall));
  })();
  const ms = await timed(load).finally(() => {
    busy = false;
  });
  await asking;
  return { ms, memory: memoryOf(pid, "VmHWM"), usualWait: median(waits), longestWait: Math.max(...waits) };
}

async function ours(system, url) {
  const product = await startCountersign(system.url);
  const client = await leanClient("2025-11-25")(product);
  const { admin } = product;
  const github = "/orgs/bench/connections/github";
  async function load() {
    const credential = { type: "bearer", token: "the-benchmark-key" };
    await admin.post("/orgs/bench/connections", { name: "github", kind: "api", address: system.url, credential });
    requireAll((await admin.post(`${github}/discover`, { url })).added.length);
  }
  try {
    return {
      ...(await measure(product, load, client.read)),
      page: await p50(() => admin.get(`${github}/operations`), 11),
      search: await p50(() => admin.get(`${github}/operations?search=create+issue`), 11),
      again: await timed(async () => requireAll((await admin.post(`${github}/discover`, { url })).found)),
    };
  } finally {
    await client.close();
    await product.stop();
  }
}

async function theirs(system, url) {
  const executor = await startExecutor();
  async function load() {
    requireAll((await executor.addSpec("github", url, system.url)).toolCount);
    await executor.connect("github", "the-benchmark-key");
  }
  return measure(executor, load, () => executor.request("GET", "/connections")).finally(executor.stop);
}

export async function importing(system) {
  const [our, their] = await withGithub((url) => inTurns([ours, theirs], ROUNDS, (run) => run(system, url)));

  const all = (rounds, key) => rounds.map((round) => Math.round(round[key]));
  const spread = (rounds, key) =>
    `${median(all(rounds, key))} (${Math.min(...all(rounds, key))} to ${Math.max(...all(rounds, key))})`;
  for (const [name, key, atMost] of [
    ["Importing GitHub's description, ms", "ms", 1 / 3],
    ["Peak memory, MiB", "memory", 1 / 2],
  ]) {
    report(name, median(all(our, key)), ["Executor", median(all(their, key))], { atMost });
    console.log(`  Rounds: ${all(our, key).join(", ")}; Executor ${all(their, key).join(", ")}`);
  }
  console.log(`Another call meanwhile, p50 in ms: ${spread(our, "usualWait")}, Executor ${spread(their, "usualWait")}`);
  console.log(`Its longest wait, ms: ${spread(our, "longestWait")}, Executor ${spread(their, "longestWait")}`);
  console.log(`The Operations tab, ms: a page ${spread(our, "page")}, a search ${spread(our, "search")}`);
  console.log(`Discover again, ms: ${spread(our, "again")}`);
}
