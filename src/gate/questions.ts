// The gate's first question, and what it asks of a token. Each part gives its refusal, or nothing for yes.

import type { Connection } from "../catalog/connections.ts";
import type { Environment } from "../catalog/endpoints.ts";
import { type Grant, grantKey } from "../catalog/grants.ts";
import { findOperation, type Operation } from "../catalog/operations.ts";
import { withProviderMarks } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { stopByAccountCheck, whyDisabled } from "../catalog/status.ts";
import { type Actor, personRequired } from "../identity/principal.ts";
import { isTokenActive } from "../identity/tokens.ts";
import { connectors } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import type { Caller } from "../writes/write.ts";
import { notOffered } from "./offered.ts";

/** What a call names, as far as it exists. */
export interface Subject {
  reference: string;
  operationName: string;
  connection: Connection | undefined;
  operation: Operation | undefined;
  isArchived: boolean;
}

export type Refusal = CountersignError | undefined;

/** Only a proof reaches an operation that is not enabled, and so not in the snapshot. */
export async function findSubject(
  db: Db,
  snapshot: Snapshot,
  { purpose }: Caller,
  { connection, reference, operationName }: Pick<Subject, "connection" | "reference" | "operationName">,
): Promise<Subject> {
  const enabled =
    connection && snapshot.enabled.get(grantKey({ connectionId: connection.id, operation: operationName }));
  const proved =
    connection && !enabled && purpose === "proof" && (await findOperation(db, connection.id, operationName));
  const operation = proved ? withProviderMarks(connection, proved) : enabled;
  const isArchived = !connection && snapshot.archived.values().some((name) => reference.startsWith(`${name}.`));
  return { reference, operationName, connection, operation, isArchived };
}

export function connectionIsOn(connection: Connection | undefined): Refusal {
  if (!connection?.disabled) return undefined;
  return new CountersignError("connection_disabled", whyDisabled(connection), { question: "enabled" });
}

export const notEnabled = (reference: string, remedy = "Check its name; an Admin can enable it under Connections.") =>
  new CountersignError("not_enabled", `${reference} is not enabled. ${remedy}`, { question: "enabled" });

export function accountIsConfirmed(connection: Connection, environment: Environment = "live"): Refusal {
  const stop = environment === "live" ? stopByAccountCheck(connection) : undefined;
  return stop && new CountersignError("account_changed", stop.statusReason, { question: "enabled" });
}

export function isSignedIn(connection: Connection, environment: Environment = "live"): Refusal {
  if (connection[environment]?.health !== "needs_sign_in") return undefined;
  return new CountersignError(
    "needs_sign_in",
    `${connection.name} needs a sign-in or a new credential. An Admin can reconnect it on its Overview.`,
  );
}

export function accessLevelAllows({ connection, operation }: Pick<Subject, "connection" | "operation">): Refusal {
  if (connection?.accessLevel !== "read" || !operation || operation.class === "read") return undefined;
  const message = `${connection.name} is set to allow only reads. An Admin can change its access level.`;
  return new CountersignError("not_enabled", message, { question: "enabled" });
}

export const archivedRefusal = (reference: string) =>
  new CountersignError(
    "connection_archived",
    `The connection of ${reference} was archived, for good. An Admin can connect the system anew.`,
    { question: "enabled" },
  );

export function operationIsEnabled({ reference, connection, operation, isArchived }: Subject): Refusal {
  if (isArchived) return archivedRefusal(reference);
  if (!operation) return notEnabled(reference);
  if (operation.state === "blocked") return notEnabled(reference, "It is blocked, and an Admin must unblock it first.");
  if (connection && connectors[connection.kind].labelsAreHints && operation.state !== "enabled") {
    if (!operation.listed) return notEnabled(reference, "Its server no longer offers it.");
    if (operation.revised)
      return notEnabled(
        reference,
        "It has changed on its server. A person must review the change, and then prove it again.",
      );
    if (operation.class === "read" && !operation.marked)
      return notEnabled(reference, "Its label is only a hint: give its class, to say whether it changes anything.");
  }
  return operation.unsupported ? notEnabled(reference, `It is unsupported. ${operation.unsupported}`) : undefined;
}

export const grantFor = ({ connection, operationName }: Subject): Grant => ({
  connectionId: connection?.id ?? "",
  operation: operationName,
});

export const tokenHasEnded = () =>
  notOffered("The token that asked for this was revoked or has expired. Its agent can ask again with another.");

export const tokenStillHolds = async (db: Db, { tokenId }: Actor): Promise<Refusal> =>
  tokenId === undefined || (await isTokenActive(db, tokenId)) ? undefined : tokenHasEnded();

/** A read goes out unseen, so a token may try only one that the system itself describes or a person has already run. */
export function tokenMayTry({ actor, purpose }: Caller, { connection, operation }: Subject): Refusal {
  if (purpose === "call" || actor.kind === "person" || !connection || !operation) return undefined;
  const { prove, labelsAreHints } = connectors[connection.kind];
  if (operation.class !== "read")
    return purpose === "proof" && prove ? personRequired("Enabling a SQL write") : undefined;
  if (operation.state === "revoked" || operation.state === "suspended")
    return personRequired(`Enabling a ${operation.state} operation again`);
  if (labelsAreHints && operation.provedAt === null) return personRequired("The first call of an MCP tool");
  const vouchedFor = operation.source === "served" || operation.provedAt !== null;
  return vouchedFor ? undefined : personRequired("The first call of an authored or uploaded operation");
}
