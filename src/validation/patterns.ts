// A schema's patterns are someone else's regular expressions, and one can take for ever on a short text.
import { createContext, Script } from "node:vm";
import type { ValidateFunction } from "ajv/dist/2020.js";
import { CountersignError } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";

const CHECK_MS = 500;

const hasPatterns = new WeakMap<ValidateFunction, boolean>();
let watched: { context: { check?: () => unknown }; script: Script } | undefined;

/** Only a script's timeout can interrupt a match, and that costs a thread, so a schema without patterns goes without. */
export function passesInTime(validate: ValidateFunction, value: unknown): boolean {
  const mayBacktrack = hasPatterns.get(validate) ?? /"pattern(Properties)?":/.test(JSON.stringify(validate.schema));
  hasPatterns.set(validate, mayBacktrack);
  return mayBacktrack ? inTime(() => validate(value)) : validate(value);
}

/** Runs a check that matches patterns, and throws `limit_exceeded` if it takes too long. */
export function inTime<Result>(check: () => Result): Result {
  watched ??= { context: createContext({}), script: new Script("check()") };
  const { context, script } = watched;
  context.check = check;
  try {
    return script.runInContext(context, { timeout: CHECK_MS });
  } catch (error) {
    if (!isObject(error) || error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const message =
      "A pattern in this operation's schema takes too long on this input. Give a shorter text, or have an Admin redefine it.";
    throw new CountersignError("limit_exceeded", message);
  } finally {
    context.check = undefined;
  }
}
