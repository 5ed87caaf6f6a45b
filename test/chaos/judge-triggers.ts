// Judges triggers. The senders know which deliveries were acknowledged, and the upstream knows which items it listed.
import { byKey, heldIn, sentIn } from "./evidence.ts";

const MINUTE_MS = 60_000;

export const acknowledgedIn = ({ deliveries }) =>
  new Set(deliveries.filter(({ status }) => status === 200 || status === 202).map(({ key }) => key));

/** The keys of a schedule's writes, which hold the times at which their runs read the clock. */
export function ticksIn(record) {
  const keys = [...record.writes.map(({ input }) => input.key), ...sentIn(record).map(({ key }) => key)];
  return [...new Set(keys.filter((key) => /^s\d+$/.test(key)))].sort();
}

export function* notStartedOnce(record) {
  const [heldOf, deliveriesOf] = [heldIn(record), byKey(record.deliveries)];
  const keys = [...acknowledgedIn(record), ...record.items.map(({ key }) => key), ...ticksIn(record)];
  const unexplained = new Map(record.triggeredRuns.map(({ runId, status }) => [runId, status]));
  for (const key of keys) {
    const held = heldOf(key);
    const status = unexplained.get(held[0]?.runId) ?? "gone";
    if (held.length !== 1) yield `The write of ${key} was held ${held.length} times`;
    else if (status !== "succeeded") yield `The run of ${key} is ${status}`;
    if (deliveriesOf(key).filter(({ status }) => status === 202).length > 1) yield `${key} was accepted twice`;
    unexplained.delete(held[0]?.runId);
  }
  for (const [runId, status] of unexplained)
    yield `${runId} is ${status}, and is no delivery's, item's or time's one run`;
  for (const { key, status, lost } of record.deliveries)
    if (!lost && ![200, 202, 429].includes(status)) yield `${key} was rightly signed, and was answered with ${status}`;
}

export const minuteAfter = (time) => (Math.floor(time / MINUTE_MS) + 1) * MINUTE_MS;

/** The schedule's times are the full minutes. A run may begin late, so each firing takes the earliest time that is left. */
export function* firedTwice(record) {
  const { from, liveAt, until } = record.schedule;
  const ticks = ticksIn(record);
  for (const [earlier, key] of ticks.entries())
    if (Number(key.slice(1)) < minuteAfter(from) + earlier * MINUTE_MS)
      yield `${key} fired for a time that was used up`;
  if (ticks.length === 0 && minuteAfter(liveAt) <= until) yield "The schedule's time came, and it never fired";
}
