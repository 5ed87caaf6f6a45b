// Translates Swagger 2.0's operation syntax, which also turns up in OpenAPI 3 descriptions. Operations are translated
// one at a time, so that a faulty one affects no other, and so that their parts may be in other files.
import { asObject, type JsonObject, mapValues } from "../../../../platform/json.ts";
import { isTrue } from "../keywords.ts";
import type { OperationParts } from "../operation.ts";
import { type Description, followOrSkip } from "../references.ts";

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
const STYLES: Record<string, string> = { ssv: "spaceDelimited", tsv: "tabDelimited", pipes: "pipeDelimited" };

export const swaggerServers = ({ host, basePath }: JsonObject) => [
  { url: `//${host ?? ""}/${String(basePath ?? "").replace(/^\//, "")}` },
];

const mediaTypes = (listed: unknown): string[] => [listed].flat().filter((type) => typeof type === "string");

const toContent = (types: string[], schema: unknown) =>
  Object.fromEntries((types.length > 0 ? types : ["application/json"]).map((type) => [type, { schema }]));

function arrayStyle({ type, collectionFormat }: JsonObject): JsonObject {
  if (type !== "array") return {};
  return { style: STYLES[String(collectionFormat)], explode: collectionFormat === "multi" };
}

const withSchema = (parameter: JsonObject): JsonObject =>
  parameter.schema || parameter.content ? parameter : { ...arrayStyle(parameter), ...parameter, schema: parameter };

function toFormBody(fields: JsonObject[], consumes: string[]): JsonObject {
  const byName = Object.fromEntries(fields.map((field) => [String(field.name), field]));
  const required = Object.keys(byName).filter((name) => isTrue(byName[name]?.required));
  const hasFile = fields.some(({ type, items }) => type === "file" || asObject(items).type === "file");
  const multipart = hasFile || (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  const schema = { properties: mapValues(byName, (field) => withSchema(field).schema), required };
  return {
    required: required.length > 0,
    content: { [multipart ? MULTIPART : FORM]: { schema, encoding: mapValues(byName, arrayStyle) } },
  };
}

const toResponses = (description: Description, responses: unknown, produces: string[]) =>
  mapValues(asObject(responses), (node, status) => {
    if (!status.startsWith("2")) return node;
    const { schema, content, headers } = asObject(followOrSkip(description, node, "response"));
    return { content: content ?? (schema && toContent(produces, schema)), headers };
  });

/** Returns an operation's parameters, body and responses in OpenAPI 3's terms. */
export function fromSwagger(description: Description, operation: JsonObject, declared: JsonObject[]): OperationParts {
  const { root } = description;
  const consumes = mediaTypes(operation.consumes ?? root.consumes);
  const produces = mediaTypes(operation.produces ?? root.produces);
  const body = declared.findLast((parameter) => parameter.in === "body");
  const fields = declared.filter((parameter) => parameter.in === "formData");
  const ownBody = body && { required: body.required, content: toContent(consumes, body.schema) };
  return {
    parameters: declared.filter((parameter) => parameter.in !== "body" && parameter.in !== "formData").map(withSchema),
    requestBody: operation.requestBody ?? ownBody ?? (fields.length > 0 ? toFormBody(fields, consumes) : undefined),
    responses: toResponses(description, operation.responses, produces),
    produces,
  };
}
