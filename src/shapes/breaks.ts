// A contract break is a successful response in which an established field is missing, or has a type that was neither
// recorded nor declared for it. A breaking response still updates the record, except for the fields that it breaks.
import type { Break } from "../catalog/breaks.ts";
import { filledPaths, isContainerType } from "./empty.ts";
import { isWithin } from "./paths.ts";
import { type Declared, establishedPaths, hasParent, mergeRecords, type ShapeRecord, typesInWords } from "./record.ts";
import { suggestSuccessor } from "./successor.ts";

/** A break that was found in one response, before it is stored. */
export type Finding = Omit<Break, "since" | "sealedInput">;

/** When a field's break has cleared this many times, the next break proposes that the field is optional or nullable. */
const FLAPPING_THRESHOLD = 2;

/** Says whether a type is allowed. "digits" is a large integer, which may have been sent as a number or as a string. */
function isAllowedType(type: string, allowed: string[]): boolean {
  const digitTypes = ["number", "string"];
  const isDecided = digitTypes.some((each) => allowed.includes(each));
  if (allowed.includes(type)) return true;
  return type === "digits" ? isDecided : digitTypes.includes(type) && !isDecided && allowed.includes("digits");
}

function findBreaks(record: ShapeRecord, declared: Declared, seen: ShapeRecord): Finding[] {
  return [...establishedPaths(record, declared)].flatMap((path): Finding[] => {
    const { types = [], returns = 0 } = record.get(path) ?? {};
    const [field, described] = [seen.get(path), declared.get(path)?.types];
    const allowed = [...new Set([...types, ...(described ?? [])])];
    const isFlapping = returns >= FLAPPING_THRESHOLD;
    const common = { path, expected: typesInWords(allowed) };
    if (field ? field.lacked : hasParent(seen, path)) {
      const like = suggestSuccessor(path, record, seen);
      return [{ ...common, kind: "missing", observed: [], like, proposal: isFlapping ? "optional" : undefined }];
    }
    // Any type is allowed if the description declares none, or if the field has only ever been null.
    const isUntyped = described?.length === 0 || allowed.join() === "null";
    const observed = isUntyped ? [] : (field?.types.filter((type) => !isAllowedType(type, allowed)) ?? []);
    const proposal = isFlapping && observed.join() === "null" ? "nullable" : undefined;
    return observed.length > 0 ? [{ ...common, kind: "retyped", observed: typesInWords(observed), proposal }] : [];
  });
}

/**
 * Decides whether a field that has only ever been empty is a list or a map. Its first non-empty value decides, unless
 * the description declares the type.
 */
function resolveEmptyTypes(record: ShapeRecord, declared: Declared, seen: ShapeRecord): ShapeRecord {
  const filled = filledPaths(record.keys());
  const resolved = new Map(record);
  for (const [path, { types }] of seen) {
    const [field, containerTypes] = [record.get(path), types.filter(isContainerType)];
    if (containerTypes.length === 0 || !field?.types.some(isContainerType) || filled.has(path)) continue;
    if (declared.get(path)?.types.some(isContainerType)) continue;
    const otherTypes = field.types.filter((type) => !isContainerType(type));
    resolved.set(path, { ...field, types: [...otherTypes, ...containerTypes] });
  }
  return resolved;
}

/**
 * Applies one response to an operation's record and breaks, and returns both with the breaks that were found, opened
 * and cleared. `open` turns a finding into a stored break.
 */
export function applyResponse(
  before: { record: ShapeRecord; breaks: Break[] },
  { declared, seen, maxPaths }: { declared: Declared; seen: ShapeRecord; maxPaths: number },
  open: (finding: Finding) => Break,
) {
  const known = resolveEmptyTypes(before.record, declared, seen);
  const found = findBreaks(known, declared, seen);
  const filled = filledPaths(seen.keys());
  /** An empty value does not show whether a map that became a list, or the reverse, has changed back. */
  const isUndecided = ({ path, observed }: Break) =>
    observed.some(isContainerType) && seen.get(path)?.types.some(isContainerType) && !filled.has(path);
  const hasRecovered = ({ path, kind, accepted }: Break) =>
    seen.has(path) &&
    !seen.get(path)?.lacked &&
    !found.some((finding) => finding.path === path) &&
    !(accepted && kind === "retyped");
  const cleared = before.breaks.filter((old) => hasRecovered(old) && !isUndecided(old));
  // A field that was null and now has a wrong type affects more readers, so its break is reopened with both types.
  const opened = found.flatMap((finding) => {
    const old = before.breaks.find(
      (each) => each.path === finding.path && each.kind === finding.kind && !each.accepted,
    );
    const observed = [...new Set([...(old?.observed ?? []), ...finding.observed])];
    return old?.observed.length === observed.length ? [] : [open({ ...finding, observed })];
  });
  const kept = before.breaks.filter((old) => !cleared.includes(old) && !opened.some(({ path }) => path === old.path));

  const record = mergeRecords(known, seen, maxPaths);
  for (const { path } of found) {
    const field = known.get(path);
    if (field) record.set(path, field);
  }
  for (const { path } of cleared) {
    const field = record.get(path);
    if (field) record.set(path, { ...field, returns: (field.returns ?? 0) + 1 });
  }
  return { record, breaks: [...kept, ...opened], found, opened, cleared };
}

/** A person's decision on a break: the field is optional, may be null, or has changed for good. */
export type Ruling = "optional" | "nullable" | "changed";

/** Returns the record as it is after a person has ruled on a break. */
export function applyRuling(before: ShapeRecord, { path, kind, observed, like }: Break, ruling: Ruling): ShapeRecord {
  const field = before.get(path) ?? { types: [], calls: 0 };
  if (ruling === "optional") return new Map(before).set(path, { ...field, lacked: true });
  if (ruling === "nullable") return new Map(before).set(path, { ...field, types: [...field.types, "null"] });
  const record = new Map([...before].filter(([other]) => !isWithin(other, path)));
  if (kind === "retyped") return new Map([[path, { types: observed, calls: 0 }], ...record]);
  // The replacement field was absent only from the old shape, so its count restarts and it can become established.
  const successor = like && record.get(like);
  return successor ? record.set(like, { types: successor.types, calls: 0 }) : record;
}
