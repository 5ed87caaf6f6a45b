import { createInterface } from "node:readline/promises";
import { readText } from "./read-text.ts";

/**
 * Reads a password from standard input, which keeps it out of process lists and shell history. A terminal does not echo
 * it.
 */
export async function readPassword(prompt = "Password"): Promise<string> {
  if (!process.stdin.isTTY) return (await readText("-")).replace(/\r?\n$/, "");
  process.stderr.write(`${prompt}: `);
  const lines = createInterface({ input: process.stdin, terminal: true });
  lines.on("SIGINT", () => process.exit(130));
  try {
    return await lines.question("");
  } finally {
    lines.close();
    process.stderr.write("\n");
  }
}
