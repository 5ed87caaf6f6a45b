// Compares the names in an input that is written out with the schema of what it is given to.

import { MAX_FIELDS_LISTED } from "../impact/save-notes.ts";
import { isFileSchema } from "../kinds/files/schema.ts";
import { flatten, typesOf } from "../kinds/json-schema.ts";
import { pathOfKeys } from "../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { WrittenObject, WrittenValue } from "../sandbox/source/inputs.ts";

export interface WrongName {
  code: "unknown_input" | "missing_input";
  message: string;
  line: number | undefined;
  /** Whether the schema refuses the input. Otherwise it only does not list the name. */
  isRefused: boolean;
  /** The name is unknown, and is close to a required one that is missing. */
  isMisspelling?: boolean;
}

const alternativesOf = (part: JsonObject) => [...asArray(part.anyOf), ...asArray(part.oneOf)];

/** Keywords under which a schema may allow names that its `properties` do not list. */
const OPENING_KEYWORDS = [
  "additionalProperties",
  "patternProperties",
  "unevaluatedProperties",
  "if",
  "dependentSchemas",
];

export function findWrongNames(name: string, root: JsonObject, input: WrittenValue): WrongName[] {
  const defs = asObject(root.$defs);
  const namesIn = (parts: JsonObject[]) => parts.flatMap((part) => Object.keys(asObject(part.properties)));

  /** Whether the schema, or one of its alternatives, takes an object with any names. */
  function takesAnyName(parts: JsonObject[]): boolean {
    const isAnyObject = (alternative: unknown) => {
      const inner = flatten([alternative], defs);
      return namesIn(inner).length === 0 && (typesOf(inner).length === 0 || typesOf(inner).includes("object"));
    };
    const isListed = (part: JsonObject) => namesIn([part]).length > 0 || part.additionalProperties === false;
    return (
      !parts.some(isListed) ||
      parts.some(isFileSchema) ||
      parts.some((part) => OPENING_KEYWORDS.some((keyword) => part[keyword])) ||
      parts.some((part) => !isListed(part) && alternativesOf(part).some(isAnyObject))
    );
  }

  /** `certain` are schemas that the object must meet, and `possible` also has those of which it must meet only one. */
  function checkObject(
    object: WrittenObject,
    certain: JsonObject[],
    possible: JsonObject[],
    keys: string[],
  ): WrongName[] {
    const { fields, isOpen, line } = object;
    const pathOf = (key: string) => pathOfKeys([...keys, key]);
    const known = new Set(namesIn(possible));
    const required = new Set(certain.flatMap((part) => asArray(part.required).map(String)));
    const missing = isOpen ? [] : [...required].filter((key) => !fields.has(key));
    const unknown = takesAnyName(possible) ? [] : [...fields].filter(([key]) => !known.has(key));
    const isRefused = certain.some((part) => part.additionalProperties === false);
    const listed = `${keys.length > 0 ? `In ${pathOfKeys(keys)} it` : "It"} takes ${[...known].slice(0, MAX_FIELDS_LISTED).join(", ") || "no input"}.`;

    const unknownNotes = unknown.map(([key, field]): WrongName => {
      const isMisspelling = didYouMean(key, missing) !== "";
      const message = `${name} has no input ${pathOf(key)}.${didYouMean(key, known)} ${listed}`;
      return { code: "unknown_input", message, line: field.line, isRefused: isRefused || isMisspelling, isMisspelling };
    });
    const missingNotes = missing
      .filter((key) => !unknown.some(([typed]) => didYouMean(typed, [key])))
      .map(
        (key): WrongName => ({
          code: "missing_input",
          message: `${name} needs the input ${pathOf(key)}.`,
          line,
          isRefused: true,
        }),
      );
    const inner = [...fields].flatMap(([key, { value }]) =>
      checkInside(value, ({ properties }) => asObject(properties)[key], certain, possible, [...keys, key]),
    );
    return [...unknownNotes, ...missingNotes, ...inner];
  }

  function checkInside(
    value: WrittenValue,
    step: (part: JsonObject) => unknown,
    certain: JsonObject[],
    possible: JsonObject[],
    keys: string[],
  ): WrongName[] {
    if (!value) return [];
    const [must, may] = [flatten(certain.map(step), defs, ["allOf"]), flatten(possible.map(step), defs)];
    if (!Array.isArray(value)) return checkObject(value, must, may, keys);
    if (may.some((part) => part.prefixItems)) return [];
    return value.flatMap((item, index) => checkInside(item, ({ items }) => items, must, may, [...keys, String(index)]));
  }

  return checkInside(input, (part) => part, [root], [root], []);
}

/** An input that is given as JSON, as a script's stage gives it. */
export function writtenJson(value: unknown): WrittenValue {
  if (Array.isArray(value)) return value.map(writtenJson);
  if (!isObject(value)) return undefined;
  const fields = Object.entries(value).map(([key, inner]) => [key, { value: writtenJson(inner) }] as const);
  return { fields: new Map(fields), isOpen: false };
}
