// The first question: is the operation enabled? Each `why…` function returns a refusal, or undefined if all is well.

import type { Connection } from "../catalog/connections.ts";
import type { Environment } from "../catalog/endpoints.ts";
import { grantKey } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { stopByAccountCheck, whyDisabled } from "../catalog/status.ts";
import type { Subject } from "../catalog/subject.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";
import { grantFor } from "./offered.ts";

export const notEnabledError = (
  reference: string,
  remedy = "Check its name; an Admin can enable it under Connections.",
) => new CountersignError("not_enabled", `${reference} is not enabled. ${remedy}`, { question: "enabled" });

export function archivedError(reference: string): CountersignError {
  const message = `The connection of ${reference} was archived, which cannot be undone. An Admin can connect the system again.`;
  return new CountersignError("connection_archived", message, { question: "enabled" });
}

/** In the past tense, because a cancelled write keeps this as its reason even after the operation is enabled again. */
function withdrawnError(reference: string, state: Operation["state"]): CountersignError {
  const message = `${reference} was turned off (${state}). An Admin can enable it again under Connections.`;
  return new CountersignError("not_enabled", message, { question: "enabled" });
}

/** The checks for a new call. An organization is paused after it was restored from a backup. */
export const whyCallIsStopped = (snapshot: Snapshot, { actor, environment }: Caller, subject: Subject): Refusal =>
  pauseRefusal(actor, snapshot) ??
  whyDisabled(subject.connection) ??
  whyOperationIsOff(snapshot, subject) ??
  whyAccountIsUnconfirmed(subject.connection, environment);

/** The checks that also cancel a waiting write. */
export function whyOperationIsOff({ archived, withdrawn }: Snapshot, subject: Subject): Refusal {
  const { reference, connection, operation } = subject;
  if (!connection && archived.values().some((name) => reference.startsWith(`${name}.`)))
    return archivedError(reference);
  // The snapshot holds only enabled operations, so a revoked one arrives as undefined, except in a proof.
  const state = operation ? undefined : withdrawn.get(grantKey(grantFor(subject)));
  if (state) return withdrawnError(reference, state);
  if (!connection || !operation) return notEnabledError(reference);
  const obstacle = operation.state === "enabled" ? undefined : whyProofIsImpossible(connection, operation);
  if (obstacle) return notEnabledError(reference, obstacle);
  if (operation.unsupported) return notEnabledError(reference, `It is unsupported. ${operation.unsupported}`);
  // A general request reads or writes depending on its input, so `authorize` asks this once the request is built.
  return operation.definition?.classPerCall ? undefined : whyReadOnly(subject);
}

/** The checks that only block a waiting write. It stays or returns to `pending` until the connection works again. */
export const whyConnectionIsBlocked = (connection: Connection | undefined, { environment }: Caller): Refusal =>
  whyDisabled(connection) ??
  whySignInIsNeeded(connection, environment) ??
  whyAccountIsUnconfirmed(connection, environment);

function whyProofIsImpossible(connection: Connection, operation: Operation): string | undefined {
  if (operation.state === "blocked") return "It is blocked, and an Admin must unblock it first.";
  // An MCP server can change its tools at any time, and its read-only label counts only once a person has set the class.
  if (!connectorOf(connection).labelsAreHints) return undefined;
  if (!operation.listed) return "Its server no longer offers it.";
  if (operation.revised)
    return "It has changed on its server. A person must review the change, and then prove it again.";
  const needsClass = operation.class === "read" && !operation.marked;
  return needsClass ? "Its label is only a hint: give its class, to say whether it changes anything." : undefined;
}

interface AccessLevelSubject {
  connection: Pick<Connection, "name" | "accessLevel"> | undefined;
  operation: Pick<Operation, "class"> | undefined;
}

export function whyReadOnly({ connection, operation }: AccessLevelSubject): Refusal {
  if (connection?.accessLevel !== "read" || operation?.class === "read") return undefined;
  const message = `${connection.name} is set to allow only reads. An Admin can change its access level.`;
  return new CountersignError("not_enabled", message, { question: "enabled" });
}

/** The account check confirms that the credential reaches the right account. Only Live has one. */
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
