// An operation is enabled by a proof, which is one real call through the gate. A kind that `provesByAccount` is proved
// once for the whole connection, and a person then turns on the methods that they want.

import { notEnabledError } from "../../access/index.ts";
import { getConnection } from "../../catalog/connections.ts";
import type { Environment } from "../../catalog/endpoints.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { getOperation, updateOperation } from "../../catalog/operations.ts";
import { callOrThrow } from "../../gate/index.ts";
import { actorOf, type Principal, personRequired } from "../../identity/principal.ts";
import type { Connector } from "../../kinds/connector.ts";
import { connectorOf, connectors } from "../../kinds/registry.ts";
import { invalidField, type Refusal } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { changeConfig, type WriteServices } from "../../writes/index.ts";
import { runDiscover } from "../discover.ts";
import { classifyOperation, type Marking } from "./classify.ts";
import { viewOperation } from "./view.ts";

/** Returns the refusal that a token gets for enabling any operation of this kind, if there is one. */
export const whyTokenMayNotTurnOn = ({ provesByAccount }: Connector): Refusal =>
  provesByAccount && personRequired("Turning on a built-in's method");

/** Makes the account call, unless it has succeeded already, and returns the account that was reached. */
export async function proveConnection(services: WriteServices, principal: Principal, orgId: string, name: string) {
  const { kind, discovery } = await getConnection(services.store.db, orgId, name);
  if (!connectors[kind].provesByAccount)
    throw invalidField("connection", "is not a built-in, so each operation needs its own proof");
  if (principal.kind !== "person") throw whyTokenMayNotTurnOn(connectors[kind]);
  return discovery?.account ?? (await runDiscover(services, principal, orgId, name)).account;
}

type Methods = { connection: string; operations: string[] };

/** Enables methods of a connection that `proveConnection` has proved. */
export const turnOnMethods = (services: WriteServices, principal: Principal, orgId: string, chosen: Methods) =>
  changeConfig(services, actorOf(principal), orgId, async (tx, log) => {
    const { connection: name, operations: methods } = chosen;
    const connection = await getConnection(tx, orgId, name);
    if (connection.discovery?.account === undefined) throw changedSinceSeen(name);
    for (const method of new Set(methods)) {
      const { id, state, class: methodClass, money } = await getOperation(tx, connection, method);
      const reference = `${name}.${method}`;
      if (state === "blocked") throw notEnabledError(reference, "It is blocked, and an Admin must unblock it first.");
      await updateOperation(tx, id, { state: "enabled", testedAt: Date.now() });
      if (state !== "enabled") await log("operation.enable", reference, { class: methodClass, money });
    }
  });

type Trial = Marking & { input: JsonObject; environment?: Environment | undefined };

/** Builds the gate's call for a proof or a preview, neither of which needs a grant. */
export function trialCall(principal: Principal, orgId: string, purpose: "proof" | "preview", trial: Trial) {
  const { connection, operation, input, environment, version: seenVersion } = trial;
  const caller = { actor: actorOf(principal), purpose, environment };
  return { orgId, caller, reference: `${connection}.${operation}`, input, seenVersion };
}

/** Sets the operation's class if one is given, and proves the operation. The proof of a write returns a receipt. */
export async function enableOperation(services: WriteServices, principal: Principal, orgId: string, trial: Trial) {
  const { provesByAccount } = connectorOf(await getConnection(services.store.db, orgId, trial.connection));
  const account = provesByAccount && (await proveConnection(services, principal, orgId, trial.connection));
  const view = () => viewOperation(services, orgId, trial);
  const classifies = trial.class !== undefined || trial.money !== undefined;
  const before = await (classifies ? classifyOperation(services, principal, orgId, trial) : view());
  // A built-in's write is never made as a proof, and its read is made only if an input is given.
  if (provesByAccount && (before.class !== "read" || Object.keys(trial.input).length === 0)) {
    await turnOnMethods(services, principal, orgId, { ...trial, operations: [trial.operation] });
    const proof = { at: new Date().toISOString(), by: principal.name, shape: [], differences: [] };
    return { ...proof, state: "enabled" as const, output: { account } };
  }
  const version = trial.version ?? before.version;
  const result = await callOrThrow(services, trialCall(principal, orgId, "proof", { ...trial, version }));
  if (result.status !== "succeeded") return result;

  const { state, proof } = await view();
  if (state !== "enabled" || !proof) throw changedSinceSeen(trial.operation);
  const { output, headers, file, content, notes, columns } = result;
  return { ...proof, state, output, headers, file, content, notes, columns };
}
