// The rules about a single value, in portable form. Those that some client rejects as keywords become sentences.
import { isFileSchema } from "../../kinds/files/schema.ts";
import { asArray, type JsonObject } from "../../platform/json.ts";
import type { Branch } from "./branches.ts";
import type { Wording } from "./wording.ts";

const BOUNDS: Record<string, string[]> = {
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
};
/** These formats say nothing that the type does not. */
const PLAIN_FORMATS = /^(u?int\d*|float|double|string|binary)$/;
const MAX_QUOTED_LENGTH = 120;
const SHOWN_CHOICES = 3;
/** A short form has room for neither a file's description nor its fields. */
const FILE_NOTE = "A file from a read, or {base64, filename}";

/** The limits on a value's size. An exclusive limit is given as an inclusive one. */
export function boundsOf({ type = "", keywords }: Branch): JsonObject {
  const all: JsonObject = { minimum: keywords.exclusiveMinimum, maximum: keywords.exclusiveMaximum, ...keywords };
  const isTelling = (limit: unknown) => typeof limit === "number" && Math.abs(limit) < Number.MAX_SAFE_INTEGER;
  return Object.fromEntries(
    (BOUNDS[type] ?? []).map((name) => [name, all[name]]).filter(([, limit]) => isTelling(limit)),
  );
}

/** Gemini takes only non-empty strings in an `enum`, so other choices are given in a sentence. */
export function choicesOf({ type, values }: Branch, maxChoices: number) {
  if (!values || type === "null") return { sentence: "", isComplete: true };
  const choices = [...new Set(values)];
  const quote = (some: unknown[]) => some.map((value) => JSON.stringify(value)).join(", ");
  if (choices.length > maxChoices)
    return {
      sentence: `One of ${choices.length}, such as ${quote(choices.slice(0, SHOWN_CHOICES))}.`,
      isComplete: false,
    };
  if (choices.every((value) => typeof value === "string" && value !== ""))
    return { enum: choices, sentence: "", isComplete: true };
  return { sentence: `${choices.length > 1 ? "One of" : "Only"} ${quote(choices)}.`, isComplete: true };
}

const WORDINGS: Wording[] = ["required", "hints", "telling", "whole"];

/** Returns the sentences about a value's format, pattern, default and example that this wording has room for. */
export function notesOn(branch: Branch, wording: Wording, { key, isRequired }: { key: string; isRequired: boolean }) {
  const { type, keywords, values } = branch;
  const { format, pattern, deprecated, default: fallback, description } = keywords;
  const [example] = asArray(keywords.examples);
  const isText = (type === "string" || type === undefined) && !values;
  const notes: [from: Wording, sentence: unknown][] = [
    ["required", isText && typeof format === "string" && !PLAIN_FORMATS.test(format) && format],
    ["required", isFileSchema(keywords) && (wording === "required" || wording === "hints") && FILE_NOTE],
    ["hints", deprecated === true && "Deprecated."],
    [
      isRequired ? "required" : "hints",
      isText && !description && !format && typeof example === "string" && `Such as ${example}.`,
    ],
    // An id is copied from an earlier answer, so its pattern is of no use to a model.
    ["telling", isText && typeof pattern === "string" && !/(Ids?|_ids?)$/.test(key) && `Matches /${pattern}/.`],
    ["telling", fallback !== undefined && fallback !== null && `Default ${JSON.stringify(fallback)}.`],
  ];
  const present = notes.filter(([, sentence]) => sentence);
  const sentences = present
    .filter(([from]) => WORDINGS.indexOf(from) <= WORDINGS.indexOf(wording))
    .map(([, sentence]) => String(sentence))
    .filter((sentence) => sentence.length <= MAX_QUOTED_LENGTH);
  const lacksBounds = wording !== "whole" && Object.keys(boundsOf(branch)).length > 0;
  return { sentences, isComplete: sentences.length === present.length && !lacksBounds };
}
