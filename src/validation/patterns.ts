// Limits the time spent matching a schema's patterns. They are regular expressions from outside, and a bad one can
// backtrack almost for ever on a short text.
import { createContext, Script } from "node:vm";
import type { ValidateFunction } from "ajv/dist/2020.js";
import { CountersignError } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";

const TIMEOUT_MS = 500;

const hasPatterns = new WeakMap<ValidateFunction, boolean>();
let timedScript: { context: { check?: () => unknown }; script: Script } | undefined;

/**
 * Validates a value, with a timeout if the schema has patterns. Only a `vm` script's timeout can interrupt a match, and
 * it costs a thread, so other schemas are validated directly.
 */
export function validateWithTimeout(validate: ValidateFunction, value: unknown): boolean {
  const mayBacktrack = hasPatterns.get(validate) ?? /"pattern(Properties)?":/.test(JSON.stringify(validate.schema));
  hasPatterns.set(validate, mayBacktrack);
  return mayBacktrack ? withPatternTimeout(() => validate(value)) : validate(value);
}

/** Runs a check that matches patterns, and throws `limit_exceeded` if it takes too long. */
export function withPatternTimeout<Result>(check: () => Result): Result {
  timedScript ??= { context: createContext({}), script: new Script("check()") };
  const { context, script } = timedScript;
  context.check = check;
  try {
    return script.runInContext(context, { timeout: TIMEOUT_MS });
  } catch (error) {
    if (!isObject(error) || error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const message =
      "A pattern in this operation's schema takes too long on this input. Give a shorter text, or have an Admin redefine it.";
    throw new CountersignError("limit_exceeded", message);
  } finally {
    context.check = undefined;
  }
}
