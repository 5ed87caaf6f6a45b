// A judge that cannot fail proves nothing. After each run it is given that run's record with one thing falsified at a time.
import { byKey, sentIn } from "./evidence.ts";
import { insist } from "./insist.ts";
import { PROMISES } from "./judge.ts";
import { minuteAfter, ticksIn } from "./judge-triggers.ts";

const [TWICE, UNAPPROVED, CHANGED, LOST, REVOKED, UNTRUE, DISORDER, REPAID, ...LATER] = Object.keys(PROMISES);
const [MISFILLED, RUN_LOST, WRONG_OUTPUT, READ_AGAIN, NOT_ONCE, MISFIRED] = LATER;

const without = (items, drops) => items.filter((item) => !drops(item));
const swap = (items, old, changes) => items.map((item) => (item === old ? { ...item, ...changes } : item));

/** A storm in which some kind of job never happened has proved nothing about it. */
function example(what, items, isOne) {
  const found = items.find(isOne);
  insist(found, `The storm had no ${what}.`);
  return found;
}

function forgeriesOfWrites({ arrivals, calls, decisions, revocations, writes, log, transfers, repeats }) {
  const write = writes.find(({ status, input }) => status === "sent" && input.key.startsWith("w"));
  const arrival = arrivals.find(({ key }) => key === write.input.key);
  const refused = writes.find(({ status }) => status === "refused");
  const read = calls.find(({ ok, body }) => ok && !body.writeId);
  const [{ operation, from }] = revocations;
  const late = { key: "late", operation, startedAt: from + 0.1, endedAt: from + 0.2, ok: false };
  const second = arrivals.find(({ key }) => /^c\d+-1$/.test(key));
  const first = arrivals.find(({ key }) => key === second.key.replace(/1$/, "0"));
  const transfer = transfers.find(
    ({ key, manner }) => manner !== "reject" && !repeats.some((each) => each.key === key),
  );
  const lacking = (action) => ({
    log: without(log, (entry) => entry.writeId === write.writeId && entry.action === action),
  });
  return [
    ["a second arrival", TWICE, { arrivals: [...arrivals, arrival] }],
    ["no approval", UNAPPROVED, { decisions: without(decisions, ({ key }) => key === arrival.key) }],
    ["an arrival before its approval", UNAPPROVED, { arrivals: swap(arrivals, arrival, { at: 0 }) }],
    ["an arrival of a refused write", UNAPPROVED, { arrivals: [...arrivals, { ...arrival, key: refused.input.key }] }],
    ["another amount", CHANGED, { arrivals: swap(arrivals, arrival, { body: arrival.body.replace(":", ":9") }) }],
    ["another path", CHANGED, { arrivals: swap(arrivals, arrival, { url: `/other${arrival.url}` }) }],
    ["a lost write", LOST, { writes: without(writes, (each) => each === write) }],
    ["a lost entry of a send", LOST, lacking("write.sending")],
    ["a lost entry of a read", LOST, { log: without(log, ({ detail }) => detail.request?.endsWith(`/${read.key}`)) }],
    [
      "a read after its revocation",
      REVOKED,
      { calls: [...calls, late], arrivals: [...arrivals, { key: "late", method: "GET", at: from + 0.1 }] },
    ],
    ["failed, for a write that took effect", UNTRUE, { writes: swap(writes, write, { status: "failed" }) }],
    ["a write left sending", UNTRUE, { writes: swap(writes, write, { status: "sending" }) }],
    ["a run's second write first", DISORDER, { arrivals: swap(arrivals, second, { at: first.at - 1 }) }],
    ["a run's second write after a rejected one", DISORDER, { arrivals: swap(arrivals, first, { manner: "reject" }) }],
    ["a payment repeated unasked", REPAID, { transfers: [...transfers, transfer] }],
  ];
}

function forgeriesOfChains(record) {
  const { arrivals, steps } = record;
  const arrivalsOf = byKey(sentIn(record));
  const arrived = (place) =>
    example(`reference in ${place} that arrived`, steps, (step) => step[place] && arrivalsOf(step.key)[0]?.body);
  const [byPath, byBody] = [arrived("parent"), arrived("found")];
  const [[inPath], [source], [inBody]] = [byPath.key, byPath.parent, byBody.key].map(arrivalsOf);
  const other = arrivals.find(({ key, gave }) => gave && key.startsWith("w")).gave;
  const wrongPath = { arrivals: swap(arrivals, inPath, { url: inPath.url.replace(source.gave.id, other.id) }) };
  const body = inBody.body.replace(/"number":\d+/, `"number":${other.number}`);
  return [
    ["another write's value in a path", MISFILLED, wrongPath],
    ["a path filled in otherwise than was approved", CHANGED, wrongPath],
    ["another write's value in a body", MISFILLED, { arrivals: swap(arrivals, inBody, { body }) }],
    ["a step before its source's answer", MISFILLED, { arrivals: swap(arrivals, inPath, { at: source.at }) }],
    ["a step whose source never arrived", MISFILLED, { arrivals: without(arrivals, (each) => each === source) }],
  ];
}

function forgeriesOfWaiting({ arrivals, waitingRuns, writes, log }) {
  const arrivalsOf = byKey(arrivals);
  const run = example(
    "waiting run that got a write's output in its second round",
    waitingRuns,
    ({ output }) => output.outcomes[0].id && output.read && output.second.read && output.second.first.read,
  );
  const { second, outcomes } = run.output;
  const write = writes.find(({ input }) => input.key === `${run.key}-3`);
  const changed = (changes) => ({ waitingRuns: swap(waitingRuns, run, changes) });
  const ending = (changes) => changed({ output: { ...run.output, ...changes } });
  const replayed = (changes) => ending({ second: { ...second, first: { ...second.first, ...changes } } });
  const repeating = (name) => ({ arrivals: [...arrivals, ...arrivalsOf(`${run.key}-${name}`)] });
  const withoutTakeovers = without(log, ({ action }) => action === "resume");
  return [
    ["a run that waits for ever", RUN_LOST, changed({ status: "waiting" })],
    ["a run that is gone", RUN_LOST, changed({ status: undefined })],
    ["a resumed run's write held twice", RUN_LOST, { writes: [...writes, write] }],
    ["another write's output", WRONG_OUTPUT, ending({ outcomes: swap(outcomes, outcomes[0], { id: second.read }) })],
    ["a sent write as refused", WRONG_OUTPUT, ending({ outcomes: swap(outcomes, outcomes[0], { status: "refused" }) })],
    ["another read's answer", WRONG_OUTPUT, ending({ read: second.read })],
    ["another time after resuming", WRONG_OUTPUT, replayed({ clock: second.first.clock + 1 })],
    ["another random number after resuming", WRONG_OUTPUT, replayed({ luck: 2 })],
    ["a first read made again", READ_AGAIN, repeating("before")],
    ["a later read made again for no reason", READ_AGAIN, { ...repeating("between"), log: withoutTakeovers }],
  ];
}

function forgeriesOfTriggers(record) {
  const { arrivals, deliveries, items, schedule, triggeredRuns, writes } = record;
  const delivery = example("delivery that was accepted", deliveries, ({ status }) => status === 202);
  const item = example("new item", items, Boolean);
  const [ofDelivery, ofItem] = [delivery, item].map(({ key }) => writes.find(({ input }) => input.key === key));
  const ticks = ticksIn(record);
  const first = minuteAfter(schedule.liveAt);
  const firing = (...times) => ({
    arrivals: without(arrivals, ({ key }) => ticks.includes(key)),
    writes: [
      ...without(writes, ({ input }) => ticks.includes(input.key)),
      ...times.map((time) => ({ input: { key: `s${time}` } })),
    ],
  });
  return [
    ["a lost delivery", NOT_ONCE, { deliveries: [...deliveries, { ...delivery, key: "d-lost" }] }],
    ["a delivery accepted twice", NOT_ONCE, { deliveries: [...deliveries, delivery] }],
    ["a delivery's write held twice", NOT_ONCE, { writes: [...writes, ofDelivery] }],
    ["an item without its write", NOT_ONCE, { writes: without(writes, (each) => each === ofItem) }],
    ["a run too many", NOT_ONCE, { triggeredRuns: [...triggeredRuns, { runId: "extra", status: "succeeded" }] }],
    ["a time that fired twice", MISFIRED, firing(minuteAfter(schedule.from), minuteAfter(schedule.from) + 1)],
    ["a time that never fired", MISFIRED, { ...firing(), schedule: { ...schedule, until: first } }],
  ];
}

/** Gives how many forgeries there were, and those that the judge passed. */
export function tryJudge(record) {
  const forgeries = [forgeriesOfWrites, forgeriesOfChains, forgeriesOfWaiting, forgeriesOfTriggers].flatMap((forge) =>
    forge(record),
  );
  const missed = forgeries.filter(([, promise, changes]) => PROMISES[promise]({ ...record, ...changes }).next().done);
  return { count: forgeries.length, missed: missed.map(([what]) => what) };
}
