// What is done to the nodes and their store. Each fault ends with everything running again.
import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, decide } from "./load.ts";

const OUTAGE_MS = 400;
/** Requests that must fail before a full disk is given room again. */
const FAILURES_ON_A_FULL_DISK = 15;

export async function killNode({ nodes, random }, label) {
  const node = random.pick(`victim ${label}`, nodes);
  await node.stop("SIGKILL");
  await node.start();
}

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
  const failures = () => [...record.calls, ...record.decisions].filter(({ lost }) => lost).length;
  const before = failures();
  limitTo(Math.floor(random.chance(`room ${label}`) * 64 * 1024));
  while (failures() < before + FAILURES_ON_A_FULL_DISK) await sleep(50, null, { signal });
  await then(() => limitTo("unlimited"));
}

export const fillDisk = (run, label) => whileDiskIsFull(run, label, (makeRoom) => makeRoom());
export const killOnFullDisk = (run, label) => whileDiskIsFull(run, label, () => killNode(run, label));

/** One send is kept open while another node starts, and then while its own node is told to stop. */
export async function startAndDrainDuringASend(run) {
  const { nodes, upstream, admin, approver, signal } = run;
  const [sender, other] = nodes;
  const write = await ask(run, "held", "pay", 1);
  const arrived = upstream.nextWrite();
  const deciding = decide(run, approver, "approve", write, sender);
  const answer = await arrived;
  if (other) {
    await other.stop("SIGKILL");
    await other.start();
    const { body } = await admin.attempt("GET", `/writes/${write.writeId}`, undefined, other);
    if (body?.status !== "sending") throw new Error(`A node's start left another's send as ${body?.status}.`);
  }

  const stopped = sender.stop("SIGTERM");
  const listens = () => fetch(`${sender.url}/healthz`).then(Boolean, () => false);
  while (await listens()) await sleep(20, null, { signal });
  answer();
  const [{ body }, { code }] = [await deciding, await stopped];
  if (body?.status !== "sent" || code !== 0)
    throw new Error(`On SIGTERM, a send in progress ended as ${body?.status}, and its node with code ${code}.`);
  await sender.start();
}
