// When an operation or a function is given a new definition, its readers still expect the fields of the old one.
import type { Finding } from "./breaks.ts";
import { filledAmong } from "./empty.ts";
import { isWithin, parentOf } from "./paths.ts";
import { type Declared, type ShapeRecord, typesInWords } from "./record.ts";

/** The paths that an answer lacks although it shows what their parents now are. A null or empty parent shows nothing. */
export function lackedBy(answer: ReadonlyMap<string, { types: string[] }>, expected: Iterable<string>): string[] {
  const filled = filledAmong(answer.keys());
  const isShown = (path: string | undefined) =>
    path !== undefined &&
    (filled.has(path) || answer.get(path)?.types.some((type) => !/^(null|object|array)$/.test(type)));
  return [...expected].filter((path) => !answer.has(path) && !path.endsWith("*") && isShown(parentOf(path)));
}

/**
 * The fields that always came before an operation was redefined, and that neither its new definition nor its first answer
 * has. On the same route, one answer is too little to go by, so the definition must list the field's siblings.
 */
export function lostByRedefining(
  former: ShapeRecord,
  declared: Declared,
  seen: ShapeRecord,
  isSameRoute: boolean,
): Finding[] {
  const described = filledAmong(declared.keys());
  const always = [...former].flatMap(([path, { lacked }]) => (lacked ? [] : [path]));
  return lackedBy(seen, always)
    .filter((path) => !declared.has(path) && (!isSameRoute || described.has(parentOf(path))))
    .map((path) => ({
      path,
      kind: "missing",
      expected: typesInWords(former.get(path)?.types ?? []),
      observed: [],
      accepted: true,
    }));
}

export const withoutFields = (record: ShapeRecord, lost: Finding[]): ShapeRecord =>
  new Map([...record].filter(([path]) => !lost.some((each) => isWithin(path, each.path))));
