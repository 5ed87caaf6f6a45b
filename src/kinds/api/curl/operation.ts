// Turns a curl command into an operation. The command's values become inputs and are discarded, so even a secret that
// was not recognized is never stored.
import { unescape as percentDecode } from "node:querystring";
import type { z } from "zod";
import { isObject, type JsonObject, mapValues, parseJson } from "../../../platform/json.ts";
import { defaultLimits } from "../../../platform/limits.ts";
import { withoutLongNumbers } from "../../../platform/numbers.ts";
import { acceptParameters, isVersioned } from "../accept.ts";
import type { authoredSchema } from "../authored.ts";
import { isJsonMediaType } from "../call.ts";
import { operationName } from "../description/names.ts";
import { type CurlRequest, refuse } from "./request.ts";
import { isSecretName, looksLikeKey, takeSecrets } from "./secrets.ts";

const SCHEMA_DEPTH = 10;
const FORM = "application/x-www-form-urlencoded";

function inferSchema(example: unknown, depth = SCHEMA_DEPTH): JsonObject {
  if (example === null || example === undefined || depth === 0) return {};
  if (Array.isArray(example)) return { type: "array", items: inferSchema(example[0], depth - 1) };
  if (!isObject(example)) return { type: typeof example };
  return { type: "object", properties: mapValues(example, (value) => inferSchema(value, depth - 1)) };
}

/** Groups pairs by name. A name that appears twice, or ends in `[]`, becomes a list. */
const groupByName = (pairs: Iterable<[string, string]>) =>
  [...Map.groupBy(pairs, ([name]) => name)].map(([name, all]) => {
    const values = all.map(([, value]) => value);
    return [name, values.length > 1 || name.endsWith("[]") ? values : values[0]] as const;
  });

const headerValues = ({ headers }: CurlRequest, wanted: string): string[] =>
  headers.flatMap(([name, value]) => (name.toLowerCase() === wanted ? [value] : []));

function tryParseJson(data: string): unknown {
  try {
    return withoutLongNumbers(parseJson(data, defaultLimits.jsonDepth));
  } catch {
    return undefined;
  }
}

/** Returns the media type of the command's body, and the body itself as an example value. */
export function bodyOf(request: CurlRequest): { mediaType: string; example: unknown } | undefined {
  const { data, form } = request;
  if (form.length > 0) return { mediaType: "multipart/form-data", example: Object.fromEntries(groupByName(form)) };
  if (!data) return undefined;
  const [written] = headerValues(request, "content-type");
  // Of a media type's parameters only a version is kept. A body is always sent in a charset of our own choice.
  const declared = written
    ?.split(";")
    .filter((part, at) => at === 0 || isVersioned(`;${part}`))
    .join(";");
  const fromFile = data.startsWith("@");
  const mediaType =
    declared ?? (/^\s*[[{]/.test(data) ? "application/json" : fromFile ? "application/octet-stream" : FORM);
  if (isJsonMediaType(mediaType)) return { mediaType, example: tryParseJson(data) };
  if (mediaType !== FORM) return { mediaType, example: "" };
  const pairs = fromFile ? [] : [...new URLSearchParams(data)].filter(([name]) => !looksLikeKey(name));
  return { mediaType, example: Object.fromEntries(groupByName(pairs)) };
}

/** Turns a path into a template. Each id, or documentation placeholder for one, becomes a parameter. */
function pathTemplate(pathname: string): string {
  const taken = new Set<string>();
  const segments = pathname.split("/").map((segment, index, all) => {
    const plain = percentDecode(segment);
    const [, named] = /^(?:[:$]|\{\{?|<)([A-Za-z_][\w-]*)(?:\}\}?|>)?$/.exec(plain) ?? [];
    const isId = /^\d+(\.[a-z]+)?$|\d{3}|[-_]\d|.@./.test(plain) && !/^v\d|^20\d\d-\d\d(-\d\d)?$/.test(plain);
    const isVersion = /^\d(\.\d+)?$/.test(plain) && (index === 1 || all[index - 1] === "api");
    if (!named && !looksLikeKey(plain) && (!isId || isVersion)) return segment;
    let name = named ?? "id";
    for (let count = 2; taken.has(name); count++) name = `${named ?? "id"}${count}`;
    taken.add(name);
    return `{${name}}${/\.(json|xml|csv|pdf)$/.exec(plain)?.[0] ?? ""}`;
  });
  return segments.join("/");
}

/** Returns an operation's name, definition and notes for the admin. `base` is the path in the connection's address. */
export function curlToOperation(request: CurlRequest, base: string) {
  const { method, url, form } = request;
  const { headers, query, leftOut } = takeSecrets(request);
  const body = bodyOf(request);
  if (body && (method === "GET" || method === "HEAD"))
    throw refuse(`sends a body with ${method}, which an operation cannot do`);

  const schema = inferSchema(body?.example);
  for (const [name, value] of form)
    if (value.startsWith("@") && isObject(schema.properties))
      schema.properties = { ...schema.properties, [name]: { type: "string", format: "binary" } };
  const path = pathTemplate(url.pathname.slice(base.length) || "/");
  const definition: z.input<typeof authoredSchema> = {
    method,
    path,
    parameters: [
      ...groupByName(query.filter(([name]) => !looksLikeKey(name))).map(([name, value]) => ({
        name,
        in: "query" as const,
        schema: inferSchema(value),
      })),
      ...headers.map(([name]) => ({ name, in: "header" as const, required: true, schema: { type: "string" } })),
      ...acceptParameters(
        headerValues(request, "accept")
          .filter((value) => !looksLikeKey(value))
          .join(", "),
      ),
    ],
    ...(body && { requestBody: { required: true, content: { [body.mediaType]: { schema } } } }),
  };
  const inBody = isObject(body?.example) ? Object.keys(body.example).filter(isSecretName) : [];
  const notes = [
    ...leftOut.map((name) => `A connection has one credential, so the secret in ${name} was left out.`),
    ...inBody.map(
      (name) => `The body's ${name} may be a secret. Its value is not stored, so callers would have to give it.`,
    ),
    ...headers.map(
      ([name]) => `The header ${name} is an input. If it never changes, make it a fixed parameter of the connection.`,
    ),
  ];
  return { name: operationName("", method, path.replace(/^(\/(api|rest|v\d[\w.]*))+(?=\/)/, "")), definition, notes };
}
