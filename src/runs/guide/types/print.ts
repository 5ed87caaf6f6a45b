// Writes the selected part of some types as TypeScript. A type that would be written twice is declared once, with a name.
import { commentOf, memberLength, type Selection } from "./select.ts";
import {
  bestKnown,
  FILE,
  type Group,
  groupsOf,
  type Member,
  NOT_YET_SEEN,
  OMITTED,
  type Option,
  type Type,
  WRITE,
} from "./type.ts";

/** A type that is shorter than this is easier to read in place than under a name. */
const MIN_NAMED_LENGTH = 70;
const MAX_NAME_LENGTH = 40;

const VAGUE_NAME = /^(Item|Data|Value|Result)s?$/;
const RESERVED_NAMES = [WRITE, FILE, OMITTED, "Array", "Promise", "Record", "Object", "String", "Number", "Date"];

/** A type to write, with the words from which to make its name if it needs one. */
export interface Root {
  type: Type;
  hint: string;
  /** A whole input is written out for each operation, even if another has the same. */
  isInput?: boolean;
}

/** A line break inside a string would end a line comment. JSON escapes all but these two. */
const escapeLineBreaks = (json: string) => json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");

export const propertyKey = (name: string) =>
  /^[A-Za-z_$][\w$]*$/.test(name) ? name : escapeLineBreaks(JSON.stringify(name));

const join = ({ isUnion }: Group, parts: string[]) => parts.join(isUnion ? " | " : " & ");

function toName(hint: string, isItem: boolean): string {
  const words = (hint.match(/[A-Za-z][A-Za-z\d]*/g) ?? ["value"]).map((word) => word[0]?.toUpperCase() + word.slice(1));
  const name = words.join("").slice(0, MAX_NAME_LENGTH);
  return isItem ? name.replace(/ies$/, "y").replace(/(?<=[^su])s$/, "") : name;
}

/** Names each group that is used twice, after the shortest key under which it is found. */
function nameRepeated(roots: Root[], { shown, commentLength }: Selection): Map<Group, string> {
  const hints = new Map<Group, string[]>();
  const note = ({ type, hint, isInput }: Root) => {
    for (const option of type)
      for (const group of groupsOf([option])) {
        const known = hints.get(group) ?? [];
        if (!isInput || known.length === 0) known.push(toName(hint, "item" in option));
        hints.set(group, known);
      }
  };
  for (const root of roots) note(root);
  for (const [group, [hint = ""]] of hints)
    for (const { key, type } of shown.get(group)?.members ?? []) note({ type, hint: key ?? hint });

  const names = new Map<Group, string>();
  const taken = new Set(RESERVED_NAMES);
  for (const [group, candidates] of hints) {
    const members = shown.get(group)?.members ?? [];
    const length = members.reduce((sum, member) => sum + memberLength(member, commentLength), 0);
    const hasGroups = members.some(({ type }) => groupsOf(type).length > 0);
    if (candidates.length < 2 || (length < MIN_NAMED_LENGTH && !hasGroups)) continue;
    const [shortest = ""] = candidates.toSorted(
      (a, b) => Number(VAGUE_NAME.test(a)) - Number(VAGUE_NAME.test(b)) || a.length - b.length,
    );
    let name = shortest;
    for (let number = 2; taken.has(name); number++) name = shortest + number;
    taken.add(name);
    names.set(group, name);
  }
  return names;
}

/** `print` writes any of the roots' types. `words` collects the names and keywords that have been written. */
export function createPrinter(roots: Root[], selection: Selection) {
  const names = nameRepeated(roots, selection);
  const words = new Set<string>();

  function use(word: string): string {
    words.add(word);
    return escapeLineBreaks(word);
  }

  function printField(member: Member): string {
    const field = `${propertyKey(member.key ?? "")}${member.optional ? "?" : ""}: ${print(member.type)}`;
    return `${commentOf(member, selection.commentLength)} ${field}`.trimStart();
  }

  /** The parts of a group: the alternatives of a union, or the types that an object has all at once. */
  function partsOf(group: Group): string[] {
    const shown = selection.shown.get(group);
    if (!shown) return [use(OMITTED)];
    const rest = shown.more > 0 ? [`${use(OMITTED)} /* ${shown.more} more, from @${shown.next} */`] : [];
    if (group.isUnion) return [...new Set(shown.members.map(({ type }) => print(type))), ...rest];
    const fields = shown.members.filter(({ key }) => key !== undefined).map(printField);
    const values = shown.members.filter(({ key }) => key === undefined);
    const parts = [
      ...(group.base ? [use(group.base)] : []),
      ...(fields.length > 0 ? [`{ ${fields.join("; ")} }`] : []),
      ...values.map(({ type }) => `{ [key: string]: ${print(type)} }`),
      ...rest,
    ];
    return parts.length > 0 ? parts : ["object"];
  }

  function printList(item: Type): string {
    const [only] = item;
    if (!only) return "unknown[]";
    if (item.length > 1 || only.note) return `Array<${print(item)}>`;
    const group = "group" in only && bestKnown(only.group);
    if (!group || names.has(group)) return `${printOption(only)}[]`;
    const parts = partsOf(group);
    return parts.length > 1 || group.isUnion ? `Array<${join(group, parts)}>` : `${join(group, parts)}[]`;
  }

  function printOption(option: Option): string {
    if ("word" in option) return use(option.word);
    if ("item" in option) return printList(option.item);
    const group = bestKnown(option.group);
    return names.get(group) ?? join(group, partsOf(group));
  }

  function print(type: Type): string {
    if (type.some(({ note }) => note === NOT_YET_SEEN)) words.add(NOT_YET_SEEN);
    const options = type.map((option) => printOption(option) + (option.note ? ` /* ${option.note} */` : ""));
    return [...new Set(options)].join(" | ") || "unknown";
  }

  const declarations = [...names].map(([group, name]) => `type ${name} = ${join(group, partsOf(group))};`);
  return { print, declarations, words };
}
