import type { Candidate } from "../../../kinds/definition.ts";

/** What the search knows of an operation or a function. */
export interface Searchable {
  /** With its connection, as in `finance.getInvoice`. */
  reference: string;
  summary: string;
  description: string;
  /** Empty for a function. */
  route: string;
  /** Not known of a function. */
  isRead: boolean | undefined;
  inputSchema: unknown;
  outputFields: readonly { path: string }[] | undefined;
}

export function searchableOperation(reference: string, operation: Omit<Candidate, "name">): Searchable {
  const { summary, description, route, definition } = operation;
  const { inputSchema, outputFields } = definition ?? {};
  return { reference, summary, description, route, isRead: operation.class === "read", inputSchema, outputFields };
}

export const ownName = (reference: string): string => reference.slice(reference.indexOf(".") + 1);

/** Splits an HTTP route into its method and the segments of its path. Any other route has no segments. */
export function readPath(route: string): { method: string; segments: string[] } {
  const [, method = "", path = ""] = /^([A-Z]+) (\/\S*)/.exec(route) ?? [];
  return {
    method,
    segments: path
      .replace(/\.json$/, "")
      .split("/")
      .filter(Boolean),
  };
}
