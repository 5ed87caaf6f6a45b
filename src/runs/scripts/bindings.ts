// `{{stage.path}}` in a script. What is put in is never searched for bindings again, so a system's text stays text.
import { CountersignError } from "../../platform/errors.ts";
import { isObject, type JsonObject, mapValues, valueAt } from "../../platform/json.ts";
import { hasMembers, isNumber } from "../../platform/numbers.ts";
import { didYouMean } from "../../platform/spelling.ts";

const BINDING = /\{\{([^{}]*)\}\}/g;
const ALONE = /^\{\{([^{}]*)\}\}$/;
export const CONDITION = /^!?\s*\{\{[^{}]*\}\}$/;

export interface Binding {
  /** `input`, or a stage's name, and what follows it. */
  steps: string[];
  optional: boolean;
}

function bindingOf(written: string): Binding {
  const text = written.trim();
  return { steps: text.replace(/\?$/, "").match(/[^.[\]]+/g) ?? [], optional: text.endsWith("?") };
}

export function bindingsIn(template: unknown): Binding[] {
  if (typeof template === "string")
    return [...template.matchAll(BINDING)].map(([, written = ""]) => bindingOf(written));
  return hasMembers(template) ? Object.values(template).flatMap(bindingsIn) : [];
}

function lookUp(written: string, scope: JsonObject): unknown {
  const { steps, optional } = bindingOf(written);
  const found = valueAt(scope, steps.join("."));
  if (found !== undefined || optional) return found;
  const parent = valueAt(scope, steps.slice(0, -1).join("."));
  const near = isObject(parent) ? didYouMean(steps.at(-1) ?? "", Object.keys(parent)) : "";
  throw new CountersignError(
    "invalid_input",
    `{{${written}}} finds nothing. If it may be absent, end it in "?".${near}`,
  );
}

/** An optional binding that finds nothing is left out of an object, is null in a list, and is empty in text, as is a null. */
export function bind(template: unknown, scope: JsonObject): unknown {
  if (Array.isArray(template)) return template.map((item) => bind(item, scope) ?? null);
  if (isObject(template)) {
    const bound = Object.entries(mapValues(template, (value) => bind(value, scope)));
    return Object.fromEntries(bound.filter(([, value]) => value !== undefined));
  }
  if (typeof template !== "string") return template;
  const [, alone] = ALONE.exec(template) ?? [];
  return alone === undefined ? bindText(template, scope) : lookUp(alone, scope);
}

export const bindText = (template: string, scope: JsonObject): string =>
  template.replace(BINDING, (_whole, written: string) => {
    const value = lookUp(written, scope);
    if (value === null && bindingOf(written).optional) return "";
    return typeof value === "string" || isNumber(value) ? String(value) : (JSON.stringify(value) ?? "");
  });

/** False, null, 0, empty text, an empty list and nothing at all are a no. */
export function holds(condition: string, scope: JsonObject): boolean {
  const value = bind(condition.replace(/^!\s*/, ""), scope);
  return (Array.isArray(value) ? value.length > 0 : Boolean(value)) !== condition.startsWith("!");
}
