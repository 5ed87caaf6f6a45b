// Follows the keywords that combine schemas for one value ($ref, allOf and so on), but not `properties` or `items`.
import { asArray, isObject, type JsonObject } from "../../../platform/json.ts";
import { type Description, resolveRef, Unsupported } from "./references.ts";

const SAME_VALUE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

/** Returns functions that follow a description's schemas. A broken reference stands for any value. */
export function createComposition(description: Description) {
  const reached = new Map<string, Set<unknown>>();
  const broken = new Map<string, string>();

  function target(reference: string): unknown {
    if (broken.has(reference)) return undefined;
    try {
      return resolveRef(description, reference);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      broken.set(reference, error.message);
      return undefined;
    }
  }

  function partsOf(schema: unknown, keywords = ["allOf"]): JsonObject[] {
    const parts = new Set([schema].filter(isObject));
    for (const part of parts) {
      const referred = typeof part.$ref === "string" ? target(part.$ref) : undefined;
      if (isObject(referred)) parts.add(referred);
      for (const keyword of keywords) {
        if (part[keyword]) for (const next of asArray([part[keyword]].flat())) if (isObject(next)) parts.add(next);
      }
    }
    return [...parts];
  }

  return {
    target,
    /** Returns why a reference is broken, if it is. */
    whyBroken: (reference: unknown): string | undefined =>
      typeof reference === "string" && target(reference) === undefined ? broken.get(reference) : undefined,
    /** Returns the schema and every schema that applies together with it, through $ref and allOf. */
    partsOf: (schema: unknown) => partsOf(schema),
    /** Whether checking a value against `reference` would check that same value against `owner`. */
    leadsBack(reference: string, owner: string): boolean {
      const parts = reached.get(reference) ?? new Set(partsOf(target(reference), SAME_VALUE));
      reached.set(reference, parts);
      return parts.has(target(owner));
    },
  };
}
