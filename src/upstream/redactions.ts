// When a secret is redacted from a system's answer, the answer gets a note that says so, and the redaction does not
// count as a change of the answer's shape.
import type { Outcome, Target } from "../kinds/target.ts";
import { appendKey } from "../platform/field-paths.ts";
import { isObject } from "../platform/json.ts";
import { isLargeInteger, isNumber, LongNumber } from "../platform/numbers.ts";
import { isDistinctive, MARK, type Redactor } from "../platform/redaction.ts";

const MAX_LISTED_PATHS = 20;
const ANY_LARGE_INTEGER = "9".repeat(20);
/** Stands in for a redacted key. The shape record treats a key of digits as data, and not as a field's name. */
const ANY_DATA_KEY = "0";

function* redactedPaths(value: unknown, path: string): Generator<string> {
  if (typeof value === "string" && value.includes(MARK)) yield path;
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* redactedPaths(item, `${path}[${index}]`);
  if (!isObject(value)) return;
  for (const [key, child] of Object.entries(value)) {
    const fieldPath = appendKey(path, key);
    if (key.includes(MARK)) yield fieldPath;
    else yield* redactedPaths(child, fieldPath);
  }
}

/**
 * Returns a value with the shape of the unredacted answer but none of its secrets, or null if a field's name was
 * redacted.
 */
function withOriginalShape(original: unknown, redact: Redactor): unknown {
  let hasLostName = false;
  function copy(value: unknown): unknown {
    if ((typeof value === "string" || value instanceof LongNumber) && isLargeInteger(String(value)))
      return ANY_LARGE_INTEGER;
    if (isNumber(value)) return 0;
    if (Array.isArray(value)) return value.map(copy);
    if (!isObject(value)) return redact.value(value);
    const entries = Object.entries(value).map(([key, child]) => {
      const isUnchanged = redact.text(key) === key;
      hasLostName ||= !isUnchanged && !isDistinctive(key);
      return [isUnchanged ? key : ANY_DATA_KEY, copy(child)];
    });
    return Object.fromEntries(entries);
  }
  const shaped = copy(original);
  return hasLostName ? null : shaped;
}

/**
 * Calls `send`. If anything was redacted from a successful answer, adds the paths, a note and the original shape to the
 * outcome.
 */
export async function sendAndReportRedactions(
  target: Target,
  send: (target: Target) => Promise<Outcome>,
): Promise<Outcome> {
  const originals = new Map<unknown, unknown>();
  function rememberOriginal<Value>(original: Value, cleaned: Value): Value {
    if (cleaned !== original) originals.set(cleaned, original);
    return cleaned;
  }
  const { text, value, isClean } = target.redact;
  const outcome = await send({
    ...target,
    redact: {
      text: (raw) => rememberOriginal(raw, text(raw)),
      value: (raw) => rememberOriginal(raw, value(raw)),
      isClean,
    },
  });
  if (originals.size === 0 || outcome.status !== "succeeded") return outcome;

  const { output, headers, content, notes = [] } = outcome;
  const redacted = [...redactedPaths(output, "").take(MAX_LISTED_PATHS)];
  const altered = [...redacted, ...redactedPaths({ headers, content }, "").take(MAX_LISTED_PATHS)];
  if (altered.length === 0) return outcome;
  const where = altered.map((fieldPath) => fieldPath || "its text").join(", ");
  const note = `This answer was altered. It held the connection's credential, which was replaced by ${MARK} in ${where}.`;
  const shapedLike = originals.has(output) ? withOriginalShape(originals.get(output), target.redact) : undefined;
  return { ...outcome, ...(redacted.length > 0 && { redacted }), notes: [...notes, note], shapedLike };
}
