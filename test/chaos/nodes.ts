// The built product as processes that can be killed, and the people and the agent who use whichever of them is up.
import { setTimeout as sleep } from "node:timers/promises";
import { clientOf, PASSWORD, signIn } from "../support/client.ts";
import { BIN, listening } from "../support/processes.ts";

/** Nothing listens here. The nodes share it, as they would behind a load balancer. */
const PUBLIC_URL = "http://127.0.0.1:4680";
/** Short leases, and room for all the runs that a storm's triggers start. */
export const USUAL_LIMITS = {
  COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "1.5",
  COUNTERSIGN_LIMIT_LEASE_GRACE_SECONDS: "1",
  COUNTERSIGN_LIMIT_TRIGGER_RUNS_PER_HOUR: "100000",
};
const RETRY_MS = 100;

const ORG = "/orgs/acme";

async function fetchJson(url, request) {
  const response = await fetch(url, request);
  return { status: response.status, body: await response.json() };
}

export function newNode(storeEnv, usualLimits, signal) {
  let running = null;
  const node = {
    publicUrl: PUBLIC_URL,
    up: false,
    async start(limits = usualLimits) {
      signal.throwIfAborted();
      const env = { ...storeEnv, ...limits, COUNTERSIGN_PUBLIC_URL: PUBLIC_URL };
      running = listening(process.execPath, [BIN, "serve", "--port", "0"], { env });
      const { url, pid, printed } = await running;
      Object.assign(node, { url, pid, printed, up: true });
    },
    /** Gives the function that thaws it. Meanwhile it gets no requests, as behind a load balancer. */
    freeze() {
      node.up = false;
      process.kill(node.pid, "SIGSTOP");
      return () => {
        process.kill(node.pid, "SIGCONT");
        node.up = true;
      };
    },
    readiness: () => fetchJson(`${node.url}/readyz`).catch(() => ({})),
    async stop(how) {
      const wasUp = node.up;
      node.up = false;
      const ended = await (await running?.catch(() => {}))?.stop(how);
      // A process that a signal ended has no exit code.
      if (wasUp && how === "SIGKILL" && ended.code !== null)
        throw new Error(`A node had ended by itself, with code ${ended.code}:\n${ended.stderr.slice(-2000)}`);
      return ended;
    },
  };
  return node;
}

/** An answer is `lost` when the caller cannot know what was done: the connection broke, or the node met a fault. */
function callerOf(nodes, headers, signal) {
  let turn = 0;
  async function nextNode() {
    while (!nodes.some(({ up }) => up)) await sleep(RETRY_MS, null, { signal });
    const running = nodes.filter(({ up }) => up);
    return running[turn++ % running.length];
  }
  /** `through.hangUp` is a signal on which the caller stops waiting, as when a browser is closed. */
  async function attempt(method, path, body, through = {}) {
    signal.throwIfAborted();
    const { hangUp, node = await nextNode() } = through;
    const startedAt = performance.now();
    const url = node.url + (/^\/(mcp|hooks)/.test(path) ? path : `/api/v1${ORG}${path}`);
    const request = { method, headers: { ...headers, ...through.headers }, body: JSON.stringify(body), signal: hangUp };
    const answer = await fetchJson(url, request).catch(() => {});
    const lost = !answer || ["internal", "unavailable"].includes(answer.body.code);
    const ok = answer?.status === 200;
    return { startedAt, endedAt: performance.now(), lost, ok, ...answer, error: ok ? undefined : answer?.body };
  }
  async function persist(method, path, body, onAttempt = (_answer) => {}) {
    for (;;) {
      const answer = await attempt(method, path, body);
      onAttempt(answer);
      if (!answer.lost) return answer;
      await sleep(RETRY_MS);
    }
  }
  async function ok(method, path, body) {
    const answer = await persist(method, path, body);
    if (!answer.ok) throw new Error(`${method} ${path} was refused: ${answer.body.message}`);
    return answer.body;
  }
  /** Gives every item of a list, as `keep` leaves it. */
  async function all(path, keep = (item) => item) {
    const items = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await ok("GET", `${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
      items.push(...page.items.map(keep));
      cursor = page.nextCursor;
    }
    return items;
  }
  return { attempt, persist, ok, all };
}

export const proveRead = (admin, name) =>
  admin.persist("POST", `/connections/${name}/operations/getInvoice/enable`, { input: { key: "proof" } });

export async function proveWrite(admin, name, operation) {
  const proof = {
    input: { key: "proof", body: {}, ...(operation === "note" && { parent: "proof" }) },
    money: operation === "transfer",
  };
  const { writeId, digest } = await admin.ok("POST", `/connections/${name}/operations/${operation}/enable`, proof);
  await admin.ok("POST", `/writes/${writeId}/approve`, { digest });
}

/** Two people and an agent, which holds reads and writes on two connections, and a sender of webhooks. */
export async function setUp(nodes, upstream, signal) {
  const [first] = nodes;
  const asPerson = async (email) =>
    callerOf(nodes, { cookie: (await signIn(first, email)).cookie, origin: PUBLIC_URL }, signal);
  const account = (link) => ({ secret: /#(\S+)/.exec(link)[1], name: "Tester", password: PASSWORD });
  await clientOf(first).post("/setup", {
    ...account(first.printed.stdout),
    email: "admin@example.test",
    organization: "acme",
  });
  const admin = await asPerson("admin@example.test");
  const { url } = await admin.ok("POST", "/invitations", { email: "approver@example.test", role: "approver" });
  await clientOf(first).post("/invitations/accept", account(url));

  for (const name of ["books", "desk"]) {
    await admin.ok("POST", "/connections", { name, kind: "api", address: upstream.url });
    await admin.ok("POST", `/connections/${name}/discover`, {});
    await proveRead(admin, name);
    for (const operation of ["pay", "note"]) await proveWrite(admin, name, operation);
  }
  for (const operation of ["refund", "transfer"]) await proveWrite(admin, "books", operation);
  const { version } = await admin.ok("PUT", "/agents/clerk", { resources: ["books", "desk"] });
  await admin.ok("POST", "/agents/clerk/activate", { version });
  const { token } = await admin.ok("POST", "/agents/clerk/tokens", {});
  return {
    admin,
    approver: await asPerson("approver@example.test"),
    agent: callerOf(nodes, { authorization: `Bearer ${token}` }, signal),
    sender: callerOf(nodes, { "content-type": "application/json" }, signal),
  };
}
