// A binding that reads a system's answer from a write's receipt makes the script wait until that write has ended.
import { BINDING, parseBinding } from "../../platform/binding-syntax.ts";
import { CountersignError } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { ANSWER_FIELDS, RECEIPT_FIELDS } from "../../platform/receipt-fields.ts";
import type { Site } from "../../sandbox/sandbox.ts";
import { hasEnded } from "../../writes/index.ts";
import type { Execution } from "../execution.ts";
import { standInForWrite } from "../stand-ins-for-writes.ts";
import { findPrepared, loadReceipt, notSentError, waitForWrites } from "../waiting/outcomes.ts";

interface BoundWrite {
  receipt: JsonObject;
  writeId: string;
  field: string;
  stage: string | undefined;
  optional: boolean;
}

const isReceipt = (value: unknown): value is JsonObject & { writeId: string } =>
  isObject(value) && typeof value.writeId === "string" && ("approvalUrl" in value || value.status === "prepared");

function expressionsIn(template: unknown): string[] {
  if (hasMembers(template)) return Object.values(template).flatMap(expressionsIn);
  return typeof template === "string" ? [...template.matchAll(BINDING)].map(([, expression = ""]) => expression) : [];
}

/**
 * Follows a binding to the unsent write whose answer it reads, if there is one. A function may have returned the receipt.
 * Throws if the binding takes the receipt for the answer, even if it is optional, since it could never find anything.
 */
function findBoundWrite(expression: string, scope: JsonObject): BoundWrite[] {
  const { keys, optional } = parseBinding(expression);
  let value: unknown = scope;
  for (const [depth, field] of keys.entries()) {
    const child: unknown = hasMembers(value) && Object.hasOwn(value, field) ? Reflect.get(value, field) : undefined;
    if (child === undefined && isReceipt(value)) {
      const meant = pathOfKeys(keys.toSpliced(depth, 0, "output"));
      if (!RECEIPT_FIELDS.includes(field))
        throw new CountersignError(
          "invalid_input",
          `{{${expression}}} reads a write's receipt, which has no ${field}. Did you mean {{${meant}}}, from the system's answer?`,
        );
      const stage = depth === 1 ? keys[0] : undefined;
      const isAwaited = ANSWER_FIELDS.includes(field) && value.status !== "sent";
      return isAwaited ? [{ receipt: value, writeId: value.writeId, field, stage, optional }] : [];
    }
    value = child;
  }
  return [];
}

/** Changes a receipt in place, because the stages' outputs hold it. */
function replace(receipt: JsonObject, current: object): void {
  for (const key of Object.keys(receipt)) delete receipt[key];
  Object.assign(receipt, current);
}

/**
 * Brings the receipts up to date whose answers the template's bindings read, and waits if one of their writes has not ended.
 * A write that ends unsent fails the run, unless its bindings are optional.
 */
export async function awaitBoundWrites(execution: Execution, template: unknown, scope: JsonObject, site: Site) {
  const unended = new Set<string>();
  for (const bound of expressionsIn(template).flatMap((expression) => findBoundWrite(expression, scope))) {
    const { receipt, writeId, field, stage, optional } = bound;
    const prepared = findPrepared(execution, writeId);
    if (prepared && field === "output") {
      const standIn = standInForWrite(execution, prepared, stage);
      receipt.output = await (optional ? standIn.catch(() => undefined) : standIn);
    }
    if (prepared) continue;
    const current = await loadReceipt(execution, writeId, site);
    replace(receipt, current);
    if (!hasEnded(current.status)) unended.add(writeId);
    else if (current.status !== "sent" && !optional) throw notSentError(current);
  }
  if (unended.size > 0) await waitForWrites(execution, [...unended], site);
}
