// A node gets SIGTERM in the middle of a bulk approval and a run, while 64 callers keep their connections busy.
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, inSeconds, insist, within } from "./insist.ts";
import { approveTogether, ask, hasEnded, read, readOverMcp } from "./load.ts";

const CALLERS = 64;
const BATCH = 12;
const EXIT_SECONDS = 20;
/** The time that a signal may take to reach a busy node. */
const NOTICE_MS = 1000;
const RUN_KEYS = ["slow-run-1", "slow-run-2", "slow-run-3"];

async function keepCalling(run, caller, isOver) {
  const answers = [];
  for (let index = 0; !isOver(); index++) {
    const key = `slow-${caller}-${index}`;
    const answer = await (caller % 4 ? read : readOverMcp)(run, key, { node: run.nodes[0] });
    answers.push({ ...answer, key });
    if (answer.lost) await sleep(100);
  }
  return answers;
}

/** A caller that has begun a request, and sends no more of it. */
async function stallRequest({ url }) {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  await once(socket.unref(), "connect");
  socket.write("POST /mcp HTTP/1.1\r\nhost: localhost\r\n");
}

const runOf = (run, keys, through) => {
  const code = keys.map((key) => `await api.books.getInvoice({ key: "${key}" });`).join("\n");
  return run.agent.attempt("POST", "/runs", { code }, through);
};

export async function stopUnderLoad(run) {
  const { nodes, record, admin } = run;
  const [node] = nodes;
  const hasArrived = (key) => record.arrivals.some((arrival) => arrival.key === key);
  const sends = () => record.arrivals.filter(({ method }) => method === "POST");
  const writes = await Array.fromAsync({ length: BATCH }, (_, index) => ask(run, `slow-w${index}`, "desk.pay", index));
  // This starts the sandbox, so that the runs below begin at once.
  await runOf(run, ["r-first"], { node });

  let hasExited = false;
  const isOver = () => hasExited || run.signal.aborted;
  const calling = Promise.all(Array.from({ length: CALLERS }, (_, caller) => keepCalling(run, caller, isOver)));
  calling.catch(() => {});
  await stallRequest(node);
  const approving = approveTogether(run, writes, (...request) => run.approver.attempt(...request, { node }));
  await eventually(run, 20, "The first sends", () => sends().length >= 2);
  const browser = new AbortController();
  const abandonedKeys = [...RUN_KEYS, ...RUN_KEYS].map((key, index) => `${key}-${index}`);
  const running = runOf(run, RUN_KEYS, { node });
  const abandoned = runOf(run, abandonedKeys, { node, hangUp: browser.signal });
  await eventually(run, 20, "The runs' first reads", () => [RUN_KEYS[0], abandonedKeys[0]].every(hasArrived));
  browser.abort();

  const [signalledAt, sentBefore] = [performance.now(), sends().length];
  const { code } = await within(EXIT_SECONDS, "Stopping", node.stop("SIGTERM"));
  const exitMs = performance.now() - signalledAt;
  hasExited = true;
  const furtherSends = sends().length - sentBefore;
  insist(code === 0, `The node ended with code ${code}.`);
  // One send may have been claimed already.
  insist(furtherSends <= 1, `The node began ${furtherSends} more sends.`);
  insist((await running).body?.status === "succeeded", "A run that was under way did not end.");
  insist(abandonedKeys.every(hasArrived), "A run whose caller had left did not end.");
  insist((await approving).ok, "The bulk approval got no answer.");
  await abandoned;
  const answers = (await calling).flat();
  for (const { key, ok, startedAt } of answers) {
    insist(ok || !hasArrived(key), `The read ${key} was made, and not answered.`);
    insist(!ok || startedAt < signalledAt + NOTICE_MS, `The read ${key} began after the signal, and was served.`);
  }

  await node.start();
  await eventually(run, 30, "Sending the rest of the batch", () => hasEnded(run, writes.at(-1)));
  insist(sends().length === BATCH, `${sends().length} of the batch's ${BATCH} writes arrived.`);
  const logged = new Set((await admin.all("/log")).map(({ detail }) => detail.request?.split("/").at(-1)));
  for (const { key, method } of record.arrivals) insist(method !== "GET" || logged.has(key), `The log lacks ${key}.`);
  return [
    `Exited after ${inSeconds(exitMs)}, with ${furtherSends} of the ${BATCH - sentBefore} unsent writes sent meanwhile`,
  ];
}
