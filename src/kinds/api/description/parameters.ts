import { asObject, type JsonObject } from "../../../platform/json.ts";
import { GATE_INPUTS } from "../../gate-inputs.ts";
import { HEADER_NAME, isFramingHeader, isJsonMediaType, isSuffix, type Location, type Parameter } from "../call.ts";

import { chooseContent, readStyle } from "./content.ts";
import { isTrue } from "./keywords.ts";
import type { Template } from "./path-template.ts";
import { parameterKey, type Reading } from "./reading.ts";
import { Unsupported } from "./references.ts";

export const LOCATIONS = ["path", "query", "querystring", "header", "cookie"] as const;

/** Headers that never become inputs. Countersign sets them, and reads an Accept parameter only for its value. */
const RESERVED_HEADERS = new Set(["accept", "authorization", "accept-encoding", "cookie"]);

export interface Input {
  parameter: Parameter;
  schema: unknown;
  required: boolean;
}

function callerMaySet({ keyPlaces }: Reading, template: Template, location: Location, name: string): boolean {
  if (location === "path") return template.inPath.has(name);
  if (keyPlaces.has(parameterKey(location, name))) return false;
  if (location === "query") return !template.constant.includes(name);
  if (location === "cookie") return !keyPlaces.has("header cookie");
  return HEADER_NAME.test(name) && !isFramingHeader(name) && !RESERVED_HEADERS.has(name.toLowerCase());
}

function toInput(
  reading: Reading,
  { path }: Template,
  described: JsonObject,
  place: Pick<Parameter, "key" | "name" | "in">,
): Input {
  const [mediaType = "", media] = Object.entries(asObject(described.content))[0] ?? [];
  const defaultStyle = place.in === "query" || place.in === "cookie" ? "form" : "simple";
  const spelling = isJsonMediaType(mediaType) ? { style: "json", explode: false } : readStyle(described, defaultStyle);
  const whole = described.in === "querystring" ? chooseContent(reading.description, described.content) : undefined;
  const schema = asObject(whole?.schema ?? asObject(media).schema ?? described.schema);
  const { description, example } = described;
  const isOptionalSuffix = place.in === "path" && described.required === false && isSuffix(path, place.name);
  return {
    parameter: { ...place, ...spelling, ...(whole && { whole: whole.content }) },
    schema: {
      example,
      ...(isOptionalSuffix && !schema.enum && { default: "" }),
      ...schema,
      description: description || schema.description,
    },
    required: isTrue(described.required) || place.in === "path",
  };
}

/**
 * Returns the parameters that a caller may set. In `declared`, the operation's own come last and override the path's.
 */
export function readParameters(reading: Reading, template: Template, declared: JsonObject[]): Input[] {
  const byPlace = new Map<string, JsonObject>();
  // Descriptions often fail to declare a parameter that appears in their path.
  const schema = { type: ["string", "integer"] };
  for (const [name, spelling] of template.inPath)
    byPlace.set(parameterKey("path", name), { name, in: "path", schema, ...spelling });
  for (const name of template.inQuery) byPlace.set(parameterKey("query", name), { name, in: "query", schema });
  for (const parameter of declared) {
    const { name, in: location } = parameter;
    // Descriptions converted from Postman collections keep the empty rows of their tables.
    if (name === "") continue;
    if (name === undefined || name === null) throw new Unsupported("One of its parameters has no name.");
    if (!LOCATIONS.some((known) => known === location))
      throw new Unsupported(`Its parameter ${name} is "in: ${location}", which is no part of a request.`);
    const spelling = location === "path" ? template.inPath.get(String(name)) : undefined;
    byPlace.set(parameterKey(location, name), { ...spelling, ...parameter });
  }

  const taken = new Set(["body", ...GATE_INPUTS]);
  return LOCATIONS.flatMap((written) =>
    [...byPlace.values()].flatMap((described) => {
      const name = String(described.name);
      const location = written === "querystring" ? "query" : written;
      if (described.in !== written || !callerMaySet(reading, template, location, name)) return [];
      let key = name;
      while (taken.has(key) || key in Object.prototype) key = `${location}_${key}`;
      taken.add(key);
      return [toInput(reading, template, described, { key, name, in: location })];
    }),
  );
}
