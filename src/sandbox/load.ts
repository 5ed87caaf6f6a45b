// Turns TypeScript into what a machine runs, with every line where it was.
import { stripTypeScriptTypes } from "node:module";
import { JSException } from "quickjs-wasi";
import type { Machine } from "./machine.ts";
import { ENTRY, FILE_NAME, type Program } from "./protocol.ts";

/** `f<T>(x)` is the one piece of TypeScript that is also JavaScript, with another meaning. */
const MAY_HOLD_TYPE_ARGUMENTS = /(?<!=)>\s*[(`]/;

const CODE_FENCE = /^(\s*)```[\w-]*(?=\s)([\s\S]*)```\s*$/;

export class NotValid extends Error {}

const notValid = (message: string, place: string) => Object.assign(new NotValid(message), { stack: FILE_NAME + place });

function stripped(text: string): string {
  try {
    return stripTypeScriptTypes(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw notValid(`SyntaxError: ${error.message}`, error.stack ?? "");
  }
}

/** Parsing costs as much as a short run, so code that is plainly a function's body goes without. */
function mayBeWrapped(source: string): boolean {
  if (/\b(export|main|function)\b|=\s*async\b|^\s*(async\b|["'`])/.test(source)) return true;
  const lastLine = source.trimEnd().split("\n").at(-1) ?? "";
  const endsInReturn = /^\s*return\b/.test(lastLine) && lastLine.split("{").length >= lastLine.split("}").length;
  return endsInReturn
    ? /\.catch\b|\basync\b|\b(const|let|var)\s+\w+\s*=\s*(\([^()]*\)|\w+)\s*=>/.test(source)
    : /=>|\b(async|class)\b/.test(source);
}

/** Gives the program with its code as a function's body, however that code was wrapped. Throws if it would do nothing. */
export async function unwrapped(program: Program): Promise<Program> {
  if (program.form !== "body") return program;
  const source = program.source.replace(CODE_FENCE, "$1$2");
  if (!mayBeWrapped(source)) return { form: "body", source };
  const result = (await import("./source/wrapping.ts")).unwrap(source);
  if ("problem" in result) throw notValid(result.problem, `:${result.line}`);
  return { form: "body", source: result.body };
}

export function load(machine: Machine, { form, source }: Program) {
  const text = form === "body" ? `(async function (input, ${ENTRY}) {{${source}\n}})` : source;
  // Stripping costs as much as a short run, so plain JavaScript goes without.
  try {
    if (!MAY_HOLD_TYPE_ARGUMENTS.test(source)) return machine.load(form, text);
  } catch (error) {
    if (!(error instanceof JSException && error.name === "SyntaxError")) throw error;
  }
  return machine.load(form, stripped(text));
}
