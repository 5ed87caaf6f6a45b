// The messages between the server and a sandbox worker, and the global names that sandboxed code sees. Values travel as
// JSON text, so the two sides never share an object.

import type { Limits } from "../platform/limits.ts";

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

/** The global names through which sandboxed code makes calls. kinds/registry.ts supplies them. */
export interface Globals {
  names: string[];
  /** The names whose members are callable, as in `gmail.search`. Under any other name come connections, as in `api.finance`. */
  builtIns: string[];
}

/** What a worker thread is started with. `globals` has the `names` of `Globals`. */
export interface WorkerSettings {
  limits: Limits;
  globals: string[];
}
