// Converts a grant's terms to the list of rules that the form shows, and back.
import type { Outputs } from "../../api.ts";
import { toFormSchema } from "../../forms/schema.ts";
import { asArray, asObject, isObject, type JsonObject, pathOfKeys, sortedJson } from "../../json.ts";

import { counted } from "../../ui/words.ts";

export type Grant = Outputs["agents"]["get"]["resources"][number];
export type Terms = Omit<Exclude<Grant, string>, "name">;

export const RULES = { fixed: "is fixed at", enum: "is one of", maximum: "is at most", minimum: "is at least" };

export interface Rule {
  path: string[];
  kind: keyof typeof RULES;
  value: unknown;
}

export const grantName = (grant: Grant): string => (typeof grant === "string" ? grant : grant.name);
export const grantTerms = (grant: Grant): Terms => (typeof grant === "string" ? {} : grant);

/** Lists the arguments that a rule can name. The depth limit stops the recursion for a schema that contains itself. */
export function listArguments(
  source: unknown,
  defs: JsonObject,
  path: string[] = [],
): { path: string[]; source: unknown }[] {
  const inner = Object.entries(toFormSchema(source, defs).properties);
  if (inner.length === 0 || path.length === 4) return path.length > 0 ? [{ path, source }] : [];
  return inner.flatMap(([key, schema]) => listArguments(schema, defs, [...path, key]));
}

const fixedRules = (value: unknown, path: string[]): Rule[] =>
  isObject(value)
    ? Object.entries(value).flatMap(([key, inner]) => fixedRules(inner, [...path, key]))
    : [{ path, kind: "fixed", value }];

const narrowRules = (schema: JsonObject, path: string[]): Rule[] => [
  ...(["enum", "maximum", "minimum"] as const)
    .filter((kind) => kind in schema)
    .map((kind) => ({ path, kind, value: schema[kind] })),
  ...Object.entries(asObject(schema.properties)).flatMap(([key, inner]) =>
    narrowRules(asObject(inner), [...path, key]),
  ),
];

export const termsToRules = ({ fixed = {}, narrow = {} }: Terms): Rule[] => [
  ...fixedRules(fixed, []),
  ...narrowRules(narrow, []),
];

const withFixed = (object: JsonObject, [key = "", ...rest]: string[], value: unknown): JsonObject => ({
  ...object,
  [key]: rest.length === 0 ? value : withFixed(asObject(object[key]), rest, value),
});

/**
 * Adds a rule to a schema. The field and its parents become required, because otherwise a caller could pass the rule by
 * leaving them out.
 */
function withNarrowed(schema: JsonObject, [key, ...rest]: string[], rule: Rule): JsonObject {
  if (key === undefined) return { ...schema, [rule.kind]: rule.value };
  const properties = asObject(schema.properties);
  return {
    type: "object",
    required: [...new Set([...asArray(schema.required), key])].sort(),
    properties: { ...properties, [key]: withNarrowed(asObject(properties[key]), rest, rule) },
  };
}

export function rulesToTerms(rules: Rule[]): Terms {
  const terms: Terms = {};
  for (const rule of rules) {
    if (rule.kind === "fixed") terms.fixed = withFixed(terms.fixed ?? {}, rule.path, rule.value);
    else terms.narrow = withNarrowed(terms.narrow ?? {}, rule.path, rule);
  }
  return terms;
}

/** Whether the form's rules can express these terms exactly. Terms that were written as JSON may say more or less. */
export const fitsRules = ({ fixed, narrow }: Terms): boolean =>
  sortedJson(rulesToTerms(termsToRules({ fixed, narrow }))) === sortedJson({ fixed, narrow });

/** Throws if a rule has no value or appears twice, because the rules would then not be enforced as they read. */
export function checkRules(rules: Rule[]): void {
  const seen = new Set<string>();
  for (const { path, kind, value } of rules) {
    const label = `“${pathOfKeys(path)} ${RULES[kind]}”`;
    const values = kind === "enum" ? asArray(value) : [value];
    if (values.length === 0 || values.includes(undefined)) throw new Error(`${label} needs a value.`);
    if (seen.has(label)) throw new Error(`${label} appears twice. Remove one of the two rules.`);
    seen.add(label);
  }
}

export function termsInWords(terms: Terms): string[] {
  const { fixed, narrow, rateLimit } = terms;
  const rules = fitsRules(terms)
    ? termsToRules(terms).map(({ path, kind, value }) => `${pathOfKeys(path)} ${RULES[kind]} ${JSON.stringify(value)}`)
    : [JSON.stringify({ fixed, narrow })];
  return [
    ...rules,
    ...(rateLimit ? [`At most ${counted(rateLimit.calls, "call")} in ${counted(rateLimit.seconds, "second")}`] : []),
  ];
}
