// What a reference to an earlier write's output is, which calls may hold one, and how its value takes its place.

import type { Subject } from "../catalog/subject.ts";
import { fileIdOf } from "../kinds/files/handles.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { pathOfKeys, withoutOutputPrefix } from "../platform/field-paths.ts";
import { asObject, isObject, type JsonObject, valueAt } from "../platform/json.ts";
import { isNumber, type JsonNumber, numberFrom, plainText } from "../platform/numbers.ts";
import { MARK } from "../platform/redaction.ts";
import { typesAt } from "../validation/index.ts";
import type { Caller } from "./caller.ts";
import type { Prepared } from "./prepare.ts";
import { rulesFor } from "./purposes.ts";

/**
 * Stands for one string or number in the output of an earlier write. Only `writes.ref` in sandboxed code makes one, and it
 * travels beside a call's input, so no JSON can pass for it.
 */
export interface WriteReference {
  /** The keys and indexes that lead to its place in the input, which holds null there. */
  at: (string | number)[];
  /** The field of the earlier write's output, such as `data.id`. */
  path: string;
  /** In a test the earlier write was only prepared, and `standIn` takes the place of its output. */
  source: { writeId: string } | { operation: string; standIn: unknown };
}

/** `open` while placeholders stand in the input, and `filled` once the values do. */
export type ReferenceState = "open" | "filled";

type Place = Pick<WriteReference, "at">;

export type ReferenceValue = string | JsonNumber;

/** A reference's place as a path, such as `body.lines.0.id`. */
export const placeOf = ({ at }: Place): string => pathOfKeys(at.map(String));

function withValueAt(outer: unknown, [key, ...rest]: Place["at"], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(outer))
    return outer.map((item, index) => (index === Number(key) ? withValueAt(item, rest, value) : item));
  return { ...asObject(outer), [key]: withValueAt(asObject(outer)[key], rest, value) };
}

/** Returns a copy of the input with a value in each reference's place. */
export const withValues = <Each extends Place>(input: JsonObject, places: Each[], valueFor: (each: Each) => unknown) =>
  places.reduce((filled, each) => asObject(withValueAt(filled, each.at, valueFor(each))), input);

const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/**
 * One system's id is a number and the next one's is text, so a value takes the type of its field if it loses nothing by
 * that. "007" stays text.
 */
function inTypeOfField(value: ReferenceValue, types: string[]): ReferenceValue {
  const [takesText, takesNumber] = [types.includes("string"), types.includes("integer") || types.includes("number")];
  if (isNumber(value)) return takesText && !takesNumber ? plainText(value) : value;
  return takesNumber && !takesText && DECIMAL.test(value) ? numberFrom(value) : value;
}

/** Returns the input with the references' values in place of their placeholders. */
export function fillIn({ operation }: Subject, input: JsonObject, known: (Place & { value: ReferenceValue })[]) {
  const schema = operation?.definition?.inputSchema ?? {};
  return withValues(input, known, ({ at, value }) => inTypeOfField(value, typesAt(schema, at)));
}

/** Returns the string or number at a path of an output, or else ends the sentence "The output …". */
export function findValue(output: unknown, path: string): { value: ReferenceValue } | { lack: string } {
  const value = valueAt(output, path);
  const field = path || "value";
  if (typeof value === "string" && value.includes(MARK))
    return { lack: `held the connection's credential in its ${field}, and that is never passed on` };
  if (fileIdOf(value))
    return { lack: `has a file as its ${field}, which no reference carries (pass the file from await writes.outcome)` };
  if (typeof value === "string" || isNumber(value)) return { value };
  if (value === undefined) {
    const meant = withoutOutputPrefix(path);
    return { lack: `has no ${field}${meant ? ` (a path starts inside the output, so try "${meant}")` : ""}` };
  }
  const found = Array.isArray(value) ? "a list" : isObject(value) ? "an object" : String(value);
  return { lack: `has ${found} as its ${field}, and not a string or number` };
}

export const WAIT_INSTEAD = "Get the value with `await writes.outcome(write)`, and pass that";

function whoTakesNoReference(caller: Caller, { connection, operation }: Pick<Prepared, "connection" | "operation">) {
  if (rulesFor(caller).isProof)
    return "is being proved, and a proof takes no reference, since a person checks each value";
  if (operation.class === "read") return "is a read, which is made at once and so takes no reference";
  if (operation.money) return "is money, which takes no reference, since its approver must see every value";
  if (connectorOf(connection).guards)
    return "is checked against its provider before a person is asked, and so takes no reference";
  return undefined;
}

/** Refuses a call whose values must all be known before it is approved or made. */
export function whyReferenceIsRefused(caller: Caller, { reference, connection, operation }: Subject): Refusal {
  const why = connection && operation && whoTakesNoReference(caller, { connection, operation });
  if (!why) return undefined;
  return new CountersignError("invalid_input", `${reference} ${why}. ${WAIT_INSTEAD}.`, { rule: "no_reference" });
}
