// An empty value does not show whether a field is a list or a map. PHP writes an empty map as `[]`, and other systems
// write an empty list as `{}`.

import { parentPath } from "../platform/field-paths.ts";
import { hasMembers } from "../platform/numbers.ts";

export const isContainerType = (type: string): boolean => type === "array" || type === "object";

/** Says whether a type is a string, number or boolean, and so can never have fields. */
export const isPrimitiveType = (type: string): boolean => type !== "null" && !isContainerType(type);

export const isEmptyContainer = (value: unknown): boolean => hasMembers(value) && Object.keys(value).length === 0;

/** Returns the type to record for an empty value that arrived as `written`, in a field with the `known` types. */
export const typeOfEmpty = (written: string, known: string[]): string =>
  known.includes(written) ? written : (known.find(isContainerType) ?? written);

/** Returns the parents of these paths: the containers in which an element or a key has been seen. */
export const filledPaths = (paths: Iterable<string>): Set<string | undefined> => new Set(Array.from(paths, parentPath));
