// Checks that the keywords which `narrow` puts on one field apply to the field's type, and that some value can meet
// them.
import { asArray, type JsonObject } from "../../platform/json.ts";
import { allowedValues, declaredTypes, type Field, fieldLabel, whyInvalid } from "./field.ts";
import { whyNarrowRefuses } from "./fixed.ts";

/** JSON Schema ignores each of these keywords on a value of any other type. */
const KEYWORDS_BY_TYPE = {
  string: ["pattern", "minLength", "maxLength"],
  number: ["multipleOf"],
  array: ["items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems", "unevaluatedItems"],
  object: [
    ...["properties", "required", "additionalProperties", "patternProperties", "propertyNames", "minProperties"],
    ...["maxProperties", "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties"],
  ],
};

/** The gate applies these keywords to numbers and to amounts written as text, and refuses any other value. */
const BOUNDS = ["maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum"];

const IN_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};
export const typesInWords = (types: string[]) => types.map((type) => IN_WORDS[type] ?? type).join(" or ");

const NON_AMOUNT_FORMATS = "date date-time time duration email uri url uuid hostname ipv4 ipv6".split(" ");

/** Amounts of every usual length, to test whether a pattern can match an amount. */
const SAMPLE_AMOUNTS = [..."0123456789"].flatMap((digit) =>
  Array.from({ length: 20 }, (_, length) => digit.repeat(length + 1)).flatMap((whole) =>
    ["", ".0", ".00", ".000", ".0000", ".000000", ".00000000"].flatMap((end) => [whole + end, `-${whole}${end}`]),
  ),
);

/** Whether the operation's schema shows that this text is not a decimal, such as a date or an id like INV-4471. */
function isNeverAnAmount({ certain }: Field): boolean {
  return certain.some(({ format, pattern, examples }) => {
    const exampleValues = asArray(examples);
    if (NON_AMOUNT_FORMATS.includes(String(format))) return true;
    if (exampleValues.some((example) => !Number.isNaN(Number(example)))) return false;
    return pattern ? Boolean(whyInvalid({ contains: { pattern } }, {}, SAMPLE_AMOUNTS)) : exampleValues.length > 0;
  });
}

const usedKeywords = (parts: JsonObject[], keywords: string[]) =>
  keywords.filter((keyword) => parts.some((part) => keyword in part));

/** The types that are left for a field once these parts of `narrow` apply. Undefined means any type. */
export function remainingTypes(types: string[] | undefined, parts: JsonObject[]): string[] | undefined {
  const named = parts.map((part) => declaredTypes([part])).filter((each) => each.length > 0);
  const bounded = usedKeywords(parts, BOUNDS).length > 0 ? [["number", "string"]] : [];
  return [...named, ...bounded].reduce<string[] | undefined>(
    (left, allowed) => (left ?? allowed).filter((type) => allowed.includes(type)),
    types,
  );
}

/** For each type that these parts restrict, the first keyword that does so. */
export const typeSpecificKeywords = (parts: JsonObject[]): { type: string; keyword: string }[] =>
  Object.entries(KEYWORDS_BY_TYPE).flatMap(([type, keywords]) =>
    usedKeywords(parts, keywords)
      .slice(0, 1)
      .map((keyword) => ({ type, keyword })),
  );

const RANGES = [
  { lower: ["minimum", "exclusiveMinimum"], upper: ["maximum", "exclusiveMaximum"] },
  { lower: ["minLength"], upper: ["maxLength"] },
  { lower: ["minItems"], upper: ["maxItems"] },
  { lower: ["minProperties"], upper: ["maxProperties"] },
];

function emptyRange(schemas: JsonObject[]): string | undefined {
  const boundsOf = (keywords: string[]) =>
    schemas.flatMap((schema) =>
      usedKeywords([schema], keywords).map((keyword) => ({ keyword, bound: Number(schema[keyword]) })),
    );
  for (const { lower, upper } of RANGES)
    for (const low of boundsOf(lower))
      for (const high of boundsOf(upper)) {
        const isExclusive = [low, high].some(({ keyword }) => keyword.startsWith("exclusive"));
        if (low.bound > high.bound || (isExclusive && low.bound === high.bound))
          return `no value meets both ${low.keyword} ${low.bound} and ${high.keyword} ${high.bound}`;
      }
  return undefined;
}

function impossibleValue(field: Field, parts: JsonObject[]): string | undefined {
  const listed = parts.flatMap((part) => allowedValues(part) ?? []);
  const [own] = field.certain;
  const faulty = own && listed.length > 0 && whyInvalid({ items: own }, field.defs, listed);
  if (faulty) {
    const value = listed[Number.parseInt(faulty, 10)];
    return `it is never ${JSON.stringify(value)}, since it ${whyInvalid(own, field.defs, value)}`;
  }
  const choices = [...parts, ...field.certain].map(allowedValues).find(Boolean);
  const whole = { allOf: parts };
  return choices?.every((value) => whyNarrowRefuses(whole, value))
    ? `none of its values ${JSON.stringify(choices.slice(0, 20))} meets it`
    : undefined;
}

/**
 * Returns a fault if no value of the field can meet these parts of `narrow`. `types` are the field's types before they
 * apply.
 */
export function whyNeverMet(field: Field, types: string[] | undefined, parts: JsonObject[]): string | undefined {
  const left = remainingTypes(types, parts);
  const [bound] = usedKeywords(parts, BOUNDS);
  const wanted = typesInWords(declaredTypes(parts));
  const reason =
    (bound &&
      left?.join() === "string" &&
      isNeverAnAmount(field) &&
      `${bound} needs an amount, and it is other text`) ||
    (left?.length === 0 &&
      `it is ${typesInWords(types ?? [])}, and ${bound ? `${bound} needs an amount` : `the limit asks for ${wanted}`}`) ||
    emptyRange([...parts, ...field.certain]) ||
    impossibleValue(field, parts);
  return reason && `has a limit on ${fieldLabel(field)} that can never hold: ${reason}`;
}
