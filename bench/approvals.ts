// Approving many writes at once, and listing large ones. `BENCH_SLOW_WRITES=1000` sends a full batch to the slow system.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { longestReadDuring } from "./clients.ts";
import { cpuMsOf, interleaved, memoryOf, report, timed } from "./measure.ts";
import { expectEach, ORG, withPayments } from "./payments.ts";

const BUSY_CALLERS = 64;
const SLOW_MS = 200;
const SLOW_WRITES = Number(process.env.BENCH_SLOW_WRITES ?? 40);

export const approving = (system) =>
  withPayments(system, async ({ product, ways, approve }) => {
    for (const [what, make] of ways) {
      async function cpuMsToApprove(count) {
        const writes = await make(count, "quick");
        const before = cpuMsOf(product.pid);
        await approve(writes);
        return cpuMsOf(product.pid) - before;
      }
      await cpuMsToApprove(500);
      const [few, many] = await interleaved([100, 1000], 3, cpuMsToApprove);
      report(`Processor ms to approve 1,000 ${what}`, many, ["100 of them", few], { atMost: 11 });
    }
  });

/** Times `work` while other callers read as fast as they can, so that each turn of the server's event loop is long. */
async function timedWhileBusy(product, work) {
  let ms = 0;
  async function waitAndWork() {
    await sleep(1000);
    ms = await timed(work);
  }
  await longestReadDuring(product, waitAndWork, { callers: BUSY_CALLERS });
  return ms;
}

export const busyDeciding = (system) =>
  withPayments(system, async ({ product, ways: [[, make]], decide }) => {
    async function msToRefuse(isBusy) {
      const writes = await make(1000, "quick");
      async function refuse() {
        const { results } = await decide(writes, { verdict: "refused" });
        expectEach(results, 1000, ({ write }) => write?.status === "refused");
      }
      return isBusy ? timedWhileBusy(product, refuse) : timed(refuse);
    }
    const [idle, busy] = await interleaved([false, true], 3, msToRefuse);
    report(`Ms to refuse 1,000 writes while ${BUSY_CALLERS} callers read`, busy, ["idle", idle], { atMost: 4 });
  });

/**
 * Writes that are approved together reach their connection one at a time, whether or not they share a run. So the system's
 * own time is the sum of its answers, or the time in which its rate limit lets them all through, if that is longer.
 */
function systemsOwnMs(count, rateLimit) {
  const { calls, seconds } = rateLimit ?? { calls: 1, seconds: 0 };
  const windows = Math.floor((count - 1) / calls);
  return Math.max(count * SLOW_MS, windows * seconds * 1000 + (count - windows * calls) * SLOW_MS);
}

export const slowApproving = (system) =>
  withPayments(system, async ({ product, admin, ways, decide, approve }) => {
    const slow = `slow-${SLOW_MS}`;
    for (const [what, make] of ways) {
      const writes = await make(1000, slow);
      async function approveAndWait() {
        expectEach((await decide(writes, { wait: false })).results, 1000, ({ error }) => !error);
        // Long enough for the sweep to come across the batch.
        await sleep(5000);
      }
      const longest = await longestReadDuring(product, approveAndWait, { gapMs: 10 });
      report(`Longest read in ms while 1,000 ${what} are approved`, longest, ["the limit", 100], { atMost: 1 });
      const { stopped } = await admin.post(`${ORG}/writes/stop`, { writeIds: writes.map(({ writeId }) => writeId) });
      await decide(writes.slice(-stopped.length), { verdict: "refused" });
    }

    for (const rateLimit of [null, { calls: 4, seconds: 1 }]) {
      await admin.ok("PATCH", `${ORG}/connections/finance`, { rateLimit });
      for (const [what, make] of ways) {
        const writes = await make(SLOW_WRITES, slow);
        await sleep(1000);
        const send = () => timed(() => approve(writes));
        const measure = `Ms to send ${SLOW_WRITES} ${what} to a ${SLOW_MS} ms system${rateLimit ? ", 4 a second" : ""}`;
        report(measure, await send(), ["its own time", systemsOwnMs(SLOW_WRITES, rateLimit)], { atMost: 1.1 });
      }
    }
  });

const LARGE_BODIES = {
  "one text": (number) => ({ number, attachment: "A".repeat(4_000_000) }),
  "many values": (number) => ({
    number,
    lines: Array.from({ length: 40_000 }, (_unused, line) => ({ line, text: "Article ".repeat(9) })),
  }),
};

export async function listing(system) {
  for (const [what, bodyOf] of Object.entries(LARGE_BODIES))
    await withPayments(system, async ({ product, admin, hold }) => {
      for (let number = 0; number < 50; number++) await hold("large", bodyOf(number));
      // After a new start, the list cannot reuse the memory that holding the writes took.
      await product.halt();
      await product.resume();
      await admin.get(`${ORG}/writes?status=sent`);
      writeFileSync(`/proc/${product.pid}/clear_refs`, "5");
      const before = memoryOf(product.pid);
      const { items } = await admin.get(`${ORG}/writes?status=pending&limit=50`);
      expectEach(items, 50, ({ abridged, input }) => abridged && input.id === "large");
      const more = memoryOf(product.pid, "VmHWM") - before;
      report(`MiB more to list 50 waiting writes of 4 MB in ${what}`, more, ["the limit", 50], { atMost: 1 });
    });
}
