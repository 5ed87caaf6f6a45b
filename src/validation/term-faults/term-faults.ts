// A limit that an admin has written must bind. This finds the terms that name an argument which does not exist, that
// JSON Schema would ignore, or that no call could ever meet.
import type { Terms } from "../../catalog/grants.ts";
import { inlineReferences } from "../../catalog/inline-references.ts";
import { messageOf } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { narrowingOf } from "../narrowing.ts";
import { wholeInput } from "./field.ts";
import { faultsOfFixed, uncheckedNames } from "./fixed.ts";
import { type Findings, findingsOnNarrow } from "./narrow.ts";

export type { Findings };

const unusable = (why: string): Findings => ({ faults: [`cannot be narrowed by this schema (${why})`], gaps: [] });

function find({ fixed, narrow = {} }: Terms, inputSchema: JsonObject): Findings {
  const input = wholeInput(inputSchema);
  const { schema, problem } = inlineReferences(narrow);
  if (problem) return unusable(problem);
  try {
    // Compiling throws for an unknown keyword, and a check throws for a pattern that takes too long.
    narrowingOf(narrow);
    const { faults, gaps } =
      Object.keys(narrow).length === 0 ? { faults: [], gaps: [] } : findingsOnNarrow(input, schema, fixed);
    // Fixed values are compared with `narrow` only once that is sound. The schema `true` accepts everything.
    const ofFixed = fixed ? faultsOfFixed(input, fixed, faults.length > 0 ? true : schema) : [];
    return {
      faults: [...new Set([...ofFixed, ...faults])],
      gaps: [...new Set([...uncheckedNames(input, fixed), ...gaps])],
    };
  } catch (error) {
    return unusable(messageOf(error));
  }
}

const known = new WeakMap<Terms, WeakMap<JsonObject, Findings>>();

/** Each finding is the rest of a sentence that starts with the operation's name, without its full stop. */
export function findingsOn(terms: Terms, inputSchema: JsonObject): Findings {
  const bySchema = known.get(terms) ?? new WeakMap<JsonObject, Findings>();
  const findings = bySchema.get(inputSchema) ?? find(terms, inputSchema);
  known.set(terms, bySchema.set(inputSchema, findings));
  return findings;
}
