import { z } from "zod";
import { jsonObject } from "../platform/input.ts";
import { digestOf } from "../platform/json.ts";
import { rateLimitSchema } from "./connections.ts";

/** Takes the place of the connection in a function's grant and reference. */
export const FUNCTIONS = "functions";

/** The restrictions that a grant can put on its holder's calls. */
export const termsSchema = z.strictObject({
  fixed: jsonObject.optional().describe("Arguments that Countersign fills in, and the holder cannot change"),
  narrow: jsonObject.optional().describe("A JSON Schema that the input must also meet"),
  rateLimit: rateLimitSchema.optional(),
});

export type Terms = z.infer<typeof termsSchema>;

/**
 * Permission to call one operation or function. It names the connection by id, so a renamed connection keeps its
 * grants, and a new connection with the same name gets none.
 */
export interface Grant extends Terms {
  connectionId: string;
  operation: string;
}

export const grantKey = ({ connectionId, operation }: Grant): string => `${connectionId}.${operation}`;

export const functionGrant = (name: string): Grant => ({ connectionId: FUNCTIONS, operation: name });

export const isFunction = ({ connectionId }: Grant): boolean => connectionId === FUNCTIONS;

/** Returns a hash of the grant's input restrictions, or undefined if it has none. */
export const digestOfTerms = ({ fixed, narrow }: Grant): string | undefined =>
  fixed || narrow ? digestOf({ fixed, narrow }) : undefined;

export const byKey = (grants: Grant[]): Map<string, Grant> => new Map(grants.map((grant) => [grantKey(grant), grant]));

/** The name by which people refer to an operation or a function. */
export const referenceSchema = z
  .string()
  .max(300)
  .regex(/^\w+\.[\w$]+$/, "must name an operation or a function, such as finance.getInvoice or functions.compare");
