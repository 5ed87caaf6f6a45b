// Empty is empty. PHP writes a map with no entries as `[]`, and others write a list with no elements as `{}`, so an empty
// value says nothing about which of the two a field is.
import { hasMembers } from "../platform/numbers.ts";
import { parentOf } from "./paths.ts";

export const isContainerType = (type: string): boolean => type === "array" || type === "object";

export const isEmptyContainer = (value: unknown): boolean => hasMembers(value) && Object.keys(value).length === 0;

/** The type of an empty value that was written as `written`, in a field that is known to have these types. */
export const typeOfEmpty = (written: string, known: string[]): string =>
  known.includes(written) ? written : (known.find(isContainerType) ?? written);

/** Of these paths, the ones in which an element or a key has been seen. */
export const filledAmong = (paths: Iterable<string>): Set<string | undefined> => new Set(Array.from(paths, parentOf));
