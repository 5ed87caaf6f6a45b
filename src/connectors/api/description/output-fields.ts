import { asArray, asObject, type JsonObject } from "../../../platform/json.ts";
import type { DeclaredField } from "../../connector.ts";
import { flatten, typesOf } from "../../json-schema.ts";

/** Response schemas are often circular, or reach most of their API. The nearest fields are the ones that get read. */
const MAX_FIELDS = 300;

/** The fields that a response schema declares, nearest first. An object's fields are listed all or none. */
export function declaredFields(schema: JsonObject, defs: JsonObject): DeclaredField[] {
  const queue: { path: string; sources: unknown[]; required: boolean }[] = [
    { path: "", sources: [schema], required: true },
  ];
  const fields: DeclaredField[] = [];
  for (const { path, sources, required } of queue) {
    const schemas = flatten(sources, defs);
    const types = new Set(typesOf(schemas).map((type) => (type === "integer" ? "number" : type)));
    fields.push({ path, types: [...types], required });

    const demanded = new Set(flatten(sources, defs, ["allOf"]).flatMap((part) => asArray(part.required)));
    const properties = Map.groupBy(
      schemas.flatMap((part) => Object.entries(asObject(part.properties))),
      ([name]) => name,
    );
    const children = [...properties].map(([name, entries]) => ({
      path: path ? `${path}.${name}` : name,
      sources: entries.map(([, property]) => property),
      // With several sources the parent is one of several alternatives, which need not agree on what is required.
      required: sources.length === 1 && demanded.has(name),
    }));
    const items = schemas.map((part) => part.items).filter(Boolean);
    if (items.length > 0) children.push({ path: `${path}[]`, sources: items, required: false });
    if (queue.length + children.length <= MAX_FIELDS) queue.push(...children);
  }
  return fields;
}
