// Turns TypeScript into what a machine runs, with every line where it was.
import { stripTypeScriptTypes } from "node:module";
import { JSException } from "quickjs-wasi";
import type { Machine } from "./machine.ts";
import { FILE_NAME, type Program } from "./protocol.ts";

/** `f<T>(x)` is the one piece of TypeScript that is also JavaScript, with another meaning. */
const MAY_HOLD_TYPE_ARGUMENTS = /(?<!=)>\s*[(`]/;

/** Models often give a whole function where its body is asked for. As a body, that would do nothing and succeed. */
const IS_A_FUNCTION = /^\s*(async\s*)?(function\s*\(|(\([^()]*\)(\s*:[^=\n]*)?|\w+)\s*=>)/;

export class NotValid extends Error {}

function stripped(text: string): string {
  try {
    return stripTypeScriptTypes(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw Object.assign(new NotValid(`SyntaxError: ${error.message}`), { stack: FILE_NAME + error.stack });
  }
}

export function load(machine: Machine, { form, source }: Program) {
  const body = form === "body" && IS_A_FUNCTION.test(source) ? `const main = ${source}\n;return main(input)` : source;
  const text = form === "body" ? `(async function (input) {{${body}\n}})` : source;
  // Stripping costs as much as a short run, so plain JavaScript goes without.
  try {
    if (!MAY_HOLD_TYPE_ARGUMENTS.test(source)) return machine.load(form, text);
  } catch (error) {
    if (!(error instanceof JSException && error.name === "SyntaxError")) throw error;
  }
  return machine.load(form, stripped(text));
}
