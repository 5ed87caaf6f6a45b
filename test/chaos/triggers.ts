// An agent that starts by itself: from a webhook, a poll and a schedule. Each of its runs asks for one write.
import { setTimeout as sleep } from "node:timers/promises";
import { signers } from "../support/triggers.ts";
import { SETTLE_MS } from "./follow.ts";
import { decide } from "./load.ts";

export const TRIGGERED = "starter";
const AGENT = `/agents/${TRIGGERED}`;
const LOOK_MS = 700;
const RETRY_MS = 100;

const TRIGGERS = [
  { name: "hook", webhook: {} },
  { name: "fresh", poll: { call: "desk.listItems", items: "items", key: "key", minutes: 1 } },
  { name: "tick", schedule: "* * * * *", timeZone: "UTC" },
];

/** A schedule's runs all have the same input, so each takes the time as its key. */
const source = `export default function (input: { key?: string; amount?: number }) {
  return { key: input.key ?? "s" + Date.now(), amount: input.amount ?? 0 };
}`;
const stages = [
  { name: "job", call: "functions.jobOf", input: { key: "{{input.key?}}", amount: "{{input.amount?}}" } },
  { name: "pay", call: "books.pay", input: { key: "{{job.key}}", body: { amount: "{{job.amount}}" } } },
];

async function publish(admin, path, body) {
  const { version } = await admin.ok("PUT", path, body);
  if (path !== AGENT) await admin.ok("POST", `${path}/test`, {});
  await admin.ok("POST", `${path}/activate`, { version });
}

/** A poll looks once a minute at most, so Run now makes it look in between. */
async function look({ admin, signal }) {
  while (!(await admin.attempt("POST", `${AGENT}/triggers/fresh/run`, {})).ok) await sleep(RETRY_MS, null, { signal });
}

/** Gives the webhook's path and secret. */
export async function startTriggers(run) {
  const { admin, record } = run;
  await admin.ok("POST", "/connections/desk/operations/listItems/enable", { input: {} });
  await publish(admin, "/functions/jobOf", { source });
  await publish(admin, "/scripts/payJob", { stages });
  record.schedule.from = Date.now();
  await publish(admin, AGENT, { resources: ["desk.listItems"], script: "payJob", triggers: TRIGGERS });
  record.schedule.liveAt = Date.now();
  await look(run);
  const { url, secret } = await admin.ok("POST", `${AGENT}/triggers/hook/secret`, {});
  return { path: new URL(url).pathname, secret };
}

/** A sender repeats a delivery until it is acknowledged. Callers take the nodes in turn, so twins reach different ones. */
export async function oneDelivery({ sender, hook, random, record, signal }, index) {
  const key = `d${index}`;
  const event = { id: key, key, amount: index };
  const sign = random.pick(`signer ${key}`, Object.values(signers));
  record.asks.push({ key, asked: { amount: index } });
  async function deliver() {
    for (;;) {
      const headers = sign(hook.secret, JSON.stringify(event), { id: key });
      const { status, lost } = await sender.attempt("POST", hook.path, event, { headers });
      record.deliveries.push({ key, status, lost });
      if (!lost && status !== 429) return;
      await sleep(RETRY_MS, null, { signal });
    }
  }
  await Promise.all(Array.from({ length: random.pick(`twins ${key}`, [1, 2]) }, deliver));
  if (random.chance(`again ${key}`) < 0.25) await deliver();
}

/** The upstream's list grows by an item, and one or two nodes look at it. */
export async function oneItem(run, index) {
  const key = `i${index}`;
  run.record.asks.push({ key, asked: { amount: index } });
  run.record.items.push({ key, amount: index });
  await Promise.all(Array.from({ length: run.random.pick(`looks ${key}`, [1, 2]) }, () => look(run)));
}

/** Approves the triggered writes that are waiting, and gives their number. */
async function approveTriggered(run) {
  const { approver, record } = run;
  const { items } = await approver.ok("GET", "/writes?status=pending&limit=1000");
  const writes = items.filter(({ requestedBy }) => requestedBy.trigger);
  for (const { requestedBy, input } of writes)
    if (requestedBy.trigger === "tick") record.asks.push({ key: input.key, asked: { amount: 0 } });
  await Promise.all(writes.map((write) => decide(run, approver, "approve", write)));
  return writes.length;
}

export async function keepApprovingTriggered(run, isOver) {
  while (!isOver()) await approveTriggered(run).then(() => sleep(LOOK_MS));
}

/** Pauses the schedule once no time of it is due, and waits until the triggers have nothing left to do. */
export async function finishTriggers(run) {
  const { admin, record, signal } = run;
  const giveUpAt = performance.now() + SETTLE_MS;
  async function until(isSo) {
    while (!(await isSo()) && performance.now() < giveUpAt) await sleep(200, null, { signal });
  }
  const triggers = async () => (await admin.ok("GET", `${AGENT}/triggers`)).items;
  const running = async () => (await admin.ok("GET", "/runs?status=running&limit=1000")).items;

  record.schedule.until = Date.now();
  const isDue = ({ name, nextTimes }) => name === "tick" && Date.parse(nextTimes[0]) <= record.schedule.until;
  await until(async () => !(await triggers()).some(isDue));
  await admin.ok("POST", `${AGENT}/triggers/tick/pause`, {});
  await until(async () => (await triggers()).every(({ queued }) => queued === 0));
  await until(async () => (await running()).every(({ name }) => name !== TRIGGERED));
  await until(async () => (await approveTriggered(run)) === 0);
}
