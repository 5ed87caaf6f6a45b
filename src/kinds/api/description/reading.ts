import { asObject, isObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import type { DeclaredField } from "../../definition.ts";
import type { EndpointConfig } from "../../target.ts";
import type { Description } from "./references.ts";
import { schemaReader } from "./schemas.ts";

export type Reading = ReturnType<typeof startReading>;

/** Returns a key that identifies a parameter, such as `header x-api-key`. */
export const parameterKey = (location: unknown, name: unknown): string =>
  `${location} ${location === "header" ? String(name).toLowerCase() : name}`;

/** Creates the state and caches that all operations of one description share. */
export function startReading(
  description: Description,
  config: Pick<EndpointConfig, "credential">,
  { jsonDepth }: Limits,
) {
  const { components, securityDefinitions } = description.root;
  const schemes = Object.values(asObject(asObject(components).securitySchemes ?? securityDefinitions)).filter(isObject);
  const described = schemes.filter(({ type }) => type === "apiKey").map((key) => parameterKey(key.in, key.name));
  const { type, name, names = name ? [name] : [] } = config.credential ?? {};
  return {
    description,
    /** The parameters that carry an API key, according to the description or to the connection's credential. */
    keyPlaces: new Set([...described, ...names.map((own) => parameterKey(type === "query" ? "query" : "header", own))]),
    inputs: schemaReader(description, "input", jsonDepth),
    inputsWithFiles: schemaReader(description, "files", jsonDepth),
    outputs: schemaReader(description, "output", jsonDepth),
    /** A cache by the text of a response schema, since many operations share one. */
    responseFields: new Map<string, DeclaredField[]>(),
  };
}
