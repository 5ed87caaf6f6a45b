import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { CountersignError, messageOf } from "../platform/errors.ts";

const refuse = (message: string) => new CountersignError("invalid_input", message);

/** Reads a text file, or standard input if the path is "-". Bytes that are not valid text are refused, never replaced. */
export async function readText(path: string): Promise<string> {
  const name = path === "-" ? "Standard input" : path;
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error) =>
    Promise.reject(refuse(`Could not read ${name} (${messageOf(error)}).`)),
  );
  const { decodeExactly } = await import("../platform/text.ts");
  const notText = refuse(`${name} is not UTF-8 text, or UTF-16 with a byte-order mark. Save it as UTF-8.`);
  let text: string;
  try {
    text = decodeExactly(bytes);
  } catch {
    throw notText;
  }
  // UTF-32, and UTF-16 without its mark, decode without an error, to text that is full of NULs.
  if (text.includes("\0")) throw notText;
  return text;
}
