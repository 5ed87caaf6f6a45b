import { appendKey } from "../../../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import type { DeclaredField } from "../../definition.ts";
import { flatten, typesOf } from "../../json-schema.ts";

/**
 * Response schemas are often circular, or reach most of their API. Only the shallowest fields are listed, since callers
 * read those.
 */
const MAX_FIELDS = 300;

interface Level {
  types: string[];
  /** `name` is null for a list's items. */
  children: { name: string | null; sources: unknown[]; required: boolean }[];
}

const isNull = (schema: unknown) => [asObject(schema).type].flat().join() === "null";

/**
 * Returns the names of an object's required properties, also when the object is written as a choice between it and
 * null.
 */
function requiredNames(sources: unknown[], defs: JsonObject): Set<unknown> {
  const parts = flatten(sources, defs, ["allOf"]);
  const nullable = parts
    .map((part) => asArray(part.anyOf ?? part.oneOf).filter((option) => !isNull(option)))
    .flatMap((options) => (options.length === 1 ? options : []));
  return new Set([...parts, ...flatten(nullable, defs, ["allOf"])].flatMap((part) => asArray(part.required)));
}

function readLevel(sources: unknown[], defs: JsonObject): Level {
  const schemas = flatten(sources, defs);
  const required = requiredNames(sources, defs);
  const properties = Map.groupBy(
    schemas.flatMap((part) => Object.entries(asObject(part.properties))),
    ([name]) => name,
  );
  const children: Level["children"] = [...properties].map(([name, entries]) => ({
    name,
    sources: entries.map(([, property]) => property),
    // Several sources mean that the parent is one of several alternatives, which may disagree on what is required.
    required: sources.length === 1 && required.has(name),
  }));
  const items = schemas.map((part) => part.items).filter(Boolean);
  if (items.length > 0) children.push({ name: null, sources: items, required: false });
  return { types: [...new Set(typesOf(schemas).map((type) => (type === "integer" ? "number" : type)))], children };
}

/** A cache by schema, because most of an API's responses are built from the same few schemas. */
const levels = new WeakMap<object, Level>();

/**
 * Lists the fields that a response schema declares, shallowest first. An object's fields are listed either all or none.
 */
export function declaredFields(schema: JsonObject, defs: JsonObject): DeclaredField[] {
  const queue: { path: string; sources: unknown[]; required: boolean }[] = [
    { path: "", sources: [schema], required: true },
  ];
  const fields: DeclaredField[] = [];
  for (const { path, sources, required } of queue) {
    const [only] = sources.length === 1 ? sources.filter(isObject) : [];
    const level = (only && levels.get(only)) ?? readLevel(sources, defs);
    if (only) levels.set(only, level);
    fields.push({ path, types: level.types, required });
    if (queue.length + level.children.length > MAX_FIELDS) continue;
    for (const child of level.children) {
      const childPath = child.name === null ? `${path}[]` : appendKey(path, child.name);
      queue.push({ path: childPath, sources: child.sources, required: child.required });
    }
  }
  return fields;
}
