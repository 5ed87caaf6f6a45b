// An uploaded description is not kept, so its operations are exported as if they had been authored.

import { asArray, asObject, type JsonObject, mapValues } from "../../platform/json.ts";
import type { Definition } from "../definition.ts";
import { acceptParameters } from "./accept.ts";
import type { ApiCall, Content, Parameter } from "./call.ts";

const FILE = { type: "string", format: "binary" };

function toContent({ mediaType, format, fields = {} }: Content, schema: unknown): JsonObject {
  if (format === "binary") return { [mediaType]: { schema: FILE } };
  const files = Object.keys(fields).filter((name) => fields[name]?.file);
  const properties = asObject(asObject(schema).properties);
  const asFile = (name: string) =>
    asObject(properties[name]).type === "array" ? { type: "array", items: FILE } : FILE;
  const withFiles = { ...properties, ...Object.fromEntries(files.map((name) => [name, asFile(name)])) };
  const encoding = mapValues(fields, ({ spelling, contentType }) =>
    spelling?.style === "json" ? { contentType: "application/json" } : (spelling ?? { contentType }),
  );
  return {
    [mediaType]: {
      schema: files.length > 0 ? { ...asObject(schema), properties: withFiles } : schema,
      ...(Object.keys(encoding).length > 0 && { encoding }),
    },
  };
}

function toParameter({ name, in: location, style, explode, allowReserved, whole }: Parameter, schema: unknown) {
  if (whole) return { name, in: "querystring", content: toContent(whole, schema) };
  if (style === "json") return { name, in: location, content: { "application/json": { schema } } };
  const hasDefaultStyle =
    location === "query" || location === "cookie" ? style === "form" && explode : style === "simple" && !explode;
  return { name, in: location, ...(!hasDefaultStyle && { style, explode }), allowReserved, schema };
}

/** Rebuilds the fields of `authoredSchema` from a definition. The declared response fields are lost. */
export function toAuthored({ call, inputSchema, responseHeaders }: Definition<ApiCall>, address: string): JsonObject {
  const properties = asObject(inputSchema.properties);
  const isRequired = (key: string) => asArray(inputSchema.required).includes(key) || undefined;
  const inputs = call.parameters.map((parameter) => ({
    ...toParameter(parameter, properties[parameter.key]),
    required: isRequired(parameter.key),
  }));
  const parameters = [...inputs, ...acceptParameters(call.accept)];
  return {
    method: call.method,
    // Only an address with no path takes the description's base path.
    path: (new URL(address).pathname === "/" ? call.basePath : "") + call.path,
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: call.body
      ? { required: isRequired("body"), content: toContent(call.body, properties.body) }
      : undefined,
    responseHeaders,
    $defs: inputSchema.$defs,
  };
}
