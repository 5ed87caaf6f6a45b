import { parse } from "@babel/parser";
import { asObject } from "../../platform/json.ts";
import type { Globals } from "../protocol.ts";
import { findCalls } from "./calls.ts";
import { describeEntry } from "./entry.ts";
import { sourceError } from "./notes.ts";

/**
 * Returns a function's description, input schema and calls, without running it. Throws if the source is invalid. This
 * module loads the parser, so import it on first use.
 */
export function readSource(source: string, globals: Globals) {
  try {
    const file = parse(source, { sourceType: "module", plugins: ["typescript"] });
    const [{ refused, ...calls }, entry] = [findCalls(file, globals), describeEntry(file)];
    if (refused.length > 0) throw sourceError(refused);
    if (!entry) throw sourceError([{ message: "A function needs `export default async function (input) { … }`." }]);
    return { ...entry, ...calls };
  } catch (error) {
    if (error instanceof RangeError) throw sourceError([{ message: "The source is nested too deeply." }]);
    if (!(error instanceof SyntaxError)) throw error;
    const line = Number(asObject(asObject(error).loc).line);
    throw sourceError([{ message: error.message.replace(/\.? \(\d+:\d+\)$/, "."), line }]);
  }
}
