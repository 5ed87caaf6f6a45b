// The messages between the server and a sandbox worker, and the global names that sandboxed code sees. Values travel as
// JSON text, so the two sides never share an object.

import type { Limits } from "../platform/limits.ts";

export interface Program {
  /** The body of an async function, or a module whose default export is called. */
  form: "body" | "module";
  source: string;
}

/**
 * Something that the server gives a run. A frame is one program in a virtual machine of its own: a run's code, or one
 * call of a function. Each run numbers its frames from 1.
 */
export type Input = { frame: number; json: string; standIns?: NewStandIns | undefined } & (
  | {
      type: "start";
      site: string;
      program: Program;
      /** Is missing in stored journals whose program started without library/. Such a program goes on without it. */
      hasLibrary?: true;
    }
  | { type: "answer"; call: number; failed: boolean }
);

/** The stand-ins of stand-ins.ts that an input brings into the run. Each double is written as text. */
export interface NewStandIns {
  /** Pairs of a long number's digits and its double. */
  doubles: [string, string][];
  /** The stand-ins that have also arrived inside text, where they therefore mean themselves. */
  inText: string[];
}

/** The first message to a resumed run. Its step only replays the journal, and reports the effects that are still open. */
export const RECALL = { type: "recall" } as const;

export type Prompt = Input | typeof RECALL;

/** The call with which code waits for a write. Such calls are counted apart from the others. */
export const WAIT_CALL = "writes.outcome";

/** Something that a run asks of the server, or tells it. `references` is described in references.ts. */
export type Effect =
  | { type: "call"; frame: number; call: number; name: string; json: string; references: string }
  | { type: "returned" | "threw"; frame: number; json: string };

/** A step is all that a run computes after one input, until it waits again. */
export interface Step {
  input: Input;
  /** What the clock showed during the step: a time, how often it was read, the next time, and so on. */
  clock: number[];
  /** The answers to those of the library's lookups that another version of Node might answer differently. */
  lookups?: string[] | undefined;
  /** A checksum of the step's effects and its other lookups, which a replay must arrive at too. */
  checksum: number;
}

/** Everything that has reached a run from outside. Replaying it leads to the same point, and makes no call. */
export interface Journal {
  /** The source of the run's random numbers and UUIDs. */
  seed: string;
  steps: Step[];
}

/**
 * A message from the server. A seat is one run's stay on one thread. A run that moves gets a new seat, so that late
 * messages about the old one are ignored.
 */
export type ToWorker = { seat: number } & (
  | { type: "open"; ownerKey: string; journal: Journal; cpuMs: number }
  | { type: "input"; input: Prompt }
  | { type: "close" }
);

/** The limits that a worker enforces itself. */
export type WorkerLimit = "memory" | "stack" | "calls" | "waits" | "output" | "request";

export interface StepReport extends Omit<Step, "input"> {
  effects: Effect[];
  cpuMs: number;
  /** The memory that the run's machines hold after the step. */
  machineBytes: number;
}

export type FromWorker = { seat: number } & (
  | ({ type: "stepped" } & StepReport)
  | { type: "log"; text: string }
  | { type: "exceeded"; limit: WorkerLimit; line: number | undefined }
  | { type: "diverged" }
);

/**
 * A worker cannot send messages while it computes, so it describes its current step in shared memory, at these indexes.
 * `step` counts the steps, and is 0 between them. The times are the thread's CPU time in milliseconds.
 */
export const PROGRESS = { step: 0, seat: 1, startedAt: 2, deadline: 3 };

export const cpuMsOf = ({ user, system }: NodeJS.CpuUsage) => (user + system) / 1000;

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

/** What every worker thread is started with. `globals` has the `names` of `Globals`. */
export interface WorkerSettings {
  limits: Limits;
  globals: string[];
}
