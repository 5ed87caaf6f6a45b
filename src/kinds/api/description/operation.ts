// Turns one operation, given in OpenAPI 3's terms, into a definition.
import { asObject, type JsonObject } from "../../../platform/json.ts";
import type { DeclaredField, Definition } from "../../definition.ts";
import { ACCEPT_ANYTHING, type ApiCall, HEADER_NAME, HEADER_VALUE, isJsonMediaType } from "../call.ts";
import { chooseContent, withFiles } from "./content.ts";
import { isTrue } from "./keywords.ts";
import { declaredFields } from "./output-fields.ts";
import { readParameters } from "./parameters.ts";
import { readTemplate } from "./path-template.ts";
import type { Reading } from "./reading.ts";
import { follow, Unsupported } from "./references.ts";

export interface OperationParts {
  /** The path's parameters followed by the operation's own, with references resolved. */
  parameters: JsonObject[];
  requestBody?: unknown;
  responses?: unknown;
}

function readResponse(
  { description, outputs, responseFields }: Reading,
  responses: unknown,
): { accept: string; fields: DeclaredField[] } {
  const anything = { accept: ACCEPT_ANYTHING, fields: [] };
  try {
    const success = Object.entries(asObject(responses)).find(([status]) => status.startsWith("2"))?.[1];
    const content = asObject(asObject(follow(description, success)).content);
    const types = Object.keys(content).filter(
      (type) => /^[\w.+-]+\/[\w.+-]+\s*(;|$)/.test(type) && HEADER_VALUE.test(type),
    );
    const json = types.includes("application/json") ? "application/json" : types.find(isJsonMediaType);
    // Some systems describe a file instead of sending it if JSON is asked for first.
    if (!json) return types.length > 0 ? { accept: `${types.join(", ")}, */*;q=0.5`, fields: [] } : anything;
    const written = asObject(follow(description, content[json])).schema;
    const key = JSON.stringify(written);
    let fields = responseFields.get(key);
    if (!fields) {
      const { schema, defs } = outputs.read(written);
      fields = declaredFields(schema, defs);
      responseFields.set(key, fields);
    }
    return { accept: json, fields };
  } catch (error) {
    // The real response decides the output's shape, so a faulty response schema does not make the operation unusable.
    if (error instanceof Unsupported) return anything;
    throw error;
  }
}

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
  const requestBody =
    method === "GET" || method === "HEAD" ? {} : asObject(follow(reading.description, operation.requestBody));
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
  const { accept, fields } = readResponse(reading, operation.responses);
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
  };
}
