// Takes out of an input's schema the descriptions that its signature makes needless. Every rule stays.
import { DATA_KEYWORDS, SCHEMAS_BY_NAME } from "../../kinds/json-schema.ts";
import { isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { comment, onlyRepeats } from "./types/comments.ts";

/** A description is needless if the signature has all of it, or if it only repeats its field's name. */
export function withoutShownDescriptions(schema: JsonObject, signature: string): unknown {
  const isNeedless = (text: string, name: string, siblings?: Set<string>) =>
    onlyRepeats(text, name, siblings) || signature.includes(comment(text, text.length));

  function visit(part: unknown, name = "", siblings?: Set<string>): unknown {
    if (Array.isArray(part)) return part.map((each) => visit(each));
    if (!isObject(part)) return part;
    return mapValues(part, (value, keyword) => {
      if (keyword === "description" && typeof value === "string" && isNeedless(value, name, siblings)) return undefined;
      if (DATA_KEYWORDS.has(keyword)) return value;
      if (!SCHEMAS_BY_NAME.has(keyword) || !isObject(value)) return visit(value);
      const names = new Set(Object.keys(value));
      return mapValues(value, (member, key) => visit(member, key, names));
    });
  }
  return visit(schema);
}
