import type { Break } from "../catalog/breaks.ts";
import type { DeclaredField } from "../kinds/connector.ts";
import { filledAmong, isContainerType, typeOfEmpty } from "./empty.ts";
import { isWithin, parentOf, pathOf, stepsOf } from "./paths.ts";
import { recordOf, type ShapeRecord, typesInWords } from "./record.ts";

/** A field of real responses. */
export interface Field {
  path: string;
  types: string[];
  optional?: boolean | undefined;
}

export interface Difference {
  path: string;
  kind: "missing" | "undeclared" | "retyped";
  declared: string[];
  observed: string[];
}

/** The fields that responses have today: those that have vanished are left out. */
export const fieldsOf = (record: ShapeRecord, breaks: Break[] = []): Field[] =>
  [...record]
    .filter(([path]) => !breaks.some((gone) => gone.kind === "missing" && isWithin(path, gone.path)))
    .map(([path, { types, lacked }]) => ({ path, types: typesInWords(types), optional: lacked }));

export const shapeOf = (output: unknown, maxPaths: number): Field[] => fieldsOf(recordOf(output, 1, maxPaths));

/** Where a response disagrees with its description. Only objects that both have seen inside are compared. */
export function differences(declared: DeclaredField[], observed: Field[]): Difference[] {
  const declaredTypes = new Map(declared.map(({ path, types }) => [path, types]));
  const describedParents = new Set(declared.map(({ path }) => parentOf(path)));
  const observedObjects = new Set<unknown>(
    observed.filter(({ types }) => types.includes("object")).map(({ path }) => path),
  );
  const observedPaths = new Set(observed.map(({ path }) => path));
  const filled = filledAmong(observedPaths);

  const missing = declared
    // The observed shape has a wildcard in place of a name that looks like data.
    .filter(({ path }) => pathOf(stepsOf(path)) === path)
    .filter(({ path, required }) => required && !observedPaths.has(path) && observedObjects.has(parentOf(path)))
    .map(({ path, types }): Difference => ({ path, kind: "missing", declared: types, observed: [] }));
  const unexpected = observed.flatMap(({ path, types }): Difference[] => {
    const expected = declaredTypes.get(path);
    if (!expected) {
      const isNews = path !== "" && !path.endsWith("*") && describedParents.has(parentOf(path));
      return isNews ? [{ path, kind: "undeclared", declared: [], observed: types }] : [];
    }
    const isExpected = (type: string) =>
      expected.includes(isContainerType(type) && !filled.has(path) ? typeOfEmpty(type, expected) : type);
    const agrees = expected.length === 0 || types.every(isExpected);
    return agrees ? [] : [{ path, kind: "retyped", declared: expected, observed: types }];
  });
  return [...missing, ...unexpected];
}
