// One of two nodes is frozen with SIGSTOP while it holds the organization's lock, and is about to send a read and a write.
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, inSeconds, insist, within } from "./insist.ts";
import { ask, decide, hasEnded, read, revoke } from "./load.ts";
import { MOMENTS } from "./moments.ts";
import { proveRead, proveWrite } from "./nodes.ts";

const TAKES_EFFECT_SECONDS = 10;
const QUEUING_MS = 300;

/** Brings the node to the moment, and gives its open requests and the functions that let it go on. */
async function leadTo(run, node, moment, write, readKey) {
  const { relay, admin } = run;
  const [requests, releases] = [[], []];
  async function stopAt(name, request) {
    const kept = relay.keepBack(MOMENTS[name]);
    requests.push(request());
    releases.push(await within(10, `Reaching the moment ${name}`, kept));
  }
  const change = () => admin.attempt("PATCH", "", { agentsMd: readKey }, { node });

  await stopAt("tokenChecked", () => read(run, readKey, { node }));
  await stopAt(moment, () => decide(run, run.approver, "approve", write, { node }));
  // With the claim committed the lock is free, so a change takes it. Another change waits for it in the store.
  if (moment === "claimCommitted") await stopAt("lockTaken", change);
  requests.push(change());
  await sleep(QUEUING_MS);
  return { requests, releases };
}

/** `stoppedBy` says whether the write's operation is revoked, or its connection disabled. */
async function freezeAt(run, moment, stoppedBy) {
  const [frozen, other] = run.nodes;
  const keys = [`r-${moment}-${stoppedBy}`, `sure-${moment}-${stoppedBy}`];
  const write = await ask(run, keys[1], stoppedBy === "revoke" ? "books.refund" : "desk.pay", 1);
  const { requests, releases } = await leadTo(run, frozen, moment, write, keys[0]);
  const thaw = frozen.freeze();
  const frozenAt = performance.now();
  // A node that is frozen half-way through a statement sends the rest only when it runs again.
  const afterThaw = moment === "claimHalfSent" ? releases.splice(1) : [];
  for (const release of releases) release();

  const disabling = run.admin.ok("POST", "/connections/desk/disable", {});
  const tightened = Promise.all([revoke(run, "getInvoice"), revoke(run, "refund"), disabling]);
  const revocations = await within(TAKES_EFFECT_SECONDS, `At ${moment}, revoking and disabling`, tightened);
  const waitedMs = performance.now() - frozenAt;
  insist(!(await read(run, `${keys[0]}-other`, { node: other })).ok, "A revoked read was let through.");

  thaw();
  for (const release of afterThaw) release();
  await within(15, "The thawed node's answers", Promise.all(requests));
  await eventually(run, 15, "The end of the thawed node's write", () => hasEnded(run, write));
  for (const { key } of run.record.arrivals)
    insist(!keys.includes(key), `A node that was frozen at ${moment} sent ${key} after the ${stoppedBy}.`);

  for (const revocation of revocations.slice(0, 2)) revocation.until = performance.now();
  await run.admin.ok("POST", "/connections/desk/enable", {});
  await proveRead(run.admin, "books");
  await proveWrite(run.admin, "books", "refund");
  insist((await read(run, `${keys[0]}-again`, { node: frozen })).ok, "The thawed node does not serve.");
  return `Frozen at ${moment}: revoked and disabled after ${inSeconds(waitedMs)}, and the ${stoppedBy} stopped the write`;
}

/** Makes a drill of one freeze for each pair of a moment and `stoppedBy`. */
export const freezes = (pairs) => (run) => Array.fromAsync(pairs, (pair) => freezeAt(run, ...pair));
