// Tells the server, through shared memory, which run this thread is computing for and since when.
import { workerData } from "node:worker_threads";
import { cpuMsOf, PROGRESS } from "../protocol.ts";

const progress: Float64Array = workerData.progress;
let steps = 0;

const cpuNow = () => cpuMsOf(process.threadCpuUsage());
const read = (index: number) => progress[index] ?? 0;

/** Starts to count CPU time against a run. The server ends the thread if the step takes more than `allowedMs`. */
export function beginStep(seat: number, allowedMs: number): void {
  const now = cpuNow();
  progress[PROGRESS.seat] = seat;
  progress[PROGRESS.startedAt] = now;
  progress[PROGRESS.deadline] = now + allowedMs;
  progress[PROGRESS.step] = ++steps;
}

/** Returns the CPU time of the step, in milliseconds. */
export function endStep(): number {
  progress[PROGRESS.step] = 0;
  return cpuNow() - read(PROGRESS.startedAt);
}

/** Returns a function that loads a library on first use. The run that happens to need it first is not charged for that. */
export function loadedOnce<Library>(load: () => Library | Promise<Library>): () => Promise<Library> {
  let loaded: Promise<Library> | undefined;
  async function loadUncharged() {
    const allowedMs = read(PROGRESS.deadline) - cpuNow();
    endStep();
    const library = await load();
    beginStep(read(PROGRESS.seat), allowedMs);
    return library;
  }
  return () => (loaded ??= loadUncharged());
}
