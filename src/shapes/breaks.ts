// A contract break is a successful response in which an established field is missing, or has a type that was neither
// recorded nor declared for it. The record learns from a breaking response too, except about the fields that it breaks.
import type { Break } from "../catalog/breaks.ts";
import { filledAmong, isContainerType } from "./empty.ts";
import { isWithin } from "./paths.ts";
import { added, type Declared, establishedIn, hasParentOf, type ShapeRecord, typesInWords } from "./record.ts";
import { successorOf } from "./successor.ts";

export type Finding = Omit<Break, "since" | "sealedInput">;

/** A break that has cleared this often is likely an optional field. */
const RETURNS_TO_PROPOSE = 2;

function fits(type: string, allowed: string[]): boolean {
  const either = ["number", "string"];
  const isSettled = either.some((each) => allowed.includes(each));
  if (allowed.includes(type)) return true;
  return type === "digits" ? isSettled : either.includes(type) && !isSettled && allowed.includes("digits");
}

function findBreaks(record: ShapeRecord, declared: Declared, seen: ShapeRecord): Finding[] {
  return [...establishedIn(record, declared)].flatMap((path): Finding[] => {
    const { types = [], returns = 0 } = record.get(path) ?? {};
    const [field, described] = [seen.get(path), declared.get(path)?.types];
    const allowed = [...new Set([...types, ...(described ?? [])])];
    const flaps = returns >= RETURNS_TO_PROPOSE;
    const about = { path, expected: typesInWords(allowed) };
    if (field ? field.lacked : hasParentOf(seen, path))
      return [
        {
          ...about,
          kind: "missing",
          observed: [],
          like: successorOf(path, record, seen),
          proposal: flaps ? "optional" : undefined,
        },
      ];
    // A description that gives a field no type allows any, and a field that has only been null has shown none yet.
    const isUntyped = described?.length === 0 || allowed.join() === "null";
    const observed = isUntyped ? [] : (field?.types.filter((type) => !fits(type, allowed)) ?? []);
    const proposal = flaps && observed.join() === "null" ? "nullable" : undefined;
    return observed.length > 0 ? [{ ...about, kind: "retyped", observed: typesInWords(observed), proposal }] : [];
  });
}

/** A field that has only been empty is a list or a map as its first filled value says, unless its description has said. */
function withFirstFillings(record: ShapeRecord, declared: Declared, seen: ShapeRecord): ShapeRecord {
  const filled = filledAmong(record.keys());
  const settled = new Map(record);
  for (const [path, { types }] of seen) {
    const [field, shown] = [record.get(path), types.filter(isContainerType)];
    if (shown.length === 0 || !field?.types.some(isContainerType) || filled.has(path)) continue;
    if (declared.get(path)?.types.some(isContainerType)) continue;
    settled.set(path, { ...field, types: [...field.types.filter((type) => !isContainerType(type)), ...shown] });
  }
  return settled;
}

/** What one response does to an operation's record and breaks. `open` turns a finding into a break. */
export function afterResponse(
  before: { record: ShapeRecord; breaks: Break[] },
  { declared, seen, maxPaths }: { declared: Declared; seen: ShapeRecord; maxPaths: number },
  open: (finding: Finding) => Break,
) {
  const known = withFirstFillings(before.record, declared, seen);
  const found = findBreaks(known, declared, seen);
  const filled = filledAmong(seen.keys());
  /** An empty value does not show whether a map that became a list, or the reverse, has changed back. */
  const isUndecided = ({ path, observed }: Break) =>
    observed.some(isContainerType) && seen.get(path)?.types.some(isContainerType) && !filled.has(path);
  const isBack = ({ path, kind, accepted }: Break) =>
    seen.has(path) &&
    !seen.get(path)?.lacked &&
    !found.some((finding) => finding.path === path) &&
    !(accepted && kind === "retyped");
  const cleared = before.breaks.filter((old) => isBack(old) && !isUndecided(old));
  // A field that was null and now has a wrong type breaks more readers, so its break is opened again with both types.
  const opened = found.flatMap((finding) => {
    const old = before.breaks.find(
      (each) => each.path === finding.path && each.kind === finding.kind && !each.accepted,
    );
    const observed = [...new Set([...(old?.observed ?? []), ...finding.observed])];
    return old?.observed.length === observed.length ? [] : [open({ ...finding, observed })];
  });
  const kept = before.breaks.filter((old) => !cleared.includes(old) && !opened.some(({ path }) => path === old.path));

  const record = added(known, seen, maxPaths);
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

export type Ruling = "optional" | "nullable" | "changed";

/** The record once a person has said what a break means. */
export function afterRuling(before: ShapeRecord, { path, kind, observed, like }: Break, ruling: Ruling): ShapeRecord {
  const field = before.get(path) ?? { types: [], calls: 0 };
  if (ruling === "optional") return new Map(before).set(path, { ...field, lacked: true });
  if (ruling === "nullable") return new Map(before).set(path, { ...field, types: [...field.types, "null"] });
  const record = new Map([...before].filter(([other]) => !isWithin(other, path)));
  if (kind === "retyped") return new Map([[path, { types: observed, calls: 0 }], ...record]);
  // Its successor was absent only from the old shape, so it can now become established.
  const successor = like && record.get(like);
  return successor ? record.set(like, { types: successor.types, calls: 0 }) : record;
}
