// Bindings are the `{{stage.path}}` placeholders in a script. An inserted value is never searched for more bindings, so
// text from a system cannot inject one.
import { CountersignError } from "../../platform/errors.ts";
import { isObject, type JsonObject, mapValues, valueAt } from "../../platform/json.ts";
import { hasMembers, isNumber } from "../../platform/numbers.ts";
import { didYouMean } from "../../platform/spelling.ts";

const BINDING = /\{\{([^{}]*)\}\}/g;
const ONLY_BINDING = /^\{\{([^{}]*)\}\}$/;
/** The form of a stage's `when`: one binding, optionally negated with `!`. */
export const CONDITION = /^!?\s*\{\{[^{}]*\}\}$/;

export interface Binding {
  /** The parts of the path. The first is `input` or a stage's name. */
  steps: string[];
  optional: boolean;
}

function parseBinding(expression: string): Binding {
  const text = expression.trim();
  return { steps: text.replace(/\?$/, "").match(/[^.[\]]+/g) ?? [], optional: text.endsWith("?") };
}

export function listBindings(template: unknown): Binding[] {
  if (typeof template === "string")
    return [...template.matchAll(BINDING)].map(([, expression = ""]) => parseBinding(expression));
  return hasMembers(template) ? Object.values(template).flatMap(listBindings) : [];
}

function lookUp(expression: string, scope: JsonObject): unknown {
  const { steps, optional } = parseBinding(expression);
  const found = valueAt(scope, steps.join("."));
  if (found !== undefined || optional) return found;
  const parent = valueAt(scope, steps.slice(0, -1).join("."));
  const suggestion = isObject(parent) ? didYouMean(steps.at(-1) ?? "", Object.keys(parent)) : "";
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

/** Replaces the bindings in text. An optional binding that finds nothing, or finds null, becomes empty text. */
export const bindText = (template: string, scope: JsonObject): string =>
  template.replace(BINDING, (_whole, expression: string) => {
    const value = lookUp(expression, scope);
    if (value === null && parseBinding(expression).optional) return "";
    return typeof value === "string" || isNumber(value) ? String(value) : (JSON.stringify(value) ?? "");
  });

/** Evaluates a stage's `when`. False, null, 0, empty text, an empty list and a missing value count as false. */
export function isConditionMet(condition: string, scope: JsonObject): boolean {
  const value = bind(condition.replace(/^!\s*/, ""), scope);
  return (Array.isArray(value) ? value.length > 0 : Boolean(value)) !== condition.startsWith("!");
}
