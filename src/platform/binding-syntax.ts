// The syntax of a script's bindings, such as `{{invoice.lines[0].amount}}`. The console uses this file too.
import { keysOfPath, pathPattern } from "./field-paths.ts";
import { hasMembers } from "./numbers.ts";

/** A quoted key may hold `{{`, so without a bound the search could run to the end of the text from each of them. */
const MAX_LENGTH = 500;
const SOURCE = String.raw`\{\{(${pathPattern("{}")}{0,${MAX_LENGTH}})\}\}`;

/** Matches each binding in a text, and captures its expression. */
export const BINDING = new RegExp(SOURCE, "gs");
/** Matches a text that is exactly one binding. */
export const ONLY_BINDING = new RegExp(`^${SOURCE}$`, "s");
/** The form of a stage's `when`: one binding, optionally negated with `!`. */
export const CONDITION = new RegExp(String.raw`^!?\s*${SOURCE}$`, "s");

export interface Binding {
  /** The keys along the path. The first is `input` or a stage's name. */
  keys: string[];
  /** The binding ends in `?`, so it may find nothing. */
  optional: boolean;
}

export function parseBinding(expression: string): Binding {
  const text = expression.trim();
  return { keys: keysOfPath(text.replace(/\?$/, "")), optional: text.endsWith("?") };
}

/** Lists the bindings in every string of a JSON template. */
export function listBindings(template: unknown): Binding[] {
  if (typeof template === "string")
    return [...template.matchAll(BINDING)].map(([, expression = ""]) => parseBinding(expression));
  return hasMembers(template) ? Object.values(template).flatMap(listBindings) : [];
}
