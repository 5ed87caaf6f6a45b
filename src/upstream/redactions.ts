// An answer from which a secret was removed says so, and is not judged on what the removal did to its shape.
import type { Outcome, Target } from "../kinds/target.ts";
import { isObject } from "../platform/json.ts";
import { isLargeInteger, isNumber, LongNumber } from "../platform/numbers.ts";
import { isDistinctive, MARK, type Redactor } from "../platform/redaction.ts";

const LISTED_PLACES = 20;
const ANY_LARGE_INTEGER = "9".repeat(20);
/** The shape record takes a key of digits for data, and not for a field's name. */
const ANY_DATA_KEY = "0";

function* markedPlaces(value: unknown, path: string): Generator<string> {
  if (typeof value === "string" && value.includes(MARK)) yield path;
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* markedPlaces(item, `${path}[${index}]`);
  if (!isObject(value)) return;
  for (const [key, child] of Object.entries(value)) {
    const place = path ? `${path}.${key}` : key;
    if (key.includes(MARK)) yield place;
    else yield* markedPlaces(child, place);
  }
}

/** A value with the shape of the system's own answer and none of its secrets, or null if a field's name was removed. */
function withOriginalShape(original: unknown, redact: Redactor): unknown {
  let hasLostName = false;
  function copy(value: unknown): unknown {
    if ((typeof value === "string" || value instanceof LongNumber) && isLargeInteger(String(value)))
      return ANY_LARGE_INTEGER;
    if (isNumber(value)) return 0;
    if (Array.isArray(value)) return value.map(copy);
    if (!isObject(value)) return redact.value(value);
    const entries = Object.entries(value).map(([key, child]) => {
      const isKept = redact.text(key) === key;
      hasLostName ||= !isKept && !isDistinctive(key);
      return [isKept ? key : ANY_DATA_KEY, copy(child)];
    });
    return Object.fromEntries(entries);
  }
  const shaped = copy(original);
  return hasLostName ? null : shaped;
}

/** Makes a call with the target, and adds to its outcome what redaction has altered. */
export async function reportingRedactions(
  target: Target,
  send: (target: Target) => Promise<Outcome>,
): Promise<Outcome> {
  const originals = new Map<unknown, unknown>();
  function noted<Value>(original: Value, cleaned: Value): Value {
    if (cleaned !== original) originals.set(cleaned, original);
    return cleaned;
  }
  const { text, value } = target.redact;
  const outcome = await send({
    ...target,
    redact: {
      text: (given) => noted(given, text(given)),
      value: (given, source) => noted(given, value(given, source)),
    },
  });
  if (originals.size === 0 || outcome.status !== "succeeded") return outcome;

  const { output, notes = [] } = outcome;
  const redacted = [...markedPlaces(output, "").take(LISTED_PLACES)];
  if (redacted.length === 0) return outcome;
  const where = redacted.map((place) => place || "its text").join(", ");
  const note = `This answer was altered. It held the connection's credential, which was replaced by ${MARK} in ${where}.`;
  const shapedLike = originals.has(output) ? withOriginalShape(originals.get(output), target.redact) : undefined;
  return { ...outcome, redacted, notes: [...notes, note], shapedLike };
}
