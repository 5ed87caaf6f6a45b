// The exact request of each kind, as plain data without secrets. A request is shown, digested and stored in this form.
import { z } from "zod";
import { listedFileSchema } from "./files/input.ts";

const httpRequestSchema = z.object({
  method: z.string(),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
  body: z.string().optional(),
  bodyEncoding: z.literal("base64").optional().describe("Set when the body is bytes that are not text"),
});
export type HttpRequest = z.infer<typeof httpRequestSchema>;

const sqlRequestSchema = z.object({ sql: z.string(), values: z.array(z.unknown()).describe("Bound to $1, $2, …") });
export type SqlRequest = z.infer<typeof sqlRequestSchema>;

const toolRequestSchema = z.object({
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  argumentsJson: z.string().optional().describe("The exact JSON, if the arguments hold an integer beyond 2^53"),
  headers: z.record(z.string(), z.string()).optional(),
});
export type ToolRequest = z.infer<typeof toolRequestSchema>;

const plannedRequestSchema = httpRequestSchema.extend({
  plan: z
    .object({
      method: z.string(),
      marker: z.string(),
      sentence: z.string(),
      facts: z.array(z.tuple([z.string(), z.string()])),
      files: z.array(listedFileSchema),
      earlier: z.array(httpRequestSchema).describe("Sent first, to prepare for this request"),
      about: z.string().optional(),
      seen: z.record(z.string(), z.unknown()),
      seconds: z.number().optional(),
    })
    .describe("The findings of a built-in's guard. The write is sent only if a second check finds the same."),
});
export type PlannedRequest = z.infer<typeof plannedRequestSchema>;

export const preparedRequestSchema = z.union([
  plannedRequestSchema,
  httpRequestSchema,
  sqlRequestSchema,
  toolRequestSchema,
]);
export type PreparedRequest = z.infer<typeof preparedRequestSchema>;

const LOGGED_LENGTH = 500;

/** Returns a short form of the request for the log. */
export function requestLine(request: PreparedRequest): string {
  if ("url" in request) return `${request.method} ${request.url}`.slice(0, LOGGED_LENGTH);
  return ("sql" in request ? request.sql : request.tool).slice(0, LOGGED_LENGTH);
}

/** Returns the plan of a built-in's write, which an approver is shown. Other requests have no plan. */
export const planOf = (request: PreparedRequest) => ("plan" in request ? request.plan : undefined);
