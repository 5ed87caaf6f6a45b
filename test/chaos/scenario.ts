// One scenario, from an empty store to its record.
import { setTimeout as sleep } from "node:timers/promises";
import { startAndDrainDuringASend } from "./faults.ts";
import { briefly, keepReading, keepRevoking, keepTidying, makeWrites, revoke } from "./load.ts";
import { newNode, SHORT_LEASES, setUp } from "./nodes.ts";
import { openStore } from "./stores.ts";
import { startUpstream } from "./upstream.ts";

/** How long a fault waits for a send to strike at. */
const AIM_MS = 1000;
/** A booking that dies with its node is made up for by the sweep of each minute. */
const SETTLE_MS = 150_000;
/** The writes stay this far ahead of the last fault at most, as a share of those between two faults. */
const LEAD = 0.9;

/** Spreads the faults over the writes. Each strikes as a write arrives, when most is at stake. */
async function storm(run, scenario) {
  const { jobs, faults } = scenario;
  const { random, upstream, signal } = run;
  const stretch = jobs / (faults.length + 1);
  const progress = { begun: 0, allowed: stretch * (1 + LEAD), over: false };
  const until = async (isSo) => {
    while (!isSo()) await sleep(10, null, { signal });
  };

  async function strike() {
    for (const [index, fault] of faults.entries()) {
      await until(() => progress.begun >= stretch * (index + 0.5 + random.chance(`moment ${index}`) / 2));
      await Promise.race([upstream.nextWrite(), sleep(AIM_MS)]);
      await fault(run, index);
      progress.allowed += stretch;
    }
    progress.allowed = jobs;
  }
  async function mayBegin(index) {
    await until(() => index < progress.allowed);
    progress.begun += 1;
  }
  const revokeRefunds = () => until(() => progress.begun > jobs * 0.6).then(() => revoke(run, "refund"));
  const work = Promise.all([makeWrites(run, scenario, mayBegin), strike(), revokeRefunds()]).finally(() => {
    progress.over = true;
  });
  await Promise.all([work, ...[keepReading, keepRevoking, keepTidying].map((keep) => keep(run, () => progress.over))]);
}

/** Whatever is still under way after this is for the judge. */
async function settle({ admin }) {
  const giveUpAt = performance.now() + SETTLE_MS;
  const count = async (status) => (await admin.ok("GET", `/writes?status=${status}&limit=1`)).items.length;
  while ((await count("approved")) + (await count("sending")) > 0 && performance.now() < giveUpAt) await sleep(200);
}

const briefWrite = (write) => ({
  ...briefly(write),
  ...{ purpose: write.purpose, money: write.money, input: { key: write.input.key } },
});
const briefEntry = ({ kind, action, outcome, writeId, detail: { request } }) => ({
  kind,
  action,
  outcome,
  writeId,
  detail: { request },
});

async function play(scenario, random, signal, stack) {
  const record = { calls: [], decisions: [], revocations: [], arrivals: [], transfers: [], repeats: [] };
  const upstream = await startUpstream(random, record);
  stack.defer(upstream.stop);
  const { postgres, relay, envs } = await openStore(scenario, stack);
  const nodes = envs.map((env) => newNode(env, scenario.limits ?? SHORT_LEASES, signal));
  for (const node of nodes) stack.defer(() => node.stop("SIGKILL"));

  // Together, on an empty store. A node that is to keep a send open has the usual limits at first.
  await Promise.all(nodes.map((node, index) => node.start(scenario.drains && index === 0 ? {} : undefined)));
  const run = { random, signal, record, upstream, postgres, relay, nodes, ...(await setUp(nodes, upstream, signal)) };
  if (scenario.drains) await startAndDrainDuringASend(run);
  const findings = scenario.drill ? await scenario.drill(run) : await storm(run, scenario);
  await settle(run);
  const all = await run.admin.all("/writes", briefWrite);
  const writes = all.filter(({ purpose, money }) => purpose === "call" && !money);
  const log = await run.admin.all("/log", briefEntry);
  return { ...record, upstream: upstream.url, held: all.length, writes, log, findings };
}

/** Whatever becomes of it, nothing is left running. */
export async function recordOf(scenario, random, bound) {
  const ending = new AbortController();
  const signal = AbortSignal.any([bound, ending.signal]);
  const cutOff = new Promise((_never, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  await using stack = new AsyncDisposableStack();
  try {
    return await Promise.race([play(scenario, random, signal, stack), cutOff]);
  } finally {
    ending.abort();
  }
}
