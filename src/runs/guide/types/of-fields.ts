// Builds the type of an output from the fields that real responses had. The description fills in only what they left open:
// a field that was always null, the items of a list that was always empty, and a field that has not arrived.
import { parentPath, splitPath, stepToKey } from "../../../platform/field-paths.ts";
import type { Field } from "../../../shapes/shape.ts";
import {
  areFieldsOfFile,
  FILE,
  type Group,
  type Groups,
  groupFor,
  type Member,
  NOT_YET_SEEN,
  type Option,
  type Type,
  WRITE,
} from "./type.ts";

const ONLY_NULL = "only null so far";

/** The fields of a write as a test's code gets it. A real run gets a `Write` in its place. */
export const PREPARED_FIELDS = ["writeId", "status", "operation", "input", "request", "target"];

/** Two objects to which descriptions give the same fields are taken to be of one type, if there are this many. */
const FIELDS_OF_ONE_TYPE = 8;

const lastStep = (path: string) => splitPath(path).at(-1) ?? "";

function indexFields(fields: Field[]) {
  const byPath = new Map(fields.map((field) => [field.path, field]));
  const members = fields.filter(({ path }) => path !== "" && !path.endsWith("[]"));
  const byParent = Map.groupBy(members, ({ path }) => parentPath(path));
  return { at: (path: string) => byPath.get(path), inside: (path: string) => byParent.get(path) ?? [] };
}

function toMember({ path, optional }: Field, type: Type): Member {
  const step = lastStep(path);
  return step === "*" ? { type } : { key: stepToKey(step), type, optional: optional || undefined };
}

/** Marks a type, which is `unknown` if it has no alternative. */
const withNote = (type: Type, note: string): Type => [
  ...type.slice(0, -1),
  { ...(type.at(-1) ?? { word: "unknown" }), note },
];

const isNull = (option: Option) => "word" in option && option.word === "null";

/** The paths at which a function's tests returned a write. */
export function findWrites(fields: Field[]): string[] {
  const { inside } = indexFields(fields);
  // A test of an earlier release gave its writes no id.
  const telling = new Set(PREPARED_FIELDS).difference(new Set(["writeId"]));
  const isWrite = (path: string) => new Set(inside(path).map((field) => lastStep(field.path))).isSupersetOf(telling);
  return fields.map(({ path }) => path).filter(isWrite);
}

interface OutputFields {
  seen: Field[];
  described?: Field[];
  /** The paths of the objects that are a `Write`. */
  writes?: string[];
}

export function typeOfFields(
  { seen: seenFields, described: describedFields = [], writes = [] }: OutputFields,
  groups: Groups,
): Type {
  const [seen, described] = [indexFields(seenFields), indexFields(describedFields)];

  /** A group inside is written as its number, which is the same for equal groups. */
  function groupOf(members: Member[], base?: string): Group {
    const key = JSON.stringify([members, base], (name, value) => (name === "seenAs" ? undefined : value));
    return groupFor(groups, key, { base, members: () => members });
  }

  const describedMembers = (path: string) =>
    described.inside(path).map((field) => toMember(field, describedType(field.path)));

  /** The one group for all the objects of a described type, such as a user that is the author here and an assignee there. */
  function sharedGroup(path: string): Group | undefined {
    const fields = described.inside(path).map(({ path: inner, types }) => [lastStep(inner), types]);
    if (fields.length < FIELDS_OF_ONE_TYPE) return undefined;
    return groupFor(groups, `described ${JSON.stringify(fields)}`, { members: () => describedMembers(path) });
  }

  function describedType(path: string): Type {
    const named = described.at(path)?.types ?? [];
    const hasFields = described.inside(path).length > 0;
    return (named.length === 0 && hasFields ? ["object"] : named).map((type) => {
      if (type === "object" && hasFields) return { group: sharedGroup(path) ?? groupOf(describedMembers(path)) };
      return type === "array" ? { item: describedType(`${path}[]`) } : { word: type };
    });
  }

  function seenObject(path: string): Option {
    const isWrite = writes.includes(path);
    const isOwn = (field: Field) => !isWrite || !PREPARED_FIELDS.includes(lastStep(field.path));
    const arrived = seen.inside(path).filter(isOwn);
    const awaited = described.inside(path).filter((field) => !seen.at(field.path));
    const members = [
      ...arrived.map((field) => toMember(field, typeAt(field.path))),
      ...awaited.map((field) => toMember({ ...field, optional: true }, typeAt(field.path))),
    ];
    const isDescribed = arrived.some((field) => described.at(field.path));
    if (!isDescribed && areFieldsOfFile(arrived.map((field) => lastStep(field.path)))) return { word: FILE };
    if (isWrite) return members.length > 0 ? { group: groupOf(members, WRITE) } : { word: WRITE };
    if (members.length === 0) return { word: "object" };
    const [group, shared] = [groupOf(members), sharedGroup(path)];
    if (shared && arrived.length >= FIELDS_OF_ONE_TYPE) shared.seenAs ??= group;
    return { group };
  }

  function seenList(path: string): Option {
    if (seen.at(`${path}[]`)) return { item: typeAt(`${path}[]`) };
    const item = describedType(`${path}[]`);
    return { item, note: item.length > 0 ? NOT_YET_SEEN : undefined };
  }

  function typeAt(path: string): Type {
    const types = seen.at(path)?.types ?? [];
    if (types.every((type) => type === "null")) {
      const expected = describedType(path);
      if (types.length === 0) return path === "" && expected.length === 0 ? [] : withNote(expected, NOT_YET_SEEN);
      const filled = expected.filter((option) => !isNull(option));
      if (filled.length > 0) return [...withNote(filled, NOT_YET_SEEN), { word: "null" }];
      // A response that is null has no body, and a description that allows only null agrees with it.
      return path === "" || expected.length > 0 ? [{ word: "null" }] : withNote([], ONLY_NULL);
    }
    const mayBeNull = types.includes("null") || described.at(path)?.types.includes("null");
    const options = types
      .filter((type) => type !== "null")
      .map((type) => (type === "object" ? seenObject(path) : type === "array" ? seenList(path) : { word: type }));
    return mayBeNull ? [...options, { word: "null" }] : options;
  }

  return typeAt("");
}
