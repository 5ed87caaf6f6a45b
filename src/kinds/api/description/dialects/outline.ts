import type { OperationParts } from "../operation.ts";

/** One operation of any dialect. */
export interface Entry {
  method: string;
  path: string;
  id: unknown;
  summary: unknown;
  description: unknown;
  servers?: unknown;
  /** Translates it into OpenAPI 3's terms. What this throws concerns this operation alone. */
  parts(): OperationParts;
}

export interface Outline {
  title: unknown;
  servers: unknown;
  entries: Entry[];
  /** The parts that could not be listed, each with its reason. */
  leftOut: string[];
}
