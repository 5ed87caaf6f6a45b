// Reads Postman collections, v2.0 and v2.1. Each saved request is an operation, even if several share a path. A
// collection has examples and no schemas, so only path parameters are required.
import { asArray, asObject, isObject, type JsonObject } from "../../../../platform/json.ts";
import { acceptParameters } from "../../accept.ts";
import type { Entry, Outline } from "./outline.ts";
import { fieldSchema, keyedRows, plainDescription, readBody } from "./postman-body.ts";

const VARIABLE = /\{\{([^{}]+)\}\}/g;

function parseUrl(url: unknown): { host: string; path: string; query: JsonObject[] } {
  const { raw = url, host, path, query } = asObject(url);
  const [, rawHost = "", rawPath = "", rawQuery = ""] =
    /^(?:\w+:\/\/)?([^/?#]*)([^?#]*)\??([^#]*)/.exec(typeof raw === "string" ? raw.trim() : "") ?? [];
  const segments = [path].flat().map((segment) => asObject(segment).value ?? segment);
  return {
    host: host ? [host].flat().join(".") : rawHost,
    path: (path ? segments.join("/") : rawPath).replace(/^\/?/, "/"),
    query: query ? keyedRows(query) : [...new URLSearchParams(rawQuery)].map(([key, value]) => ({ key, value })),
  };
}

/** Returns the parameter name under which a request's auth settings, or its folder's, send an API key. */
function apiKeyName(auth: unknown): string {
  const { apikey } = asObject(auth);
  return String(keyedRows(apikey).find(({ key }) => key === "key")?.value ?? asObject(apikey).key ?? "").toLowerCase();
}

function toEntry(item: JsonObject, variables: Map<unknown, unknown>, auth: unknown): Entry {
  const request = isObject(item.request) ? item.request : { url: item.request };
  const { host, path, query } = parseUrl(request.url);
  const headers = keyedRows(request.header);
  const parameters = (location: string, fields: JsonObject[]) =>
    fields
      .filter(({ key }) => location === "path" || String(key).toLowerCase() !== apiKeyName(request.auth ?? auth))
      .map((field) => ({ name: field.key, in: location, schema: fieldSchema(field) }));
  const headerValue = (name: string) =>
    headers.find(({ key, disabled }) => !disabled && String(key).toLowerCase() === name)?.value;
  const contentType = headerValue("content-type");
  // A variable may contain other variables, as in "https://{{host}}/{{version}}".
  const fill = (text: string) => text.replace(VARIABLE, (variable, name) => String(variables.get(name) ?? variable));
  const server = fill(fill(host));
  return {
    method: String(request.method ?? "GET").toUpperCase(),
    path: path.replace(VARIABLE, "{$1}").replace(/(?<=\/):([\w-]+)/g, "{$1}"),
    id: item.name,
    summary: item.name,
    description: plainDescription(request.description ?? item.description),
    servers: [{ url: server.includes("//") ? server : `//${server}` }],
    parts: () => ({
      parameters: [
        ...parameters("path", keyedRows(asObject(request.url).variable)),
        ...parameters("query", query),
        ...parameters("header", headers),
        ...acceptParameters(fill(fill(String(headerValue("accept"))))),
      ],
      requestBody: readBody(asObject(request.body), typeof contentType === "string" ? contentType : undefined),
    }),
  };
}

export function outlinePostman(root: JsonObject): Outline {
  const variables = new Map(keyedRows(root.variable).map(({ key, value }) => [key, value]));
  const listFolder = (folder: JsonObject, auth: unknown): Entry[] =>
    asArray(folder.item)
      .filter(isObject)
      .flatMap((item) => (item.request ? [toEntry(item, variables, auth)] : listFolder(item, item.auth ?? auth)));
  const entries = listFolder(root, root.auth);
  const byServer = [...Map.groupBy(entries, ({ servers }) => JSON.stringify(servers)).values()];
  const commonest = byServer.toSorted((a, b) => b.length - a.length)[0]?.[0];
  return { title: asObject(root.info).name, servers: commonest?.servers, entries, leftOut: [] };
}
