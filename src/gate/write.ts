// The gate's branch for a write. Nothing is sent from here, unless the organization's policy approves the write at once.

import { type Allowed, rulesFor } from "../access/index.ts";
import { newId } from "../platform/ids.ts";
import {
  findRepeatedWrite,
  holdWrite,
  receiptOf,
  runGuard,
  type WriteCall,
  type WriteServices,
} from "../writes/index.ts";
import type { CallContext, CallOutcome } from "./types.ts";

export async function write(services: WriteServices, context: CallContext, allowed: Allowed): Promise<CallOutcome> {
  const { call, snapshot, entryFor } = context;
  const writeId = newId("wr");
  const guarded = await runGuard(services, allowed, writeId);
  if (rulesFor(call.caller).onWrite === "prepare") {
    const { input, request, target } = guarded;
    return { status: "prepared", result: { status: "prepared", operation: call.reference, input, request, target } };
  }
  const held = await holdWrite(services, writeId, writeCallOf(context), guarded, entryFor);
  return { status: "held", result: receiptOf(held, snapshot, services) };
}

/** Answers with the earlier write, if this caller has already made one with this idempotency key and input. */
export async function answerRepeat(services: WriteServices, context: CallContext): Promise<CallOutcome | undefined> {
  const { idempotencyKey, tokenIsActive, caller } = context.question;
  if (idempotencyKey === null || !tokenIsActive || rulesFor(caller).onWrite === "prepare") return undefined;
  const earlier = await findRepeatedWrite(services, writeCallOf(context));
  if (!earlier) return undefined;
  const result = receiptOf(earlier, context.snapshot, services);
  return { status: "repeated", result, detail: { operationId: idempotencyKey }, writeId: earlier.id };
}

const writeCallOf = ({ call, question }: CallContext): WriteCall => ({
  ...question,
  runId: call.runId ?? null,
  refusedBefore: call.refusedBefore,
});
