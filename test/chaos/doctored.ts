// A judge that cannot fail proves nothing. After each run it is given that run's record with one thing falsified at a time.
import { PROMISES } from "./judge.ts";

const [TWICE, UNAPPROVED, CHANGED, LOST, REVOKED, UNTRUE, DISORDER, REPAID] = Object.keys(PROMISES);

const without = (items, drops) => items.filter((item) => !drops(item));
const swap = (items, old, changes) => items.map((item) => (item === old ? { ...item, ...changes } : item));

function forgeriesOf({ arrivals, calls, decisions, revocations, writes, log, transfers, repeats }) {
  const write = writes.find(({ status }) => status === "sent");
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

/** Gives how many forgeries there were, and those that the judge passed. */
export function tryJudge(record) {
  const forgeries = forgeriesOf(record);
  const missed = forgeries.filter(([, promise, changes]) => PROMISES[promise]({ ...record, ...changes }).next().done);
  return { count: forgeries.length, missed: missed.map(([what]) => what) };
}
