// Turns an input into the exact request. A caller's text stays inside its own parameter: it cannot reach another path,
// add a header or replace the credential.

import { invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Definition } from "../definition.ts";
import { withIntegersTyped } from "../json-schema.ts";
import type { HttpRequest } from "../requests.ts";
import type { EndpointConfig } from "../target.ts";
import { encodeBody, wholeQuery } from "./body.ts";
import { type ApiCall, HEADER_VALUE, hasDotSegment, isSuffix, type Location, type Parameter } from "./call.ts";
import { holdsCredential } from "./credential.ts";
import { withoutNulls } from "./given-input.ts";
import { headerText, pairs, pathText } from "./styles.ts";

const invalid = ({ key }: Parameter, message: string) => invalidField(key, message);

const EMPTY_PART = /(?:^|\/)(?:\/|$)/;

const fillTemplate = (template: string, parameters: Parameter[], input: JsonObject): string =>
  parameters.reduce((filled, parameter) => {
    const value = input[parameter.key];
    const text = value === undefined ? "" : pathText(parameter, value);
    const isEmptySuffix = text === "" && isSuffix(template, parameter.name);
    if (!isEmptySuffix && EMPTY_PART.test(text)) throw invalid(parameter, "must not be empty, or have an empty part");
    return filled.replaceAll(`{${parameter.name}}`, () => text);
  }, template);

function fillPath(template: string, parameters: Parameter[], input: JsonObject): string {
  const path = fillTemplate(template, parameters, input);
  if (!hasDotSegment(path)) return path;
  // Parameters that share a segment can make ".." together, so each segment is judged as a whole.
  const atFault = template.split("/").flatMap((segment) => {
    const own = parameters.filter(({ name }) => segment.includes(`{${name}}`));
    return hasDotSegment(fillTemplate(`/${segment}`, own, input)) ? own : [];
  });
  throw invalidField([...new Set(atFault)].map(({ key }) => key).join(", "), 'must not put "." or ".." into the path');
}

function queryPairs(parameters: Parameter[], input: JsonObject, url: URL, { credential }: EndpointConfig) {
  return parameters.flatMap((parameter) => {
    const value = input[parameter.key];
    if (value === undefined) return [];
    const encoded = parameter.whole ? wholeQuery(parameter.whole, value) : pairs(parameter, value);
    // The keys of an exploded object become query parameters of their own, so each name is checked.
    for (const name of new URLSearchParams(encoded.join("&")).keys()) {
      if (holdsCredential(credential, "query", name))
        throw invalid(parameter, `must not set ${name}, which carries the credential`);
      const isTaken = url.searchParams.has(name) || parameters.some((other) => other.name === name);
      if (name !== parameter.name && (name === "_method" || isTaken)) throw invalid(parameter, `must not set ${name}`);
    }
    return encoded;
  });
}

type Address = Pick<URL, "origin" | "pathname">;

const addresses = new WeakMap<EndpointConfig, Address>();

/** Parsing takes as long as the rest of building a request, so it is done once for each configuration. */
function parseAddress(config: EndpointConfig): Address {
  const known = addresses.get(config);
  if (known) return known;
  const { origin, pathname } = new URL(config.address);
  addresses.set(config, { origin, pathname });
  return { origin, pathname };
}

function resolveBasePath({ basePath, usualBasePath }: ApiCall, { pathname }: Address): string {
  if (pathname === "/") return basePath;
  return usualBasePath && pathname.endsWith(usualBasePath)
    ? pathname.slice(0, -usualBasePath.length) + basePath
    : pathname;
}

/** Builds the request, without the credential. Throws `invalid_input` for a value that would escape its parameter. */
export function prepare(
  { call, inputSchema }: Definition<ApiCall>,
  given: JsonObject,
  config: EndpointConfig,
): HttpRequest {
  const { method, path, parameters, body, accept } = call;
  const input = withoutNulls(call, withIntegersTyped(given, inputSchema));
  const at = (location: Location) => parameters.filter((parameter) => parameter.in === location);

  const address = parseAddress(config);
  const url = new URL(`${address.origin}${resolveBasePath(call, address)}${fillPath(path, at("path"), input)}`);
  const query = queryPairs(at("query"), input, url, config);
  if (query.length > 0) url.search = [url.search.slice(1), ...query].filter(Boolean).join("&");

  const headers: Record<string, string> = { accept };
  for (const parameter of [...at("header"), ...at("cookie")]) {
    const value = input[parameter.key];
    if (value === undefined) continue;
    if (holdsCredential(config.credential, parameter.in, parameter.name))
      throw invalid(parameter, "is where the connection's credential goes, so leave it out");
    if (parameter.in === "cookie") {
      headers.cookie = [headers.cookie, ...pairs(parameter, value)].filter(Boolean).join("; ");
      continue;
    }
    const text = headerText(parameter, value);
    if (!HEADER_VALUE.test(text))
      throw invalid(parameter, "goes in a header, so it must be plain ASCII text on one line");
    headers[parameter.name.toLowerCase()] = text;
  }

  if (!body || input.body === undefined) return { method, url: url.href, headers };
  const { contentType, ...content } = encodeBody(body, input.body);
  return { method, url: url.href, headers: { ...headers, "content-type": contentType }, ...content };
}
