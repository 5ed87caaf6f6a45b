// Reduces a proof's output to what a later call could need: numbers, flags, ids, states and dates. The result is kept for
// good, so this lists what may stay instead of what must go. Any other text may be a secret, or a person's name or address.
import { digestOf, isObject } from "../platform/json.ts";
import { hasMembers, isNumber } from "../platform/numbers.ts";
import { splitIntoWords, stripped } from "./identifiers.ts";
import { isDataKey } from "./paths.ts";

const REDUCED_LIMITS = { items: 5, values: 1000, characters: 200 };

/** Takes the place of a text that is not kept, or was never seen. */
export const SOME_TEXT = "[text]";

/** Nothing in or under a field with such a name is kept. */
const PRIVATE_NAME =
  /^code$|token|secret|passw|credential|session|signature|address|street|postal|postcode|birth|latitude|longitude|(^| )(pin|otp|zip|lat|lng|lon|dob|ssn|passport|tax (id|number)|(api|access|private) key|(auth|access|verification|security|recovery) codes?)( |$)/;
const ID_NAME = /(^| )(id|uuid|guid|number|no|nr|ref|reference|slug)s?$/;
const STATE_NAME = /(^| )(status|state|type|kind|object|currency( code)?|version|priority)$/;
/** A number, a date, or a key such as DESK-17. */
const PLAIN_FORM = /^(-?\d+(\.\d+)?|\d{4}-\d\d-\d\d([T ][\d:.+Z -]+)?|[A-Z]{1,10}-\d{1,10})$/;

export const isIdName = (key: string): boolean => ID_NAME.test(splitIntoWords(key));

const leavesOf = (value: unknown): unknown[] => (hasMembers(value) ? Object.values(value).flatMap(leavesOf) : [value]);

/** Returns the reduced output. A text that only repeats part of `input` stays, since a proof's input is kept anyway. */
export function reduced(output: unknown, input: unknown): unknown {
  const given = new Set(leavesOf(input));
  let room = REDUCED_LIMITS.values;

  function mayKeep(value: unknown, keys: string[]): boolean {
    const [key = "", outer = ""] = keys.toReversed();
    const inPlace = { [outer]: { [key]: value } };
    if (keys.some((each) => PRIVATE_NAME.test(splitIntoWords(each)))) return false;
    if (digestOf(stripped(inPlace)) !== digestOf(inPlace)) return false;
    if (typeof value !== "string" || value === "") return true;
    if (value.length > REDUCED_LIMITS.characters) return false;
    const isNamedPlainly = isIdName(key) || STATE_NAME.test(splitIntoWords(key));
    return given.has(value) || PLAIN_FORM.test(value) || (isNamedPlainly && !/\s/.test(value));
  }

  function reduce(value: unknown, keys: string[]): unknown {
    room--;
    if (Array.isArray(value))
      return value.slice(0, room > 0 ? REDUCED_LIMITS.items : 0).map((item) => reduce(item, keys));
    if (isObject(value)) {
      const fields = Object.entries(value).filter(([key]) => !isDataKey(key));
      return Object.fromEntries(
        fields.slice(0, Math.max(0, room)).map(([key, child]) => [key, reduce(child, [...keys, key])]),
      );
    }
    if (isNumber(value)) return mayKeep(value, keys) ? value : 0;
    if (typeof value === "string") return mayKeep(value, keys) ? value : SOME_TEXT;
    return value ?? null;
  }
  return reduce(output, []);
}
