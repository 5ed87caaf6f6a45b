// What is done to the nodes and their store. Each fault ends with everything running again.
import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { insist } from "./insist.ts";
import { ask, decide } from "./load.ts";

const OUTAGE_MS = 400;
const LONGEST_FREEZE_MS = 10_000;
/** Requests that must fail before a full disk is given room again. */
const FAILURES_ON_A_FULL_DISK = 15;

export async function killNode({ nodes, random }, label) {
  const node = random.pick(`victim ${label}`, nodes);
  await node.stop("SIGKILL");
  await node.start();
}

export async function stopNode({ nodes, random }, label) {
  const node = random.pick(`victim ${label}`, nodes);
  const { code } = await node.stop("SIGTERM");
  insist(code === 0, `On SIGTERM, a node ended with code ${code}.`);
  await node.start();
}

export async function freezeNode({ nodes, random }, label) {
  const thaw = random.pick(`victim ${label}`, nodes).freeze();
  await sleep(random.chance(`length ${label}`) * LONGEST_FREEZE_MS);
  thaw();
}

export const silenceSessions = ({ relay }) => relay.silence();

async function restartPostgres({ postgres }, signal) {
  await postgres.stop(signal);
  await sleep(OUTAGE_MS);
  await postgres.start();
}
export const crashPostgres = (run) => restartPostgres(run, "SIGQUIT");
export const stopPostgres = (run) => restartPostgres(run, "SIGINT");

export const canFillDisk = () => spawnSync("prlimit", ["--version"]).status === 0;

/** Past a limit on the size of its files, the kernel refuses a process's writes, as it does on a full disk. */
async function whileDiskIsFull({ nodes: [node], random, record, signal }, label, then) {
  const limitTo = (bytes) => execFileSync("prlimit", ["--pid", String(node.pid), `--fsize=${bytes}:`]);
  const [calls, decisions] = [record.calls.length, record.decisions.length];
  const failures = () =>
    [...record.calls.slice(calls), ...record.decisions.slice(decisions)].filter(({ lost }) => lost);
  limitTo(Math.floor(random.chance(`room ${label}`) * 64 * 1024));
  while (failures().length < FAILURES_ON_A_FULL_DISK) await sleep(50, null, { signal });
  await then(() => limitTo("unlimited"));
}

export const fillDisk = (run, label) => whileDiskIsFull(run, label, (makeRoom) => makeRoom());
export const killOnFullDisk = (run, label) => whileDiskIsFull(run, label, () => killNode(run, label));

/** Approves a write through a node, and returns once the upstream has it and is keeping its answer back. */
async function openSend(run, key, through) {
  const write = await ask(run, key, "books.pay", 1);
  const arrived = run.upstream.nextWrite();
  const deciding = decide(run, run.approver, "approve", write, through);
  const statusOn = async (node) =>
    (await run.admin.attempt("GET", `/writes/${write.writeId}`, undefined, { node })).body?.status;
  return { answer: await arrived, deciding, statusOn };
}

/** Two sends are kept open while another node starts, and then while their own is told to stop. One's approver has left. */
export async function startAndDrainDuringASend(run) {
  const [node, other] = run.nodes;
  const browser = new AbortController();
  const awaited = await openSend(run, "held1", { node });
  const abandoned = await openSend(run, "held2", { node, hangUp: browser.signal });
  browser.abort();
  if (other) {
    await other.stop("SIGKILL");
    await other.start();
    const status = await awaited.statusOn(other);
    insist(status === "sending", `A node's start left another's send as ${status}.`);
  }

  const stopped = node.stop("SIGTERM");
  const listens = () => fetch(`${node.url}/healthz`).then(Boolean, () => false);
  while (await listens()) await sleep(20, null, { signal: run.signal });
  awaited.answer();
  const { body } = await awaited.deciding;
  // By then no request keeps the node open.
  await sleep(OUTAGE_MS);
  abandoned.answer();
  const { code } = await stopped;
  await node.start();
  const statuses = [body?.status, await abandoned.statusOn(node)];
  insist(
    code === 0 && statuses.every((status) => status === "sent"),
    `On SIGTERM, the sends in progress ended as ${statuses.join(" and ")}, and their node with code ${code}.`,
  );
}
