import { asObject, isObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import type { Destination } from "../../connector.ts";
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
  return {
    description,
    credential: destination.credential,
    /** Where the description itself says that a key goes. */
    keyPlaces: new Set(schemes.filter(({ type }) => type === "apiKey").map((key) => placeOf(key.in, key.name))),
    inputs: schemaReader(description, "input", jsonDepth),
    inputsWithFiles: schemaReader(description, "files", jsonDepth),
    outputs: schemaReader(description, "output", jsonDepth),
  };
}
