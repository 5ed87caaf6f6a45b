// A file or a long list inside a write would fill a model's context, and every list that shows the write. So receipts show
// such a write cut short. The short copy is only for showing, and the write is always sent whole.
import { withValues } from "../../access/index.ts";
import { asObject, isObject, mapValues, valueAtKeys } from "../../platform/json.ts";
import { hasMembers, parseExact } from "../../platform/numbers.ts";
import type { ShownContents, WriteContents } from "../write.ts";

const LONG_TEXT = 100_000;
const KEPT_CHARACTERS = 200;

/** If contents are longer than this after their long texts are cut, only their first values are shown. */
const LONG_CONTENTS = 250_000;
const KEPT_VALUES = 200;
const KEPT_MEMBERS = 20;

const cutText = (text: string, longest: number): string =>
  text.length > longest ? `${text.slice(0, KEPT_CHARACTERS).toWellFormed()}… (${text.length} characters)` : text;

/** Keeps the first members of each list and object, which share `room` values between them. */
function firstValues(value: unknown, room: number): unknown {
  if (typeof value === "string") return cutText(value, 2 * KEPT_CHARACTERS);
  if (!hasMembers(value)) return value;
  const members = Object.entries(value);
  const first = members.slice(0, Math.min(room, KEPT_MEMBERS));
  const share = Math.floor(room / first.length);
  const kept = first.map(([key, member]) => [cutText(key, 2 * KEPT_CHARACTERS), firstValues(member, share)]);
  if (members.length > first.length) kept.push(["…", `… (${members.length - first.length} more)`]);
  return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

/** Files that have more bytes than this in all are of no use to read in a receipt. An approver opens them instead. */
const SHOWN_FILE_BYTES = 4096;

/** Cuts the bytes of the files out of the input, and the texts that carry them out of the request. */
export function abridgeFiles({ input, request, files: listed = [] }: WriteContents): ShownContents | undefined {
  // A file that was given as a string is there to be read, like any other text.
  const files = listed.filter(({ isText }) => !isText);
  if (files.reduce((total, { size }) => total + size, 0) <= SHOWN_FILE_BYTES) return undefined;
  const cutBytes = (bytes: unknown) => cutText(String(bytes), 2 * KEPT_CHARACTERS);
  const withoutBytes = withValues(input, files, ({ at }) => {
    const file = valueAtKeys(input, at.map(String));
    return isObject(file) ? { ...file, base64: cutBytes(file.base64) } : cutBytes(file);
  });
  const cutCarriers = (part: unknown): unknown => {
    if (typeof part === "string") return cutText(part, SHOWN_FILE_BYTES);
    if (Array.isArray(part)) return part.map(cutCarriers);
    // A built-in's facts are what its approver reads in place of the input.
    return isObject(part) ? mapValues(part, (inner, key) => (key === "facts" ? inner : cutCarriers(inner))) : part;
  };
  return parseExact(JSON.stringify({ input: withoutBytes, request: cutCarriers(request), cut: "files" }));
}

/** Returns the input and request as a receipt shows them, or undefined if it shows them whole. */
export function abridge(contents: WriteContents): ShownContents | undefined {
  const withoutFiles = abridgeFiles(contents);
  return abridgeLongParts(withoutFiles ?? contents) ?? withoutFiles;
}

function abridgeLongParts({ input, request }: WriteContents): ShownContents | undefined {
  let hasLongText = false;
  function cutIfLong(_key: string, value: unknown) {
    if (typeof value !== "string") return value;
    hasLongText ||= value.length > LONG_TEXT;
    return cutText(value, LONG_TEXT);
  }
  const withoutLongTexts = JSON.stringify({ input, request, cut: "texts" }, cutIfLong);
  if (withoutLongTexts.length <= LONG_CONTENTS) return hasLongText ? parseExact(withoutLongTexts) : undefined;

  // A built-in's plan keeps its form, because it has the sentence and the findings that an approver reads.
  const parts = mapValues(asObject(request), (part, name) => (name === "plan" ? part : firstValues(part, KEPT_VALUES)));
  return parseExact(
    JSON.stringify({ input: firstValues(input, KEPT_VALUES), request: parts, cut: "values" }, cutIfLong),
  );
}
