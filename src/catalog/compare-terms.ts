// Compares two sets of a grant's terms, by splitting each into single limits, and describes the difference in words.

import { appendKey } from "../platform/field-paths.ts";
import { asArray, asObject, digestOf, isObject } from "../platform/json.ts";
import { compareNumbers } from "../platform/numbers.ts";
import type { RateLimit } from "./connections.ts";
import type { Terms } from "./grants.ts";
import { inlineReferences } from "./inline-references.ts";

export const DIRECTIONS = ["lifted", "loosened", "changed", "tightened", "added"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface LimitChange {
  change: Direction;
  /** The limit in words, such as `body.amount is at most 500`. */
  before?: string;
  after?: string;
}

type Rule =
  | { kind: "bound"; upper: boolean; bound: string; exclusive: boolean }
  | { kind: "values"; values: string[] }
  | { kind: "rate"; rate: RateLimit }
  | { kind: "other"; digest: string };

interface Limit {
  /** Two limits with the same topic restrict the same thing, and can be compared. */
  topic: string;
  words: string;
  rule: Rule;
}

const BOUNDS: Record<string, { measure: string; upper: boolean; words: (bound: string) => string }> = {
  maximum: { measure: "value", upper: true, words: (bound) => `is at most ${bound}` },
  exclusiveMaximum: { measure: "value", upper: true, words: (bound) => `is below ${bound}` },
  minimum: { measure: "value", upper: false, words: (bound) => `is at least ${bound}` },
  exclusiveMinimum: { measure: "value", upper: false, words: (bound) => `is above ${bound}` },
  maxLength: { measure: "length", upper: true, words: (bound) => `has at most ${bound} characters` },
  minLength: { measure: "length", upper: false, words: (bound) => `has at least ${bound} characters` },
  maxItems: { measure: "items", upper: true, words: (bound) => `has at most ${bound} items` },
  minItems: { measure: "items", upper: false, words: (bound) => `has at least ${bound} items` },
};

/** Keywords that describe a schema and restrict nothing. */
export const ANNOTATIONS = [
  ...["$schema", "$id", "$comment", "title", "description", "default", "examples", "deprecated"],
  ...["readOnly", "writeOnly", "contentEncoding", "contentMediaType", "contentSchema"],
];

const show = (value: unknown) => JSON.stringify(value);

const oneOf = (path: string, values: unknown[], words: string): Limit => ({
  topic: `${path} values`,
  words: `${path} ${words}`,
  rule: { kind: "values", values: values.map(digestOf) },
});

const other = (topic: string, words: string, value: unknown): Limit => ({
  topic,
  words,
  rule: { kind: "other", digest: digestOf(value) },
});

const required = (field: string): Limit => other(`${field} required`, `${field} must be given`, true);

/** Lists the limits of fixed arguments. A fixed argument is in every call, so it also counts as required. */
const fixedLimits = (value: unknown, path: string): Limit[] =>
  isObject(value)
    ? Object.entries(value).flatMap(([key, inner]) => [
        required(appendKey(path, key)),
        ...fixedLimits(inner, appendKey(path, key)),
      ])
    : [oneOf(path, [value], `is fixed at ${show(value)}`)];

function keywordInWords(keyword: string, value: unknown): string {
  if (keyword === "type") return `is of the type ${[value].flat().join(" or ")}`;
  if (keyword === "multipleOf") return `is a multiple of ${value}`;
  if (keyword === "additionalProperties" && value === false) return "has no fields but those that the terms list";
  return `meets ${show({ [keyword]: value })}`;
}

function keywordLimits(keyword: string, value: unknown, path: string): Limit[] {
  const subject = path || "the input";
  const bound = Object.hasOwn(BOUNDS, keyword) ? BOUNDS[keyword] : undefined;
  if (bound) {
    const { measure, upper, words } = bound;
    const rule = { kind: "bound", upper, bound: String(value), exclusive: keyword.startsWith("exclusive") } as const;
    return [{ topic: `${path} ${measure} ${upper}`, words: `${subject} ${words(rule.bound)}`, rule }];
  }
  switch (keyword) {
    case "properties":
      return Object.entries(asObject(value)).flatMap(([key, inner]) => narrowLimits(inner, appendKey(path, key)));
    case "items":
      return narrowLimits(value, `${path}[]`);
    case "allOf":
      return asArray(value).flatMap((part) => narrowLimits(part, path));
    case "const":
      return [oneOf(subject, [value], `is ${show(value)}`)];
    case "enum":
      return [oneOf(subject, asArray(value), `is one of ${asArray(value).map(show).join(", ")}`)];
    case "required":
      return asArray(value).map((key) => required(appendKey(path, String(key))));
    case "pattern":
      return [other(`${path} pattern`, `${subject} matches ${value}`, value)];
    default:
      return [other(`${path} ${keyword}`, `${subject} ${keywordInWords(keyword, value)}`, value)];
  }
}

function narrowLimits(schema: unknown, path: string): Limit[] {
  if (schema === false) return [oneOf(path, [], "must be left out")];
  return Object.entries(asObject(schema))
    .filter(([keyword, value]) => !ANNOTATIONS.includes(keyword) && !(keyword === "type" && value === "object"))
    .flatMap(([keyword, value]) => keywordLimits(keyword, value, path));
}

const rateLimitOf = (rate: RateLimit): Limit => ({
  topic: "rate",
  words: `at most ${rate.calls} ${rate.calls === 1 ? "call" : "calls"} in ${rate.seconds} s`,
  rule: { kind: "rate", rate },
});

const limitsOf = ({ fixed = {}, narrow = {}, rateLimit }: Terms): Limit[] => [
  ...fixedLimits(fixed, ""),
  ...narrowLimits(inlineReferences(narrow).schema, ""),
  ...(rateLimit ? [rateLimitOf(rateLimit)] : []),
];

/** Returns true if `rule` allows nothing that `other` refuses. */
function implies(rule: Rule, other: Rule): boolean {
  if (rule.kind === "bound" && other.kind === "bound") {
    const order = compareNumbers(rule.bound, other.bound);
    return order === 0 ? rule.exclusive || !other.exclusive : order === (rule.upper ? -1 : 1);
  }
  if (rule.kind === "values" && other.kind === "values")
    return rule.values.every((value) => other.values.includes(value));
  if (rule.kind === "rate" && other.kind === "rate")
    return rule.rate.calls * Math.ceil(other.rate.seconds / rule.rate.seconds) <= other.rate.calls;
  return rule.kind === "other" && other.kind === "other" && rule.digest === other.digest;
}

const impliesAll = (limits: Limit[], others: Limit[]) =>
  others.every((other) => limits.some(({ rule }) => implies(rule, other.rule)));

const inWords = (limits: Limit[]) => [...new Set(limits.map(({ words }) => words))].join(" and ");

function changeOf(before: Limit[], after: Limit[]): LimitChange | undefined {
  if (before.length === 0) return { change: "added", after: inWords(after) };
  if (after.length === 0) return { change: "lifted", before: inWords(before) };
  const [tighter, looser] = [impliesAll(after, before), impliesAll(before, after)];
  if (tighter && looser) return undefined;
  const change = tighter ? "tightened" : looser ? "loosened" : "changed";
  return { change, before: inWords(before), after: inWords(after) };
}

/** Lists each limit that differs between two sets of terms. */
export function compareTerms(before: Terms, after: Terms): LimitChange[] {
  const byTopic = (terms: Terms) => Map.groupBy(limitsOf(terms), ({ topic }) => topic);
  const [then, now] = [byTopic(before), byTopic(after)];
  const changes = [...new Set([...then.keys(), ...now.keys()])].flatMap((topic) => {
    const change = changeOf(then.get(topic) ?? [], now.get(topic) ?? []);
    return change ? [{ topic, ...change }] : [];
  });
  // "body must be given" adds nothing if a limit on body.amount changes in the same way, so it is left out.
  const goesWithAnother = ({ topic, change }: (typeof changes)[number]) => {
    const field = /^(.*) required$/.exec(topic)?.[1];
    const isAbout = (each: string) => each !== topic && [" ", ".", "["].some((next) => each.startsWith(field + next));
    return field !== undefined && changes.some((each) => each.change === change && isAbout(each.topic));
  };
  return changes.filter((each) => !goesWithAnother(each)).map(({ topic: _topic, ...change }) => change);
}

/** Describes each limit of a grant's terms, such as `body.amount is at most 500`. */
export const termsInWords = (terms: Terms): string[] => compareTerms({}, terms).flatMap(({ after }) => after ?? []);

/**
 * Returns true if the change may allow a call that was refused. A change that cannot be ranked counts as allowing more.
 */
export const allowsMore = ({ change }: LimitChange): boolean => change !== "added" && change !== "tightened";
