// Swagger 2.0's way of writing an operation, which OpenAPI 3 descriptions slip into too. It is translated one operation
// at a time, so that a faulty one spoils no other, and so that its parts may be in other files.
import { asObject, type JsonObject, mapValues } from "../../../../platform/json.ts";
import { isSet } from "../keywords.ts";
import type { OperationParts } from "../operation.ts";
import { type Description, follow, Unsupported } from "../references.ts";

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
const STYLES: Record<string, string> = { ssv: "spaceDelimited", tsv: "tabDelimited", pipes: "pipeDelimited" };

export const swaggerServers = ({ host, basePath }: JsonObject) => [
  { url: `//${host ?? ""}/${String(basePath ?? "").replace(/^\//, "")}` },
];

const mediaTypes = (listed: unknown): string[] => [listed].flat().filter((type) => typeof type === "string");

const contentOf = (types: string[], schema: unknown) =>
  Object.fromEntries((types.length > 0 ? types : ["application/json"]).map((type) => [type, { schema }]));

function spellingOf({ type, collectionFormat }: JsonObject): JsonObject {
  if (type !== "array") return {};
  return { style: STYLES[String(collectionFormat)], explode: collectionFormat === "multi" };
}

const withSchema = (parameter: JsonObject): JsonObject =>
  parameter.schema || parameter.content ? parameter : { ...spellingOf(parameter), ...parameter, schema: parameter };

function formOf(fields: JsonObject[], consumes: string[]): JsonObject {
  const byName = Object.fromEntries(fields.map((field) => [String(field.name), field]));
  const required = Object.keys(byName).filter((name) => isSet(byName[name]?.required));
  const hasFile = fields.some(({ type, items }) => type === "file" || asObject(items).type === "file");
  const multipart = hasFile || (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  const schema = { properties: mapValues(byName, (field) => withSchema(field).schema), required };
  return {
    required: required.length > 0,
    content: { [multipart ? MULTIPART : FORM]: { schema, encoding: mapValues(byName, spellingOf) } },
  };
}

function responsesOf(description: Description, responses: unknown, produces: string[]): unknown {
  try {
    return mapValues(asObject(responses), (node, status) => {
      const { schema, content } = status.startsWith("2") ? asObject(follow(description, node)) : {};
      return { content: content ?? (schema && contentOf(produces, schema)) };
    });
  } catch (error) {
    if (error instanceof Unsupported) return {};
    throw error;
  }
}

export function fromSwagger(description: Description, operation: JsonObject, written: JsonObject[]): OperationParts {
  const { root } = description;
  const consumes = mediaTypes(operation.consumes ?? root.consumes);
  const body = written.findLast((parameter) => parameter.in === "body");
  const fields = written.filter((parameter) => parameter.in === "formData");
  const ownBody = body && { required: body.required, content: contentOf(consumes, body.schema) };
  return {
    parameters: written.filter((parameter) => parameter.in !== "body" && parameter.in !== "formData").map(withSchema),
    requestBody: operation.requestBody ?? ownBody ?? (fields.length > 0 ? formOf(fields, consumes) : undefined),
    responses: responsesOf(description, operation.responses, mediaTypes(operation.produces ?? root.produces)),
  };
}
