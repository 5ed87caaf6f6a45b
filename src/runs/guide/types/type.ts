// A type as a graph, which may have cycles. Equal objects are one `Group`, so a type that repeats can be named once.

/** The alternatives of a union. A type without any is unknown. */
export type Type = Option[];

export type Option = ({ word: string } | { item: Type } | { group: Group }) & { note?: string | undefined };

/** An object's fields, or the alternatives of a long union. A schema may be huge, so they are worked out on demand. */
export interface Group {
  /** Tells the group from the others of the same answer. */
  number?: number;
  isUnion?: boolean;
  /** The named type that the object extends. */
  base?: string | undefined;
  /** For an object that only the description has: what responses showed of its type in another place. */
  seenAs?: Group;
  members(): Member[];
}

export interface Member {
  /** Undefined for a union's alternative, and for the values of an object whose keys are data. */
  key?: string | undefined;
  type: Type;
  optional?: boolean | undefined;
  description?: string | undefined;
}

/** The named types that declarations.ts declares if they are used. */
export const [WRITE, FILE, OMITTED] = ["Write", "FileHandle", "Omitted"];

/** The note on a type that only the description gives. */
export const NOT_YET_SEEN = "not yet seen";

const FILE_FIELDS = ["url", "name", "contentType", "size"];

/** Whether an output's object has exactly the fields that a read gives for a file. */
export const areFieldsOfFile = (keys: string[]): boolean =>
  keys.length === FILE_FIELDS.length && FILE_FIELDS.every((key) => keys.includes(key));

/** The groups that have been built so far, by a key that is the same for equal groups. */
export type Groups = Map<string, Group>;

/** Returns the group with this key, and builds it if there is none yet. */
export function groupFor(groups: Groups, key: string, { members, ...rest }: Group): Group {
  let known: Member[] | undefined;
  const group = groups.get(key) ?? { ...rest, number: groups.size, members: () => (known ??= members()) };
  groups.set(key, group);
  return group;
}

export const bestKnown = (group: Group): Group => group.seenAs ?? group;

/** The groups that a type is or lists, without those inside them. */
export const groupsOf = (type: Type): Group[] =>
  type.flatMap((option) =>
    "group" in option ? bestKnown(option.group) : "item" in option ? groupsOf(option.item) : [],
  );

/** The type at these keys, passing through lists, unions and objects whose keys are data. Undefined if there is none. */
export function typeAtKeys(type: Type, [key, ...rest]: string[]): Type | undefined {
  if (key === undefined) return type;
  const groups = new Set(groupsOf(type));
  const found: Member[] = [];
  for (const group of groups)
    for (const member of group.members()) {
      if (member.key === key) found.push(member);
      if (member.key === undefined) for (const inner of groupsOf(member.type)) groups.add(inner);
    }
  const types = found.flatMap((member) => member.type);
  return found.length > 0 ? typeAtKeys(types, rest) : undefined;
}
