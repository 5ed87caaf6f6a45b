// The parts of the library that a machine loads when code first uses them.
import { CompileFlags, EvalFlags, type QuickJS } from "quickjs-wasi";
import { bytesPart } from "./guest/bytes.ts";
import { clonePart } from "./guest/clone.ts";
import { digitsPart } from "./guest/digits.ts";
import { intlPart } from "./guest/intl.ts";
import { localesPart } from "./guest/locales.ts";
import type { PartName, Tools } from "./guest/tools.ts";
import { urlPart } from "./guest/url.ts";

const PARTS: Record<PartName, (tools: Tools) => object> = {
  bytes: bytesPart,
  clone: clonePart,
  digits: digitsPart,
  intl: intlPart,
  locales: localesPart,
  url: urlPart,
};

/** Compiling a part costs as much as three short runs, so a thread does it once. */
const compiled = new Map<string, Uint8Array>();

/** Returns the handle of the part's function. */
export function loadPart(vm: QuickJS, part: string) {
  if (!Object.hasOwn(PARTS, part)) return vm.undefined;
  const bytecode =
    compiled.get(part) ??
    vm.compile(
      `"use strict"; (${Reflect.get(PARTS, part)})`,
      "sandbox",
      EvalFlags.TYPE_GLOBAL,
      CompileFlags.STRIP_SOURCE,
    );
  compiled.set(part, bytecode);
  return vm.evalBytecode(bytecode);
}
