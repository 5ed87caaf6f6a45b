import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Milliseconds for one call, with no other in flight. */
export const p50 = async (call, count) => median(await Array.fromAsync({ length: count }, () => timed(call)));

/** Keeps callers calling while `work` goes on, and gives the milliseconds of the longest call. */
export async function longestCallDuring(work, call, { callers = 1, gapMs = 0 } = {}) {
  let [longest, isWorking] = [0, true];
  async function keepCalling() {
    while (isWorking) {
      const ms = await timed(call);
      longest = Math.max(longest, ms);
      if (gapMs > 0) await sleep(gapMs);
    }
  }
  await Promise.all([...Array.from({ length: callers }, keepCalling), work().finally(() => (isWorking = false))]);
  return longest;
}

export async function callsPerSecond(call, count, callers) {
  let left = count;
  const caller = async () => {
    while (left-- > 0) await call();
  };
  return (count * 1000) / (await timed(() => Promise.all(Array.from({ length: callers }, caller))));
}

/** In MiB, as Linux keeps it: what a process holds now, or with VmHWM the most that it has held. */
export const memoryOf = (pid, figure = "VmRSS") =>
  Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

const TICK_MS = 10;

/** The processor time that a process and its children have used. */
export function cpuMsOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const own = stat.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
  return children.reduce((sum, child) => sum + cpuMsOf(child), own);
}

/** Every round's result for each subject. They take turns to go first, so that drift favours none. */
export async function inTurns(subjects, rounds, measure) {
  const results = subjects.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const order = [...subjects.keys()];
    for (const index of round % 2 ? order.toReversed() : order) results[index].push(await measure(subjects[index]));
  }
  return results;
}

export const interleaved = async (subjects, rounds, measure) => (await inTurns(subjects, rounds, measure)).map(median);

/** Prints one line of the report, and fails the run if its target is missed. */
export function report(measure, ours, [peer, theirs], { atMost, atLeast }) {
  const ratio = ours / theirs;
  const met = atMost === undefined ? ratio >= atLeast : ratio <= atMost;
  const target = atMost === undefined ? `at least ${atLeast}` : `at most ${Number(atMost.toFixed(3))}`;
  const figure = (value) => Number(value.toPrecision(3));
  console.log(
    `${measure}: ${figure(ours)}, ${peer} ${figure(theirs)}. Ratio ${ratio.toPrecision(3)}, target ${target}: ${met ? "met" : "MISSED"}`,
  );
  if (!met) process.exitCode = 1;
}

/** Times a job at two sizes, of which the second is ten times the first. */
export async function growth(name, sizes, work) {
  await work(sizes[0]);
  const [small, large] = await interleaved(sizes, 3, (size) => timed(() => work(size)));
  report(`${name}: ms for ${sizes[1]}`, large, [`for ${sizes[0]}`, small], { atMost: 12 });
}
