import { expect } from "vitest";
import { withTwoSystems } from "./two-systems.ts";

/** As `withTwoSystems`, with ways to follow a run that waits. A payment of 5 is answered with the id `PAY-5`. */
export async function withWaitingRuns(product) {
  const org = await withTwoSystems(product);
  const look = ({ runId }, person = org.admin) => person.get(`${org.base}/runs/${runId}`);
  /** Returns the run once it matches. */
  async function until(run, wanted, person = org.admin) {
    await expect.poll(() => look(run, person), { interval: 25 }).toMatchObject(wanted);
    return look(run, person);
  }
  return {
    ...org,
    look,
    until,
    succeeded: (run, person) => until(run, { status: "succeeded" }, person),
    /** Returns the writes that the run waits for, once it has made `total` writes and waits again. */
    async nextRound(run, total) {
      const { writes, waitingFor } = await until(run, { status: "waiting", writes: Array(total).fill({}) });
      return writes.filter(({ writeId }) => waitingFor.writes.includes(writeId));
    },
    reads: () => org.system.received.filter(({ method }) => method === "GET").map(({ url }) => url),
    /** Saves a function and makes it live, with a stand-in for each payment in its test. */
    publishFunction: (name, source, input = {}) =>
      org.publish(`functions/${name}`, {
        source,
        tests: [{ input, writeOutputs: { "finance.pay": { id: "PAY-0" }, "desk.pay": { id: "PAY-0" } } }],
      }),
  };
}
