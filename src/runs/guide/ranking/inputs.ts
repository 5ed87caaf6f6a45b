// Lists the words of an input schema: the names of its fields, the values that they allow, and their descriptions.
import { asArray, asObject, isObject, valueAtKeys } from "../../../platform/json.ts";

const MAX_DEPTH = 2;
const MAX_PARTS = 600;
const MAX_VALUES = 30;
const DESCRIPTION_CHARACTERS = 200;

export interface InputText {
  kind: "name" | "value" | "description";
  text: string;
  /** 0 for a parameter or a field of the body. */
  depth: number;
}

/** Reads the outer fields first, and stops after `MAX_PARTS`, so that a huge or circular schema costs no more. */
export function* inputTexts(root: unknown): Generator<InputText> {
  const seen = new Set<unknown>();
  const levels: unknown[][] = [[root], [], [], []];
  for (const [depth, level] of levels.entries())
    for (const schema of level) {
      if (!isObject(schema) || seen.has(schema)) continue;
      if (seen.add(schema).size > MAX_PARTS) return;
      const { $ref, items, anyOf, oneOf, allOf, properties, description } = schema;
      if (typeof $ref === "string") level.push(valueAtKeys(root, $ref.split("/").slice(1)));
      level.push(items, ...[anyOf, oneOf, allOf].flatMap((parts) => asArray(parts).slice(0, MAX_VALUES)));
      if (depth === 1 && typeof description === "string")
        yield { kind: "description", text: description.slice(0, DESCRIPTION_CHARACTERS), depth: 0 };
      for (const value of [schema.const, ...asArray(schema.enum).slice(0, MAX_VALUES)])
        if (typeof value === "string")
          yield { kind: "value", text: value.slice(0, DESCRIPTION_CHARACTERS), depth: Math.max(0, depth - 1) };
      const fields = depth < MAX_DEPTH ? Object.entries(asObject(properties)).slice(0, MAX_PARTS) : [];
      for (const [name, field] of fields) {
        // The body, and the list or object that many APIs wrap their fields in, are no level of their own.
        const isWrapper = depth === 0 && (name === "body" || (schema !== root && fields.length <= 3));
        if (isWrapper) level.push(field);
        else levels[depth + 1]?.push(field);
        if (name !== "body")
          yield { kind: "name", text: name.slice(0, DESCRIPTION_CHARACTERS).replace(/(?<=[a-z]{4})\d$/, ""), depth };
      }
    }
}
