// The gate's branch for a write. The write is only stored, unless the organization's policy approves it at once.

import { type Allowed, filesOf, rulesFor } from "../access/index.ts";
import { newId } from "../platform/ids.ts";
import {
  abridgeFiles,
  findRepeatedWrite,
  holdWrite,
  receiptOf,
  runGuard,
  type WriteCall,
  type WriteServices,
} from "../writes/index.ts";
import { checkPaths, refuseCopiedPlaceholder, withStandIns } from "./references.ts";
import type { CallContext, CallOutcome } from "./types.ts";

export async function write(services: WriteServices, context: CallContext, allowed: Allowed): Promise<CallOutcome> {
  const { call, snapshot, entryFor } = context;
  const writeId = call.writeId ?? newId("wr");
  refuseCopiedPlaceholder(context);
  const warnings = await checkPaths(services.store.db, context);
  const isTest = rulesFor(call.caller).onWrite === "prepare";
  // For a built-in, this reads from the provider. It does so in a test run too.
  const guarded = await runGuard(
    services,
    isTest ? withStandIns(context, allowed) : allowed,
    writeId,
    context.authorizeAgain,
  );
  if (isTest) {
    const { target } = guarded;
    const { input, request } = abridgeFiles({ ...guarded, files: filesOf(guarded) }) ?? guarded;
    return { status: "prepared", result: { status: "prepared", operation: call.reference, input, request, target } };
  }
  const held = await holdWrite(services, writeId, writeCallOf(context), guarded, entryFor);
  const receipt = receiptOf(held, snapshot, services);
  if (warnings.length > 0) receipt.notes = [...(receipt.notes ?? []), ...warnings];
  return { status: "stored", result: receipt };
}

/** Answers with the earlier write, if this caller has already made one with this idempotency key and input. */
export async function answerRepeat(services: WriteServices, context: CallContext): Promise<CallOutcome | undefined> {
  const { idempotencyKey, tokenIsActive, caller } = context.facts;
  const isNamed = idempotencyKey !== null || context.call.writeId !== undefined;
  if (!isNamed || !tokenIsActive || rulesFor(caller).onWrite === "prepare") return undefined;
  const earlier = await findRepeatedWrite(services, writeCallOf(context));
  if (!earlier) return undefined;
  const result = receiptOf(earlier, context.snapshot, services);
  return { status: "repeated", result, detail: { operationId: idempotencyKey }, writeId: earlier.id };
}

const writeCallOf = ({ call, facts }: CallContext): WriteCall => ({
  ...facts,
  runId: call.runId ?? null,
  whyNoPolicy: call.whyNoPolicy,
  writeId: call.writeId,
  references: (call.references ?? []).flatMap(({ at, path, source }) =>
    "writeId" in source ? { at, path, ...source } : [],
  ),
});
