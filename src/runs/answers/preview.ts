// Shows the start of a value within a number of bytes. The preview is text and not JSON, and "…" marks each gap, so it
// cannot be taken for the value. A number is shown with all its digits or not at all.
import { hasMembers } from "../../platform/numbers.ts";
import { propertyKey } from "../guide/types/print.ts";
import { cutText, sizeOfText } from "./text-size.ts";

/** The room for a list's or object's brackets, and for the count of the members that are left out. */
const FRAME_BYTES = 22;
/** With less room than this, a member would show nothing. */
const MIN_MEMBER_BYTES = 12;
const FIELD_TEXT_BYTES = 100;
/** At most this many lists and objects inside an object share its room equally. */
const SHARING = 3;

/** An object's plain fields come first, since a total or a cursor would otherwise be hidden behind a long list. */
function* membersOf(value: object): Generator<{ label: string; member: unknown; shareOf(room: number): number }> {
  if (Array.isArray(value)) {
    for (const member of value) yield { label: "", member, shareOf: (room) => room };
    return;
  }
  const { plain = [], nested = [] } = Object.groupBy(Object.entries(value), ([, member]) =>
    hasMembers(member) ? "nested" : "plain",
  );
  const textBytes = plain.length + nested.length <= SHARING ? FIELD_TEXT_BYTES * SHARING : FIELD_TEXT_BYTES;
  for (const [key, member] of plain.filter(([, each]) => each !== undefined))
    yield { label: `${propertyKey(key)}: `, member, shareOf: (room) => Math.min(room, textBytes) };
  for (const [index, [key, member]] of nested.entries()) {
    const sharing = Math.min(nested.length - index, SHARING);
    yield { label: `${propertyKey(key)}: `, member, shareOf: (room) => Math.floor(room / sharing) };
  }
}

function sketch(value: unknown, room: number): string {
  if (typeof value === "string") return cutText(value, room, JSON.stringify);
  if (!hasMembers(value)) {
    const json = JSON.stringify(value ?? null);
    return sizeOfText(json) <= room ? json : "…";
  }
  const shown: string[] = [];
  let left = room - FRAME_BYTES;
  for (const { label, member, shareOf } of membersOf(value)) {
    const share = shareOf(left - sizeOfText(label) - 2);
    if (share < MIN_MEMBER_BYTES) {
      const count = Array.isArray(value) ? value.length : Object.keys(value).length;
      shown.push(shown.length > 0 ? `…${count - shown.length} more` : "…");
      break;
    }
    const text = label + sketch(member, share);
    shown.push(text);
    left -= sizeOfText(text) + 2;
  }
  return Array.isArray(value) ? `[${shown.join(", ")}]` : `{${shown.join(", ")}}`;
}

const START = "Only a part: ";

export const previewOf = (value: unknown, room: number): string => START + sketch(value, room - START.length);
