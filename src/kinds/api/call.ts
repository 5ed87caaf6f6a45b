export type Location = "path" | "query" | "header" | "cookie";

/** How a value is spelled. */
export interface Spelling {
  /** An OpenAPI style, or "json" for a value described by its content. */
  style: string;
  explode: boolean;
  allowReserved?: boolean;
}

/** What a description says of one field of a form. */
export interface FieldEncoding {
  spelling?: Spelling;
  contentType?: string;
  file?: boolean;
}

export interface Content {
  mediaType: string;
  format: "json" | "form" | "multipart" | "text" | "binary";
  fields?: Record<string, FieldEncoding>;
}

export interface Parameter extends Spelling {
  /** Its name in the operation's input, which differs from `name` when that is taken. */
  key: string;
  name: string;
  in: Location;
  /** Set when its value is the whole query string. */
  whole?: Content;
}

/** All that is needed to turn an input into an HTTP request. */
export interface ApiCall {
  method: string;
  /** From the description's servers. Used when the connection's address has no path of its own. */
  basePath: string;
  /** The base path of the rest of the description, where this operation has its own. */
  usualBasePath?: string;
  path: string;
  parameters: Parameter[];
  body: Content | null;
  accept: string;
}

/** Headers that frame or reroute a request. Set by a caller, one could turn an approved request into another. */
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

/** The Accept header of an operation whose description says nothing of its answer. */
export const ACCEPT_ANYTHING = "application/json, */*;q=0.5";

export const isJsonMediaType = (mediaType: string): boolean => /^[\w.-]+\/([\w.+-]+\+)?json\s*(;|$)/i.test(mediaType);

/** Whether a server, or a URL parser, could read part of this path as "the folder above". */
export const hasDotSegment = (path: string): boolean =>
  /(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\;]|%2f|%5c|%3b)/i.test(path);
