// Makes up a value from a shape, for a test that needs a write's output and has no real one.
import { parentPath, splitPath, stepToKey } from "../platform/field-paths.ts";
import { isNamed } from "./paths.ts";
import { isIdName, SOME_TEXT } from "./reduced.ts";
import type { Field } from "./shape.ts";

/** Returns a value that has every field, and one item in each list. The same fields always give the same value. */
export function exampleOf(fields: Field[]): unknown {
  const typesByPath = new Map(fields.map(({ path, types }) => [path, types]));
  const children = Map.groupBy(typesByPath.keys().filter(isNamed), parentPath);
  const keyOf = (path: string) => stepToKey(splitPath(path).findLast((step) => step !== "[]") ?? "");

  function exampleAt(path: string): unknown {
    switch (typesByPath.get(path)?.find((type) => type !== "null")) {
      case "object":
        return Object.fromEntries((children.get(path) ?? []).map((child) => [keyOf(child), exampleAt(child)]));
      case "array":
        return typesByPath.has(`${path}[]`) ? [exampleAt(`${path}[]`)] : [];
      case "string":
        return isIdName(keyOf(path)) ? "1" : SOME_TEXT;
      case "number":
        return 1;
      case "boolean":
        return true;
      default:
        return null;
    }
  }
  return exampleAt("");
}
