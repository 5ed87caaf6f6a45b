// A contract break is a successful response in which an established field is missing, or has a type that was neither
// recorded nor declared for it. The record learns from a breaking response too, except about the fields that it breaks.
import type { Break } from "../catalog/breaks.ts";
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

/** What one response does to an operation's record and breaks. `open` turns a finding into a break. */
export function afterResponse(
  before: { record: ShapeRecord; breaks: Break[] },
  { declared, seen, maxPaths }: { declared: Declared; seen: ShapeRecord; maxPaths: number },
  open: (finding: Finding) => Break,
) {
  const found = findBreaks(before.record, declared, seen);
  const isBack = ({ path, kind, accepted }: Break) =>
    seen.has(path) &&
    !seen.get(path)?.lacked &&
    !found.some((finding) => finding.path === path) &&
    !(accepted && kind === "retyped");
  const cleared = before.breaks.filter(isBack);
  const isKnown = (finding: Finding) =>
    before.breaks.some(({ path, kind, accepted }) => path === finding.path && kind === finding.kind && !accepted);
  const opened = found.filter((finding) => !isKnown(finding)).map(open);
  const kept = before.breaks.filter((old) => !cleared.includes(old) && !opened.some(({ path }) => path === old.path));

  const record = added(before.record, seen, maxPaths);
  for (const { path } of found) {
    const field = before.record.get(path);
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
