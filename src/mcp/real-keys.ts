// Calls a tool with the keys that its operation really has, so that the gate checks the input against the real schema
// and the grant's terms.
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Held, heldInputSchema } from "../runs/holdings.ts";
import { type BranchReader, createBranchReader } from "../runs/portable/branches.ts";
import { hasKeysToRename, type Place, placeOf, restoreKeys } from "../runs/portable/keys.ts";

/** Null for the usual operation, which has no key to rename. */
const schemas = new WeakMap<Held, { schema: JsonObject; branchesOf: BranchReader } | null>();

function schemaWithRenames(held: Held) {
  if (!schemas.has(held)) {
    const schema = heldInputSchema(held);
    schemas.set(held, hasKeysToRename(schema) ? { schema, branchesOf: createBranchReader(schema) } : null);
  }
  return schemas.get(held);
}

/** An error names real keys, which a model that has seen only the tool does not know. */
function withListedKeys(error: unknown, places: Place[]): unknown {
  if (!(error instanceof CountersignError)) return error;
  const { code, message, data } = error;
  const mentioned = places
    .flatMap(({ renamed }) => [...renamed])
    .filter(([key]) => message.includes(key) || message.includes(JSON.stringify(key)))
    .map(([key, listed]) => `${key} is named ${listed}`);
  if (mentioned.length === 0) return error;
  return new CountersignError(code, `${message} In this tool, ${[...new Set(mentioned)].join(", and ")}.`, data);
}

/** Makes the call with the input's real keys. Without `held`, the input is passed on for the gate to refuse. */
export function withRealKeys<Answer>(
  held: Held | undefined,
  given: JsonObject,
  call: (input: JsonObject) => Promise<Answer>,
): Promise<Answer> {
  const real = held && schemaWithRenames(held);
  if (!real) return call(given);
  const { input, places } = restoreKeys(given, placeOf(real.schema, real.branchesOf, held.grant.fixed));
  return call(input).catch((error) => Promise.reject(withListedKeys(error, places)));
}
