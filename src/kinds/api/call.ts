export type Location = "path" | "query" | "header" | "cookie";

/** How a parameter's value is serialized. */
export interface Serialization {
  /** An OpenAPI style, or "json" for a parameter that is described by `content`. */
  style: string;
  explode: boolean;
  allowReserved?: boolean;
}

/** How the description says that one field of a form is encoded. */
export interface FieldEncoding {
  spelling?: Serialization;
  contentType?: string;
  file?: boolean;
}

export interface Content {
  mediaType: string;
  format: "json" | "form" | "multipart" | "text" | "binary";
  fields?: Record<string, FieldEncoding>;
}

export interface Parameter extends Serialization {
  /** The parameter's name in the operation's input. It differs from `name` if `name` is already taken. */
  key: string;
  name: string;
  in: Location;
  /** Set when the parameter's value is the entire query string. */
  whole?: Content;
}

/** The stored form of an API operation: everything needed to turn an input into an HTTP request. */
export interface ApiCall {
  method: string;
  /** The path of the description's server. It is used when the connection's address has no path of its own. */
  basePath: string;
  /** The description's default base path. It is set only if this operation has a different one. */
  usualBasePath?: string;
  path: string;
  parameters: Parameter[];
  body: Content | null;
  accept: string;
}

/** Headers that frame or reroute a request. A caller who could set one could turn an approved request into another. */
const FRAMING_HEADERS = new Set([
  "connection",
  "content-length",
  "content-type",
  "expect",
  "host",
  "keep-alive",
  "proxy-authorization",
  "te",
  "transfer-encoding",
  "upgrade",
  "x-http-method",
  "x-http-method-override",
  "x-method-override",
  "x-original-url",
  "x-rewrite-url",
]);

export const isFramingHeader = (name: string): boolean => FRAMING_HEADERS.has(name.toLowerCase());

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

export const isJsonMediaType = (mediaType: string): boolean => /^[\w.-]+\/([\w.+-]+\+)?json\s*(;|$)/i.test(mediaType);

export const charsetOf = (mediaType: string): string | undefined =>
  /;\s*charset\s*=\s*["']?([^"';,\s]+)/i.exec(mediaType)?.[1];

/** Whether a server or a URL parser could read part of this path as "." or "..". */
export const hasDotSegment = (path: string): boolean =>
  /(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\;]|%2f|%5c|%3b)/i.test(path);

/**
 * Whether a path parameter only ever ends a segment, as in `/bills{format}`. Only such a parameter may be empty, since
 * the path then still names the same thing.
 */
export function isSuffix(path: string, name: string): boolean {
  const pieces = path.split(`{${name}}`);
  return pieces.every(
    (piece, at) => (at === 0 || /^([/?]|$)/.test(piece)) && (at === pieces.length - 1 || /[a-z\d})]$/i.test(piece)),
  );
}
