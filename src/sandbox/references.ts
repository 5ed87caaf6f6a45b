// Code passes a reference to a write's output as a random marker in a call's input, and says beside the input what each
// marker stands for. So no JSON that code was given, or has built, can pass for a reference.
import { z } from "zod";
import { invalidField } from "../platform/errors.ts";
import { asObject, mapValues } from "../platform/json.ts";
import { hasMembers } from "../platform/numbers.ts";

const sourcesSchema = z.record(z.uuid(), z.object({ writeId: z.string().max(100), path: z.string().max(500) }));

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

/** The field `path` of a write's output, which belongs at the keys `at` of a call's input. */
export interface PlacedReference {
  at: (string | number)[];
  writeId: string;
  path: string;
}

/** Returns the input with null in place of each marker, and the references that belong there. */
export function takeReferences(marked: unknown, sourcesJson: string) {
  const { data } = sourcesSchema.safeParse(JSON.parse(sourcesJson));
  if (!data) throw invalidField("writes.ref", "needs a write, and a path of at most 500 characters");
  const sources = new Map(Object.entries(data));
  const references: PlacedReference[] = [];

  function visit(value: unknown, at: PlacedReference["at"]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...at, index]));
    if (hasMembers(value)) return mapValues(asObject(value), (child, key) => visit(child, [...at, key]));
    if (typeof value !== "string") return value;
    const source = sources.get(value);
    if (source) references.push({ at, ...source });
    // A `toJSON` method of the code's own can put a marker into a longer text.
    else if (value.match(UUID)?.some((marker) => sources.has(marker)))
      throw invalidField(at.join("."), "has a reference inside text. Wait for the value with writes.outcome(write)");
    return source ? null : value;
  }
  return { input: visit(marked, []), references };
}
