// The one place where a connection's status and an operation's status are worked out. The API, the console, the metrics
// and the tools all show these, so they cannot disagree.

import { z } from "zod";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import type { Connection } from "./connections.ts";
import { healthSchema } from "./health.ts";
import { type Operation, stateSchema } from "./operations.ts";
import { isGeneralRequest } from "./providers.ts";

export const connectionStatusSchema = z.enum([
  ...healthSchema.options,
  "disabled",
  "account_changed",
  "account_check_due",
  "account_check_failed",
  "no_account_reached",
]);

interface Explained<Status> {
  status: Status;
  /** The cause and the remedy. Null when all is well. */
  statusReason: string | null;
}

type ConnectionStatus = Explained<z.infer<typeof connectionStatusSchema>>;

/** Returns the status and reason if the account check is stopping the connection's Live calls. */
export function stopByAccountCheck({ name, live }: Connection) {
  const { account } = live.login;
  if (account.state === "differs") {
    const statusReason = `${name} now reaches another account than the pinned one, so it is stopped. On its Overview, an Admin can enter the right credential or accept the account.`;
    return { status: "account_changed", statusReason } as const;
  }
  if (account.state !== "due") return undefined;
  if (!account.failure) {
    const statusReason = `${name} has a new address or credential, and its account check has not run yet. It runs before the next call.`;
    return { status: "account_check_due", statusReason } as const;
  }
  const statusReason = `${name} is stopped, because its account check failed. ${account.failure.message}`;
  return { status: "account_check_failed", statusReason } as const;
}

/** Returns the refusal that a disabled connection gives. */
export function whyDisabled(connection: Connection | undefined): Refusal {
  if (!connection?.disabled) return undefined;
  const message = `The connection ${connection.name} is disabled, so it refuses every call. An Admin can enable it again.`;
  return new CountersignError("connection_disabled", message, { question: "enabled" });
}

/** Returns the reason why Live calls are stopped, or else the Live health. */
export function connectionStatus(connection: Connection): ConnectionStatus {
  const disabled = whyDisabled(connection);
  if (disabled) return { status: "disabled", statusReason: disabled.message };
  const { health, healthReason } = connection.live.login;
  // A built-in makes its account call as soon as it has a credential, so a missing account means that the call failed.
  const reachedNoAccount =
    health === "unchecked" && connectorOf(connection).provesByAccount && !connection.discovery?.account;
  const status = reachedNoAccount ? "no_account_reached" : health;
  return stopByAccountCheck(connection) ?? { status, statusReason: healthReason };
}

export const operationStatusSchema = z.enum([
  ...stateSchema.options,
  "unsupported",
  "connection_disabled",
  "reads_only",
  "account_changed",
  "account_check_failed",
]);

/** Returns the gate's first answer. An operation is `enabled` only if its connection also allows its calls. */
export function operationStatus(
  connection: Connection,
  operation: Pick<Operation, "name" | "state" | "class" | "unsupported">,
): z.infer<typeof operationStatusSchema> {
  if (operation.unsupported) return "unsupported";
  if (operation.state !== "enabled") return operation.state;
  if (connection.disabled) return "connection_disabled";
  // A built-in's general request can still read, so it stays enabled.
  if (connection.accessLevel === "read" && operation.class !== "read" && !isGeneralRequest(connection, operation))
    return "reads_only";
  const stop = stopByAccountCheck(connection)?.status;
  return stop === "account_changed" || stop === "account_check_failed" ? stop : "enabled";
}
