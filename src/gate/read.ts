// The gate's branch for a call that changes nothing: a read, or a proof that its connector rolls back.

import type { Connector, Success } from "../kinds/connector.ts";
import { connectors } from "../kinds/registry.ts";
import { requestLine } from "../kinds/requests.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Finding } from "../shapes/breaks.ts";
import { type Caller, callerKeyOf } from "../writes/write.ts";
import { notingAlterations, shapedOutput } from "./altered.ts";
import type { EntryMaker } from "./entry.ts";
import { recordEvidence } from "./evidence.ts";
import type { Gate } from "./gate.ts";
import { pagingFor, requestedPage } from "./next-page.ts";
import type { Prepared } from "./prepared.ts";
import { provedKind } from "./proved-kind.ts";
import { reach } from "./reach.ts";

export type ReadResult = Omit<Success, "paging" | "shapedLike"> & {
  paging?: ReturnType<typeof pagingFor>;
  breaks?: Finding[];
};

export const runsAtOnce = ({ connection, operation }: Prepared, { purpose }: Caller): boolean =>
  operation.class === "read" || (purpose === "proof" && connectors[connection.kind].prove !== undefined);

export async function read(
  gate: Gate,
  caller: Caller,
  prepared: Prepared,
  page: unknown,
  entry: EntryMaker,
): Promise<ReadResult> {
  const { connection, operation } = prepared;
  const connector = connectors[connection.kind];
  const send: Connector["send"] = (caller.purpose === "proof" && connector.prove) || connector.send;
  const effect = operation.class === "read" ? "read" : "write";
  const request = page === undefined ? prepared.request : requestedPage(gate.secrets, prepared, page);

  const outcome = await reach(gate, prepared, callerKeyOf(caller.actor), (target) =>
    notingAlterations(target, (watched) => send(request, watched, effect, provedKind(operation))),
  );
  const broken = await gate.watch.observe({
    orgId: connection.orgId,
    operation,
    caller,
    input: prepared.input,
    outcome,
  });
  const detail = { request: requestLine(request), environment: caller.environment };
  if (outcome.status !== "succeeded") {
    const { code, message, data } = outcome.error;
    await gate.log(entry("failed", { ...detail, code, cause: data.cause, message }));
    throw new Logged(outcome.error);
  }
  await gate.log(entry("succeeded", detail));
  if (
    caller.purpose === "proof" ||
    ((caller.purpose === "preview" || caller.purpose === "test") && (operation.testedAt === null || !operation.proof))
  ) {
    const evidence = {
      ...prepared,
      orgId: connection.orgId,
      caller,
      connectionId: connection.id,
      operationName: operation.name,
    };
    await gate.store.transaction((tx) => recordEvidence(tx, gate, evidence, shapedOutput(outcome)));
  }
  const { paging, shapedLike: _, ...result } = outcome;
  return {
    ...result,
    ...(paging && { paging: pagingFor(gate.secrets, prepared, paging) }),
    ...(broken.length > 0 && { breaks: broken }),
  };
}

/** A failure that is in the log already, and so is no refusal. */
export class Logged extends CountersignError {
  constructor({ code, message, data }: CountersignError) {
    super(code, message, data);
  }
}
