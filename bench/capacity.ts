// What one node carries on each store, and where the processor time goes. docs/performance.md plans from it.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { newPostgres } from "../test/support/postgres-server.ts";
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { callsPerSecond, cpuMsOf, report } from "./measure.ts";

const CALLERS = 16;
/** Writes a second with a commit for each step of each write, on the machine of docs/performance.md, and the gain wanted. */
const UNSHARED = { SQLite: { rate: 190, atLeast: 3 }, PostgreSQL: { rate: 45, atLeast: 5 } };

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
      ["Writes, from the call to the recorded outcome,", "finance__note", {}, "sent", 2000],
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
      const { rate: unshared, atLeast } = UNSHARED[store];
      if (status === "sent") report(`Writes a second on ${store}`, rate, ["unshared commits", unshared], { atLeast });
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
