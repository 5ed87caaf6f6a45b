// A limit that an admin has written must bind. This finds the terms that name an argument which does not exist, that
// JSON Schema would ignore, or that no call could ever meet.
import type { Terms } from "../../catalog/grants.ts";
import { messageOf } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { narrowingOf } from "../narrowing.ts";
import { wholeInput } from "./field.ts";
import { faultsOfFixed, uncheckedNames } from "./fixed.ts";
import { withoutReferences } from "./inline.ts";
import { type Findings, findingsOnNarrow } from "./narrow.ts";

export type { Findings };

function find({ fixed, narrow = {} }: Terms, inputSchema: JsonObject): Findings {
  const input = wholeInput(inputSchema);
  try {
    narrowingOf(narrow);
    const inlined = withoutReferences(narrow);
    const isEmpty = Object.keys(narrow).length === 0;
    const { faults, gaps } = isEmpty ? { faults: [], gaps: [] } : findingsOnNarrow(input, inlined, fixed);
    // Fixed values are compared with `narrow` only once that is sound. The schema `true` accepts everything.
    const all = [...(fixed ? faultsOfFixed(input, fixed, faults.length > 0 ? true : inlined) : []), ...faults];
    return { faults: [...new Set(all)], gaps: [...new Set([...uncheckedNames(input, fixed), ...gaps])] };
  } catch (error) {
    return { faults: [`cannot be narrowed by this schema (${messageOf(error)})`], gaps: [] };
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
