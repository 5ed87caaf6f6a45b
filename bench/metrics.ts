// A scrape of /metrics with 200 organizations against one with 2. Each has a connection, an agent and calls.
import { request } from "undici";
import { withToken } from "../test/support/client.ts";
import { startCountersign } from "./countersign.ts";
import { withDatabases } from "./databases.ts";
import { interleaved, p50, report, timed } from "./measure.ts";

/** Adds an organization, and gives a function that makes one read in it. */
async function addOrganization(product, system, name) {
  const { admin } = product;
  const base = `/orgs/${name}`;
  await admin.post("/orgs", { name });
  await admin.post(`${base}/connections`, { name: "finance", kind: "api", address: system.url });
  await admin.ok("PUT", `${base}/connections/finance/operations/get`, { method: "GET", path: "/invoices/1" });
  await admin.post(`${base}/connections/finance/operations/get/enable`);
  await admin.ok("PUT", `${base}/agents/clerk`, { resources: ["finance"] });
  await admin.post(`${base}/agents/clerk/activate`, { version: 1 });
  const agent = withToken(product, (await admin.post(`${base}/agents/clerk/tokens`)).token);
  return () => agent.post(`${base}/calls`, { operation: "finance.get" });
}

async function filled(system, count, env) {
  const product = await startCountersign(system.url, undefined, env);
  const own = () =>
    withToken(product, product.token).post("/orgs/bench/calls", {
      operation: "finance.getInvoice",
      input: { id: "INV-4471" },
    });
  const others = { length: count - 1 };
  const reads = [own, ...(await Array.fromAsync(others, (_unused, n) => addOrganization(product, system, `org${n}`)))];
  let [made, text] = [0, ""];
  return {
    stop: product.stop,
    readIn: (some) => Array.fromAsync(reads.slice(0, some), (read) => read().then(() => made++)),
    async scrape() {
      text = await (await request(`${product.url}/metrics`)).body.text();
    },
    check() {
      const counts = text.matchAll(/^countersign_calls_total\{.*"succeeded"\} (\d+)$/gm);
      const shown = counts.reduce((sum, [, calls]) => sum + Number(calls), 0);
      if (shown !== made) throw new Error(`The metrics show ${shown} of ${made} calls.`);
    },
  };
}

/** Times one scrape that follows a call in each of `active` organizations. */
const scrapeAfter = (active) => async (subject) => {
  await subject.readIn(active);
  const ms = await timed(subject.scrape);
  subject.check();
  return ms;
};

async function measure(store, system, newEnv) {
  const both = [await filled(system, 200, await newEnv()), await filled(system, 2, await newEnv())];
  try {
    const [busy] = await interleaved(both, 3, scrapeAfter(200));
    for (const { scrape } of both) await p50(scrape, 20);
    for (const [when, active] of [
      ["no new call", 0],
      ["new calls in 2 of them", 2],
    ]) {
      const [many, few] = await interleaved(both, 31, scrapeAfter(active));
      report(`/metrics on ${store} with 200 organizations and ${when}, ms`, many, ["with 2", few], { atMost: 5 });
    }
    console.log(`With new calls to seal and count in all 200: ${Math.round(busy)} ms`);
  } finally {
    await Promise.all(both.map(({ stop }) => stop()));
  }
}

export async function metrics(system) {
  await measure("SQLite", system, () => ({}));
  await withDatabases((newDatabase) => measure("PostgreSQL", system, async () => (await newDatabase()).env));
}
