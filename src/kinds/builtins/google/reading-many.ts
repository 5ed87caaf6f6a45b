// Reads many records with one request each. Google limits a user's parallel requests, and charges quota for each.

import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { PARALLEL_LOOKS } from "./limits.ts";

const hasCause = (error: unknown, ...causes: string[]): error is CountersignError =>
  error instanceof CountersignError && causes.includes(String(error.data.cause));

/** Returns a `catch` handler that turns errors with these causes into undefined, and rethrows any other. */
export const ignoring =
  (...causes: string[]) =>
  (error: unknown): undefined => {
    if (!hasCause(error, ...causes)) throw error;
  };

/** Splits items into the batches that may be read in parallel. */
export function* inBatches<Item>(items: Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += PARALLEL_LOOKS) yield items.slice(at, at + PARALLEL_LOOKS);
}

/** The output field of a read that the quota can cut short. */
export const quotaWait = {
  retryAfterSeconds: z
    .number()
    .optional()
    .describe("Only if the quota cut this answer short: wait, then read the rest"),
};

/**
 * Reads the items in order, until the quota is used up. `unread` is every item from the first that was refused. If
 * nothing could be read, this throws instead, because an empty list is easily taken for "there are none".
 */
export async function readWithinQuota<Item, Result>(items: Item[], read: (item: Item) => Promise<Result | undefined>) {
  const found: Result[] = [];
  let done = 0;
  for (const batch of inBatches(items))
    for (const result of await Promise.allSettled(batch.map(read))) {
      if (result.status === "rejected") {
        const error: unknown = result.reason;
        if (!hasCause(error, "rate_limited") || found.length === 0) throw error;
        const retryAfterSeconds = quotaWait.retryAfterSeconds.parse(error.data.retryAfterSeconds);
        return { found, unread: items.slice(done), wait: { retryAfterSeconds } };
      }
      if (result.value !== undefined) found.push(result.value);
      done++;
    }
  return { found, unread: [], wait: {} };
}

/** Tells the caller that an answer is incomplete, and how to get the rest. */
export const cutShort = (howToGoOn: string) =>
  `This answer is incomplete, because Google's quota is used up for now. Wait, and then ${howToGoOn}.`;
