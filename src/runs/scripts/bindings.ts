// Bindings are the `{{stage.path}}` placeholders in a script. An inserted value is never searched for more bindings, so
// text from a system cannot inject one.

import { BINDING, ONLY_BINDING, parseBinding } from "../../platform/binding-syntax.ts";
import { CountersignError } from "../../platform/errors.ts";
import { keyToStep, pathOfKeys } from "../../platform/field-paths.ts";
import { isObject, type JsonObject, mapValues, valueAt } from "../../platform/json.ts";
import { isNumber } from "../../platform/numbers.ts";
import { didYouMean } from "../../platform/spelling.ts";

function lookUp(expression: string, scope: JsonObject): unknown {
  const { keys, optional } = parseBinding(expression);
  const found = valueAt(scope, pathOfKeys(keys));
  if (found !== undefined || optional) return found;
  const parent = valueAt(scope, pathOfKeys(keys.slice(0, -1)));
  const suggestion = isObject(parent)
    ? didYouMean(keyToStep(keys.at(-1) ?? ""), Object.keys(parent).map(keyToStep))
    : "";
  throw new CountersignError(
    "invalid_input",
    `{{${expression}}} finds nothing. If it may be absent, end it in "?".${suggestion}`,
  );
}

/**
 * Replaces the bindings in a JSON template with values from `scope`. A string that is exactly one binding keeps the
 * value's type. An optional binding that finds nothing is omitted from an object, and becomes null in a list.
 */
export function bind(template: unknown, scope: JsonObject): unknown {
  if (Array.isArray(template)) return template.map((item) => bind(item, scope) ?? null);
  if (isObject(template)) {
    const bound = Object.entries(mapValues(template, (value) => bind(value, scope)));
    return Object.fromEntries(bound.filter(([, value]) => value !== undefined));
  }
  if (typeof template !== "string") return template;
  const [, onlyBinding] = ONLY_BINDING.exec(template) ?? [];
  return onlyBinding === undefined ? bindText(template, scope) : lookUp(onlyBinding, scope);
}

/** A value as a binding writes it into text. */
export const textOfValue = (value: unknown): string =>
  typeof value === "string" || isNumber(value) ? String(value) : (JSON.stringify(value) ?? "");

/** The values that `bindText` puts into the text. */
export const boundValues = (template: string, scope: JsonObject): unknown[] =>
  Array.from(template.matchAll(BINDING), ([, expression = ""]) => lookUp(expression, scope));

/** Replaces the bindings in text. An optional binding that finds nothing, or finds null, becomes empty text. */
export const bindText = (template: string, scope: JsonObject): string =>
  template.replace(BINDING, (_whole, expression: string) => {
    const value = lookUp(expression, scope);
    if (value === null && parseBinding(expression).optional) return "";
    return textOfValue(value);
  });

/** Evaluates a stage's `when`. False, null, 0, empty text, an empty list and a missing value count as false. */
export function isConditionMet(condition: string, scope: JsonObject): boolean {
  const value = bind(condition.replace(/^!\s*/, ""), scope);
  return (Array.isArray(value) ? value.length > 0 : Boolean(value)) !== condition.startsWith("!");
}
