// Reads a poll's items, page by page. Each page is an ordinary call of the agent, so it passes the gate and is logged.

import { grantKey } from "../catalog/grants.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import type { Poll } from "../catalog/triggers.ts";
import { callOrThrow } from "../gate/index.ts";
import { CountersignError } from "../platform/errors.ts";
import { isObject, type JsonObject, valueAt } from "../platform/json.ts";
import { isNumber } from "../platform/numbers.ts";
import { inWords } from "../shapes/paths.ts";
import type { TriggerServices } from "./services.ts";
import { actorFor, type TriggerState } from "./state.ts";

export interface Listing {
  /** The input of each item's run, by the item's key. */
  inputs: Map<string, JsonObject>;
  withoutKey: number;
  hasMorePages: boolean;
}

/**
 * Whether an answer without the list stands for an empty one: it has null there, or nothing else but a count of zero.
 * Any other answer may be an error, and a first look that took it as empty would make every existing item new.
 */
const saysNothing = (output: unknown, path: string): boolean =>
  !output || valueAt(output, path) === null || (isObject(output) && Object.values(output).every((value) => !value));

async function readPage(services: TriggerServices, state: TriggerState, poll: Poll, input: JsonObject) {
  const { orgId } = state;
  const snapshot = await services.snapshots.current(orgId);
  const reference = referenceOf(snapshot, poll.call);
  const isWrite = new CountersignError("invalid_state", `${reference} is now a write, and a poll only reads.`);
  if (snapshot.archived.has(poll.call.connectionId))
    throw new CountersignError(
      "connection_archived",
      `The connection of ${reference} was archived. Save a version without it.`,
    );
  if ((snapshot.enabled.get(grantKey(poll.call))?.class ?? "read") !== "read") throw isWrite;
  const result = await callOrThrow(services, {
    orgId,
    caller: { actor: actorFor(state), purpose: "call" },
    reference,
    input,
  });
  if (result.status !== "succeeded") throw isWrite;
  const items = valueAt(result.output, poll.items) ?? (saysNothing(result.output, poll.items) ? [] : undefined);
  if (!Array.isArray(items))
    throw new CountersignError(
      "contract_break",
      `${reference} answered with no list in ${inWords(poll.items)}. Check the poll's items.`,
    );
  return { items, nextInput: result.paging?.nextInput };
}

/** Throws if any page fails, so that a first look never records a part of what is there. */
export async function readItems(services: TriggerServices, state: TriggerState, poll: Poll): Promise<Listing> {
  const inputs = new Map<string, JsonObject>();
  let withoutKey = 0;
  let input: JsonObject | undefined = poll.input;
  for (let pages = 0; input && pages < services.limits.pollPages; pages++) {
    const page: Awaited<ReturnType<typeof readPage>> = await readPage(services, state, poll, input);
    for (const item of page.items) {
      const key = valueAt(item, poll.key);
      if (isNumber(key) || (typeof key === "string" && key !== ""))
        inputs.set(String(key), isObject(item) ? item : { item });
      else withoutKey++;
    }
    input = page.nextInput;
  }
  return { inputs, withoutKey, hasMorePages: input !== undefined };
}
