// What passes between the server and a sandbox worker. Values travel as JSON text, so no object is ever shared.

export interface Program {
  /** The body of an async function, or a module whose default export is called. */
  form: "body" | "module";
  source: string;
}

/** A frame is one program in a machine of its own: a run's code, or one call of a function. Each run's first is number 1. */
export type ToWorker =
  | { type: "start"; lessee: string; frame: number; program: Program; input: string }
  | { type: "answer"; frame: number; call: number; failed: boolean; json: string };

export type Exceeded = "memory" | "stack" | "calls" | "output" | "request";

export type FromWorker =
  | { type: "ready" }
  | { type: "call"; frame: number; call: number; name: string; json: string }
  | { type: "log"; text: string }
  | { type: "returned"; frame: number; json: string }
  | { type: "threw"; frame: number; json: string }
  | { type: "exceeded"; limit: Exceeded; line: number | undefined };

export const FILE_NAME = "code.ts";

/** The name under which a body that source/wrapping.ts has rewritten finds the guest's `entry`. */
export const ENTRY = "__entry";

export function lineIn(stack: unknown): number | undefined {
  const [, line] = /code\.ts:(\d+)/.exec(String(stack)) ?? [];
  return line ? Number(line) : undefined;
}

/** Each is a kind of connection and a namespace, with its methods directly under it. */
export const BUILT_INS = ["sevdesk", "gmail", "googleads", "images"] as const;
export type BuiltIn = (typeof BUILT_INS)[number];

export const isBuiltIn = (name: string | undefined): name is BuiltIn => BUILT_INS.some((each) => each === name);

/** The namespace of each custom kind. */
export const NAMESPACES = { api: "api", mcp: "mcp", postgres: "db", knowledge: "kb" } as const;

export const SPACES = [...Object.values(NAMESPACES), ...BUILT_INS];

export const GLOBALS = [...SPACES, "functions", "organizations"];
