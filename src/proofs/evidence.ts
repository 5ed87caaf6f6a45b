// An operation is enabled only by a real call that worked, made with its current definition, address and credential.

import { type Caller, type Prepared, rulesFor } from "../access/index.ts";
import { openBreaks } from "../catalog/breaks.ts";
import { listConnections } from "../catalog/connections.ts";
import { type TargetFingerprint, whyTargetChanged } from "../catalog/fingerprint.ts";
import { findOperation, markPreparedWritesTested, updateOperation } from "../catalog/operations.ts";
import { sealProofInput } from "../catalog/proof-input.ts";
import { lockOrganization, whileLocked } from "../identity/organizations.ts";
import { changeLogger } from "../log/changes.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { differences, shapeOf } from "../shapes/shape.ts";
import type { UpstreamServices } from "../upstream/index.ts";
import { textAnswerKind } from "./answer-kind.ts";

type Evidence = Pick<Prepared, "input" | "target"> &
  Record<"orgId" | "connectionId" | "operationName", string> & { caller: Caller };

/** Records a successful proof, preview or test. Returns true if that enabled the operation. `output` is undefined if no answer was seen. */
export async function recordEvidence(
  tx: Db,
  { limits, secrets }: Pick<UpstreamServices, "limits" | "secrets">,
  { orgId, caller, connectionId, operationName, input, target }: Evidence,
  output: unknown,
): Promise<boolean> {
  const { actor, environment = "live" } = caller;
  const enables = rulesFor(caller).isProof;
  await lockOrganization(tx, orgId, { raiseRevision: true });
  const connection = (await listConnections(tx, orgId)).find(({ id }) => id === connectionId);
  const operation = await findOperation(tx, connectionId, operationName);
  if (!connection || !operation || whyTargetChanged(target, connection[environment], operation)) return false;

  const isStillBroken = operation.class === "read" && openBreaks(operation).length > 0;
  await updateOperation(tx, operation.id, {
    provedAt: operation.provedAt ?? Date.now(),
    ...(isStillBroken ? { triedAt: Date.now() } : { testedAt: Date.now() }),
  });
  await markPreparedWritesTested(tx, connectionId);
  // A built-in's read is turned on without a proof, so its first preview or test supplies the input for probes.
  if (!enables && (operation.proof || operation.class !== "read")) return false;

  const shape = output === undefined ? [] : shapeOf(output, limits.shapePaths);
  const found = output == null ? [] : differences(operation.definition?.outputFields ?? [], shape);
  const proof = {
    at: new Date().toISOString(),
    by: actor.name,
    shape,
    differences: found,
    textKind: textAnswerKind(output),
  };
  const sealedProofInput = sealProofInput(secrets, operation.id, input);
  await updateOperation(tx, operation.id, { proof, sealedProofInput, ...(enables && { state: "enabled" }) });
  const detail = { class: operation.class, money: operation.money };
  if (enables) await changeLogger(tx, orgId, actor)("operation.enable", `${connection.name}.${operationName}`, detail);
  return enables;
}

/** Records a successful read as evidence, unless that would add nothing. */
export async function recordReadAsEvidence(
  services: Pick<UpstreamServices, "store" | "limits" | "secrets">,
  caller: Caller,
  { connection, operation, input, target }: Prepared,
  output: unknown,
): Promise<void> {
  const { isProof, marksTested } = rulesFor(caller);
  if (!isProof && (!marksTested || (operation.testedAt !== null && operation.proof))) return;
  const names = { orgId: connection.orgId, connectionId: connection.id, operationName: operation.name };
  await services.store.transaction((tx) => recordEvidence(tx, services, { ...names, caller, input, target }, output));
}

/** Records that a test run has prepared these writes. `operation` is a reference, such as `finance.payInvoice`. */
export const recordPreparedWrites = (
  store: Store,
  orgId: string,
  writes: { operation: string; target: TargetFingerprint }[],
) =>
  whileLocked(store, orgId, { raiseRevision: true }, async (tx) => {
    for (const [reference, target] of new Map(writes.map((write) => [write.operation, write.target]))) {
      const [connectionName, operationName = ""] = reference.split(".");
      const [connection] = await listConnections(tx, orgId, connectionName);
      const operation = connection && (await findOperation(tx, connection.id, operationName));
      const endpoint = connection?.test?.id === target.endpointId ? connection.test : connection?.live;
      if (!operation || whyTargetChanged(target, endpoint ?? null, operation)) continue;
      await updateOperation(tx, operation.id, { triedAt: Date.now() });
      await markPreparedWritesTested(tx, operation.connectionId);
    }
  });
