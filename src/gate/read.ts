// The gate's branch for a call that changes nothing: a read, or a write's proof that the connector rolls back.

import { type Prepared, rulesFor } from "../access/index.ts";
import type { Connector } from "../kinds/connector.ts";
import { connectorOf } from "../kinds/registry.ts";
import { requestLine } from "../kinds/requests.ts";
import { provedAnswerKind, recordReadAsEvidence } from "../proofs/index.ts";
import { outputForShapes } from "../shapes/watch/observation.ts";
import { reach, sendAndReportRedactions } from "../upstream/index.ts";
import type { WriteServices } from "../writes/index.ts";
import { openPageToken, pagingForCaller } from "./next-page.ts";
import type { Call, CallOutcome } from "./types.ts";

export async function read(
  services: WriteServices,
  { orgId, caller }: Call,
  prepared: Prepared,
  pageToken: unknown,
): Promise<CallOutcome> {
  const { connection, operation, input } = prepared;
  const rules = rulesFor(caller);
  const connector = connectorOf(connection);
  const send: Connector["send"] = (!rules.needsEnabled && connector.proveAndRollBack) || connector.send;
  const effect = operation.class === "read" ? "read" : "write";
  const request = pageToken === undefined ? prepared.request : openPageToken(services.secrets, prepared, pageToken);

  const outcome = await reach(services, prepared, (target) =>
    sendAndReportRedactions(target, (watched) => send(request, watched, effect, provedAnswerKind(operation))),
  );
  const breaks = await services.watch.observe({ orgId, operation, caller, rules, input, outcome });
  const detail = { request: requestLine(request), environment: caller.environment };
  if (outcome.status !== "succeeded")
    return { status: "failed", error: outcome.error, detail: { ...detail, cause: outcome.error.data.cause } };

  const { paging, shapedLike: _, ...answer } = outcome;
  const result = {
    ...answer,
    ...(paging && { paging: pagingForCaller(services.secrets, prepared, paging) }),
    ...(breaks.length > 0 && { breaks }),
  };
  return {
    status: "succeeded",
    result,
    detail,
    recordEvidence: () => recordReadAsEvidence(services, caller, prepared, outputForShapes(outcome)),
  };
}
