// Turns TypeScript into the JavaScript that a machine runs. Line numbers are preserved, for error messages.
import { stripTypeScriptTypes } from "node:module";
import { JSException } from "quickjs-wasi";
import { ENTRY, FILE_NAME, type Program } from "../protocol.ts";
import type { Machine } from "./machine.ts";
import { loadedOnce } from "./progress.ts";

/** `f<T>(x)` is the only TypeScript syntax that also parses as JavaScript, with a different meaning. */
const MAY_HOLD_TYPE_ARGUMENTS = /(?<!=)>\s*[(`]/;

const CODE_FENCE = /^(\s*)```[\w-]*(?=\s)([\s\S]*)```\s*$/;

/** The code was rejected before any of it ran. */
export class InvalidCode extends Error {}

const invalidCode = (message: string, place: string) =>
  Object.assign(new InvalidCode(message), { stack: FILE_NAME + place });

const loadCompiler = loadedOnce(() => stripTypeScriptTypes("let warm: number;"));
const loadWrapping = loadedOnce(() => import("../source/wrapping.ts"));

async function stripTypes(text: string): Promise<string> {
  await loadCompiler();
  try {
    return stripTypeScriptTypes(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw invalidCode(`SyntaxError: ${error.message}`, error.stack ?? "");
  }
}

/**
 * A quick test of whether code may be wrapped in a function of its own. Parsing costs as much as a short run, so it is
 * skipped for code that is clearly a function's body.
 */
function mayBeWrapped(source: string): boolean {
  if (/\b(export|main|function)\b|=\s*async\b|^\s*(async\b|["'`])/.test(source)) return true;
  const lastLine = source.trimEnd().split("\n").at(-1) ?? "";
  const endsInReturn = /^\s*return\b/.test(lastLine) && lastLine.split("{").length >= lastLine.split("}").length;
  return endsInReturn
    ? /\.catch\b|\basync\b|\b(const|let|var)\s+\w+\s*=\s*(\([^()]*\)|\w+)\s*=>/.test(source)
    : /=>|\b(async|class)\b/.test(source);
}

/**
 * Returns the program with its code rewritten as a function's body, however the code was wrapped. Throws InvalidCode if
 * running the code would do nothing.
 */
async function unwrapProgram(program: Program, globals: string[]): Promise<Program> {
  if (program.form !== "body") return program;
  const source = program.source.replace(CODE_FENCE, "$1$2");
  if (!mayBeWrapped(source)) return { form: "body", source };
  const result = (await loadWrapping()).unwrap(source, globals);
  if ("problem" in result) throw invalidCode(result.problem, `:${result.line}`);
  return { form: "body", source: result.body };
}

/** Loads a program into a machine, and returns the handle that `machine.start` takes. */
export async function load(machine: Machine, program: Program, globals: string[]) {
  const { form, source } = await unwrapProgram(program, globals);
  const text = form === "body" ? `(async function (input, ${ENTRY}) {{${source}\n}})` : source;
  // Stripping types costs as much as a short run, so the code is first tried as plain JavaScript.
  try {
    if (!MAY_HOLD_TYPE_ARGUMENTS.test(source)) return machine.load(form, text);
  } catch (error) {
    if (!(error instanceof JSException && error.name === "SyntaxError")) throw error;
    error.dispose();
  }
  return machine.load(form, await stripTypes(text));
}
