// A limit that an Admin writes must take effect. This finds the terms that name an argument which does not exist, that
// JSON Schema would ignore, or that no call could ever meet.
import type { Terms } from "../../catalog/grants.ts";
import { inlineReferences } from "../../catalog/inline-references.ts";
import { messageOf } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { withBody } from "../body-check.ts";
import { compileNarrowing } from "../narrowing.ts";
import { ANY_VALUE, rootField } from "./field.ts";
import { findFixedFaults, findUnlistedNames } from "./fixed.ts";
import { checkNarrow, type Findings } from "./narrow.ts";

export type { Findings };

const invalidSchema = (reason: string) => ({ faults: [`cannot be narrowed by this schema (${reason})`], gaps: [] });

function checkTerms({ fixed, narrow = {} }: Terms, inputSchema: JsonObject): Findings {
  const input = rootField(inputSchema);
  const { schema, problem } = inlineReferences(narrow);
  if (problem) return invalidSchema(problem);
  try {
    // Compiling throws for an unknown keyword, and a check throws for a pattern that takes too long.
    compileNarrowing(narrow);
    const { faults, gaps } =
      Object.keys(narrow).length === 0 ? { faults: [], gaps: [] } : checkNarrow(input, schema, fixed);
    // Compare fixed values with `narrow` only if `narrow` has no faults. The schema `true` accepts everything.
    const fixedFaults = fixed ? findFixedFaults(input, fixed, faults.length > 0 ? true : schema) : [];
    return {
      faults: [...new Set([...fixedFaults, ...faults])],
      gaps: [...new Set([...findUnlistedNames(input, fixed), ...gaps])],
    };
  } catch (error) {
    return invalidSchema(messageOf(error));
  }
}

const cache = new WeakMap<Terms, WeakMap<JsonObject, Findings>>();

/**
 * Finds the faults and gaps in a grant's terms, and caches them. Each message completes a sentence that starts with the
 * operation's name, and has no full stop.
 */
export function findTermFaults(terms: Terms, inputSchema: JsonObject): Findings {
  const bySchema = cache.get(terms) ?? new WeakMap<JsonObject, Findings>();
  const findings = bySchema.get(inputSchema) ?? checkTerms(terms, inputSchema);
  cache.set(terms, bySchema.set(inputSchema, findings));
  return findings;
}

const openedSchemas = new WeakMap<JsonObject, JsonObject>();

/** Like `findTermFaults`, where the body check is relaxed: terms may also name fields and values that are not described. */
export function findRelaxedTermFaults(terms: Terms, inputSchema: JsonObject): Findings {
  const described = findTermFaults(terms, inputSchema);
  if (described.faults.length === 0) return described;
  const opened =
    openedSchemas.get(inputSchema) ??
    withBody(inputSchema, { anyOf: [asObject(inputSchema.properties).body, ANY_VALUE] });
  openedSchemas.set(inputSchema, opened);
  return findTermFaults(terms, opened);
}
