// Two nodes against one, on one PostgreSQL. It has no target. Where the nodes, the database and the callers share a few
// cores, a second node adds no processor, so the processor time of a call says more than the rate does.
import { BIN, listening } from "../test/support/processes.ts";
import { check, toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { withDatabases } from "./databases.ts";
import { cpuMsOf, inTurns, median } from "./measure.ts";

const SLOW_MS = 200;
const ROUNDS = 3;
const ROUND_MS = 1000;
/** Each connection with the number of its callers. A slow system takes more of them to load a node. */
const SYSTEMS = [
  ["an instant system", "finance", 16],
  [`a ${SLOW_MS} ms system`, "slow", 64],
];

function checkSent(text) {
  if (!text.includes('"status":"sent"')) throw new Error(`Not sent: ${text.slice(0, 300)}`);
}

const callsOn = (name) => ({
  Reads: (client) => client.call(`${name}__getInvoice`, { id: "INV-4471" }).then(check),
  Runs: (client) => client.call("run", { code: `return api.${name}.getInvoice({ id: "INV-4471" })` }).then(check),
  Writes: (client) => client.call(`${name}__note`, {}).then(checkSent),
});

/** Adds the connection `slow`, and lets a policy approve the write of both connections. */
async function setUp({ admin, goLive }, system) {
  const connections = "/orgs/bench/connections";
  await admin.post(connections, { name: "slow", kind: "api", address: `${system.url}/slow-${SLOW_MS}` });
  await admin.post(`${connections}/slow/discover`, { url: `${system.url}/openapi.json` });
  await admin.post(`${connections}/slow/operations/getInvoice/enable`, { input: { id: "INV-4471" } });
  for (const [, name] of SYSTEMS) {
    const { writeId, digest } = await admin.post(`${connections}/${name}/operations/note/enable`);
    await admin.post(`/orgs/bench/writes/${writeId}/approve`, { digest });
  }
  await goLive("clerk", ["finance", "slow"]);
  await admin.ok("PUT", "/orgs/bench/policy", { name: "All", classes: ["high"] });
}

/** The callers are spread evenly over the clients. The processor time is that of both nodes, and of the database. */
async function round(call, callers, clients, pids) {
  const [before, started] = [pids.map(cpuMsOf), performance.now()];
  let count = 0;
  async function caller(_unused, index) {
    for (; performance.now() < started + ROUND_MS; count++) await call(clients[index % clients.length]);
  }
  await Promise.all(Array.from({ length: callers }, caller));
  const rate = (count * 1000) / (performance.now() - started);
  const [first, second, database] = pids.map((pid, index) => (cpuMsOf(pid) - before[index]) / count);
  return { rate, nodes: first + second, database };
}

async function compare(what, measure, clients) {
  await measure(clients);
  const results = await inTurns([clients.slice(0, 1), clients], ROUNDS, measure);
  const both = (figure) => results.map((rounds) => median(rounds.map((each) => each[figure])));
  const [one, two] = both("rate");
  const change = (figure) =>
    both(figure)
      .map((ms) => ms.toFixed(2))
      .join(" to ");
  console.log(
    `${what}, a second: ${Math.round(one)} on one node, ${Math.round(two)} on two. Ratio ${(two / one).toFixed(2)}. Processor ms each: nodes ${change("nodes")}, database ${change("database")}`,
  );
}

export const nodes = (system) =>
  withDatabases(async (newDatabase, postgres) => {
    await using stack = new AsyncDisposableStack();
    const { env } = await newDatabase();
    const first = await startCountersign(system.url, undefined, env);
    stack.defer(first.stop);
    const second = await listening(process.execPath, [BIN, "serve", "--port", "0"], { env });
    stack.defer(second.stop);
    await setUp(first, system);
    const clients = await Promise.all([first, second].map(({ url }) => toolCaller({ url, token: first.token })));
    for (const client of clients) stack.defer(client.close);

    const pids = [first.pid, second.pid, postgres.pid()];
    for (const [title, name, callers] of SYSTEMS)
      for (const [kind, call] of Object.entries(callsOn(name)))
        await compare(`${kind} on ${title}, ${callers} callers`, (some) => round(call, callers, some, pids), clients);
  });
