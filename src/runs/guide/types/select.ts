// Chooses how much of a type to show within a number of characters. Shallow fields come first.
import { comment } from "./comments.ts";
import { type Group, groupsOf, type Member, type Type } from "./type.ts";

/** The most alternatives of a union that are shown, unless the union itself was asked for. */
const MAX_ALTERNATIVES = 30;
/** An object this near the top is shown in part if it does not fit. A deeper one is shown whole or not at all. */
const MAX_DEPTH_OF_PARTS = 1;
/** Bounds the recursion of printing. */
const MAX_DEPTH = 20;

/** The members of a group that are shown, how many follow them, and the position of the first that follows. */
export interface Shown {
  members: Member[];
  more: number;
  next: number;
}

export interface Selection {
  shown: Map<Group, Shown>;
  commentLength: number;
}

export const commentOf = ({ description }: Member, length: number): string =>
  length > 0 ? comment(description, length) : "";

const typeLength = (type: Type): number =>
  type.reduce((sum, option) => {
    const own = "word" in option ? option.word.length : "item" in option ? typeLength(option.item) : 7;
    return sum + own + 3 + (option.note ? option.note.length + 7 : 0);
  }, 0);

/** About how many characters a member takes, without the groups inside it. */
export const memberLength = (member: Member, commentLength: number): number =>
  (member.key?.length ?? 0) + 2 + typeLength(member.type) + commentOf(member, commentLength).length;

/** As many of a group's members as fit, from a position on. The required ones come first if some must be left out. */
function fitting(group: Group, from: number, most: number, room: number, commentLength: number) {
  const all = group.members();
  const ordered = all.toSorted((a, b) => Number(Boolean(a.optional)) - Number(Boolean(b.optional)));
  const members: Member[] = [];
  let length = 0;
  for (const member of ordered.slice(from, from + most)) {
    const longer = length + memberLength(member, commentLength);
    if (longer > room) break;
    length = longer;
    members.push(member);
  }
  const next = from + members.length;
  const shown = { members: members.length === all.length ? all : members, more: Math.max(0, all.length - next), next };
  return { shown, length };
}

/** Adds to the selection what fits of a type. A group that is shown already costs nothing. `from` skips top members. */
export function select({ shown, commentLength }: Selection, type: Type, allowance: number, from = 0): void {
  const depths = new Map(groupsOf(type).map((group) => [group, 0]));
  let room = allowance;
  for (const [group, depth] of depths) {
    if (depth > MAX_DEPTH) break;
    if (!shown.has(group)) {
      const most = group.isUnion && depth > 0 ? MAX_ALTERNATIVES : Number.POSITIVE_INFINITY;
      const part = fitting(group, depth === 0 ? from : 0, most, room, commentLength);
      const mayBePart = part.shown.members.length > 0 && (group.isUnion || depth <= MAX_DEPTH_OF_PARTS);
      if (part.shown.more > 0 && !mayBePart) continue;
      shown.set(group, part.shown);
      room -= part.length;
    }
    for (const member of shown.get(group)?.members ?? [])
      for (const inner of groupsOf(member.type)) if (!depths.has(inner)) depths.set(inner, depth + 1);
  }
}
