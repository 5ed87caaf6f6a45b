// Turns an input into the exact request. A caller's text stays inside its own parameter: it cannot reach another path,
// add a header or stand in for the credential.

import { invalidInput } from "../../platform/errors.ts";
import { asObject, isObject, type JsonObject } from "../../platform/json.ts";
import type { Definition, Destination } from "../connector.ts";
import { mapLargeIntegers } from "../json-schema.ts";
import type { HttpRequest } from "../requests.ts";
import { type ApiCall, HEADER_VALUE, hasDotSegment, type Location, type Parameter } from "./call.ts";
import { occupies } from "./credential.ts";
import { headerText, pairs, pathText } from "./styles.ts";

const refuse = ({ key }: Parameter, message: string) => invalidInput([{ path: key, message }]);

function fillPath(template: string, parameters: Parameter[], input: JsonObject): string {
  const path = parameters.reduce((filled, parameter) => {
    const text = pathText(parameter, input[parameter.key]);
    if (text === "") throw refuse(parameter, "must not be empty");
    return filled.split(`{${parameter.name}}`).join(text);
  }, template);
  if (hasDotSegment(path)) {
    throw invalidInput([
      { path: parameters.map(({ key }) => key).join(", "), message: 'must not put "." or ".." into the path' },
    ]);
  }
  return path;
}

function queryPairs(parameters: Parameter[], input: JsonObject, { credential }: Destination): string[] {
  const nameOf = (pair: string) => decodeURIComponent(pair.slice(0, pair.indexOf("=")));
  return parameters.flatMap((parameter) => {
    if (input[parameter.key] === undefined) return [];
    const own = pairs(parameter, input[parameter.key]);
    // The members of an exploded object become names of their own.
    for (const name of own.map(nameOf)) {
      if (occupies(credential, "query", name))
        throw refuse(parameter, `must not set ${name}, which carries the credential`);
      if (name !== parameter.name && (name === "_method" || parameters.some((other) => other.name === name))) {
        throw refuse(parameter, `must not set ${name}`);
      }
    }
    return own;
  });
}

function bodyText(
  { inputSchema }: Definition<ApiCall>,
  format: NonNullable<ApiCall["body"]>["format"],
  input: JsonObject,
): string {
  if (format === "json") return JSON.stringify(mapLargeIntegers(input, inputSchema, JSON.rawJSON).body);
  if (format === "text") return String(input.body).toWellFormed();
  const nests = (value: unknown) => isObject(value) || (Array.isArray(value) && value.some(isObject));
  return Object.entries(asObject(input.body))
    .flatMap(([name, value]) => pairs({ name, style: nests(value) ? "deepObject" : "form", explode: true }, value))
    .join("&")
    .replaceAll("%20", "+");
}

export function prepare(definition: Definition<ApiCall>, input: JsonObject, destination: Destination): HttpRequest {
  const { method, basePath, path, parameters, body, accept } = definition.call;
  const at = (location: Location) => parameters.filter((parameter) => parameter.in === location);

  const address = new URL(destination.address);
  const base = address.pathname === "/" ? basePath : address.pathname;
  const url = new URL(`${address.origin}${base}${fillPath(path, at("path"), input)}`);
  url.search = [url.search.slice(1), ...queryPairs(at("query"), input, destination)].filter(Boolean).join("&");

  const headers: Record<string, string> = { accept };
  for (const parameter of [...at("header"), ...at("cookie")]) {
    const value = input[parameter.key];
    if (value === undefined) continue;
    if (occupies(destination.credential, parameter.in, parameter.name))
      throw refuse(parameter, "carries the credential, so leave it out");
    if (parameter.in === "cookie") {
      headers.cookie = [headers.cookie, ...pairs(parameter, value)].filter(Boolean).join("; ");
      continue;
    }
    const text = headerText(parameter, value);
    if (!HEADER_VALUE.test(text))
      throw refuse(parameter, "goes in a header, so it must be plain ASCII text on one line");
    headers[parameter.name.toLowerCase()] = text;
  }

  if (!body || input.body === undefined) return { method, url: url.href, headers };
  return {
    method,
    url: url.href,
    headers: { ...headers, "content-type": body.mediaType },
    body: bodyText(definition, body.format, input),
  };
}
