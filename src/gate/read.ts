// The gate's branch for a call that changes nothing: a read, or a write's proof that the connector rolls back.

import { type Allowed, rulesFor } from "../access/index.ts";
import type { Connector } from "../kinds/connector.ts";
import { connectorOf } from "../kinds/registry.ts";
import { requestLine } from "../kinds/requests.ts";
import { createMeter, type Meter } from "../platform/meter.ts";
import { provedAnswerKind, recordReadAsEvidence } from "../proofs/index.ts";
import { outputForShapes } from "../shapes/watch/observation.ts";
import { reach, sendAndReportRedactions } from "../upstream/index.ts";
import type { WriteServices } from "../writes/index.ts";
import { openPageToken, pagingForCaller } from "./next-page.ts";
import type { CallContext, CallOutcome, ReadResult } from "./types.ts";

/** Makes the read within the node's budget. Only a result that the caller gets stays charged to the caller's account. */
export async function read(services: WriteServices, context: CallContext, prepared: Allowed): Promise<CallOutcome> {
  const { budgetAccount } = context.call;
  const account = budgetAccount ?? services.budget.open();
  const meter = createMeter(account);
  try {
    const outcome = await sendAndWatch(services, context, prepared, meter);
    if (outcome.status !== "succeeded") account.give(meter.charged());
    return outcome;
  } finally {
    if (!budgetAccount) account.close();
  }
}

async function sendAndWatch(
  services: WriteServices,
  context: CallContext,
  prepared: Allowed,
  meter: Meter,
): Promise<CallOutcome> {
  const [{ orgId, caller }, { pageToken }] = [context.call, context.facts];
  const { connection, operation, input, mode } = prepared;
  const rules = rulesFor(caller);
  const connector = connectorOf(connection);
  const send: Connector["send"] = (mode === "rollback" && connector.proveAndRollBack) || connector.send;
  const effect = operation.class === "read" ? "read" : "write";
  const request = pageToken === undefined ? prepared.request : openPageToken(services.secrets, prepared, pageToken);

  const outcome = await reach(
    services,
    prepared,
    (target) =>
      sendAndReportRedactions({ ...target, meter }, (redacting) =>
        send(request, redacting, effect, provedAnswerKind(operation), operation.definition?.responseHeaders),
      ),
    context.authorizeAgain,
  );
  const isLarge = meter.charged() > 0;
  const breaks = await services.watch.observe({ orgId, operation, caller, rules, input, outcome, isLarge });
  const detail = { request: requestLine(request), environment: caller.environment };
  if (outcome.status !== "succeeded")
    return { status: "failed", error: outcome.error, detail: { ...detail, cause: outcome.error.data.cause } };

  // `shapedLike` is only for the record of shapes, and the caller does not get it.
  const { paging, shapedLike: _, ...answer } = outcome;
  const result: ReadResult = answer;
  if (paging) result.paging = pagingForCaller(services.secrets, prepared, paging);
  if (breaks.length > 0) result.breaks = breaks;
  const recordEvidence = () => recordReadAsEvidence(services, caller, prepared, outputForShapes(outcome));
  return { status: "succeeded", result, detail, recordEvidence };
}
