// The jobs of a storm, and the writers that take them in turn.
import { oneRunOfChains } from "./chains.ts";
import { oneRepeatedPayment, oneRun, oneWrite } from "./load.ts";
import { oneDelivery, oneItem } from "./triggers.ts";
import { oneWaitingRun } from "./waiting.ts";

const JOBS = [
  ...[oneWrite, oneRun, oneDelivery, oneWaitingRun, oneWrite],
  ...[oneItem, oneRunOfChains, oneWrite, oneRepeatedPayment, oneWrite],
];
/** A run and a repeated payment each ask for three writes, a waiting run for five, and a run of chains for five on average. */
export const WRITES_PER_JOB = 22 / JOBS.length;

/** `mayBegin` holds a write back until the faults that are due before it have begun. */
export async function makeWrites(run, { jobs: count, writers }, mayBegin) {
  let next = 0;
  async function writer() {
    while (next < count) {
      const index = next++;
      await mayBegin(index);
      await JOBS[index % JOBS.length](run, index);
    }
  }
  await Promise.all(Array.from({ length: writers }, writer));
}
