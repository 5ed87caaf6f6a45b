import { asObject, isObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import type { DeclaredField, Destination } from "../../connector.ts";
import type { Description } from "./references.ts";
import { schemaReader } from "./schemas.ts";

export type Reading = ReturnType<typeof readingOf>;

export const placeOf = (location: unknown, name: unknown): string =>
  `${location} ${location === "header" ? String(name).toLowerCase() : name}`;

/** What all the operations of one description share. */
export function readingOf(
  description: Description,
  destination: Pick<Destination, "credential">,
  { jsonDepth }: Limits,
) {
  const { components, securityDefinitions } = description.root;
  const schemes = Object.values(asObject(asObject(components).securitySchemes ?? securityDefinitions)).filter(isObject);
  const described = schemes.filter(({ type }) => type === "apiKey").map((key) => placeOf(key.in, key.name));
  const { type, name, names = name ? [name] : [] } = destination.credential ?? {};
  return {
    description,
    /** Where a key goes, by the description or by the connection's credential. */
    keyPlaces: new Set([...described, ...names.map((own) => placeOf(type === "query" ? "query" : "header", own))]),
    inputs: schemaReader(description, "input", jsonDepth),
    inputsWithFiles: schemaReader(description, "files", jsonDepth),
    outputs: schemaReader(description, "output", jsonDepth),
    /** By the text of a response's schema, which many operations share. */
    responseFields: new Map<string, DeclaredField[]>(),
  };
}
