// A poll's look. A key is remembered in the transaction that queues its item, so each new key starts one run, even if
// several nodes look at once. The first look only remembers.

import type { Poll } from "../catalog/triggers.ts";
import type { Version } from "../catalog/versions.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { asFailure } from "../upstream/index.ts";
import { countQueued, enqueue } from "./firings.ts";
import { rememberKeys, unseenKeys } from "./keys.ts";
import { type Listing, readItems } from "./read-items.ts";
import type { TriggerServices } from "./services.ts";
import { recordSetback } from "./setbacks.ts";
import { whyTooLong } from "./start.ts";
import { type Locked, type TriggerState, updateState, withTrigger } from "./state.ts";

/** Whether two polls list the same things, so that the keys which one has seen hold for the other. */
export const readsTheSame = (one: Poll, other: Poll): boolean =>
  digestOf({ ...one, minutes: 0 }) === digestOf({ ...other, minutes: 0 });

/** Takes the look that is due, and returns the poll unless its agent cannot start. New items then wait in their system. */
export async function claimLook(locked: Locked, poll: Poll, agent: Version<"agent"> | CountersignError) {
  const { tx, state } = locked;
  // Whatever arrives before the first look has worked starts no run, so that look is tried every minute.
  await updateState(tx, state, { nextAt: secondsFromNow(60 * (state.lastLook ? poll.minutes : 1)) });
  if (!(agent instanceof CountersignError)) return poll;
  await recordSetback(locked, "look", "held", agent);
  return undefined;
}

/** Queues as many of the new items as there is room for. The others are new again at the next look. */
async function queueNew(
  locked: Locked,
  { inputs }: Listing,
  unseen: string[],
): Promise<{ queued: number; fault?: Refusal }> {
  const {
    services: { limits },
    tx,
    state,
  } = locked;
  const faultOf = (key: string) => whyTooLong(limits, inputs.get(key) ?? {}, "An item");
  const fitting = unseen.filter((key) => !faultOf(key));
  const keys = fitting.slice(0, Math.max(0, limits.triggerQueue - (await countQueued(tx, state.id))));
  await rememberKeys(locked, keys);
  await enqueue(
    locked,
    "item",
    keys.map((key) => inputs.get(key) ?? {}),
  );
  const message = `The queue of ${state.name} is full, so some new items are left for a later look.`;
  const full = keys.length < fitting.length ? new CountersignError("limit_exceeded", message) : undefined;
  return { queued: keys.length, fault: full ?? unseen.values().map(faultOf).find(Boolean) };
}

function whyIncomplete({ withoutKey }: Listing, { key }: Poll): Refusal {
  const items = withoutKey === 1 ? "1 item has" : `${withoutKey} items have`;
  const message = `${items} no string or number as ${key || "a value"}, and started no run. Check the poll's key.`;
  return withoutKey > 0 ? new CountersignError("contract_break", message) : undefined;
}

async function recordListing(locked: Locked, poll: Poll, listing: Listing) {
  const { tx, state } = locked;
  const { inputs, withoutKey, hasMorePages } = listing;
  // If no item has its key, then those that are there now would all seem new once the system is repaired.
  if (inputs.size === 0 && withoutKey > 0) return { queued: 0, fault: whyIncomplete(listing, poll) };
  const unseen = await unseenKeys(locked, [...inputs.keys()]);
  const isFirst = state.lastLook === null;
  await updateState(tx, state, { lastLook: { at: Date.now(), items: inputs.size, hasMorePages } });
  if (isFirst) {
    await rememberKeys(locked, unseen);
    await updateState(tx, state, { nextAt: secondsFromNow(60 * poll.minutes) });
  }
  const { queued, fault } = await queueNew(locked, listing, isFirst ? [] : unseen);
  return { queued, fault: fault ?? whyIncomplete(listing, poll) };
}

/** Reads the poll's items and queues the new ones. A fault is recorded, and returned as well. */
export async function look(
  services: TriggerServices,
  state: TriggerState,
  poll: Poll,
): Promise<{ queued: number; fault?: Refusal }> {
  const read = await readItems(services, state, poll).catch(asFailure);
  const looked = await withTrigger(services, state, async (locked) => {
    const { tx, trigger } = locked;
    if (trigger.kind !== "poll" || !readsTheSame(trigger.poll, poll)) return undefined;
    const result = "error" in read ? { queued: 0, fault: read.error } : await recordListing(locked, trigger.poll, read);
    if (result.fault) await recordSetback(locked, "look", "failed", result.fault);
    else await updateState(tx, locked.state, { setbackId: null });
    return result;
  });
  return looked ?? { queued: 0 };
}
