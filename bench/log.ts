// A log of a million entries: what each use of it costs, and whether the server's memory grows with it.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { BIN } from "../test/support/processes.ts";
import { startCountersign } from "./countersign.ts";
import { memoryOf, report, timed } from "./measure.ts";

const BASE = "/orgs/bench";
/** Left alone, V8 lets garbage pile up the longer it works, which would hide whether anything is kept. */
const SMALL_HEAP = ["--max-old-space-size=96", "--max-semi-space-size=16"];
const MONTH_MS = 30 * 86_400_000;

/** Reads spread over the last month, one in fifty of them failed. */
function fill(data, count) {
  using store = new DatabaseSync(join(data, "countersign.db"), { timeout: 5000 });
  store.exec(`with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < ${count})
    insert into log (org_id, at, kind, action, actor, subject, outcome, answers, duration_ms, detail)
    select (select id from organizations), ${Date.now() - MONTH_MS} + n * ${MONTH_MS} / ${count}, 'call', 'call',
      '{"kind":"agent","name":"clerk","tokenId":"tok_5f0c1a7e9b3d4c2a8e6f0b1d"}', 'finance.getInvoice',
      iif(n % 50 = 0, 'failed', 'succeeded'), '{"enabled":"yes","offered":"yes","approved":"not_required"}', n % 300,
      '{"request":"GET https://finance.example/api/v1/invoices/INV-' || n || '"}' from numbers`);
}

async function exported({ url, admin }, count) {
  const { body } = await fetch(`${url}/api/v1${BASE}/log/export?format=csv&actor=clerk`, {
    headers: { cookie: admin.cookie },
  });
  let lines = 0;
  for await (const chunk of body) for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  if (lines !== count + 1) throw new Error(`The export has ${lines} lines.`);
}

/** Gives the most memory that the server held. */
async function peakWith(system, count) {
  let data = "";
  const product = await startCountersign(system.url, (folder) => {
    data = folder;
    return [...SMALL_HEAP, BIN, "serve", "--port", "0", "--data", folder];
  });
  const get = (path) => () => product.admin.get(BASE + path);
  const overview = get("/monitor/overview?range=30d");
  const uses = {
    async "seal and count"() {
      while ((await overview()).behind);
    },
    "overview of 30 days": overview,
    "access report": get("/access-report"),
    "first page": get("/log"),
    "filter that matches nothing": get("/log?outcome=unknown"),
    "search that matches nothing": get("/log?search=nowhere"),
    "one run's entries": get("/log?runId=run_1"),
    export: () => exported(product, count),
    async verify() {
      const { intact, checked } = await product.admin.post(`${BASE}/log/verify`);
      if (!intact || checked < count) throw new Error(`Verify checked ${checked} entries.`);
    },
  };
  try {
    fill(data, count);
    for (const [name, use] of Object.entries(uses))
      console.log(`${count} entries, ${name}: ${Math.round(await timed(use))} ms`);
    return memoryOf(product.pid, "VmHWM");
  } finally {
    await product.stop();
  }
}

export async function log(system) {
  const [few, many] = [await peakWith(system, 100_000), await peakWith(system, 1_000_000)];
  report("Peak memory with a million entries, MiB", many, ["with 100,000", few], { atMost: 1.25 });
}
