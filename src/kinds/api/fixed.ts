// A connection's fixed parameters are added to every request, and no caller can set or override them.

import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import type { Definition } from "../definition.ts";
import { TAKES_FILE } from "../files/schema.ts";
import type { HttpRequest } from "../requests.ts";
import type { FixedParameter } from "../settings.ts";
import type { EndpointConfig } from "../target.ts";
import type { ApiCall, Parameter } from "./call.ts";
import { withDefaults, withDefaultsOptional, withoutNulls } from "./given-input.ts";
import { prepare } from "./prepare.ts";

const isSame = (fixed: FixedParameter, { in: location, name }: Parameter) =>
  fixed.in === location &&
  (location === "header" ? fixed.name.toLowerCase() === name.toLowerCase() : fixed.name === name);

const suppliedKeys = ({ parameters }: ApiCall, { fixedParameters }: EndpointConfig): string[] =>
  parameters.filter((parameter) => fixedParameters.some((fixed) => isSame(fixed, parameter))).map(({ key }) => key);

/** A body of text, such as CSV or XML, may be given as a file too. */
function withTextBodyMarked(schema: JsonObject, { body }: ApiCall): JsonObject {
  if (body?.format !== "text") return schema;
  const properties = asObject(schema.properties);
  const marked = { ...asObject(properties.body), contentMediaType: body.mediaType, [TAKES_FILE]: "text" };
  return { ...schema, properties: { ...properties, body: marked } };
}

/** Returns an operation's input schema without the inputs that fixed parameters supply, and requiring none with a default. */
export function inputSchemaFor(definition: Definition<ApiCall>, config: EndpointConfig): JsonObject {
  const inputSchema = withTextBodyMarked(withDefaultsOptional(definition), definition.call);
  const supplied = suppliedKeys(definition.call, config);
  if (supplied.length === 0) return inputSchema;
  return {
    ...inputSchema,
    properties: Object.fromEntries(
      Object.entries(asObject(inputSchema.properties)).filter(([key]) => !supplied.includes(key)),
    ),
    required: asArray(inputSchema.required).filter((key) => !supplied.includes(String(key))),
  };
}

export function completeInput(definition: Definition<ApiCall>, given: JsonObject, config: EndpointConfig) {
  const input = withDefaults(definition, given, suppliedKeys(definition.call, config));
  return { input, sent: withoutNulls(definition.call, input) };
}

/** Builds the request from a caller's input and the connection's fixed parameters. */
export function prepareWithFixed(
  definition: Definition<ApiCall>,
  given: JsonObject,
  config: EndpointConfig,
): HttpRequest {
  const input = withDefaults(definition, given, []);
  if (config.fixedParameters.length === 0) return prepare(definition, input, config);
  const parameters = [...definition.call.parameters];
  const filled = { ...input };
  for (const fixed of config.fixedParameters) {
    const described = parameters.find((parameter) => isSame(fixed, parameter));
    const key = described?.key ?? `fixed ${fixed.in} ${fixed.name}`;
    if (!described && fixed.in !== "path")
      parameters.push({ key, name: fixed.name, in: fixed.in, style: "form", explode: false });
    filled[key] = fixed.value;
  }
  return prepare({ ...definition, call: { ...definition.call, parameters } }, filled, config);
}
