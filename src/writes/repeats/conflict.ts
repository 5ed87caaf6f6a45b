// Refuses a call whose idempotency key already names another write. The refusal must never lead a caller to make the same
// write twice, and tells nothing about a write of another caller.
import { referenceOf } from "../../catalog/snapshot.ts";
import { CountersignError } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { digestOf, type JsonObject, valueAtKeys } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import type { Locked } from "../services.ts";
import { loadContents } from "../store/contents.ts";
import type { Status, Write } from "../write.ts";

const MAX_DIFFERENCES = 5;

const OF_ANOTHER_CALLER =
  "Another caller has already used this operationId on this connection, so this call made no write. The same work may have been asked for already: tell your user, and use another operationId only once you know that this is a separate write.";

const ONLY_IF_SEPARATE = "Use another operationId only for a separate write that is wanted as well.";
const UNDER_WAY = `The earlier write is on its way, so do not ask for it again: look it up to learn its outcome. ${ONLY_IF_SEPARATE}`;
const MAY_BE_REPLACED = "If it is still wanted, a corrected write needs another operationId.";

const ADVICE: Record<Status, string> = {
  pending: `The earlier write still waits for a person, and a second write could be sent as well. To correct it, have a person refuse it first. ${ONLY_IF_SEPARATE}`,
  approved: UNDER_WAY,
  sending: UNDER_WAY,
  sent: `The earlier write has taken effect, so asking again would do it twice. ${ONLY_IF_SEPARATE}`,
  unknown:
    "The earlier write may have taken effect. Do not ask for it again under any operationId until a person has settled it.",
  failed: `The earlier write had no effect: look it up for the cause. ${MAY_BE_REPLACED}`,
  refused: `A person refused the earlier write, and nothing was sent: look it up, and address their reason. ${MAY_BE_REPLACED}`,
  revoked: `A person withdrew the earlier write, and nothing was sent: ask them why. ${MAY_BE_REPLACED}`,
  expired: `Nobody decided on the earlier write in time, and nothing was sent. ${MAY_BE_REPLACED}`,
  cancelled: `The earlier write was never sent: look it up for the reason. ${MAY_BE_REPLACED}`,
};

function* differingPaths(earlier: unknown, later: unknown, keys: string[] = []): Generator<string> {
  if (hasMembers(earlier) && hasMembers(later)) {
    for (const key of new Set([...Object.keys(earlier), ...Object.keys(later)]))
      yield* differingPaths(valueAtKeys(earlier, [key]), valueAtKeys(later, [key]), [...keys, key]);
  } else if (digestOf([earlier]) !== digestOf([later])) yield pathOfKeys(keys);
}

/** Names fields and never their values, because a refusal's message is logged. */
async function findDifferences({ tx, secrets }: Locked, earlier: Write, input: JsonObject): Promise<string[]> {
  if (earlier.erasedAt !== null) return [];
  const { input: earlierInput, references = [] } = await loadContents(tx, secrets, earlier);
  // A reference's placeholder is replaced by its value, so it differs even if the caller gave the same reference.
  const filledIn = new Set(references.map(({ at }) => pathOfKeys(at.map(String))));
  return differingPaths(earlierInput, input)
    .filter((path) => !filledIn.has(path))
    .take(MAX_DIFFERENCES)
    .toArray();
}

/** The refusal of the `later` write, which has this input and the same idempotency key as the `earlier` one. */
export async function conflictError(
  locked: Locked,
  earlier: Write,
  later: Pick<Write, "callerKey" | "operationName">,
  input: JsonObject,
): Promise<CountersignError> {
  if (earlier.callerKey !== later.callerKey) return new CountersignError("operation_id_conflict", OF_ANOTHER_CALLER);
  const { id: writeId, status, connectionId, operationName } = earlier;
  const operation = referenceOf(locked.snapshot, { connectionId, operation: operationName });
  const differs = operationName === later.operationName ? await findDifferences(locked, earlier, input) : [];
  const difference = differs.length > 0 ? `differs from it in ${differs.join(", ")}` : "is not the same";
  return new CountersignError(
    "operation_id_conflict",
    `You already used this operationId for the write ${writeId} (${operation}), whose status is ${status}. This call ${difference}, and made no write. ${ADVICE[status]}`,
    { writeId, status, operation, differs },
  );
}
