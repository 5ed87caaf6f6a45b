// The gate's first two questions, as pure functions of a caller and a snapshot. Each gives its refusal, or nothing for yes.
import { grantKey } from "../catalog/agents.ts";
import type { Connection } from "../catalog/connections.ts";
import { findOperation, type Operation } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { personRequired } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { type Caller, holderOf } from "../writes/write.ts";

/** What a call names, as far as it exists. */
export interface Subject {
  reference: string;
  operationName: string;
  connection: Connection | undefined;
  operation: Operation | undefined;
}

export type Refusal = CountersignError | undefined;

/** Only a proof reaches an operation that is not enabled, and so not in the snapshot. */
export async function findSubject(
  db: Db,
  snapshot: Snapshot,
  { purpose }: Caller,
  { connection, reference, operationName }: Omit<Subject, "operation">,
): Promise<Subject> {
  const enabled =
    connection && snapshot.enabled.get(grantKey({ connectionId: connection.id, operation: operationName }));
  const operation =
    enabled ?? (connection && purpose === "proof" ? await findOperation(db, connection.id, operationName) : undefined);
  return { reference, operationName, connection, operation };
}

export function connectionIsOn(connection: Connection | undefined): Refusal {
  if (!connection?.disabled) return undefined;
  const message = `The connection ${connection.name} is disabled, so it refuses every call. An Admin can enable it again.`;
  return new CountersignError("connection_disabled", message, { question: "enabled" });
}

export const notEnabled = (reference: string, remedy = "Check its name; an Admin can enable it under Connections.") =>
  new CountersignError("not_enabled", `${reference} is not enabled. ${remedy}`, { question: "enabled" });

export function operationIsEnabled({ reference, operation }: Subject): Refusal {
  if (!operation) return notEnabled(reference);
  if (operation.state === "blocked") return notEnabled(reference, "It is blocked, and an Admin must unblock it first.");
  return operation.unsupported ? notEnabled(reference, `It is unsupported. ${operation.unsupported}`) : undefined;
}

export const notOffered = (message: string) => new CountersignError("not_offered", message, { question: "offered" });

export function isOffered(
  snapshot: Snapshot,
  { actor, purpose }: Caller,
  { reference, connection, operationName }: Subject,
): Refusal {
  const role = snapshot.roles.get(actor.userId ?? "");
  if (purpose !== "call") {
    return may(role, "configure")
      ? undefined
      : notOffered(`Only an Admin may make a ${purpose}, and ${actor.name} is not one.`);
  }
  if (actor.kind !== "agent" && !may(role, "call")) {
    return notOffered(
      `${actor.name} is not a Writer or Admin of ${snapshot.name}. An Admin can change that under Settings.`,
    );
  }
  const holder = holderOf(actor);
  if (
    connection &&
    snapshot.holders.get(holder)?.grants.has(grantKey({ connectionId: connection.id, operation: operationName }))
  ) {
    return undefined;
  }
  return notOffered(
    `${reference} is not offered to ${holder}. An Admin can add it to that agent's resources and make the change live.`,
  );
}

/** A read goes out unseen, so a token may try only one that the system itself describes or a person has already run. */
export function tokenMayTry({ actor, purpose }: Caller, { operation }: Subject): Refusal {
  if (purpose === "call" || actor.kind === "person" || operation?.class !== "read") return undefined;
  if (operation.state === "revoked") return personRequired("Enabling a revoked operation again");
  const vouchedFor = operation.source === "served" || operation.provedAt !== null;
  return vouchedFor ? undefined : personRequired("The first call of an authored or uploaded operation");
}
