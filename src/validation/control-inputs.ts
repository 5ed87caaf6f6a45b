// Two fields of a call's input are for Countersign and are never sent: `operationId` on a write, and `_nextPage` on a read.

import { type CountersignError, invalidField } from "../platform/errors.ts";
import { text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { withoutLongNumbers } from "../platform/numbers.ts";

export const NEXT_PAGE = "_nextPage";

/** The API calls a write's idempotency key `operationId`. */
export const idempotencyKeySchema = text(200)
  .min(1)
  .describe(
    "Your own id for this write. Repeating the call with the same id and input returns the same write, not a second one.",
  );

/** A call's input, split into the part for the system and Countersign's own fields. */
export interface GivenInput {
  /** The input for the system. */
  input: JsonObject;
  idempotencyKey: string | null;
  pageToken?: unknown;
  /** Set if the idempotency key is not valid. */
  inputError?: CountersignError;
}

/** Takes Countersign's own fields out of a call's input. */
export function splitInput(fullInput: JsonObject, { isRead }: { isRead: boolean }): GivenInput {
  if (isRead) {
    const { [NEXT_PAGE]: pageToken, ...input } = fullInput;
    return { input, idempotencyKey: null, pageToken };
  }
  const { operationId, ...input } = fullInput;
  const { data, success } = idempotencyKeySchema.nullish().safeParse(withoutLongNumbers(operationId));
  const inputError = success ? undefined : invalidField("operationId", "must be text of 1 to 200 characters");
  return { input, idempotencyKey: data ?? null, inputError };
}
