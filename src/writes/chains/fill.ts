// A write that is filled in passes every check of a new write, and differs from what its approver saw only in the places
// of its references.
import { authorize, fillIn, withValues } from "../../access/index.ts";
import { CountersignError } from "../../platform/errors.ts";
import { digestOf, type JsonObject } from "../../platform/json.ts";
import { asFailure } from "../../upstream/index.ts";
import { placeholderFor } from "../../validation/index.ts";
import { fieldsToApprove } from "../fields.ts";
import type { Guarded } from "../guard.ts";
import { type Checking, loadFacts } from "../recheck.ts";
import type { Locked } from "../services.ts";
import type { StoredReference, Write } from "../write.ts";
import { bindToSources, type GivenReference, loadSources, lookUpValues } from "./sources.ts";

type Dependent = Pick<
  Write,
  "id" | "orgId" | "callerKey" | "runId" | "caller" | "connectionId" | "operationName" | "target"
>;

/** Turns a refusal that was thrown into a result, so that it does not roll back a transaction. */
export const asRefusal = (error: unknown): CountersignError => asFailure(error).error;

export const withPlaceholders = (input: JsonObject, references: GivenReference[]): JsonObject =>
  withValues(input, references, ({ path, writeId }) => placeholderFor(path, writeId));

/**
 * Returns the stored fields that change when the write is filled in, or undefined while a value is still to come. Throws
 * if a value will never come, or if the write fails a check with it.
 */
export async function fieldsOnceFilled(
  locked: Checking,
  write: Dependent,
  { input: open, references }: { input: JsonObject; references: StoredReference[] },
  sources: Map<string, Write>,
) {
  const known = lookUpValues(locked, references, sources).flatMap(({ value, ...reference }) =>
    value === undefined ? [] : { ...reference, value },
  );
  if (known.length < references.length) return undefined;

  const facts = await loadFacts(locked, write);
  const input = fillIn(facts.subject, open, known);
  const allowed = authorize(locked.snapshot, { ...facts, stage: "requeued", input, references: "filled" });
  const filledIn = `With the ${references.length > 1 ? "values" : "value"} from ${[...sources.keys()].join(", ")} filled in`;
  if (allowed.refusal) {
    const { code, message, data } = allowed.refusal;
    throw new CountersignError(code, `${filledIn}, this write failed a check. ${message}`, data);
  }
  if (digestOf(allowed.input) !== digestOf(input)) {
    const message = `${filledIn}, this write falls under another grant, which would add arguments that nobody approved.`;
    throw new CountersignError("not_offered", message, { question: "offered" });
  }
  const guarded = { ...allowed, unplanned: allowed.request };
  const filled = fieldsToApprove(locked.secrets, write.id, write.caller, guarded, known);
  const { caller, sealedContents, sealedLarge, requestDigest, valuesDigest } = filled;
  // The target stays the one that was approved, so that the checks at sending still notice a change of it.
  const target = { ...write.target, isBodyUnchecked: allowed.target.isBodyUnchecked };
  const referenceState = "filled" as const;
  return { caller, target, sealedContents, sealedLarge, requestDigest, valuesDigest, referenceState };
}

/**
 * The stored fields of a write with references that is about to wait for approval, and its sources. `open` has the
 * placeholders. If every source has been sent, the write is filled in at once.
 */
export async function fieldsWithReferences(locked: Locked, write: Dependent, open: Guarded, given: GivenReference[]) {
  const sources = await loadSources(locked.tx, write, given);
  const references = await bindToSources(locked.tx, write, given, sources);
  const filled = await fieldsOnceFilled(
    locked,
    { ...write, target: open.target },
    { input: open.input, references },
    sources,
  );
  const fields = { ...fieldsToApprove(locked.secrets, write.id, write.caller, open, references), ...filled };
  return { fields, sources: [...sources.values()] };
}
