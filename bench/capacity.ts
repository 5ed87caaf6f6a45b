// What one node carries on each store, and where the processor time goes. It has no target: docs/performance.md plans from it.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { newPostgres } from "../test/support/postgres-server.ts";
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { callsPerSecond } from "./measure.ts";

const CALLERS = 16;
const TICK_MS = 10;

function cpuMsOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const own = stat.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
  return children.reduce((sum, child) => sum + cpuMsOf(child), own);
}

async function measure(store, system, env, databasePid) {
  const product = await startCountersign(system.url, undefined, env);
  try {
    const { admin } = product;
    const proof = await admin.post("/orgs/bench/connections/finance/operations/note/enable");
    await admin.post(`/orgs/bench/writes/${proof.writeId}/approve`, { digest: proof.digest });
    await product.goLive("clerk", ["finance"]);
    await admin.ok("PUT", "/orgs/bench/policy", { name: "All", classes: ["high"] });
    const client = await toolCaller(product);
    for (const [what, tool, input, status, count] of [
      ["Reads", "finance__getInvoice", { id: "INV-4471" }, "succeeded", 6000],
      ["Writes, from the call to the recorded outcome,", "finance__note", {}, "sent", 600],
    ]) {
      async function call() {
        const answer = await client.call(tool, input);
        if (!answer.includes(`"status":"${status}"`)) throw new Error(answer.slice(0, 300));
      }
      await callsPerSecond(call, count, CALLERS);
      const pids = [product.pid, ...(databasePid ? [databasePid] : [])];
      const before = pids.map(cpuMsOf);
      const rate = Math.round(await callsPerSecond(call, count, CALLERS));
      const each = pids.map((pid, index) => ((cpuMsOf(pid) - before[index]) / count).toFixed(2));
      console.log(`${what} on ${store}: ${rate} a second. Processor ms each, node then database: ${each.join(", ")}`);
    }
    await client.close();
  } finally {
    await product.stop();
  }
}

export async function capacity(system) {
  await measure("SQLite", system);
  const postgres = await newPostgres();
  try {
    await postgres.start();
    const url = `${postgres.url}/postgres`;
    const env = { COUNTERSIGN_DATABASE_URL: url, COUNTERSIGN_SECRET_KEY: randomBytes(32).toString("base64") };
    await measure(
      "PostgreSQL",
      system,
      env,
      Number.parseInt(readFileSync(join(postgres.folder, "postmaster.pid"), "utf8"), 10),
    );
    const client = new pg.Client(url);
    await client.connect();
    for (const table of ["log", "writes"]) {
      const { rows } = await client.query(
        `select pg_total_relation_size('${table}') / count(*) as bytes from ${table}`,
      );
      console.log(`A row of ${table}, with its indexes: ${rows[0].bytes} bytes`);
    }
    await client.end();
  } finally {
    await postgres.remove();
  }
}
