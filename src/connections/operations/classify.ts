import type { Connection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { isLower, type Operation, updateOperation } from "../../catalog/operations.ts";
import { withProviderMarks } from "../../catalog/providers.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import type { OperationClass } from "../../kinds/definition.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { invalidField } from "../../platform/errors.ts";
import { keysOfPath, keyToStep } from "../../platform/field-paths.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { requireUnchanged } from "../../platform/seen.ts";
import { encodableBodyOf } from "../../validation/index.ts";
import { pathsIn, type WriteServices } from "../../writes/index.ts";
import { changeOperation } from "./change.ts";
import type { OperationName } from "./view.ts";

/** The changes to an operation's marks, with the `version` and the fields that the caller had `seen`. */
export interface Marking extends OperationName {
  class?: OperationClass | undefined;
  money?: boolean | undefined;
  alwaysAsk?: boolean | undefined;
  sentence?: string | null | undefined;
  bodyCheck?: Operation["bodyCheck"] | undefined;
  version?: number | undefined;
  seen?: JsonObject | undefined;
}

/**
 * Returns the class and money mark to store. A token may raise a class or set the mark. Only a person may lower the
 * class or clear the mark.
 */
function nextClass(principal: Principal, connection: Connection, stored: Operation, input: Marking) {
  const shown = withProviderMarks(connection, stored);
  const { money = stored.money, class: wanted = stored.class } = input;
  if (shown.money && input.money === false) requirePerson(principal, "Clearing the money mark");
  if (input.class && isLower(input.class, shown.class)) requirePerson(principal, "Lowering a class");
  if (money && input.money === undefined && wanted !== "high")
    throw invalidField("class", "is high while the operation is marked as money. Clear the mark to lower it");
  const next = { class: money ? "high" : wanted, money } as const;

  const method = connectorOf(connection).integration?.methods[stored.name];
  if (method && (isLower(next.class, method.class) || (method.money && !money)))
    throw invalidField("class", "is set by the integration, and cannot be lowered");
  if (method?.class === "read" && next.class !== "read")
    throw invalidField("class", "is read for this method. Revoke it instead");
  const personSaysMoney = principal.kind === "person" && next.class !== "read" ? input.money : undefined;
  return { ...next, notMoney: !money && (personSaysMoney === false || stored.notMoney) };
}

/** Returns the `alwaysAsk` and `sentence` to store, or undefined if neither changes. */
function nextApproval(principal: Principal, connection: Connection, operation: Operation, input: Marking) {
  const { alwaysAsk = operation.alwaysAsk, sentence: written = operation.sentence } = input;
  const sentence = written || null;
  if (alwaysAsk === operation.alwaysAsk && sentence === operation.sentence) return undefined;
  requirePerson(principal, "Changing how an operation is approved");
  if (sentence && connectorOf(connection).guards) throw invalidField("sentence", "is written by the integration");
  const known = Object.keys(asObject(operation.definition?.inputSchema.properties));
  const unknown = pathsIn(input.sentence ?? "").find((path) => !known.includes(keysOfPath(path)[0] ?? ""));
  if (unknown)
    throw invalidField(
      "sentence",
      `{{${unknown}}} is not in the input, which has ${known.map(keyToStep).join(", ") || "nothing"}`,
    );
  return { alwaysAsk, sentence };
}

/** Returns the body check to store, or undefined if it does not change. A token may only make it strict. */
function nextBodyCheck(principal: Principal, connection: Connection, operation: Operation, { bodyCheck }: Marking) {
  if (bodyCheck === operation.bodyCheck) return undefined;
  if (bodyCheck !== "relaxed") return bodyCheck;
  requirePerson(principal, "Relaxing a body check");
  if (!encodableBodyOf(connection, operation.definition))
    throw invalidField(
      "bodyCheck",
      "can be relaxed only for an API's operation that takes a JSON, form or multipart body",
    );
  return bodyCheck;
}

/** Changes an operation's class, its money mark, its body check, or how its writes are approved. */
export const classifyOperation = (services: WriteServices, principal: Principal, orgId: string, input: Marking) =>
  changeOperation(services, principal, orgId, input, async (tx, operation, log, connection) => {
    const { class: shownClass, money, alwaysAsk, sentence } = withProviderMarks(connection, operation);
    requireUnchanged(operation.name, input.seen, {
      class: shownClass,
      money,
      alwaysAsk,
      sentence,
      bodyCheck: operation.bodyCheck,
    });
    const approval = nextApproval(principal, connection, operation, input);
    const bodyCheck = nextBodyCheck(principal, connection, operation, input);
    const next = nextClass(principal, connection, operation, input);
    if (input.version !== undefined && input.version !== operation.version) throw changedSinceSeen(operation.name);
    if (approval) {
      await updateOperation(tx, operation.id, approval);
      await log("operation.approval", approval);
    }
    if (bodyCheck) {
      await updateOperation(tx, operation.id, { bodyCheck });
      await log("operation.body_check", { bodyCheck });
    }
    // A person who gives the current class confirms it, which an MCP tool needs before its first call.
    const confirms = input.class !== undefined && principal.kind === "person" && !operation.marked;
    const same =
      next.class === operation.class && next.money === operation.money && next.notMoney === operation.notMoney;
    if (same && !confirms) return;
    await updateOperation(tx, operation.id, { ...next, marked: true });
    await log("operation.classify", {
      from: { class: operation.class, money: operation.money },
      class: next.class,
      money: next.money,
    });
  });
