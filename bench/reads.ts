// A governed, logged read over MCP, beside the floor and the thin proxy.

import { fileURLToPath } from "node:url";
import { Pool } from "undici";
import { listening } from "../test/support/processes.ts";
import { check, leanClient, officialClient } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { callsPerSecond, interleaved, p50, report, timed } from "./measure.ts";
import { startThinProxy } from "./thin-proxy.ts";

const ROUNDS = 5;
const WARM_UP = 3000;
const CALLERS = 16;

const CLIENTS = [
  { name: "lean client, 2026-07-28", connect: leanClient("2026-07-28"), throughput: true },
  { name: "lean client, 2025-11-25", connect: leanClient("2025-11-25"), throughput: true, thin: true },
  // With many callers this one measures itself, not the server.
  { name: "official client", connect: officialClient, throughput: false },
];

export async function reads(system) {
  const floor = await listening(process.execPath, [fileURLToPath(new URL("floor.ts", import.meta.url)), system.url]);
  const [product, proxy] = [await startCountersign(system.url), await startThinProxy(system.url)];
  try {
    const firstLogId = await product.newestLogId();
    let made = 0;
    for (const { name, connect, throughput, thin } of CLIENTS) {
      const [ours, theirs] = [await connect(product), await connect(floor)];
      const counted = () => {
        made++;
        return ours.read();
      };
      const calls = [counted, theirs.read, ...(thin ? [proxy.read] : [])];
      for (const call of calls) await callsPerSecond(call, WARM_UP, CALLERS);

      const times = await interleaved(calls, 101, (call) => p50(call, 21));
      report(`One read, p50 in ms (${name})`, times[0], ["floor", times[1]], { atMost: 1 });
      if (thin) report(`One read, p50 in ms (${name})`, times[0], ["thin proxy", times[2]], { atMost: 1 });
      if (throughput) {
        const rates = await interleaved(calls, ROUNDS, (call) => callsPerSecond(call, 2000, CALLERS));
        const better = rates[2] > rates[1] ? ["thin proxy", rates[2]] : ["floor", rates[1]];
        // The thin proxy speaks only the earlier revision.
        report(`Reads a second, ${CALLERS} callers (${name})`, rates[0], better, { atLeast: thin ? 2.5 : 1 });
      }
      await Promise.all([ours.close(), theirs.close()]);
    }
    const logged = (await product.newestLogId()) - firstLogId;
    if (logged !== made) throw new Error(`${made} reads were made, but ${logged} are in the log.`);
    console.log(`All ${made} reads are in the run log.`);
  } finally {
    await Promise.all([product.stop(), floor.stop(), proxy.stop()]);
  }
}

const SLOW = { id: "slow-500", atOnce: 200 };

/** Many reads at once on a slow system, beside the same requests made directly and through the thin proxy. */
export async function slowReads(system) {
  const [product, proxy] = [await startCountersign(system.url), await startThinProxy(system.url)];
  const [ours, direct] = [await leanClient("2025-11-25", SLOW.id)(product), new Pool(system.url)];
  try {
    const calls = [
      ours.read,
      async () => check(await (await direct.request({ method: "GET", path: `/invoices/${SLOW.id}` })).body.text()),
      () => proxy.read(SLOW.id),
    ];
    const burst = (call) => timed(() => Promise.all(Array.from({ length: SLOW.atOnce }, () => call())));
    await interleaved(calls, 3, burst);
    const [time, own, thin] = await interleaved(calls, ROUNDS, burst);
    const name = `${SLOW.atOnce} reads at once on a 500 ms system, ms`;
    report(name, time, ["the system's own", own], { atMost: 1.25 });
    report(name, time, ["thin proxy", thin], { atMost: 1 });
  } finally {
    await Promise.all([ours.close(), direct.close()]);
    await Promise.all([product.stop(), proxy.stop()]);
  }
}
