// Writes the TypeScript type of one value, with the lengths of its lists, within a number of bytes. Every item of a list
// counts, so a field that only the last item lacks is still optional. Outer fields are shown before inner ones.
import { isObject, type JsonObject } from "../../platform/json.ts";
import { isDataKey } from "../../shapes/paths.ts";
import { typeOf } from "../../shapes/record.ts";
import { propertyKey } from "../guide/types/print.ts";
import { sizeOfText } from "./text-size.ts";

const MAX_DEPTH = 12;
/** More fields than this could not be shown, so an object that has more is described as a dictionary. */
const MAX_FIELDS = 200;
/** So is an object with more keys than this, if they look like ids or dates. */
const FEW_KEYS = 10;
const LONG_TEXT = 1000;

/** All the values that were seen at one place. */
interface Place {
  times: number;
  primitives: Set<string>;
  longestText: number;
  list?: Collection;
  dictionary?: Collection;
  object?: { times: number; fields: Map<string, Place>; hasMore: boolean };
}

interface Collection {
  member: Place;
  least: number;
  most: number;
}

const newPlace = (): Place => ({ times: 0, primitives: new Set(), longestText: 0 });

function collect(known: Collection | undefined, members: unknown[], depth: number): Collection {
  const { member = newPlace(), least = members.length, most = 0 } = known ?? {};
  if (depth < MAX_DEPTH) for (const each of members) observe(member, each, depth + 1);
  return { member, least: Math.min(least, members.length), most: Math.max(most, members.length) };
}

function observeObject(place: Place, value: JsonObject, depth: number): void {
  const keys = Object.keys(value);
  if (keys.length > MAX_FIELDS || (keys.length > FEW_KEYS && keys.every(isDataKey))) {
    place.dictionary = collect(place.dictionary, Object.values(value), depth);
    return;
  }
  place.object ??= { times: 0, fields: new Map(), hasMore: false };
  const { object } = place;
  object.times++;
  for (const key of keys) {
    if (value[key] === undefined) continue;
    if (!object.fields.has(key) && object.fields.size < MAX_FIELDS && depth < MAX_DEPTH)
      object.fields.set(key, newPlace());
    const field = object.fields.get(key);
    if (field) observe(field, value[key], depth + 1);
    else object.hasMore = true;
  }
}

function observe(place: Place, value: unknown, depth: number): void {
  place.times++;
  if (Array.isArray(value)) place.list = collect(place.list, value, depth);
  else if (isObject(value)) observeObject(place, value, depth);
  else {
    const type = typeOf(value ?? null);
    // Code receives an integer beyond 2^53 as a string.
    place.primitives.add(type === "digits" ? "string" : type);
    if (typeof value === "string") place.longestText = Math.max(place.longestText, value.length);
  }
}

const countOf = ({ least, most }: Collection, noun: string) =>
  `/* ${least === most ? most : `${least} to ${most}`} ${noun}${least === 1 && most === 1 ? "" : "s"} */`;

function writeObject({ times, fields, hasMore }: NonNullable<Place["object"]>, shown: Set<Place>): string {
  const written = [...fields]
    .filter(([, field]) => shown.has(field))
    .map(([key, field]) => `${propertyKey(key)}${field.times < times ? "?" : ""}: ${writeType(field, shown)}`);
  const hidden = fields.size - written.length;
  if (written.length === 0) return hidden > 0 || hasMore ? "object" : "{}";
  const more = hidden > 0 || hasMore ? ` /* and ${hasMore ? "" : `${hidden} `}more */` : "";
  return `{ ${written.join("; ")}${more} }`;
}

function writeType(place: Place, shown: Set<Place>): string {
  const { times, primitives, longestText, list, dictionary, object } = place;
  if (times === 0 || !shown.has(place)) return "unknown";
  const length = longestText > LONG_TEXT ? ` /* ${times > 1 ? "up to " : ""}${longestText} characters */` : "";
  return [
    object && writeObject(object, shown),
    dictionary && `Record<string, ${writeType(dictionary.member, shown)}> ${countOf(dictionary, "key")}`,
    list && `Array<${writeType(list.member, shown)}> ${countOf(list, "item")}`,
    ...[...primitives].sort((a, b) => b.localeCompare(a)).map((type) => (type === "string" ? type + length : type)),
  ]
    .filter(Boolean)
    .join(" | ");
}

/** The places inside one. Lists and objects come first, so that the many plain fields beside them cannot hide them. */
function placesIn({ list, dictionary, object }: Place): Place[] {
  const isNested = (field: Place) => Number(Boolean(field.list ?? field.dictionary ?? field.object));
  const fields = [...(object?.fields.values() ?? [])].sort((a, b) => isNested(b) - isNested(a));
  return [list?.member ?? [], dictionary?.member ?? [], fields].flat();
}

export function typeOfValue(value: unknown, room: number): string {
  const root = newPlace();
  observe(root, value, 0);
  const shown = new Set([root]);
  // A set's iterator also visits what is added meanwhile, which makes this breadth first.
  for (const place of shown)
    for (const inner of placesIn(place))
      if (sizeOfText(writeType(root, shown.add(inner))) > room) {
        shown.delete(inner);
        break;
      }
  return writeType(root, shown);
}
