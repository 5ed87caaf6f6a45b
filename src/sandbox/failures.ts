// How a program's end reads to whoever wrote it.
import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";
import type { Limits } from "../platform/limits.ts";
import { didYouMean } from "../platform/spelling.ts";
import { type Exceeded, GLOBALS, lineIn } from "./protocol.ts";

const MESSAGE_CHARACTERS = 2000;

const at = (line: number | undefined, where: string | undefined) =>
  line === undefined ? "" : `${where ? `${where}, line` : "Line"} ${line}: `;

export function exceededError(limit: Exceeded | "cpu" | "time", limits: Limits, line?: number): CountersignError {
  const what = {
    cpu: `The code computed for more than ${limits.runCpuSeconds} s. Look for an endless loop.`,
    time: `The run took more than ${limits.runSeconds} s. Split the work into several runs.`,
    memory: `The code used more than ${limits.runMemoryMb} MB of memory. Keep only the fields that you need.`,
    stack: "The code, or its calls of itself, nested too deeply.",
    calls: `The run made more than ${limits.runCalls} calls. Split the work into several runs.`,
    output: `The code returned more than ${limits.runOutputMb} MB. Return only the fields that you need.`,
    request: `The input of one call was more than ${limits.requestMb} MB.`,
  };
  return new CountersignError("limit_exceeded", at(line, undefined) + what[limit], { limit, line });
}

const thrownSchema = z
  .object({ message: z.string(), stack: z.string().optional(), call: z.number().optional() })
  .catch({ message: "The code threw something that is not an error." });

function adviceOn(message: string): string {
  const [, name] = /^ReferenceError: (\S+) is not defined/.exec(message) ?? [];
  if (/^(fetch|require|process|setTimeout|setInterval)$/.test(name ?? "") || /could not load module/.test(message))
    return " There is no network, file system, timer or import here: call operations instead.";
  return name ? didYouMean(name, GLOBALS) : "";
}

/** `refusals` are the errors that the program's calls were answered with. `where` names a function. */
export function thrownError(
  thrown: unknown,
  refusals: Map<number, CountersignError>,
  where: string | undefined,
  limits: Limits,
): CountersignError {
  const { message, stack, call = 0 } = thrownSchema.parse(thrown);
  const line = lineIn(stack);
  const refusal = refusals.get(call);
  if (refusal) return new CountersignError(refusal.code, at(line, where) + refusal.message, { ...refusal.data, line });
  if (/^RangeError: Maximum call stack|^InternalError: stack overflow/.test(message))
    return exceededError("stack", limits, line);
  const sentence = `${message.slice(0, MESSAGE_CHARACTERS).replace(/\.$/, "")}.`;
  return new CountersignError("code_failed", at(line, where) + sentence + adviceOn(message), { line });
}
