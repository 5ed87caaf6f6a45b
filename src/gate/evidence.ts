// An operation is enabled only by a real call that worked, made with the definition, address and credential that it has now.

import { openBreaks } from "../catalog/breaks.ts";
import { listConnections } from "../catalog/connections.ts";
import { countPreparedWrites, findOperation, updateOperation } from "../catalog/operations.ts";
import { sealProofInput } from "../catalog/proof-input.ts";
import { lockOrganization, whileLocked } from "../identity/organizations.ts";
import { appendEntries } from "../log/entries.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { differences, shapeOf } from "../shapes/shape.ts";
import type { Write } from "../writes/write.ts";
import type { Gate } from "./gate.ts";
import type { PreparedWrite } from "./prepared.ts";
import { kindOfText } from "./proved-kind.ts";
import { targetIsUnchanged } from "./recheck.ts";

type Evidence = Pick<Write, "orgId" | "caller" | "connectionId" | "operationName" | "target"> & { input: JsonObject };

/**
 * A proof that succeeded enables its operation, and then this gives true. A preview or a test only marks it as tested.
 * `output` is undefined if no answer was seen.
 */
export async function recordEvidence(
  tx: Db,
  { limits, secrets }: Pick<Gate, "limits" | "secrets">,
  evidence: Evidence,
  output: unknown,
): Promise<boolean> {
  const { orgId, caller, connectionId, operationName, input, target } = evidence;
  const { actor: by, environment = "live" } = caller;
  await lockOrganization(tx, orgId, { raiseRevision: true });
  const connection = (await listConnections(tx, orgId)).find(({ id }) => id === connectionId);
  const operation = await findOperation(tx, connectionId, operationName);
  if (!connection || !operation || targetIsUnchanged(target, connection[environment], operation)) return false;

  const stillBroken = operation.class === "read" && openBreaks(operation).length > 0;
  const tested = {
    provedAt: operation.provedAt ?? Date.now(),
    ...(stillBroken ? { triedAt: Date.now() } : { testedAt: Date.now() }),
  };
  await updateOperation(tx, operation.id, tested);
  await countPreparedWrites(tx, connectionId);
  // A built-in's read is turned on without a call of its own, so its first one gives the input for probes.
  if (caller.purpose !== "proof" && (operation.proof || operation.class !== "read")) return false;

  const shape = output === undefined ? [] : shapeOf(output, limits.shapePaths);
  const found = output == null ? [] : differences(operation.definition?.outputFields ?? [], shape);
  const proof = {
    at: new Date().toISOString(),
    by: by.name,
    shape,
    differences: found,
    textKind: kindOfText(output),
  };
  const sealedProofInput = sealProofInput(secrets, operation.id, input);
  const enables = caller.purpose === "proof";
  await updateOperation(tx, operation.id, { proof, sealedProofInput, ...(enables && { state: "enabled" }) });
  if (!enables) return false;
  const detail = { class: operation.class, money: operation.money };
  await appendEntries(tx, [
    {
      orgId,
      kind: "change",
      action: "operation.enable",
      actor: by,
      subject: `${connection.name}.${operationName}`,
      outcome: "done",
      detail,
    },
  ]);
  return true;
}

export const recordPrepared = (gate: Gate, orgId: string, writes: PreparedWrite[]) =>
  whileLocked(gate.store, orgId, { raiseRevision: true }, async (tx) => {
    const byOperation = new Map(writes.map((write) => [write.operation, write.target]));
    for (const [reference, target] of byOperation) {
      const [connectionName, operationName = ""] = reference.split(".");
      const [connection] = await listConnections(tx, orgId, connectionName);
      const operation = connection && (await findOperation(tx, connection.id, operationName));
      const endpoint = connection?.test?.id === target.endpointId ? connection.test : connection?.live;
      if (!operation || targetIsUnchanged(target, endpoint ?? null, operation)) continue;
      await updateOperation(tx, operation.id, { triedAt: Date.now() });
      await countPreparedWrites(tx, operation.connectionId);
    }
  });
