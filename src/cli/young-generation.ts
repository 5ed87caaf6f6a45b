// V8 doubles its young generation whenever the bytes that have survived there, added up over any length of time, exceed
// its size. So under steady traffic it reaches its largest size sooner or later, which costs 64 MB and gains nothing.
// This withholds that last doubling while collections are cheap, and allows it to work that allocates heavily.
import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import { megabytes } from "../platform/limits.ts";

const CHECK_MS = 1000;
/** Collections that take more of the time than this would gain from a larger young generation. */
const COSTLY_SHARE = 0.1;
/** Just under the 32 MB that suffice for any rate of small calls. */
const AMPLE_BYTES = megabytes(30);
/** V8 shrinks the young generation of a quiet process, which must then be free to grow again. */
const QUIET_MS = 10_000;
/** The setting holds for every thread, and a new worker starts with a tiny young generation. */
const WORKER_START_MS = 10_000;

function youngCapacity(): number {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
  return young ? young.space_used_size + young.space_available_size : 0;
}

export function restrainYoungGeneration(): void {
  let isHeld = false;
  let collectingMs = 0;
  let collectedAt = 0;
  let workerStartedAt = Number.NEGATIVE_INFINITY;

  function hold(shouldHold: boolean) {
    // V8 reads its limits only at its start, but it reads this factor each time that it would grow.
    if (shouldHold !== isHeld) setFlagsFromString(`--semi-space-growth-factor=${shouldHold ? 1 : 2}`);
    isHeld = shouldHold;
  }
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) collectingMs += duration;
    collectedAt = performance.now();
  }).observe({ type: "gc" });
  process.on("worker", () => {
    workerStartedAt = performance.now();
    hold(false);
  });
  setInterval(() => {
    const now = performance.now();
    const isSteady = now - collectedAt < QUIET_MS && collectingMs < CHECK_MS * COSTLY_SHARE;
    hold(isSteady && now - workerStartedAt > WORKER_START_MS && youngCapacity() >= AMPLE_BYTES);
    collectingMs = 0;
  }, CHECK_MS).unref();
}
