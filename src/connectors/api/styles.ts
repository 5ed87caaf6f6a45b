// How OpenAPI's parameter styles spell a value (the specification's "Style Examples", after RFC 6570).
import { isObject } from "../../platform/json.ts";
import type { Parameter } from "./call.ts";

type Styled = Pick<Parameter, "name" | "style" | "explode">;
type Encode = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "%7C", tabDelimited: "%09" };

const percentEncode: Encode = (text) =>
  encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

function textOf(value: unknown): string {
  if (value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The pieces of a value that a style's separator goes between. */
function pieces(value: unknown, explode: boolean, encode: Encode): string[] {
  if (Array.isArray(value)) return value.map((item) => encode(textOf(item)));
  if (!isObject(value)) return [encode(textOf(value))];
  const members = Object.entries(value).map(([key, member]) => [encode(key), encode(textOf(member))]);
  return explode ? members.map((member) => member.join("=")) : members.flat();
}

function bracketed(name: string, value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [`${percentEncode(name)}=${percentEncode(textOf(value))}`];
  return Object.entries(value).flatMap(([key, member]) => bracketed(`${name}[${key}]`, member));
}

/** The `name=value` pairs of a query, a form or a cookie. */
export function pairs({ name, style, explode }: Styled, value: unknown): string[] {
  if (style === "deepObject") return bracketed(name, value);
  const named = (text: string) => `${percentEncode(name)}=${text}`;
  if (style === "json") return [named(percentEncode(JSON.stringify(value)))];
  const parts = pieces(value, explode, percentEncode);
  if (explode) return isObject(value) ? parts : parts.map(named);
  return parts.length === 0 ? [] : [named(parts.join(DELIMITERS[style] ?? ","))];
}

export function pathText(parameter: Styled, value: unknown): string {
  const { style, explode } = parameter;
  if (style === "json") return percentEncode(JSON.stringify(value));
  if (style === "matrix") return `;${pairs(parameter, value).join(";")}`;
  const parts = pieces(value, explode, percentEncode);
  return style === "label" ? `.${parts.join(explode ? "." : ",")}` : parts.join(",");
}

export const headerText = ({ style, explode }: Styled, value: unknown): string =>
  style === "json" ? JSON.stringify(value) : pieces(value, explode, (text) => text).join(",");
