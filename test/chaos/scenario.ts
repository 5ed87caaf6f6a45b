// One scenario, from an empty store to its record.
import { setTimeout as sleep } from "node:timers/promises";
import { startAndDrainDuringASend } from "./faults.ts";
import { SETTLE_MS } from "./follow.ts";
import { makeWrites } from "./jobs.ts";
import { briefly, keepReading, keepRevoking, keepTidying, revoke } from "./load.ts";
import { newNode, setUp, USUAL_LIMITS } from "./nodes.ts";
import { openStore } from "./stores.ts";
import { finishTriggers, keepApprovingTriggered, startTriggers, TRIGGERED } from "./triggers.ts";
import { startUpstream } from "./upstream.ts";

/** How long a fault waits for a moment to strike at. */
const AIM_MS = 1000;
/** Of every five faults, these strike in the middle of a resumed run. Five shares no factor with any cycle of faults. */
const AIMED_AT_A_RUN = [1, 3];
/** The writes stay this far ahead of the last fault at most, as a share of those between two faults. */
const LEAD = 0.9;

/** Spreads the faults over the writes. Each strikes when most is at stake: as a write arrives, or as a resumed run reads. */
async function storm(run, scenario) {
  const { jobs, faults } = scenario;
  const { random, upstream, signal } = run;
  run.hook = await startTriggers(run);
  const stretch = jobs / (faults.length + 1);
  const progress = { begun: 0, allowed: stretch * (1 + LEAD), over: false };
  const until = async (isSo) => {
    while (!isSo()) await sleep(10, null, { signal });
  };

  async function strike() {
    for (const [index, fault] of faults.entries()) {
      await until(() => progress.begun >= stretch * (index + 0.5 + random.chance(`moment ${index}`) / 2));
      if (AIMED_AT_A_RUN.includes(index % 5)) await Promise.race([upstream.nextResumedRead(), sleep(3 * AIM_MS)]);
      else await Promise.race([upstream.nextWrite(), sleep(AIM_MS)]);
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
  const meanwhile = [keepReading, keepRevoking, keepTidying, keepApprovingTriggered];
  await Promise.all([work, ...meanwhile.map((keep) => keep(run, () => progress.over))]);
  await finishTriggers(run);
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
const briefEntry = ({ kind, action, outcome, writeId, runId, detail: { request, reason } }) => ({
  kind,
  action,
  outcome,
  writeId,
  runId,
  detail: { request, reason },
});

async function play(scenario, random, signal, stack) {
  const record = {
    ...{
      calls: [],
      asks: [],
      decisions: [],
      settlements: [],
      revocations: [],
      arrivals: [],
      transfers: [],
      repeats: [],
    },
    ...{ steps: [], chainRuns: [], waitingRuns: [], deliveries: [], items: [], schedule: {} },
  };
  const upstream = await startUpstream(random, record);
  stack.defer(upstream.stop);
  const { postgres, relay, envs } = await openStore(scenario, stack);
  const nodes = envs.map((env) => newNode(env, scenario.limits ?? USUAL_LIMITS, signal));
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
  const runs = await run.admin.all("/runs", ({ runId, name, status }) => ({ runId, name, status }));
  const triggeredRuns = runs.filter(({ name }) => name === TRIGGERED);
  return { ...record, upstream: upstream.url, held: all.length, writes, log, triggeredRuns, findings };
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
