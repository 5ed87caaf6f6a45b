// Reads a file as an upload to a knowledge base does, without a server.
import { passageText, splitPassages } from "../../src/kinds/knowledge/passages.ts";
import { readUpload } from "../../src/kinds/knowledge/reading.ts";
import { defaultLimits } from "../../src/platform/limits.ts";

export const read = (name, bytes, { charset, ...limits } = {}) =>
  readUpload(
    { name, content: Buffer.from(bytes).toString("base64"), encoding: "base64", charset },
    { ...defaultLimits, documentMb: 1, ...limits },
  );

/** Returns the lines of a file's text, without the empty ones. */
export const linesOf = async (name, bytes, options) =>
  (await read(name, bytes, options)).text
    .split("\n")
    .filter(Boolean)
    .map((line) => line.trimEnd());

export const passagesOf = ({ text, sections }) =>
  Array.from(splitPassages(text, sections), (passage) => passageText(text, passage, sections));
