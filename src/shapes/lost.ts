// Finds the fields that an operation or function lost through a new definition. Its readers still expect them.

import { parentPath } from "../platform/field-paths.ts";
import type { Finding } from "./breaks.ts";
import { filledPaths, isPrimitiveType } from "./empty.ts";
import { isWithin } from "./paths.ts";
import { type Declared, type ShapeRecord, typesInWords } from "./record.ts";

/**
 * Returns the expected paths that a response lacks. A path counts only if the response shows what its parent holds,
 * which a null or empty parent does not.
 */
export function missingPaths(response: ReadonlyMap<string, { types: string[] }>, expected: Iterable<string>): string[] {
  const filled = filledPaths(response.keys());
  const showsContents = (path: string | undefined) =>
    path !== undefined && (filled.has(path) || response.get(path)?.types.some(isPrimitiveType));
  return [...expected].filter((path) => !response.has(path) && !path.endsWith("*") && showsContents(parentPath(path)));
}

/**
 * Finds the fields that were always present before an operation was redefined, and that neither its new definition nor
 * its first response has. If the route is unchanged, one response is too little evidence, so a field counts only if the
 * new definition lists its siblings.
 */
export function findLostFields(
  former: ShapeRecord,
  declared: Declared,
  seen: ShapeRecord,
  isSameRoute: boolean,
): Finding[] {
  const described = filledPaths(declared.keys());
  const alwaysPresent = [...former].flatMap(([path, { lacked }]) => (lacked ? [] : [path]));
  return missingPaths(seen, alwaysPresent)
    .filter((path) => !declared.has(path) && (!isSameRoute || described.has(parentPath(path))))
    .map((path) => ({
      path,
      kind: "missing",
      expected: typesInWords(former.get(path)?.types ?? []),
      observed: [],
      accepted: true,
    }));
}

/** Returns a record without the lost fields and everything inside them. */
export const withoutFields = (record: ShapeRecord, lost: Finding[]): ShapeRecord =>
  new Map([...record].filter(([path]) => !lost.some((each) => isWithin(path, each.path))));
