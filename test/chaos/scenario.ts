// One scenario, from an empty store to its record.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { newPostgres } from "../support/postgres-server.ts";
import { scratchFolder } from "../support/programs.ts";
import { startAndDrainDuringASend } from "./faults.ts";
import { keepReading, keepRevoking, makeWrites, revoke } from "./load.ts";
import { newNode, setUp } from "./nodes.ts";
import { startUpstream } from "./upstream.ts";

/** How long a fault waits for a send to strike at. */
const AIM_MS = 1000;
/** A booking that dies with its node is made up for by the sweep of each minute. */
const SETTLE_MS = 150_000;
/** The writes stay this far ahead of the last fault at most, as a share of those between two faults. */
const LEAD = 0.9;

async function openStore(engine, stack) {
  if (engine === "sqlite") {
    const data = scratchFolder("chaos");
    stack.defer(() => rmSync(data, { recursive: true }));
    return { env: { COUNTERSIGN_DATA: data, COUNTERSIGN_DATABASE_URL: "" } };
  }
  const postgres = await newPostgres();
  stack.defer(postgres.remove);
  await postgres.start();
  const key = randomBytes(32).toString("base64");
  return { postgres, env: { COUNTERSIGN_DATABASE_URL: `${postgres.url}/postgres`, COUNTERSIGN_SECRET_KEY: key } };
}

/** Spreads the faults over the writes. Each strikes as a write arrives, when most is at stake. */
async function storm(run, { writes, faults }) {
  const { random, upstream, signal } = run;
  const stretch = writes / (faults.length + 1);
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
    progress.allowed = writes;
  }
  async function mayBegin(index) {
    await until(() => index < progress.allowed);
    progress.begun += 1;
  }
  const revokeRefunds = () => until(() => progress.begun > writes * 0.6).then(() => revoke(run, "refund"));
  const work = Promise.all([makeWrites(run, writes, mayBegin), strike(), revokeRefunds()]).finally(() => {
    progress.over = true;
  });
  await Promise.all([work, keepReading(run, () => progress.over), keepRevoking(run, () => progress.over)]);
}

/** Whatever is still under way after this is for the judge. */
async function settle({ admin }) {
  const giveUpAt = performance.now() + SETTLE_MS;
  const count = async (status) => (await admin.ok("GET", `/writes?status=${status}&limit=1`)).items.length;
  while ((await count("approved")) + (await count("sending")) > 0 && performance.now() < giveUpAt) await sleep(200);
}

async function play(scenario, random, signal, stack) {
  const record = { calls: [], decisions: [], revocations: [], arrivals: [], transfers: [], repeats: [] };
  const upstream = await startUpstream(random, record);
  stack.defer(upstream.stop);
  const { postgres, env } = await openStore(scenario.engine, stack);
  const nodes = Array.from({ length: scenario.nodes }, () => newNode(env, signal));
  for (const node of nodes) stack.defer(() => node.stop("SIGKILL"));

  // Together, on an empty store. A node that is to keep a send open has the usual limits at first.
  await Promise.all(nodes.map((node, index) => node.start(scenario.drains && index === 0 ? {} : undefined)));
  const run = { random, signal, record, upstream, postgres, nodes, ...(await setUp(nodes, upstream, signal)) };
  if (scenario.drains) await startAndDrainDuringASend(run);
  await storm(run, scenario);
  await settle(run);
  const writes = (await run.admin.all("/writes")).filter(({ purpose, money }) => purpose === "call" && !money);
  return { ...record, upstream: upstream.url, writes, log: await run.admin.all("/log") };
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
