// Limits the previews, proofs and tests that a token may make. Nobody approves a read, so a token may try a read only if the
// system itself describes it (its source is `served`) or a person has already run it.

import type { Operation } from "../catalog/operations.ts";
import type { Subject } from "../catalog/subject.ts";
import { personRequired } from "../identity/principal.ts";
import type { Connector } from "../kinds/connector.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";
import { rulesFor } from "./purposes.ts";

export function whyPersonIsNeeded(caller: Caller, { connection, operation }: Subject): Refusal {
  const { needsGrant, isProof } = rulesFor(caller);
  if (needsGrant || caller.actor.kind === "person") return undefined;
  if (!connection || !operation || operation.state === "blocked") return undefined;
  return whyTokenMayNotTry(connectorOf(connection), operation, { isProof });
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
  if (operation.source === "served") return undefined;
  return personRequired("The first call of an authored or uploaded operation");
}
