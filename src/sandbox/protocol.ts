// The messages between the server and a sandbox worker, and the global names that sandboxed code sees. Values travel as
// JSON text, so the two sides never share an object.

export interface Program {
  /** The body of an async function, or a module whose default export is called. */
  form: "body" | "module";
  source: string;
}

/**
 * A message from the server. A frame is one program in a virtual machine of its own: a run's code, or one call of a
 * function. Each run numbers its frames from 1.
 */
export type ToWorker =
  | { type: "start"; ownerKey: string; frame: number; program: Program; input: string }
  | { type: "answer"; frame: number; call: number; failed: boolean; json: string };

/** The limits that a worker enforces itself. */
export type WorkerLimit = "memory" | "stack" | "calls" | "output" | "request";

export type FromWorker =
  | { type: "ready" }
  | { type: "call"; frame: number; call: number; name: string; json: string }
  | { type: "log"; text: string }
  | { type: "returned"; frame: number; json: string }
  | { type: "threw"; frame: number; json: string }
  | { type: "exceeded"; limit: WorkerLimit; line: number | undefined };

/** The file name that sandboxed code has in stack traces. */
export const FILE_NAME = "code.ts";

/** The parameter through which code that source/wrapping.ts has rewritten reaches the `entry` object of guest.ts. */
export const ENTRY = "__entry";

/** Returns the innermost line of sandboxed code in a stack trace. */
export function lineFromStack(stack: unknown): number | undefined {
  const [, line] = /code\.ts:(\d+)/.exec(String(stack)) ?? [];
  return line ? Number(line) : undefined;
}

/** The built-in integrations. Each name is both a kind of connection and a namespace that holds its methods. */
export const BUILT_INS = ["sevdesk", "gmail", "googleads", "images"] as const;
export type BuiltIn = (typeof BUILT_INS)[number];

export const isBuiltIn = (name: string | undefined): name is BuiltIn => BUILT_INS.some((each) => each === name);

/** The namespace under which sandboxed code finds each custom kind of connection. */
export const NAMESPACES = { api: "api", mcp: "mcp", postgres: "db", knowledge: "kb" } as const;

export const ALL_NAMESPACES = [...Object.values(NAMESPACES), ...BUILT_INS];

/** The global names through which sandboxed code makes calls. */
export const GLOBALS = [...ALL_NAMESPACES, "functions", "organizations"];
