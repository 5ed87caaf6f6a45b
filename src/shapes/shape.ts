import type { DeclaredField } from "../connectors/connector.ts";
import { isObject } from "../platform/json.ts";

/** A field of a real response. Its path reads like `lines[].amount`; the response itself has the empty path. */
export interface Field {
  path: string;
  types: string[];
}

export interface Difference {
  path: string;
  kind: "missing" | "undeclared" | "retyped";
  declared: string[];
  observed: string[];
}

/** A key that is not a plain name is data (an id, a date, an address), and is recorded as `*`. */
const PLAIN_NAME = /^(?!.*\d{4})[\p{L}_$@+-][\p{L}\d_$: -]{0,80}$/u;

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export function shapeOf(output: unknown, maxPaths: number): Field[] {
  const typesByPath = new Map<string, Set<string>>();
  function visit(value: unknown, path: string) {
    if (!typesByPath.has(path) && typesByPath.size >= maxPaths) return;
    typesByPath.set(path, (typesByPath.get(path) ?? new Set<string>()).add(typeOf(value)));
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[]`);
    if (!isObject(value)) return;
    for (const [key, child] of Object.entries(value))
      visit(child, `${path && `${path}.`}${PLAIN_NAME.test(key) ? key : "*"}`);
  }
  visit(output, "");
  return [...typesByPath].map(([path, types]) => ({ path, types: [...types] }));
}

const parentOf = (path: string) => (path === "" ? undefined : path.replace(/\[\]$|\.?[^.[\]]*$/, ""));

/** Where a response disagrees with its description. Only objects that both have seen inside are compared. */
export function differences(declared: DeclaredField[], observed: Field[]): Difference[] {
  const declaredTypes = new Map(declared.map(({ path, types }) => [path, types]));
  const describedParents = new Set(declared.map(({ path }) => parentOf(path)));
  const observedObjects = new Set<unknown>(
    observed.filter(({ types }) => types.includes("object")).map(({ path }) => path),
  );
  const observedPaths = new Set(observed.map(({ path }) => path));

  const missing = declared
    .filter(({ path, required }) => required && !observedPaths.has(path) && observedObjects.has(parentOf(path)))
    .map(({ path, types }): Difference => ({ path, kind: "missing", declared: types, observed: [] }));
  const unexpected = observed.flatMap(({ path, types }): Difference[] => {
    const expected = declaredTypes.get(path);
    if (!expected) {
      const isNews = path !== "" && !path.endsWith("*") && describedParents.has(parentOf(path));
      return isNews ? [{ path, kind: "undeclared", declared: [], observed: types }] : [];
    }
    const agrees = expected.length === 0 || types.every((type) => expected.includes(type));
    return agrees ? [] : [{ path, kind: "retyped", declared: expected, observed: types }];
  });
  return [...missing, ...unexpected];
}
