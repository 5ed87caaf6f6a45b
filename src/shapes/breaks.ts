// A contract break is a successful response in which an established field is missing, or has a type that was neither
// recorded nor declared for it. A breaking response adds its new fields to the record, and takes nothing from it.
import { distance } from "fastest-levenshtein";
import type { Break } from "../catalog/breaks.ts";
import { isNamed, isWithin, parentOf, stepsOf } from "./paths.ts";
import { added, type Declared, establishedIn, hasParentOf, type ShapeRecord, typesInWords } from "./record.ts";

export type Finding = Omit<Break, "since" | "sealedInput">;

/** A break that has cleared this often is likely an optional field. */
const RETURNS_TO_PROPOSE = 2;

function fits(type: string, allowed: string[]): boolean {
  const either = ["number", "string"];
  const isSettled = either.some((each) => allowed.includes(each));
  if (allowed.includes(type)) return true;
  return type === "digits" ? isSettled : either.includes(type) && !isSettled && allowed.includes("digits");
}

const wordsOf = (path: string) =>
  (stepsOf(path).at(-1) ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

function likeness(gone: string, other: string): number {
  const [a, b] = [wordsOf(gone), wordsOf(other)];
  const [plainA, plainB] = [a.join(""), b.join("")];
  const shared = a.filter((word) => b.includes(word)).length / Math.max(a.length, b.length);
  return Math.max(shared, 1 - distance(plainA, plainB) / Math.max(plainA.length, plainB.length));
}

/** Among the fields that have not always been there: one with a like name, or else the only new one beside it of its type. */
function likeOf(gone: string, types: string[], record: ShapeRecord, seen: ShapeRecord): string | undefined {
  const fresh = [...seen].filter(
    ([path]) => isNamed(path) && path !== gone && (record.get(path)?.lacked ?? !record.has(path)),
  );
  const [best] = fresh
    .map(([path]) => ({ path, score: likeness(gone, path) - (parentOf(path) === parentOf(gone) ? 0 : 0.3) }))
    .filter(({ score }) => score >= 0.5)
    .sort((a, b) => b.score - a.score);
  const beside = fresh.filter(
    ([path, field]) =>
      !record.has(path) && parentOf(path) === parentOf(gone) && field.types.every((type) => fits(type, types)),
  );
  return best?.path ?? (beside.length === 1 ? beside[0]?.[0] : undefined);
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
          like: likeOf(path, allowed, record, seen),
          proposal: flaps ? "optional" : undefined,
        },
      ];
    // A description that gives a field no type allows any.
    const observed = described?.length === 0 ? [] : (field?.types.filter((type) => !fits(type, allowed)) ?? []);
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

  let record = added(before.record, seen, maxPaths);
  if (found.length > 0) record = new Map([...record].map(([path, field]) => [path, before.record.get(path) ?? field]));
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
