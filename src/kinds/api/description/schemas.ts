// Turns a description's schemas, in any dialect, into JSON Schema 2020-12. References stay references, gathered under
// `$defs`, so a circular one costs nothing and an operation carries only the schemas that it reaches.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../platform/json.ts";
import { DEFS_PREFIX } from "../../json-schema.ts";
import { fileSchema } from "../file-input.ts";
import { compositionOf } from "./composition.ts";
import { isBinary, isSet, isUsablePattern, orNull, plainKeywords, typeKeyword } from "./keywords.ts";
import { type Description, Unsupported } from "./references.ts";

/** In some APIs every schema reaches every other. Past this size, the farthest ones accept any value. */
const MAX_DEFS_CHARACTERS = 300_000;

/** A referred schema as one place needs it. */
interface Use {
  reference: string;
  /** Without the references that lead back to it, as when a parent lists the children that extend it. */
  cut: boolean;
  /** Extended by `allOf`, where its `additionalProperties: false` would refuse the extension. */
  open: boolean;
}

interface Place {
  refers: Set<string>;
  depth: number;
  /** The referred schema that this checks the same value as. */
  owner?: Use | undefined;
  /** All that holds together with this, when it is a member of an `allOf`. */
  whole?: JsonObject[] | undefined;
}

export function schemaReader(description: Description, travels: "input" | "files" | "output", maxDepth: number) {
  const omitted = travels === "output" ? "writeOnly" : "readOnly";
  const { target, partsOf, leadsBack } = compositionOf(description, travels === "output");
  const names = new Map<string, string>();
  const uses = new Map<string, Use>();
  const converted = new Map<string, { schema: unknown; refers: Set<string>; size: number }>();
  const shared: JsonObject = {};

  function nameOf(use: Use): string {
    const key = `${use.cut} ${use.open} ${use.reference}`;
    let name = names.get(key);
    if (name === undefined) {
      const last = use.reference
        .replace(/(\.\w+)?#\/?$/, "")
        .split("/")
        .at(-1);
      const wanted = (last || "root").replace(/[^\w.-]/g, "_");
      name = wanted;
      for (let count = 2; uses.has(name) || name in Object.prototype; count++) name = `${wanted}_${count}`;
      names.set(key, name);
      uses.set(name, use);
    }
    return name;
  }

  function convert(source: unknown, { refers, depth, owner, whole }: Place): unknown {
    if (typeof source === "boolean") return source;
    if (!isObject(source)) return {};
    if (depth > maxDepth) throw new Unsupported(`A schema is nested more than ${maxDepth} levels deep.`);
    const child = (schema: unknown) => convert(schema, { refers, depth: depth + 1 });
    const beside = (schema: unknown, all?: JsonObject[]) =>
      convert(schema, { refers, depth: depth + 1, owner, whole: all });

    const schema = travels === "output" ? typeKeyword(source) : plainKeywords(source);
    if (travels === "files" && isBinary(source)) return { ...schema, ...fileSchema, format: schema.format ?? "binary" };
    const parts = whole ?? (source.allOf || source.$ref ? partsOf(source) : [source]);
    const extended = owner?.open || parts.filter((part) => part.properties).length > 1;

    if (typeof source.$ref === "string") {
      const cut = owner !== undefined && leadsBack(source.$ref, owner.reference);
      const open = extended && partsOf(target(source.$ref)).some((part) => part.additionalProperties === false);
      if (!(cut && owner.cut)) {
        const name = nameOf({ reference: source.$ref, cut, open });
        refers.add(name);
        schema.$ref = DEFS_PREFIX + name;
      }
    }
    for (const keyword in source) {
      const value = source[keyword];
      if (
        (typeof value !== "object" && typeof value !== "boolean") ||
        value === null ||
        (Array.isArray(value) && value.length === 0)
      )
        continue;
      if (keyword === "items" || keyword === "contains" || keyword === "propertyNames") schema[keyword] = child(value);
      else if (keyword === "additionalProperties" && (value || !extended)) schema[keyword] = child(value);
      else if (["not", "if", "then", "else"].includes(keyword)) schema[keyword] = beside(value);
      else if (keyword === "properties") schema.properties = mapValues(asObject(value), child);
      else if (keyword === "patternProperties") {
        const usable = Object.entries(asObject(value)).filter(([pattern]) => isUsablePattern(pattern));
        schema.patternProperties = mapValues(Object.fromEntries(usable), child);
      } else if (!Array.isArray(value)) continue;
      else if (keyword === "prefixItems") schema.prefixItems = value.map(child);
      else if (keyword === "allOf") schema.allOf = value.map((member) => beside(member, parts));
      // Real `oneOf` branches overlap and lean on a discriminator, so "exactly one" would refuse valid input.
      else if (keyword === "anyOf" || keyword === "oneOf")
        schema.anyOf = [...asArray(schema.anyOf), ...value.map((member) => beside(member))];
    }
    if (source.required) {
      const staysBehind = (name: string) =>
        parts.some(({ properties }) => partsOf(asObject(properties)[name]).some((part) => isSet(part[omitted])));
      const required = new Set(
        asArray(source.required).filter((name) => typeof name === "string" && !staysBehind(name)),
      );
      if (required.size > 0) schema.required = [...required];
    }
    return isSet(source.nullable) || isSet(source["x-nullable"]) ? orNull(schema) : schema;
  }

  function definitionOf(name: string) {
    let entry = converted.get(name);
    if (!entry) {
      const [owner, refers] = [uses.get(name), new Set<string>()];
      const schema = convert(owner && target(owner.reference), { refers, depth: 0, owner });
      entry = { schema, refers, size: travels === "output" ? 0 : JSON.stringify(schema).length };
      converted.set(name, entry);
    }
    return entry;
  }

  return {
    /** The schema, and everything that it refers to by the name that its `$ref`s now use. */
    read(source: unknown): { schema: JsonObject; defs: JsonObject } {
      const reached = new Set<string>();
      const schema = asObject(convert(source, { refers: reached, depth: 0 }));
      // Output schemas are looked into and not stored, so all operations share one table.
      const defs: JsonObject = travels === "output" ? shared : {};
      let size = 0;
      for (const name of reached) {
        if (name in defs) continue;
        const entry = size > MAX_DEFS_CHARACTERS ? undefined : definitionOf(name);
        defs[name] = entry?.schema ?? {};
        size += entry?.size ?? 0;
        for (const next of entry?.refers ?? []) reached.add(next);
      }
      return { schema, defs };
    },
  };
}
