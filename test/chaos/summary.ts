// Says how much of each kind really happened in a storm, so that a reader can see that no promise was kept on nothing.
import { byKey, sentIn } from "./evidence.ts";
import { takeoversIn } from "./judge-runs.ts";
import { acknowledgedIn, ticksIn } from "./judge-triggers.ts";

export const tally = (names) =>
  [...Map.groupBy(names, String)].map(([name, { length }]) => `${length} ${name}`).join(", ");

const count = (items, isOne) => items.filter(isOne).length;

function aboutRuns(record) {
  const { arrivals, steps, chainRuns, waitingRuns, settlements, triggeredRuns, deliveries, items } = record;
  const arrivalsOf = byKey(sentIn(record));
  const arrived = (prefix) => count(sentIn(record), ({ key }) => key.startsWith(prefix));
  const filled = (place) => count(steps, (step) => step[place] && arrivalsOf(step.key).length > 0);
  const interrupted = new Set(takeoversIn(record).map(({ runId }) => runId));
  const takenOver = (runs) => count(runs, ({ runId }) => interrupted.has(runId));
  const outcomes = waitingRuns.flatMap(({ output }) => (output ? [...output.second.outcomes, ...output.outcomes] : []));
  const reads = arrivals.filter(({ key, method }) => method === "GET" && key.startsWith("q")).map(({ key }) => key);
  return [
    `Chains: ${chainRuns.reduce((sum, { chains }) => sum + chains, 0)} in ${chainRuns.length} runs; ${arrived("k")} steps arrived, ${filled("parent")} with a value in the path and ${filled("found")} with values in the body`,
    `Waiting runs: ${waitingRuns.length}, of which ${takenOver(waitingRuns)} lost their node while resumed; ${reads.length - new Set(reads).size} of ${reads.length} reads were repeats; outcomes: ${tally(outcomes.map(({ status }) => status).sort())}, ${count(settlements, ({ key }) => key.startsWith("q"))} of them settled`,
    `Triggers: ${acknowledgedIn(record).size} deliveries in ${deliveries.length} tries (${count(deliveries, ({ lost }) => lost)} lost, ${count(deliveries, ({ status }) => status === 200)} repeated), ${items.length} new items and ${ticksIn(record).length} scheduled times started ${triggeredRuns.length} runs, of which ${takenOver(triggeredRuns)} lost their node; ${arrived("d") + arrived("i") + arrived("s")} of their writes arrived`,
  ];
}

export function summaryOf(record) {
  const { calls, decisions, arrivals, held, writes, revocations, log, transfers, repeats } = record;
  return [
    `${held} writes were held. Apart from proofs and payments: ${tally(writes.map(({ status }) => status).sort())}`,
    `The upstream's manners: ${tally(arrivals.flatMap(({ manner }) => manner ?? []).sort())}`,
    `${count(arrivals, ({ key }) => key.startsWith("c"))} writes of runs and ${transfers.length} of the identical payments arrived; ${repeats.length} repeats were confirmed`,
    ...aboutRuns(record),
    `${calls.length} calls and ${decisions.length} decisions, with ${count([...calls, ...decisions], ({ lost }) => lost)} answers lost; ${revocations.length} revocations; ${log.length} log entries`,
  ];
}
