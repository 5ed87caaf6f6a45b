// A run that waits twice. All that it has found out is in the bodies of its writes and in its output, for the judge to compare.
import { seeThrough, startRun } from "./follow.ts";

/** The steps of each round. */
export const ROUNDS = [
  [0, 1, 2],
  [3, 4],
];

/** A read can time out on a busy machine. Any other error ends the run. */
const codeOf = (key, amount) => `
const allowing = (code, instead) => (error) => { if (error.code !== code) throw error; return instead(error); };
const read = (name) =>
  api.desk.getInvoice({ key: "${key}-" + name }).then(({ id }) => id, allowing("upstream_failed", () => null));
const round = (steps, found) => Promise.all(steps.map(async (step) => {
  const write = await (step % 2 ? api.desk : api.books).pay({ key: "${key}-" + step, body: { amount: ${amount}, found } });
  return writes.outcome(write).then(
    (output) => ({ status: "sent", id: output?.id ?? null }),
    allowing("write_not_sent", ({ data }) => ({ status: data.status })),
  );
}));
const first = { read: await read("before"), clock: Date.now(), luck: Math.random() };
const outcomes = await round(${JSON.stringify(ROUNDS[0])}, first);
const second = { first, outcomes, read: await read("between"), clock: Date.now(), luck: Math.random() };
return { second, outcomes: await round(${JSON.stringify(ROUNDS[1])}, second), read: await read("after") };`;

export async function oneWaitingRun(run, index) {
  const { record } = run;
  const key = `q${index}`;
  for (const step of ROUNDS.flat()) record.asks.push({ key: `${key}-${step}`, asked: { amount: index } });
  const askedAt = Date.now();
  const ran = await startRun(run, codeOf(key, index));
  if (ran?.status !== "waiting") return;
  const waitingAt = Date.now();
  const { status, output, error } = await seeThrough(run, ran.runId);
  record.waitingRuns.push({ key, runId: ran.runId, askedAt, waitingAt, endedAt: Date.now(), status, output, error });
}
