import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { parseInput, text } from "../../platform/input.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import type { Candidate } from "../definition.ts";
import type { EndpointConfig } from "../target.ts";
import { startingClass } from "./description/list.ts";
import { readOperation } from "./description/operation.ts";
import { LOCATIONS } from "./description/parameters.ts";
import { startReading } from "./description/reading.ts";
import { toDescription, Unsupported } from "./description/references.ts";

const invalid = (message: string) => new CountersignError("invalid_input", message);

const contentSchema = z.record(z.string(), z.looseObject({ schema: z.unknown().optional() }).nullable());

const parameterSchema = z.looseObject({
  name: z.string().min(1),
  in: z.enum(LOCATIONS),
  description: z.string().nullish(),
  required: z.boolean().optional(),
  style: z.string().optional(),
  explode: z.boolean().optional(),
  allowReserved: z.boolean().optional(),
  schema: z.unknown().optional(),
  content: contentSchema.optional(),
});

const requestBodySchema = z.looseObject({ required: z.boolean().optional(), content: contentSchema });

/** The fields of an operation that an admin writes by hand, in OpenAPI 3's terms. */
export const authoredSchema = z.strictObject({
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY"])),
  path: text(2000),
  parameters: z.array(parameterSchema).max(200).optional(),
  requestBody: requestBodySchema.optional(),
  responseHeaders: z
    .array(text(200))
    .max(100)
    .optional()
    .describe("Response headers for callers, besides Location, ETag and the like"),
  $defs: z.record(z.string(), z.unknown()).optional().describe("Schemas that the others refer to as #/$defs/NAME"),
  summary: text(200).optional(),
  description: text(2000).optional(),
});

/** Builds the candidate for a hand-written operation, by the same rules as for an operation in a description. */
export function authoredCandidate(
  name: string,
  fields: JsonObject,
  { config, basePath, limits }: { config: EndpointConfig; basePath: string; limits: Limits },
): Candidate {
  const {
    method,
    path,
    parameters = [],
    requestBody,
    responseHeaders = [],
    $defs,
    ...about
  } = parseInput(authoredSchema, fields);
  const { summary = "", description = "" } = about;
  if (requestBody && startingClass(method) === "read")
    throw invalid(`A ${method} request has no body. Remove requestBody, or choose another method.`);
  try {
    const operation = {
      method,
      path,
      parameters: parameters.map(withoutLongNumbers).map(asObject),
      requestBody: requestBody && asObject(withoutLongNumbers(requestBody)),
      responses: { 200: { headers: Object.fromEntries(responseHeaders.map((header) => [header, {}])) } },
      basePath: path.startsWith(`${basePath}/`) ? "" : basePath,
    };
    const schemas = toDescription({ $defs: withoutLongNumbers($defs) });
    const definition = readOperation(startReading(schemas, config, limits), operation);
    // An author can mend a broken reference, unlike someone who imports a provider's description.
    const [reason] = schemas.gaps.reasons();
    if (reason) throw new Unsupported(reason);
    const route = `${method} ${path}`;
    return { name, route, summary, description, class: startingClass(method), definition, unsupported: null };
  } catch (error) {
    if (error instanceof Unsupported) throw invalid(`This operation cannot be saved. ${error.message}`);
    throw error;
  }
}
