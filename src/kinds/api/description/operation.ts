// Turns one operation, given in OpenAPI 3's terms, into a definition.
import { asObject, type JsonObject } from "../../../platform/json.ts";
import type { Definition } from "../../definition.ts";
import { type ApiCall, HEADER_NAME } from "../call.ts";
import { chooseContent, withFiles } from "./content.ts";
import { isTrue } from "./keywords.ts";
import { readParameters } from "./parameters.ts";
import { readTemplate } from "./path-template.ts";
import type { Reading } from "./reading.ts";
import { followOrSkip, Unsupported } from "./references.ts";
import { type ResponseParts, readResponses } from "./responses.ts";

export interface OperationParts extends ResponseParts {
  /** The path's parameters followed by the operation's own, with references resolved. */
  parameters: JsonObject[];
  requestBody?: unknown;
}

/** Stands in for a request body whose reference is broken. */
const ANY_JSON = { content: { "application/json": {} } };

/** Builds an operation's input schema, output fields and call. Throws `Unsupported` if it cannot be called. */
export function readOperation(
  reading: Reading,
  operation: OperationParts & Pick<ApiCall, "method" | "path" | "basePath" | "usualBasePath">,
): Definition<ApiCall> {
  const { method, basePath, usualBasePath } = operation;
  if (!HEADER_NAME.test(method) || /^(TRACE|TRACK|CONNECT)$/i.test(method))
    throw new Unsupported(`The method ${method} is never sent.`);
  const template = readTemplate(operation.path, operation.parameters);
  const inputs = readParameters(reading, template, operation.parameters);
  const written = method === "GET" || method === "HEAD" ? undefined : operation.requestBody;
  const requestBody = asObject(written && (followOrSkip(reading.description, written, "body") ?? ANY_JSON));
  const body = chooseContent(reading.description, requestBody.content);
  const format = body?.content.format;

  const properties = inputs.map(({ parameter, schema }) => [parameter.key, schema]);
  const required = inputs.filter((input) => input.required).map(({ parameter }) => parameter.key);
  if (body) properties.push(["body", body.schema ?? {}]);
  if (body && isTrue(requestBody.required)) required.push("body");
  const reader = format === "multipart" || format === "binary" ? reading.inputsWithFiles : reading.inputs;
  const { schema, defs } = reader.read({
    type: "object",
    properties: Object.fromEntries(properties),
    additionalProperties: false,
  });

  const content =
    body && format === "multipart" ? withFiles(body.content, asObject(schema.properties).body, defs) : body?.content;
  const { accept, fields, headers } = readResponses(reading, operation);
  return {
    inputSchema: {
      ...schema,
      ...(required.length > 0 && { required }),
      ...(Object.keys(defs).length > 0 && { $defs: defs }),
    },
    outputFields: fields,
    call: {
      method,
      basePath,
      ...(usualBasePath && usualBasePath !== basePath && { usualBasePath }),
      path: template.path,
      parameters: inputs.map(({ parameter }) => parameter),
      body: content ?? null,
      accept,
    },
    ...(headers && { responseHeaders: headers }),
  };
}
