// A shape is a record in the form that people and agents see: a list of fields with their types.
import type { Break } from "../catalog/breaks.ts";
import type { DeclaredField } from "../kinds/definition.ts";
import { parentPath, splitPath } from "../platform/field-paths.ts";
import { filledPaths, isContainerType, typeOfEmpty } from "./empty.ts";
import { isWithin, joinPath } from "./paths.ts";
import { recordOf, type ShapeRecord, typesInWords } from "./record.ts";

/** A field that real responses have had. */
export interface Field {
  path: string;
  types: string[];
  optional?: boolean | undefined;
}

/** A field on which a response disagrees with the operation's description. */
export interface Difference {
  path: string;
  kind: "missing" | "undeclared" | "retyped";
  declared: string[];
  observed: string[];
}

/** Lists a record's fields, except those that a break reports as missing. */
export const fieldsOf = (record: ShapeRecord, breaks: Break[] = []): Field[] =>
  [...record]
    .filter(([path]) => !breaks.some((gone) => gone.kind === "missing" && isWithin(path, gone.path)))
    .map(([path, { types, lacked }]) => ({ path, types: typesInWords(types), optional: lacked }));

/** Lists the fields of one response. */
export const shapeOf = (output: unknown, maxPaths: number): Field[] => fieldsOf(recordOf(output, 1, maxPaths));

/**
 * Compares a response with its description. Fields are compared only inside objects that both sides list fields for.
 */
export function differences(declared: DeclaredField[], observed: Field[]): Difference[] {
  const declaredTypes = new Map(declared.map(({ path, types }) => [path, types]));
  const describedParents = new Set(declared.map(({ path }) => parentPath(path)));
  const observedObjects = new Set<unknown>(
    observed.filter(({ types }) => types.includes("object")).map(({ path }) => path),
  );
  const observedPaths = new Set(observed.map(({ path }) => path));
  const filled = filledPaths(observedPaths);

  const missing = declared
    // The observed shape has a wildcard in place of a name that looks like data.
    .filter(({ path }) => joinPath(splitPath(path)) === path)
    .filter(({ path, required }) => required && !observedPaths.has(path) && observedObjects.has(parentPath(path)))
    .map(({ path, types }): Difference => ({ path, kind: "missing", declared: types, observed: [] }));
  const unexpected = observed.flatMap(({ path, types }): Difference[] => {
    const expected = declaredTypes.get(path);
    if (!expected) {
      const isUndeclared = path !== "" && !path.endsWith("*") && describedParents.has(parentPath(path));
      return isUndeclared ? [{ path, kind: "undeclared", declared: [], observed: types }] : [];
    }
    const isExpected = (type: string) =>
      expected.includes(isContainerType(type) && !filled.has(path) ? typeOfEmpty(type, expected) : type);
    const agrees = expected.length === 0 || types.every(isExpected);
    return agrees ? [] : [{ path, kind: "retyped", declared: expected, observed: types }];
  });
  return [...missing, ...unexpected];
}
