// Judges chains and runs that wait. The upstream gives every request values of its own, so each value has one true source.
import { isDeepStrictEqual } from "node:util";
import { by, byKey, heldIn, sentIn, truthIn } from "./evidence.ts";
import { ROUNDS } from "./waiting.ts";

/** The values of a chain's step as they arrived, each with the write and the field that the agent took it from. */
function usesOf({ parent, found = {} }, { url, body }) {
  const inBody = body === null ? [] : Object.entries(found);
  return [
    ...(parent ? [{ source: parent, field: "id", value: url.split("/")[2] }] : []),
    ...inBody.map(([field, source]) => ({ source, field, value: JSON.parse(body).found?.[field] })),
  ];
}

export function* wronglyFilled(record) {
  const arrivalsOf = byKey(sentIn(record));
  for (const step of record.steps)
    for (const arrival of arrivalsOf(step.key))
      for (const { source, field, value } of usesOf(step, arrival)) {
        const [{ gave, answeredAt } = {}] = arrivalsOf(source);
        if (!gave || !(answeredAt < arrival.at)) yield `${step.key} arrived before ${source} was accepted`;
        else if (value !== gave[field])
          yield `${step.key} arrived with ${value}, and ${source} was given ${gave[field]}`;
      }
}

/** A waiting run's steps, each with the outcome that its output reports and with what its body must have held. */
const stepsOf = ({ key, output: { second, outcomes } }) =>
  [
    { found: second.first, outcomes: second.outcomes },
    { found: second, outcomes },
  ].flatMap(({ found, outcomes }, round) =>
    ROUNDS[round].map((step, place) => ({ key: `${key}-${step}`, found, ...outcomes[place] })),
  );

const succeededIn = ({ waitingRuns }) => waitingRuns.filter(({ status }) => status === "succeeded");

export function* waitingRunLost(record) {
  const heldOf = heldIn(record);
  for (const { key, status = "gone", error } of record.waitingRuns) {
    if (status !== "succeeded") yield `${key} was acknowledged as waiting, and is ${status}. ${error?.message ?? ""}`;
    for (const step of ROUNDS.flat()) {
      const { length } = heldOf(`${key}-${step}`);
      if (length !== 1) yield `${key}-${step} was held ${length} times`;
    }
  }
}

export function* wrongOutput(record) {
  const [arrivalsOf, decisionsOf, heldOf] = [byKey(record.arrivals), byKey(record.decisions), heldIn(record)];
  const [isTrue, settlementsOf] = [truthIn(record), byKey(record.settlements)];
  for (const run of succeededIn(record)) {
    for (const { key, found, status, id } of stepsOf(run)) {
      const [arrival] = arrivalsOf(key);
      if (!isTrue(key, status) || status !== heldOf(key)[0]?.status) yield `${key} was wrongly ${status} to its run`;
      const mayLackAnswer = arrival?.manner === "cut" || settlementsOf(key).length > 0;
      if (status === "sent" && (id === null ? !mayLackAnswer : id !== arrival?.gave?.id))
        yield `${key} gave its run ${id}, and the upstream gave it ${arrival?.gave?.id}`;
      const bodies = [arrival?.body, ...decisionsOf(key).map(({ seen }) => seen.body)].filter(Boolean);
      if (!bodies.every((body) => isDeepStrictEqual(JSON.parse(body).found, found)))
        yield `${key} does not hold what its run ended with`;
    }
    const { second, read } = run.output;
    for (const [name, id] of Object.entries({ before: second.first.read, between: second.read, after: read }))
      if (id !== null && !arrivalsOf(`${run.key}-${name}`).some(({ gave }) => gave.id === id))
        yield `${run.key}-${name} gave its run ${id}, which the upstream never gave it`;
    const times = [run.askedAt, second.first.clock, run.waitingAt, second.clock, run.endedAt];
    if (times.some((time, place) => time < times[place - 1])) yield `${run.key} read a wrong time from the clock`;
    if (second.luck === second.first.luck) yield `${run.key} drew the same random number twice`;
  }
}

/** The log's entries for a resumed run that a node took over from one which had died, or had stalled past its lease. */
export const takeoversIn = ({ log }) => log.filter(({ action, detail }) => action === "resume" && detail.reason);

/** A takeover may repeat the reads since the run's last write, of which there is one. Nothing excuses the first read. */
export function* readAgain(record) {
  const [arrivalsOf, takeoversOf] = [byKey(record.arrivals), by(takeoversIn(record), ({ runId }) => runId)];
  for (const { key, runId } of record.waitingRuns) {
    const repeatsOf = (name) => Math.max(0, arrivalsOf(`${key}-${name}`).length - 1);
    if (repeatsOf("before") > 0) yield `${key} repeated the read from before it waited`;
    if (repeatsOf("between") + repeatsOf("after") > takeoversOf(runId).length)
      yield `${key} repeated a read, although no node lost it`;
  }
}
