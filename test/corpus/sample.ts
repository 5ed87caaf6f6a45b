// An input for an operation, made from its input schema alone.
import { flatten, typesOf } from "../../src/kinds/json-schema.ts";

const BY_FORMAT = {
  date: "2026-03-01",
  "date-time": "2026-03-01T09:30:00Z",
  time: "09:30:00Z",
  uuid: "3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59",
  email: "clerk@example.test",
  uri: "https://example.test/a",
  url: "https://example.test/a",
  byte: "YWJj",
};

function text({ format, pattern, examples = [], minLength = 0, maxLength = 100 }) {
  // Patterns are mostly of ids: digits, or a prefix and 32 hexadecimal digits.
  const prefixed = `${/^\^\(?([A-Z]+)/.exec(pattern)?.[1]}${"a".repeat(32)}`;
  const options = [BY_FORMAT[format], "Miller & Co", "abc", "EUR", "DE", "123", prefixed, ...examples];
  const fits = (option) => option.length <= maxLength && new RegExp(pattern ?? "", "u").test(option);
  return options
    .filter((option) => typeof option === "string")
    .map((option) => option.padEnd(minLength, "a"))
    .find(fits);
}

/** Optional properties are filled down to `optional` levels. */
export function sampleOf(source, defs, optional) {
  if (optional < -10) return undefined;
  const parts = flatten([source], defs, ["allOf"]);
  for (const part of parts)
    if (part.anyOf) parts.push(...flatten([part.anyOf[0]], defs, ["allOf"]).filter((next) => !parts.includes(next)));
  const schema = Object.assign({}, ...parts.toReversed());
  const [type = schema.properties ? "object" : "string"] = typesOf(parts);
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum.find(Boolean) ?? schema.enum[0];
  if (type === "null") return null;
  if (type === "boolean") return true;
  if (type === "integer" || type === "number")
    return Math.min(Math.max(schema.minimum ?? 0, schema.exclusiveMinimum ?? 0) + 1, schema.maximum ?? Infinity);
  if (type === "string") return text(schema);
  if (type === "array") return Array(schema.minItems || 1).fill(sampleOf(schema.items ?? {}, defs, optional));
  const required = parts.flatMap((part) => part.required ?? []);
  const properties = Map.groupBy(
    parts.flatMap((part) => Object.entries(part.properties ?? {})),
    ([name]) => name,
  );
  const names = new Set([...required, ...(optional > 0 ? properties.keys() : [])]);
  const members = [...names].map((name) => [
    name,
    sampleOf({ allOf: (properties.get(name) ?? []).map(([, one]) => one) }, defs, optional - 1),
  ]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}
