// Judges a run from what the upstream received and what callers were told. Countersign's own account is only ever the accused.
import { isDeepStrictEqual } from "node:util";
import { by, byKey, heldIn, sentIn, TRUE_OF, truthIn } from "./evidence.ts";
import { readAgain, waitingRunLost, wronglyFilled, wrongOutput } from "./judge-runs.ts";
import { firedTwice, notStartedOnce } from "./judge-triggers.ts";

/** An approval whose answer was lost may have been recorded, so it counts. One that was turned down does not. */
function approvalsIn({ decisions }) {
  const counting = decisions.filter(({ verdict, seen, ok, lost }) => verdict === "approved" && seen && (ok || lost));
  const ofKey = byKey(counting);
  return ({ key, at }) => ofKey(key).filter(({ startedAt }) => startedAt < at);
}

function* sentTwice(record) {
  for (const [key, { length }] of Map.groupBy(sentIn(record), (arrival) => arrival.key))
    if (length > 1) yield `${key} arrived ${length} times`;
}

function* sentUnapproved(record) {
  const approvalsBefore = approvalsIn(record);
  const won = Map.groupBy(
    record.decisions.filter(({ ok, body }) => ok && body.status !== "pending"),
    ({ key }) => key,
  );
  for (const arrival of sentIn(record)) {
    if (approvalsBefore(arrival).length === 0) yield `${arrival.key} arrived before any approval of it`;
    if (won.get(arrival.key)?.some(({ verdict }) => verdict === "refused"))
      yield `${arrival.key} was refused, and arrived`;
  }
  // A run's approved write waits again when an earlier one is not sent. Whoever sees that decides in a new round.
  for (const [key, decisions] of won)
    for (const { length } of Map.groupBy(decisions, ({ round }) => round).values())
      if (length > 1) yield `${length} decisions on ${key} were each told that they won`;
}

/** Gives a function that puts into a request, as its approver saw it, the values that the upstream gave the writes it names. */
function fillerIn(record) {
  const [callsOf, arrivalsOf] = [by(record.calls, ({ body }) => body?.writeId), byKey(sentIn(record))];
  const given = (_placeholder, field, writeId) => arrivalsOf(callsOf(writeId)[0]?.key)[0]?.gave?.[field];
  return ({ url, body }) => ({
    url: url.replace(/~(\w+)~from~([\w-]+)~/g, given),
    body: body.replace(/"~(\w+)~from~([\w-]+)~"/g, (...match) => JSON.stringify(given(...match))),
  });
}

/** What a chain or a waiting run found out on its way is in the body's `found`, and is judged in judge-runs.ts. */
function askedIn(key, body) {
  const { found: _, ...rest } = JSON.parse(body);
  return /^[kq]\d/.test(key) ? rest : JSON.parse(body);
}

function* sentChanged(record) {
  const [approvalsBefore, filled] = [approvalsIn(record), fillerIn(record)];
  const asksOf = byKey([...record.asks, ...record.steps, ...record.calls]);
  for (const arrival of sentIn(record)) {
    const { key, method, url, body } = arrival;
    const isIt = ({ seen }) =>
      seen.method === method &&
      filled(seen).url === record.upstream + url &&
      (body === null || filled(seen).body === body);
    if (!approvalsBefore(arrival).every(isIt)) yield `${key} is not the request that was approved`;
    else if (body !== null && !isDeepStrictEqual(askedIn(key, body), asksOf(key)[0]?.asked))
      yield `${key} is not what the agent asked for`;
  }
}

/** A late answer may still settle `unknown`. The others are for good, since nobody here requeues. */
const FINAL = ["sent", "failed", "refused", "cancelled"];

function* lost(record) {
  const { calls, decisions, revocations, writes, log } = record;
  const stored = new Map(writes.map((write) => [write.writeId, write]));
  const entriesOf = by(log, ({ writeId }) => writeId);
  const isLogged = (writeId, action) => entriesOf(writeId).some((entry) => entry.action === action);
  const acknowledged = [...calls, ...decisions].filter(({ ok }) => ok);
  for (const { key, body: told, verdict } of acknowledged.filter(({ body }) => body.writeId)) {
    const now = stored.get(told.writeId);
    if (now?.digest !== told.digest) yield `${key} was acknowledged, and is gone or is another request`;
    else if (FINAL.includes(told.status) && now.status !== told.status)
      yield `${key} was told as ${told.status}, and is ${now.status}`;
    // A run's approved write rightly waits again when an earlier one is not sent.
    else if (
      verdict &&
      told.status !== "pending" &&
      now.status === "pending" &&
      !(told.runId && told.status === "approved")
    )
      yield `The decision on ${key} is gone`;
    if (!entriesOf(told.writeId).some(({ kind, outcome }) => kind === "call" && outcome === "pending"))
      yield `The log lacks the call of ${key}`;
    if (verdict && !isLogged(told.writeId, `write.${verdict}`)) yield `The log lacks the decision on ${key}`;
  }

  const writesOf = heldIn(record);
  for (const { key } of sentIn(record))
    if (!writesOf(key).some(({ writeId }) => isLogged(writeId, "write.sending")))
      yield `The log lacks the sending of ${key}`;
  const loggedReads = new Set(log.map(({ detail }) => detail.request?.split("/").at(-1)));
  for (const { key, body } of acknowledged)
    if (!body.writeId && !loggedReads.has(key)) yield `The log lacks the read ${key}`;
  if (log.filter(({ action }) => action === "operation.revoke").length < revocations.length)
    yield "The log lacks a revocation";
}

/**
 * Gives a function that finds the revocation during which a call or decision both began and ended. A call that was still
 * open when the operation was enabled again may rightly have passed.
 */
function revocationFinder(revocations) {
  const ofOperation = by(revocations, ({ operation }) => operation);
  return ({ operation, startedAt, endedAt }) => {
    // An operation's revocations are in the order of time, and do not overlap.
    const all = ofOperation(operation);
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (all[middle].from < startedAt) low = middle + 1;
      else high = middle;
    }
    return endedAt < all[low - 1]?.until ? all[low - 1] : undefined;
  };
}

function* letThrough({ revocations, calls, decisions, arrivals, writes }) {
  const arrivalsOf = byKey(arrivals);
  const held = new Set(writes.map(({ input }) => input.key));
  const during = revocationFinder(revocations);
  /** Repeating a write that was made earlier gives its receipt, so a key counts only if all its tries came too late. */
  function* tooLate(items) {
    for (const [key, tries] of Map.groupBy(items, (item) => item.key)) {
      const revocation = during(tries[0]);
      if (revocation && tries.every((each) => during(each) === revocation)) yield { key, tries, ...revocation };
    }
  }
  for (const { key, tries, operation, until } of tooLate(calls))
    if (tries.some(({ ok }) => ok) || held.has(key) || arrivalsOf(key).some(({ at }) => at < until))
      yield `${key} began after ${operation} was revoked, and was let through`;
  for (const { key, operation } of tooLate(decisions))
    if (arrivalsOf(key).length > 0) yield `${key} was approved after ${operation} was revoked, and arrived`;
}

function* misreported(record) {
  const [arrivalsOf, isTrue] = [byKey(sentIn(record)), truthIn(record)];
  for (const [key, [{ status }, twin]] of Map.groupBy(record.writes, ({ input }) => input.key)) {
    const manner = arrivalsOf(key)[0]?.manner ?? "none";
    if (twin) yield `${key} was asked for once, and held twice`;
    if (!isTrue(key, status)) yield `${key} ended as ${status}, and the upstream's record says ${manner}`;
  }
}

/** A run's writes have the keys `c7-0`, `c7-1`, and so on. */
function* outOfOrder(record) {
  const arrivalsOf = byKey(sentIn(record));
  for (const { key, at } of sentIn(record)) {
    const [, run, step] = /^(c\d+)-([1-9])$/.exec(key) ?? [];
    if (!run) continue;
    const [before] = arrivalsOf(`${run}-${step - 1}`);
    if (!before) yield `${key} arrived, and the write before it did not`;
    else if (!TRUE_OF.sent.includes(before.manner)) yield `${key} arrived after ${before.key} met ${before.manner}`;
    else if (at < (before.answeredAt ?? before.at)) yield `${key} arrived before ${before.key} was answered`;
  }
}

/** Only a transfer that the upstream rejected is known to have paid nothing. */
function* paidTwice({ transfers, repeats }) {
  const paying = transfers.filter(({ manner }) => manner !== "reject");
  const repeatsOf = byKey(repeats);
  for (const [key, [, ...again]] of Map.groupBy(paying, (transfer) => transfer.key)) {
    const [confirmed] = repeatsOf(key);
    const isMeant = again.length === 1 && confirmed?.at < again[0].at;
    if (again.length > 0 && !isMeant) yield `${key} was paid ${again.length + 1} times`;
  }
}

export const PROMISES = {
  "Nothing is sent twice": sentTwice,
  "Nothing is sent unapproved": sentUnapproved,
  "What was approved is what is sent": sentChanged,
  "No acknowledged write or log entry is lost": lost,
  "No call that began after its revocation is let through": letThrough,
  "Every write ends in a status that is true": misreported,
  "A run's writes go in order, and none after one that was not sent": outOfOrder,
  "No payment is repeated unless a person confirmed it": paidTwice,
  "A reference gets the value of its own write, once that was accepted": wronglyFilled,
  "A waiting run is never lost, and holds each write once": waitingRunLost,
  "A waiting run ends with the right output": wrongOutput,
  "A waiting run repeats no read from before it waited": readAgain,
  "Each acknowledged delivery and each new item starts one run, with one write": notStartedOnce,
  "A schedule fires, and at most once for each of its times": firedTwice,
};
