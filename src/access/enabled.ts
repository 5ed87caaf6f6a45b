// The first question: is the operation enabled? Each `why…` function returns a refusal, or undefined if all is well.

import type { Connection } from "../catalog/connections.ts";
import type { Environment } from "../catalog/endpoints.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { stopByAccountCheck, whyDisabled } from "../catalog/status.ts";
import type { Subject } from "../catalog/subject.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { personRequired } from "../identity/principal.ts";
import type { Connector } from "../kinds/connector.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";
import { rulesFor } from "./purposes.ts";

export const notEnabledError = (
  reference: string,
  remedy = "Check its name; an Admin can enable it under Connections.",
) => new CountersignError("not_enabled", `${reference} is not enabled. ${remedy}`, { question: "enabled" });

export function archivedError(reference: string): CountersignError {
  const message = `The connection of ${reference} was archived, which cannot be undone. An Admin can connect the system again.`;
  return new CountersignError("connection_archived", message, { question: "enabled" });
}

/** Everything that refuses a new call. */
export const whyCallIsStopped = (snapshot: Snapshot, { actor, environment }: Caller, subject: Subject): Refusal =>
  pauseRefusal(actor, snapshot) ??
  whyDisabled(subject.connection) ??
  whyOperationIsOff(snapshot, subject) ??
  whyAccountIsUnconfirmed(subject.connection, environment);

/** The part that also cancels a waiting write. */
export function whyOperationIsOff({ archived }: Snapshot, subject: Subject): Refusal {
  const { reference, connection, operation } = subject;
  if (!connection && archived.values().some((name) => reference.startsWith(`${name}.`)))
    return archivedError(reference);
  if (!connection || !operation) return notEnabledError(reference);
  // Only a proof gets here with an operation that is not enabled.
  const obstacle = operation.state === "enabled" ? undefined : whyProofIsImpossible(connection, operation);
  if (obstacle) return notEnabledError(reference, obstacle);
  if (operation.unsupported) return notEnabledError(reference, `It is unsupported. ${operation.unsupported}`);
  // A general request reads or writes depending on its input, so `authorize` asks this once the request is built.
  return operation.definition?.classPerCall ? undefined : whyReadOnly(subject);
}

/** The part that only blocks a waiting write: the write stays, and can be approved once the connection works again. */
export const whyConnectionIsBlocked = (connection: Connection | undefined, { environment }: Caller): Refusal =>
  whyDisabled(connection) ??
  whySignInIsNeeded(connection, environment) ??
  whyAccountIsUnconfirmed(connection, environment);

interface AccessLevelSubject {
  connection: Pick<Connection, "name" | "accessLevel"> | undefined;
  operation: Pick<Operation, "class"> | undefined;
}

function whyProofIsImpossible(connection: Connection, operation: Operation): string | undefined {
  if (operation.state === "blocked") return "It is blocked, and an Admin must unblock it first.";
  if (!connectorOf(connection).labelsAreHints) return undefined;
  if (!operation.listed) return "Its server no longer offers it.";
  if (operation.revised)
    return "It has changed on its server. A person must review the change, and then prove it again.";
  const needsClass = operation.class === "read" && !operation.marked;
  return needsClass ? "Its label is only a hint: give its class, to say whether it changes anything." : undefined;
}

export function whyReadOnly({ connection, operation }: AccessLevelSubject): Refusal {
  if (connection?.accessLevel !== "read" || operation?.class === "read") return undefined;
  const message = `${connection.name} is set to allow only reads. An Admin can change its access level.`;
  return new CountersignError("not_enabled", message, { question: "enabled" });
}

/** The account check guards Live only. */
export function whyAccountIsUnconfirmed(
  connection: Connection | undefined,
  environment: Environment = "live",
): Refusal {
  const stop = connection && environment === "live" ? stopByAccountCheck(connection) : undefined;
  return stop && new CountersignError("account_changed", stop.statusReason, { question: "enabled" });
}

function whySignInIsNeeded(connection: Connection | undefined, environment: Environment = "live"): Refusal {
  if (connection?.[environment]?.login.health !== "needs_sign_in") return undefined;
  const message = `${connection.name} needs a sign-in or a new credential. An Admin can reconnect it on its Overview.`;
  return new CountersignError("needs_sign_in", message);
}

/**
 * Limits the previews, proofs and tests that a token may make. Nobody approves a read, so a token may try a read only if
 * the system itself describes it or a person has already run it.
 */
export function whyPersonIsNeeded(caller: Caller, { connection, operation }: Subject): Refusal {
  const { needsGrant, needsEnabled } = rulesFor(caller);
  if (needsGrant || caller.actor.kind === "person") return undefined;
  if (!connection || !operation || operation.state === "blocked") return undefined;
  return whyTokenMayNotTry(connectorOf(connection), operation, { isProof: !needsEnabled });
}

/** The rule of `whyPersonIsNeeded` for one operation. `countersign apply` also asks it, to plan without making calls. */
export function whyTokenMayNotTry(
  { proveAndRollBack, labelsAreHints }: Connector,
  operation: Pick<Operation, "class" | "state" | "provedAt" | "source">,
  { isProof }: { isProof: boolean },
): Refusal {
  if (operation.class !== "read")
    return isProof && proveAndRollBack ? personRequired("Enabling a SQL write") : undefined;
  if (operation.state === "revoked" || operation.state === "suspended")
    return personRequired(`Enabling a ${operation.state} operation again`);
  if (operation.provedAt !== null) return undefined;
  if (labelsAreHints) return personRequired("The first call of an MCP tool");
  return operation.source === "served"
    ? undefined
    : personRequired("The first call of an authored or uploaded operation");
}
