import type { OperationParts } from "../operation.ts";

/** One operation, in a form that is the same for every dialect. */
export interface Entry {
  method: string;
  path: string;
  id: unknown;
  summary: unknown;
  description: unknown;
  servers?: unknown;
  /** Translates the operation into OpenAPI 3's terms. An error thrown here affects only this operation. */
  parts(): OperationParts;
}

/** The operations and servers of a description, before any operation is read in detail. */
export interface Outline {
  title: unknown;
  servers: unknown;
  entries: Entry[];
  /** One warning for each part of the description that could not be listed. */
  leftOut: string[];
}
