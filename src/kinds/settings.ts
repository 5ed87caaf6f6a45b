import { z } from "zod";
import { text } from "../platform/input.ts";
import { HEADER_NAME, HEADER_VALUE, isFramingHeader } from "./api/call.ts";

/** A non-secret parameter that is added to every request, such as a tenant header or an API version. */
export const fixedParameterSchema = z
  .strictObject({
    in: z.enum(["header", "query", "path"]),
    name: text(200).trim().min(1),
    value: text(2000).trim().min(1),
  })
  .refine(
    ({ in: location, name, value }) =>
      location !== "header" ||
      (HEADER_NAME.test(name) &&
        HEADER_VALUE.test(value) &&
        !isFramingHeader(name) &&
        name.toLowerCase() !== "authorization"),
    "is not a header that can be fixed",
  );
export type FixedParameter = z.infer<typeof fixedParameterSchema>;

/** Tells a success from an error, for a system that reports errors under HTTP 200. */
export const successConditionSchema = z.strictObject({
  path: text(200).trim().min(1).describe("A field of the response, such as ok or meta.status"),
  equals: z
    .union([z.string(), z.number(), z.boolean(), z.null()])
    .describe("The field's value on success. Null means absent or empty."),
});
export type SuccessCondition = z.infer<typeof successConditionSchema>;
