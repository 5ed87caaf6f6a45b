// Converts a description's schemas from any dialect to JSON Schema 2020-12. References are not inlined but collected
// under `$defs`, so a circular schema costs nothing extra, and an operation carries only the schemas that it reaches.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../platform/json.ts";
import { fileSchema } from "../../files/inline.ts";
import { DEFS_PREFIX } from "../../json-schema.ts";
import { createComposition } from "./composition.ts";
import { isBinary, isTrue, isUsablePattern, orNull, plainKeywords, typeKeyword } from "./keywords.ts";
import { type Description, Unsupported } from "./references.ts";

/** In some APIs every schema reaches every other. Beyond this size, the most distant schemas accept any value. */
const MAX_DEFS_CHARACTERS = 300_000;

/** A variant of a referenced schema, adapted to the place that refers to it. */
interface Variant {
  reference: string;
  /** Drops the references that lead back to this schema, as when a parent lists the children that extend it. */
  cut: boolean;
  /** Drops `additionalProperties: false`, which would reject the properties that an `allOf` adds. */
  open: boolean;
}

interface Place {
  refers: Set<string>;
  depth: number;
  /** The referenced schema that applies to the same value as this one. */
  owner?: Variant | undefined;
  /** If this schema is a member of an `allOf`, all the schemas that apply together with it. */
  whole?: JsonObject[] | undefined;
}

/** Creates a converter for inputs, for inputs that may contain files, or for outputs. */
export function schemaReader(description: Description, purpose: "input" | "files" | "output", maxDepth: number) {
  const omitted = purpose === "output" ? "writeOnly" : "readOnly";
  const { target, whyBroken, partsOf, leadsBack } = createComposition(description);
  const names = new Map<string, string>();
  const variants = new Map<string, Variant>();
  const converted = new Map<string, { schema: unknown; refers: Set<string>; size: number }>();
  const shared: JsonObject = {};

  function variantName(variant: Variant): string {
    const key = `${variant.cut} ${variant.open} ${variant.reference}`;
    let name = names.get(key);
    if (name === undefined) {
      const last = variant.reference
        .replace(/(\.\w+)?#\/?$/, "")
        .split("/")
        .at(-1);
      const wanted = (last || "root").replace(/[^\w.-]/g, "_");
      name = wanted;
      for (let count = 2; variants.has(name) || name in Object.prototype; count++) name = `${wanted}_${count}`;
      names.set(key, name);
      variants.set(name, variant);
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

    const schema = purpose === "output" ? typeKeyword(source) : plainKeywords(source);
    if (purpose === "files" && isBinary(source)) return { ...schema, ...fileSchema, format: schema.format ?? "binary" };
    const parts = whole ?? (source.allOf || source.$ref ? partsOf(source) : [source]);
    // What a broken reference stood for may have had properties too.
    const extended = owner?.open || parts.filter((part) => part.properties || whyBroken(part.$ref)).length > 1;

    if (typeof source.$ref === "string") {
      const cut = owner !== undefined && leadsBack(source.$ref, owner.reference);
      const open = extended && partsOf(target(source.$ref)).some((part) => part.additionalProperties === false);
      if (!(cut && owner.cut)) {
        const name = variantName({ reference: source.$ref, cut, open });
        refers.add(name);
        schema.$ref = DEFS_PREFIX + name;
      }
    }
    for (const keyword in source) {
      const value = source[keyword];
      if (typeof value !== "object" && typeof value !== "boolean") continue;
      if (value === null || (Array.isArray(value) && value.length === 0)) continue;
      if (keyword === "items" || keyword === "contains" || keyword === "propertyNames") schema[keyword] = child(value);
      else if (keyword === "additionalProperties" && (value || !extended)) schema[keyword] = child(value);
      else if (["not", "if", "then", "else"].includes(keyword)) {
        const condition = beside(value);
        // Any value meets a broken reference, so as a condition it would refuse good input.
        const isBroken = partsOf(value).some((part) => whyBroken(part.$ref));
        if (!isBroken || keyword === "then" || keyword === "else") schema[keyword] = condition;
      } else if (keyword === "properties") schema.properties = mapValues(asObject(value), child);
      else if (keyword === "patternProperties") {
        const usable = Object.entries(asObject(value)).filter(([pattern]) => isUsablePattern(pattern));
        schema.patternProperties = mapValues(Object.fromEntries(usable), child);
      } else if (!Array.isArray(value)) continue;
      else if (keyword === "prefixItems") schema.prefixItems = value.map(child);
      else if (keyword === "allOf") schema.allOf = value.map((member) => beside(member, parts));
      // Real `oneOf` branches overlap and rely on a discriminator, so "exactly one" would reject valid input.
      else if (keyword === "anyOf" || keyword === "oneOf")
        schema.anyOf = [...asArray(schema.anyOf), ...value.map((member) => beside(member))];
    }
    if (source.required) {
      const isOmitted = (name: string) =>
        parts.some(({ properties }) => partsOf(asObject(properties)[name]).some((part) => isTrue(part[omitted])));
      const required = new Set(asArray(source.required).filter((name) => typeof name === "string" && !isOmitted(name)));
      if (required.size > 0) schema.required = [...required];
    }
    return isTrue(source.nullable) || isTrue(source["x-nullable"]) ? orNull(schema) : schema;
  }

  function convertVariant(name: string) {
    let entry = converted.get(name);
    if (!entry) {
      const [owner, refers] = [variants.get(name), new Set<string>()];
      const schema = convert(owner && target(owner.reference), { refers, depth: 0, owner });
      entry = { schema, refers, size: purpose === "output" ? 0 : JSON.stringify(schema).length };
      converted.set(name, entry);
    }
    return entry;
  }

  return {
    /** Returns the converted schema, and the schemas that it refers to under the names that its `$ref`s use. */
    read(source: unknown): { schema: JsonObject; defs: JsonObject } {
      const reached = new Set<string>();
      const schema = asObject(convert(source, { refers: reached, depth: 0 }));
      // Output schemas are only inspected and never stored, so all operations share one table of definitions.
      const defs: JsonObject = purpose === "output" ? shared : {};
      let size = 0;
      for (const name of reached) {
        if (name in defs) continue;
        const entry = size > MAX_DEFS_CHARACTERS ? undefined : convertVariant(name);
        defs[name] = entry?.schema ?? {};
        const reason = whyBroken(variants.get(name)?.reference);
        if (reason) description.gaps.add(purpose === "output" ? "response" : "value", reason);
        size += entry?.size ?? 0;
        for (const next of entry?.refers ?? []) reached.add(next);
      }
      return { schema, defs };
    },
  };
}
