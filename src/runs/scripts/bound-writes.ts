// A binding that reads a system's answer from a write's receipt makes the script wait until that write has ended.
import { type Binding, listBindings } from "../../platform/binding-syntax.ts";
import { CountersignError } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { ANSWER_FIELDS, RECEIPT_FIELDS } from "../../platform/receipt-fields.ts";
import type { Site } from "../../sandbox/sandbox.ts";
import { hasEnded } from "../../writes/index.ts";
import type { Execution } from "../execution.ts";
import { standInForWrite } from "../stand-ins-for-writes.ts";
import { describeMissingAnswer, findPrepared, loadReceipt, notSentError, waitForWrites } from "../waiting/outcomes.ts";

interface BoundWrite {
  receipt: JsonObject;
  writeId: string;
  field: string;
  stage: string | undefined;
  optional: boolean;
}

const isReceipt = (value: unknown): value is JsonObject & { writeId: string } =>
  isObject(value) && typeof value.writeId === "string" && ("approvalUrl" in value || value.status === "prepared");

/**
 * Follows a binding to the write whose answer it reads, if that answer is not there. A function may have returned the receipt.
 * Throws if the binding takes the receipt for the answer, even if it is optional, since it could never find anything.
 */
function findBoundWrite({ keys, optional }: Binding, scope: JsonObject): BoundWrite[] {
  let value: unknown = scope;
  for (const [depth, field] of keys.entries()) {
    const child: unknown = hasMembers(value) && Object.hasOwn(value, field) ? Reflect.get(value, field) : undefined;
    if (child === undefined && isReceipt(value)) {
      const meant = pathOfKeys(keys.toSpliced(depth, 0, "output"));
      if (!RECEIPT_FIELDS.includes(field))
        throw new CountersignError(
          "invalid_input",
          `{{${pathOfKeys(keys)}}} reads a write's receipt, which has no ${field}. Did you mean {{${meant}}}, from the system's answer?`,
        );
      const stage = depth === 1 ? keys[0] : undefined;
      const isAwaited = ANSWER_FIELDS.includes(field) && !("output" in value);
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
  for (const bound of listBindings(template).flatMap((binding) => findBoundWrite(binding, scope))) {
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
    else if (optional || "output" in current) continue;
    else if (current.status !== "sent") throw notSentError(current);
    else
      throw new CountersignError(
        "unknown_field",
        `${describeMissingAnswer(current)}, so a binding cannot read its ${field}. Do the script's remaining stages by hand.`,
        { writeId },
      );
  }
  if (unended.size > 0) await waitForWrites(execution, [...unended], site);
}
