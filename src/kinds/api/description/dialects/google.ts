// Reads Google's discovery documents.
import { asArray, asObject, isObject, type JsonObject } from "../../../../platform/json.ts";
import type { Entry, Outline } from "./outline.ts";

/** Common parameters that callers may not set, because they carry a credential or change the protocol. */
const RESERVED_PARAMETERS = new Set([
  "access_token",
  "oauth_token",
  "key",
  "callback",
  "$.xgafv",
  "uploadType",
  "upload_protocol",
]);

const asJson = (schema: unknown) => ({ content: { "application/json": { schema } } });

function methodParameters(root: JsonObject, method: JsonObject): JsonObject[] {
  const common = Object.entries(asObject(root.parameters)).filter(([name]) => !RESERVED_PARAMETERS.has(name));
  return [...Object.entries(asObject(method.parameters)), ...common].map(([name, node]) => {
    const { location, required, repeated, description, default: asText, ...rest } = asObject(node);
    // Every default is written as text, whatever its type. Only that of a required parameter is ever sent.
    const schema = required && asText !== undefined ? { ...rest, default: asText } : rest;
    return { name, in: location, required, description, schema: repeated ? { type: "array", items: schema } : schema };
  });
}

function methodEntry(root: JsonObject, method: JsonObject): Entry {
  const { accept, protocols } = asObject(method.mediaUpload);
  // A method that takes only a file has a separate upload path.
  const uploadPath = method.request ? undefined : asObject(asObject(protocols).simple).path;
  const file = {
    required: true,
    content: { [String(asArray(accept).length === 1 ? accept : "*/*")]: { schema: { type: "file" } } },
  };
  return {
    method: String(method.httpMethod),
    path: uploadPath ? `${uploadPath}?uploadType=media` : String(method.path).replace(/^\/?/, "/"),
    id: method.id,
    summary: typeof method.description === "string" ? method.description.split(/(?<=\.)\s/, 1)[0] : "",
    description: method.description,
    servers: uploadPath ? [{ url: root.rootUrl }] : undefined,
    parts: () => ({
      parameters: methodParameters(root, method),
      requestBody: uploadPath ? file : method.request && asJson(method.request),
      responses: { 200: method.response && asJson(method.response) },
    }),
  };
}

const allMethods = ({ methods, resources }: JsonObject): JsonObject[] => [
  ...Object.values(asObject(methods)).filter(isObject),
  ...Object.values(asObject(resources)).filter(isObject).flatMap(allMethods),
];

/** Rewrites each $ref, which in a discovery document is a bare schema name, as a JSON pointer. */
export function pointAtSchemas(referrers: Set<JsonObject>): void {
  for (const node of referrers) node.$ref = `#/schemas/${node.$ref}`;
}

export const outlineGoogle = (root: JsonObject): Outline => ({
  title: root.title ?? root.name,
  servers: [{ url: root.rootUrl ? `${root.rootUrl}${root.servicePath ?? ""}` : root.baseUrl }],
  entries: allMethods(root).map((method) => methodEntry(root, method)),
  leftOut: [],
});
