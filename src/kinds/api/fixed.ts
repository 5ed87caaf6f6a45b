// A connection's fixed parameters are added to every request, and no caller can set or override them.
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import type { Definition } from "../definition.ts";
import type { HttpRequest } from "../requests.ts";
import type { FixedParameter } from "../settings.ts";
import type { EndpointConfig } from "../target.ts";
import type { ApiCall, Parameter } from "./call.ts";
import { prepare } from "./prepare.ts";

const isSame = (fixed: FixedParameter, { in: location, name }: Parameter) =>
  fixed.in === location &&
  (location === "header" ? fixed.name.toLowerCase() === name.toLowerCase() : fixed.name === name);

/** Returns an operation's input schema without the inputs that fixed parameters supply. */
export function inputSchemaFor(
  { inputSchema, call }: Definition<ApiCall>,
  { fixedParameters }: EndpointConfig,
): JsonObject {
  const supplied = call.parameters
    .filter((parameter) => fixedParameters.some((fixed) => isSame(fixed, parameter)))
    .map(({ key }) => key);
  if (supplied.length === 0) return inputSchema;
  return {
    ...inputSchema,
    properties: Object.fromEntries(
      Object.entries(asObject(inputSchema.properties)).filter(([key]) => !supplied.includes(key)),
    ),
    required: asArray(inputSchema.required).filter((key) => !supplied.includes(String(key))),
  };
}

/** Builds the request from a caller's input and the connection's fixed parameters. */
export function prepareWithFixed(
  definition: Definition<ApiCall>,
  input: JsonObject,
  config: EndpointConfig,
): HttpRequest {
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
