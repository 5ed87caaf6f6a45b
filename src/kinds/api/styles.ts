// Serializes values in OpenAPI's parameter styles (the specification's "Style Examples", based on RFC 6570).
import { isObject } from "../../platform/json.ts";
import { hasMembers, isNumber, plainText, requestJson } from "../../platform/numbers.ts";
import type { Serialization } from "./call.ts";

type Styled = Serialization & { name: string };
type Encode = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export const unencoded: Encode = (text) => text;

const UNRESERVED = /^[\w.~-]*$/;
const encodeMark = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;

export const percentEncode: Encode = (text) =>
  UNRESERVED.test(text) ? text : encodeURIComponent(text.toWellFormed()).replace(/[!'()*]/g, encodeMark);

/** Even with `allowReserved`, characters that would end the parameter or are illegal in a query are encoded. */
const keepingReserved: Encode = (text) => text.replace(/[^\w.~:/?@!$'()*,=%-]+|%(?![\dA-Fa-f]{2})/g, percentEncode);

const keepingSlashes: Encode = (text) => text.split("/").map(percentEncode).join("/");

/** The `cookie` style encodes nothing, but we still encode the characters that RFC 6265 forbids in a value. */
const asCookie: Encode = (text) => text.replace(/[^\x21-\x7e]+|[",;\\]/g, percentEncode);

/** Formats a value as text. Null is empty, and an object or a list is JSON. */
export function valueText(value: unknown): string {
  if (value === null) return "";
  if (isNumber(value)) return plainText(value);
  return hasMembers(value) ? requestJson(value) : String(value);
}

const encodeMembers = (value: object, encode: Encode, encodeName = encode) =>
  Object.entries(value).map(([key, member]): [string, string] => [encodeName(key), encode(valueText(member))]);

/** Splits a value into the pieces that a style's separator joins. */
function pieces(value: unknown, explode: boolean, encode: Encode): string[] {
  if (Array.isArray(value)) return value.map((item) => encode(valueText(item)));
  if (!hasMembers(value)) return [encode(valueText(value))];
  const members = encodeMembers(value, encode);
  return explode ? members.map((member) => member.join("=")) : members.flat();
}

function bracketed(name: string, value: unknown): [string, string][] {
  if (!hasMembers(value)) return [[name, valueText(value)]];
  return Object.entries(value).flatMap(([key, member]) => bracketed(`${name}[${key}]`, member));
}

/** Returns the name and value pairs that one value becomes in a query, a form or a cookie. */
export function toFields(
  { name, style, explode }: Styled,
  value: unknown,
  encode: Encode,
  encodeName = encode,
): [string, string][] {
  if (style === "deepObject") return bracketed(name, value).map(([key, text]) => [encodeName(key), encode(text)]);
  if (style === "json") return [[encodeName(name), encode(requestJson(value))]];
  if (explode && isObject(value)) return encodeMembers(value, encode, encodeName);
  const parts = pieces(value, explode, encode);
  if (explode) return parts.map((part) => [encodeName(name), part]);
  const delimiter = DELIMITERS[style];
  return parts.length === 0 ? [] : [[encodeName(name), parts.join(delimiter ? encode(delimiter) : ",")]];
}

/** Returns a value as encoded `name=value` strings. */
export function pairs(parameter: Styled, value: unknown): string[] {
  const usual = parameter.allowReserved ? keepingReserved : percentEncode;
  const encode = parameter.style === "cookie" ? asCookie : usual;
  return toFields(parameter, value, encode, percentEncode).map((field) => field.join("="));
}

/** Returns a path parameter's value, serialized and encoded. */
export function pathText(parameter: Styled, value: unknown): string {
  const { style, explode, allowReserved } = parameter;
  if (style === "json") return percentEncode(requestJson(value));
  if (style === "matrix") {
    const fields = toFields(parameter, value, percentEncode);
    return fields.map(([name, text]) => `;${name}${text && "="}${text}`).join("");
  }
  const parts = pieces(value, explode, allowReserved ? keepingSlashes : percentEncode);
  return style === "label"
    ? `.${parts.join(explode ? "." : ",")}`
    : parts.join(percentEncode(DELIMITERS[style] ?? "") || ",");
}

export const headerText = ({ style, explode }: Styled, value: unknown): string =>
  style === "json" ? requestJson(value) : pieces(value, explode, unencoded).join(DELIMITERS[style] ?? ",");
