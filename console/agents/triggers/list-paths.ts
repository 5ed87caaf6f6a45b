// Suggests a poll's `items` and `key` from the fields that its read has returned.
import { appendStep, splitPath } from "../../json.ts";
import type { Signature } from "../../resources/signatures.ts";

type Fields = Signature["outputFields"];

const namesOneValue = (steps: string[]) => !steps.includes("[]") && !steps.includes("*");
const toPath = (steps: string[]) => steps.reduce(appendStep, "");

/** The usual names of a field that identifies an item, the likeliest first. */
const KEY_NAMES = ["id", "uuid", "number", "key"];

/** Returns the paths of the lists that are not inside another list. The empty path is the output itself. */
export const listPaths = (fields: Fields): string[] =>
  fields.filter(({ path, types }) => types.includes("array") && namesOneValue(splitPath(path))).map(({ path }) => path);

/** Returns the paths of the strings and numbers in an item of the list. */
export function keyPaths(fields: Fields, items: string): string[] {
  const item = [...splitPath(items), "[]"];
  return fields
    .filter(({ types }) => types.includes("string") || types.includes("number"))
    .map(({ path }) => splitPath(path))
    .filter((steps) => item.every((step, index) => steps[index] === step))
    .map((steps) => steps.slice(item.length))
    .filter(namesOneValue)
    .map(toPath);
}

/** Returns the field that most likely identifies an item, if one has a usual name or the items are plain values. */
export function likelyKey(fields: Fields, items: string): string | undefined {
  const paths = keyPaths(fields, items);
  return ["", ...KEY_NAMES].flatMap((name) => paths.filter((path) => path.toLowerCase() === name))[0];
}
