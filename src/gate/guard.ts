// A built-in's guard runs before its write is held, and again once it is claimed for sending. It goes only if nothing that
// the approver saw has changed at the provider.

import { refuse } from "../kinds/builtins/method.ts";
import type { Outcome, Target } from "../kinds/connector.ts";
import { connectors } from "../kinds/registry.ts";
import type { PlannedRequest } from "../kinds/requests.ts";
import { CountersignError } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { OpenedWrite } from "../writes/contents.ts";
import { type Caller, callerKeyOf } from "../writes/write.ts";
import type { Gate } from "./gate.ts";
import type { Prepared } from "./prepared.ts";
import { asFailure, reach } from "./reach.ts";
import type { Place } from "./target.ts";

/** For a kind without guards, it is as it was. */
export async function guarded(gate: Gate, caller: Caller, prepared: Prepared, writeId: string): Promise<Prepared> {
  const { connection, request } = prepared;
  const { guard } = connectors[connection.kind];
  if (!guard || !("tool" in request)) return prepared;
  let planned = prepared;
  const outcome = await reach(gate, prepared, callerKeyOf(caller.actor), (target) =>
    guard(request, target, writeId).then((exact): Outcome => {
      planned = { ...prepared, request: exact, asked: request };
      return { status: "succeeded", output: null };
    }, asFailure),
  );
  if (outcome.status !== "succeeded") throw outcome.error;
  return planned;
}

/** The longest that its guard and its steps can take. */
export const secondsToSend = ({ plan }: PlannedRequest, { upstreamSeconds }: Limits): number =>
  upstreamSeconds + (plan.earlier.length + 1) * Math.max(plan.seconds ?? 0, upstreamSeconds);

/** Gives the failure, if the write must not go. */
export async function guardAgain(
  { limits }: Gate,
  { connection }: Place,
  target: Target,
  { id, request, input }: OpenedWrite,
) {
  const { guard } = connectors[connection.kind];
  if (!guard || !("plan" in request)) return undefined;
  const deadline = secondsFromNow(limits.upstreamSeconds);
  try {
    const now = await guard({ tool: request.plan.method, arguments: input }, target, id);
    if (digestOf(now) !== digestOf(request)) {
      const message =
        "What this write rests on has changed at the provider since it was asked for, so nothing was sent. Put it back to wait, to see it as it would be now.";
      throw refuse(message, { now: { sentence: now.plan.sentence, facts: now.plan.facts } });
    }
    // Later than this, its lease could run out while it is being sent.
    if (Date.now() > deadline)
      throw new CountersignError(
        "upstream_failed",
        "The provider was too slow to check the write, so nothing was sent.",
      );
    return undefined;
  } catch (error) {
    return asFailure(error);
  }
}
