// Checks the path of a reference to a write's output, by the same rule as a field that a saved version reads.
import type { Operation } from "../catalog/operations.ts";
import { CountersignError } from "../platform/errors.ts";
import { appendStep, splitPath, withoutOutputPrefix } from "../platform/field-paths.ts";
import type { Db } from "../platform/store/store.ts";
import { inWords, isWithin, joinPath } from "../shapes/paths.ts";
import type { ShapeRecord } from "../shapes/record.ts";
import { readRecord } from "../shapes/store.ts";
import { createChecker } from "./save-check.ts";

const USABLE_TYPES = ["string", "number", "digits"];
const TYPES_IN_WORDS: Record<string, string> = { object: "an object", array: "a list", boolean: "true or false" };

/** A record has one path for all the items of a list. */
function stepsInRecord(record: ShapeRecord, path: string): string[] {
  const steps: string[] = [];
  for (const step of splitPath(path))
    steps.push(/^\d+$/.test(step) && record.has(joinPath([...steps, "[]"])) ? "[]" : step);
  return steps;
}

/**
 * Throws `unknown_field` if the field is known to be absent, or to be neither a string nor a number. Returns a warning if
 * it has not been seen, but there have been too few calls to know.
 */
export async function checkReferredField(db: Db, name: string, operation: Operation, referred: string) {
  const record = await readRecord(db, operation);
  const steps = stepsInRecord(record, referred);
  const path = steps.reduce(appendStep, "");
  const check = createChecker(name, operation, record, {
    isScript: true,
    isBlocking: (_read, broken) => Boolean(broken.accepted) && broken.kind === "missing" && isWithin(path, broken.path),
  });
  const note = check({ operation: name, path, certain: true, via: [] });
  const meant = note && !record.has(joinPath(["output"])) && withoutOutputPrefix(referred);
  const problem = meant
    ? `A reference's path starts inside the output of ${name}. Did you mean "${meant}", and not "${referred}"?`
    : note?.message;
  if (problem && note?.code === "unknown_field")
    throw new CountersignError(note.code, problem, { fields: note.fields });

  const types = record.get(joinPath(steps))?.types ?? [];
  const found = types.flatMap((type) => TYPES_IN_WORDS[type] ?? []);
  if (found.length > 0 && !types.some((type) => USABLE_TYPES.includes(type))) {
    const message = `A reference stands for one string or number, and in ${name}, ${inWords(referred)} is ${found.join(" or ")}. Name a field inside it, or get it with \`await writes.outcome(write)\`.`;
    throw new CountersignError("unknown_field", message);
  }
  return problem;
}
