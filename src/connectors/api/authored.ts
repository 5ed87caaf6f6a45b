import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import type { Limits } from "../../platform/limits.ts";
import type { Candidate, Destination } from "../connector.ts";
import { METHODS, readingOf, startingClass } from "./description/list.ts";
import { parameterSchema, readOperation, requestBodySchema } from "./description/operation.ts";
import { Unsupported } from "./description/references.ts";

export const authoredSchema = z.strictObject({
  method: z.string().toUpperCase().pipe(z.enum(METHODS)),
  path: text(2000),
  parameters: z.array(parameterSchema).max(200).optional(),
  requestBody: requestBodySchema.optional(),
  summary: text(200).optional(),
  description: text(2000).optional(),
});

/** An operation that someone wrote by hand, read exactly as one from a description is. */
export function authoredCandidate(
  name: string,
  { method, path, parameters = [], requestBody, summary = "", description = "" }: z.infer<typeof authoredSchema>,
  { destination, basePath, limits }: { destination: Destination; basePath: string; limits: Limits },
): Candidate {
  if (requestBody && startingClass(method) === "read") {
    throw new CountersignError(
      "invalid_input",
      `A ${method} request has no body. Remove requestBody, or choose another method.`,
    );
  }
  try {
    const operation = {
      method,
      path,
      parameters,
      requestBody,
      basePath: path.startsWith(`${basePath}/`) ? "" : basePath,
    };
    const definition = readOperation(readingOf({}, destination, limits), operation);
    return {
      name,
      route: `${method} ${path}`,
      summary,
      description,
      class: startingClass(method),
      definition,
      unsupported: null,
    };
  } catch (error) {
    if (error instanceof Unsupported)
      throw new CountersignError("invalid_input", `This operation cannot be saved. ${error.message}`);
    throw error;
  }
}
