// The same work in a small organization, and in one with a hundred times the operations, agents and log rows.
import { leanClient } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { callsPerSecond, interleaved, p50, report } from "./measure.ts";

const PER_AGENT = 10;

function descriptionOf(count) {
  const parameters = [{ name: "id", in: "path", required: true, schema: { type: "string" } }];
  const properties = Object.fromEntries(Array.from({ length: 12 }, (_unused, n) => [`field${n}`, { type: "string" }]));
  const responses = { 200: { content: { "application/json": { schema: { type: "object", properties } } } } };
  const paths = Array.from({ length: count }, (_unused, n) => [
    `/things${n}/{id}`,
    { put: { operationId: `put${n}`, summary: `Replace a thing of kind ${n}`, parameters, responses } },
  ]);
  return JSON.stringify({ openapi: "3.0.3", info: { title: "Many", version: "1" }, paths: Object.fromEntries(paths) });
}

async function filled(system, times) {
  const product = await startCountersign(system.url);
  const { admin } = product;
  await admin.post("/orgs/bench/connections", { name: "many", kind: "api", address: system.url });
  await admin.post("/orgs/bench/connections/many/discover", { document: descriptionOf(100 * times) });
  product.enableUnproved();
  const share = (agent) => Array.from({ length: PER_AGENT }, (_unused, n) => `many.put${agent * PER_AGENT + n}`);
  for (let agent = 0; agent < 10 * times; agent++) await product.goLive(`agent${agent}`, share(agent));
  const client = await leanClient("2025-11-25")(product);
  await client.read();
  product.repeatLastEntry(10_000 * times);
  // A real log is sealed as it grows. These entries arrived at once, and sealing them would run beside the reads.
  while ((await admin.get("/orgs/bench/monitor/overview?range=30d")).behind);
  let round = 0;
  // A change counts until the next read has been answered, since that read rebuilds the snapshot.
  const thenRead = (change) => () => change(round++).then(client.read);
  return {
    read: client.read,
    operation: thenRead((n) =>
      admin.ok("PATCH", "/orgs/bench/connections/many/operations/put0", { alwaysAsk: n % 2 > 0 }),
    ),
    agent: thenRead((n) => product.goLive("agent0", share(n % 2))),
    stop: () => client.close().then(product.stop),
  };
}

export async function scale(system) {
  const both = [await filled(system, 100), await filled(system, 1)];
  try {
    for (const { read } of both) await callsPerSecond(read, 5000, 16);
    for (const [name, key, rounds, atMost] of [
      ["A read", "read", 101, 1.2],
      ["Changing an operation", "operation", 5, 10],
      ["Making an agent's version live", "agent", 5, 10],
    ]) {
      const [large, small] = await interleaved(both, rounds, (each) => p50(each[key], 11));
      report(`${name} at 100 times the size, p50 in ms`, large, ["small", small], { atMost });
    }
  } finally {
    await Promise.all(both.map(({ stop }) => stop()));
  }
}
