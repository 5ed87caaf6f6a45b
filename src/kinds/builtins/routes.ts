// Matches a request against a provider's known routes. A route is recognized however it is written: in any letter case,
// with any slashes and escapes, under any base path, and with its fields in the query or in any kind of body.
import { unescape as percentDecode } from "node:querystring";
import type { OperationClass } from "../definition.ts";
import type { HttpRequest } from "../requests.ts";

/** A value in the query or the body. `invoice[status]` and `{invoice: {status}}` both have the path `invoice.status`. */
export interface Field {
  /** The path is in lower case. */
  path: string;
  value: string;
}

/** A known route of a provider, and how a request to that route is treated. */
export type Route = {
  /**
   * A pattern such as `PUT|POST /(Invoice|Order)/{id}/sendBy`. The method may be `*`, and a final `/**` matches any
   * rest.
   */
  match: string;
  when?(fields: Field[]): boolean;
} & (
  | /** What to do in the provider's app. Also matches longer paths. */ { leftToPerson: string; method?: undefined }
  /** The built-in method that covers the route. A route of a general request also has its class here. */
  | { method: string; class?: OperationClass; money?: boolean; leftToPerson?: undefined }
  /** The route changes the books, and no method covers it. */
  | { money: true; method?: undefined; leftToPerson?: undefined }
);

/** The parts of a request that decide which route it matches. */
export type Routed = Pick<HttpRequest, "method" | "url" | "body" | "bodyEncoding"> &
  Partial<Pick<HttpRequest, "headers">>;

const DECODINGS = 5;
const METHOD_OVERRIDE = /^(_method|\$(http)?method|x-(http-)?method(-override)?)$/i;

/** Normalizes a path as the most lenient server would. */
export function plainPath(path: string): string {
  const decoded = Array.from({ length: DECODINGS }).reduce<string>((text) => percentDecode(text), path);
  const segments: string[] = [];
  for (const written of decoded
    .normalize("NFKC")
    .toLowerCase()
    .split(/[?#\0]/, 1)
    .join()
    .split(/[/\\]/)) {
    const segment = written.replace(/;.*|[\s\p{C}]/gsu, "");
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment.replace(/\.(json|xml|pdf|php|csv)?$/, ""));
  }
  return `/${segments.join("/")}`;
}

const jsonFields = (value: unknown, path: string): Field[] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, child]) => jsonFields(child, `${path}.${key}`))
    : [{ path, value: String(value) }];

const formFields = (text: string): Field[] => [...new URLSearchParams(text)].map(([path, value]) => ({ path, value }));

function bodyFields(body: string): Field[] {
  try {
    const parsed: unknown = JSON.parse(body);
    return typeof parsed === "string" ? bodyFields(parsed) : jsonFields(parsed, "");
  } catch {
    const parts = [...body.matchAll(/content-disposition: *form-data; *name="([^"]{1,200})"\r\n(?:.+\r\n)*\r\n(.*)/gi)];
    return parts.length > 0 ? parts.map(([, path = "", value = ""]) => ({ path, value })) : formFields(body);
  }
}

const requestFields = ({ url, body = "", bodyEncoding }: Routed): Field[] =>
  [...formFields(new URL(url).search), ...bodyFields(Buffer.from(body, bodyEncoding).toString())].map(
    ({ path, value }) => ({ path: (path.toLowerCase().match(/[^.[\]\s]+/g) ?? []).join("."), value }),
  );

const patterns = new WeakMap<Route, RegExp>();

function routePattern(route: Route): RegExp {
  const known = patterns.get(route);
  if (known) return known;
  const [methods = "", path = ""] = route.match.toLowerCase().split(" ");
  const steps = path.replace(/\{\w+\}/g, "[^/]+").replace(/\/\*\*$/, "(/.*)?");
  const pattern = new RegExp(`^(${methods.replace("*", "\\S+")}) .*${steps}${route.leftToPerson ? "(/.*)?" : ""}$`);
  patterns.set(route, pattern);
  return pattern;
}

/** Returns the first of the routes that matches the request. */
export function matchRoute(routes: Route[], request: Routed): Route | undefined {
  const url = new URL(request.url);
  // Some servers take the method from the query or a header, and most handle HEAD by running the GET.
  const overrides = [...url.searchParams, ...Object.entries(request.headers ?? {})].flatMap(([name, value]) =>
    METHOD_OVERRIDE.test(name) ? value : [],
  );
  const methods = [...overrides, request.method].map((each) =>
    each
      .trim()
      .toLowerCase()
      .replace(/^head$/, "get"),
  );
  const lines = methods.map((each) => `${each} ${plainPath(url.pathname)}`);
  let fields: Field[] | undefined;
  return routes.find((route) => {
    if (!lines.some((line) => routePattern(route).test(line))) return false;
    fields ??= route.when && requestFields(request);
    return route.when?.(fields ?? []) ?? true;
  });
}
