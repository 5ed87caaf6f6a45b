// Reads one operation of a description into a definition.
import { z } from "zod";
import { asObject, type JsonObject } from "../../../platform/json.ts";
import type { DeclaredField, Definition, Destination } from "../../connector.ts";
import {
  type ApiCall,
  HEADER_NAME,
  HEADER_VALUE,
  hasDotSegment,
  isFramingHeader,
  isJsonMediaType,
  type Parameter,
} from "../call.ts";
import { occupies } from "../credential.ts";
import { declaredFields } from "./output-fields.ts";
import { follow, Unsupported } from "./references.ts";
import type { SchemaReader } from "./schemas.ts";

const LOCATIONS = ["path", "query", "header", "cookie"] as const;
/** OpenAPI ignores the first two as parameters, and the others are ours to set. */
const OWN_HEADERS = new Set(["accept", "authorization", "accept-encoding", "cookie"]);

const contentSchema = z.record(z.string(), z.looseObject({ schema: z.unknown().optional() }).nullable());

export const parameterSchema = z.looseObject({
  name: z.string().min(1),
  in: z.enum(LOCATIONS),
  description: z.string().nullish(),
  required: z.boolean().optional(),
  style: z.string().optional(),
  explode: z.boolean().optional(),
  schema: z.unknown().optional(),
  content: contentSchema.optional(),
});
type DescribedParameter = z.infer<typeof parameterSchema>;

export const requestBodySchema = z.looseObject({ required: z.boolean().optional(), content: contentSchema });

export interface Reading {
  description: JsonObject;
  destination: Destination;
  inputs: SchemaReader;
  outputs: SchemaReader;
}

export interface DescribedOperation {
  method: string;
  path: string;
  basePath: string;
  /** Those of its path, then its own, which override them. */
  parameters: unknown[];
  requestBody?: unknown;
  responses?: unknown;
}

function parse<Schema extends z.ZodType>(schema: Schema, node: unknown, what: string): z.infer<Schema> {
  const { data, error } = schema.safeParse(node);
  if (error)
    throw new Unsupported(`${what} is malformed (${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}).`);
  return data;
}

function readParameters({ description, destination }: Reading, operation: DescribedOperation): DescribedParameter[] {
  const byPlace = new Map<string, DescribedParameter>();
  // Descriptions often leave out a parameter that their path names.
  const inPath = [...operation.path.matchAll(/\{([^{}]+)\}/g)].map(([, name = ""]) => name);
  for (const name of inPath) byPlace.set(`path ${name}`, { name, in: "path", schema: { type: ["string", "integer"] } });
  for (const node of operation.parameters) {
    const parameter = parse(parameterSchema, follow(description, node), "A parameter");
    byPlace.set(`${parameter.in} ${parameter.name}`, parameter);
  }
  const isCallers = ({ name, in: location }: DescribedParameter) => {
    if (location === "path") return inPath.includes(name);
    if (occupies(destination.credential, location, name)) return false;
    return (
      location !== "header" ||
      (HEADER_NAME.test(name) && !isFramingHeader(name) && !OWN_HEADERS.has(name.toLowerCase()))
    );
  };
  return LOCATIONS.flatMap((location) =>
    [...byPlace.values()].filter((parameter) => parameter.in === location && isCallers(parameter)),
  );
}

const BODY_FORMATS = [
  { format: "json", matches: isJsonMediaType },
  { format: "json", matches: (type: string) => type.includes("*"), sentAs: "application/json" },
  { format: "form", matches: (type: string) => /^application\/x-www-form-urlencoded/i.test(type) },
  { format: "text", matches: (type: string) => /^text\/|xml/i.test(type) },
] as const;

function readBody({ description }: Reading, { method, requestBody }: DescribedOperation) {
  if (!requestBody || method === "GET" || method === "HEAD") return undefined;
  const { content, required = false } = parse(requestBodySchema, follow(description, requestBody), "The request body");
  const mediaTypes = Object.keys(content).filter((type) => HEADER_VALUE.test(type));
  for (const choice of BODY_FORMATS) {
    const described = mediaTypes.find(choice.matches);
    if (!described) continue;
    const schema = choice.format === "text" ? { type: "string" } : content[described]?.schema;
    const call: ApiCall["body"] = { format: choice.format, mediaType: "sentAs" in choice ? choice.sentAs : described };
    return { call, required, schema: choice.format === "form" ? { type: "object", ...asObject(schema) } : schema };
  }
  if (mediaTypes.length === 0) return undefined;
  throw new Unsupported(`Its body is ${mediaTypes.join(" or ")}, and only JSON, form and text bodies can be sent.`);
}

function readResponse(
  { description, outputs }: Reading,
  responses: unknown,
): { accept: string; fields: DeclaredField[] } {
  const anything = { accept: "application/json, */*;q=0.5", fields: [] };
  try {
    const success = Object.entries(asObject(responses)).find(([status]) => status.startsWith("2"))?.[1];
    const content = asObject(asObject(follow(description, success)).content);
    const json = Object.keys(content).find((type) => isJsonMediaType(type) && HEADER_VALUE.test(type));
    if (!json) return anything;
    const { schema, defs } = outputs.read(asObject(content[json]).schema);
    return { accept: json, fields: declaredFields(schema, defs) };
  } catch (error) {
    // The real response decides the output's shape, so a faulty account of it does not stop the call.
    if (error instanceof Unsupported) return anything;
    throw error;
  }
}

export function readOperation(reading: Reading, operation: DescribedOperation): Definition<ApiCall> {
  const { method, basePath } = operation;
  // Some descriptions tell two operations at one path apart by a fragment.
  const path = operation.path.replace(/#.*/s, "");
  if (!path.startsWith("/") || hasDotSegment(path) || /[\p{Cc}\\]/u.test(path)) {
    throw new Unsupported('Its path must start with "/" and hold no "." or ".." part, backslash or control character.');
  }

  const properties = new Map<string, unknown>();
  const required: string[] = [];
  const parameters = readParameters(reading, { ...operation, path }).map((described): Parameter => {
    let key = described.name;
    while (key === "body" || key === "operationId" || key in Object.prototype || properties.has(key))
      key = `${described.in}_${key}`;
    const schema = described.content ? Object.values(described.content)[0]?.schema : described.schema;
    properties.set(key, { ...asObject(schema), ...(described.description && { description: described.description }) });
    if (described.required || described.in === "path") required.push(key);
    const usualStyle = described.in === "query" || described.in === "cookie" ? "form" : "simple";
    const style = Object.keys(described.content ?? {}).some(isJsonMediaType) ? "json" : (described.style ?? usualStyle);
    return { key, name: described.name, in: described.in, style, explode: described.explode ?? style === "form" };
  });

  const body = readBody(reading, operation);
  if (body) properties.set("body", body.schema ?? {});
  if (body?.required) required.push("body");

  const { schema, defs } = reading.inputs.read({
    type: "object",
    properties: Object.fromEntries(properties),
    additionalProperties: false,
  });
  const { accept, fields } = readResponse(reading, operation.responses);
  return {
    inputSchema: {
      ...schema,
      ...(required.length > 0 && { required }),
      ...(Object.keys(defs).length > 0 && { $defs: defs }),
    },
    outputFields: fields,
    call: { method, basePath, path, parameters, body: body?.call ?? null, accept },
  };
}
