// Builds the errors that the author of a failed program sees.

import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";
import type { Limits } from "../platform/limits.ts";
import { adviceFor } from "./advice.ts";
import { lineFromStack, type WorkerLimit, type WorkerSettings } from "./protocol.ts";

const MAX_MESSAGE_LENGTH = 2000;

const linePrefix = (line: number | undefined, name: string | undefined) =>
  line === undefined ? "" : `${name ? `${name}, line` : "Line"} ${line}: `;

/** Builds the error for a run that exceeded a limit, with advice on staying within it. */
export function exceededError(
  limit: WorkerLimit | "cpu" | "time" | "journal",
  limits: Limits,
  line?: number,
): CountersignError {
  const messages = {
    cpu: `The code computed for more than ${limits.runCpuSeconds} s. Look for an endless loop.`,
    time: `The run took more than ${limits.runSeconds} s. Split the work into several runs.`,
    memory: `The code used more than ${limits.runMemoryMb} MB of memory. Keep only the fields that you need.`,
    stack: "The code or its function calls nested too deeply. Look for endless recursion.",
    calls: `The run made more than ${limits.runCalls} calls. Split the work into several runs.`,
    waits: `The run waited for a write more than ${limits.runWaits} times. Split the work into several runs.`,
    journal: `The run cannot wait for a write, because it has been given, or has formatted, more than ${limits.runJournalMb} MB, all of which would have to be kept. Its writes are listed. Read less before waiting, or chain the writes with writes.ref.`,
    output: `The code returned more than ${limits.runOutputMb} MB. Return only the fields that you need.`,
    request: `The input of one call was more than ${limits.requestMb} MB.`,
  };
  return new CountersignError("limit_exceeded", linePrefix(line, undefined) + messages[limit], { limit, line });
}

/** Builds the error for a run whose time is up. A run that mostly queued is not at fault, so it gets other advice. */
export function timeError(limits: Limits, queuedMs: number): CountersignError {
  if (queuedMs / 1000 < limits.runSeconds / 2) return exceededError("time", limits);
  return new CountersignError(
    "limit_exceeded",
    `The run spent most of its ${limits.runSeconds} s waiting behind other runs or large reads. Start fewer runs at once, or try again later.`,
    { limit: "queue" },
  );
}

export const divergedError = () =>
  new CountersignError(
    "code_failed",
    "The run had to be replayed, and its code did not do the same as before. No call was repeated. Its writes are listed, and still stand. Do only the rest again.",
  );

export const threadLostError = () =>
  new CountersignError(
    "unavailable",
    "The run's sandbox ended unexpectedly. Its writes are listed, and still stand. Do only the rest again.",
  );

const thrownSchema = z
  .object({ message: z.string(), stack: z.string().optional(), call: z.number().optional() })
  .catch({ message: "The code threw something that is not an error." });

interface Thrower {
  /** The errors of the program's failed calls. One that went uncaught keeps its own code. */
  refusals: Map<number, CountersignError>;
  name: string | undefined;
  source: string;
  /** Why the run was last given null in place of a value, if it was. */
  whyNull: string | undefined;
}

/** Builds the error for a program that threw. */
export function thrownError(
  thrown: unknown,
  { refusals, name, source, whyNull }: Thrower,
  { limits, globals }: WorkerSettings,
): CountersignError {
  const { message, stack, call = 0 } = thrownSchema.parse(thrown);
  const line = lineFromStack(stack);
  const refusal = refusals.get(call);
  if (refusal)
    return new CountersignError(refusal.code, linePrefix(line, name) + refusal.message, { ...refusal.data, line });
  if (/^RangeError: Maximum call stack|^InternalError: stack overflow/.test(message))
    return exceededError("stack", limits, line);
  const cut = message.length > MAX_MESSAGE_LENGTH ? `… (cut from ${message.length} characters)` : "";
  const sentence = `${message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed().replace(/\.$/, "")}${cut}.`;
  const advice =
    whyNull && /^TypeError: .*\bnull\b/.test(message) ? ` ${whyNull}` : adviceFor(message, { source, line }, globals);
  return new CountersignError("code_failed", linePrefix(line, name) + sentence + advice, { line });
}
